"""Which itemsets are sensitive, and the threshold that they must stay below."""

import math
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from patterns_jit.data.amounts import SUM_LIMIT, as_typed
from patterns_jit.data.catalogue import distinct
from patterns_jit.data.covers import Covers
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.data.thresholds import share_threshold, utility_threshold
from patterns_jit.engine.options import is_number, truth
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.hiding.counting import utility_in
from patterns_jit.results.collect import Chunk, join
from patterns_jit.utility.mining import Query, best_of, mine, some_of_the_best, unless_too_many

_FEW_SEARCHES, _MOST_IN_ONE_SEARCH = 2, 300_000
_USUAL_LENGTH = 16


@dataclass(frozen=True)
class Secrets:
    """The listed itemsets, as distinct rows of a taxonomy's nodes, and the options about them."""

    listed: Rows
    min_share: Any
    min_utility: Any
    supersets: bool
    margin: Any = 0

    @classmethod
    def checked(cls, database: Database, sensitive: Any, **options: Any) -> "Secrets":
        secrets = cls(_listed(database.taxonomy, sensitive), **options)
        utility_threshold(database, secrets.min_share, secrets.min_utility)
        truth("supersets", secrets.supersets)
        if not is_number(secrets.margin) or not 0 <= secrets.margin < 1:
            raise InputError(
                f"margin must be a fraction of at least 0 and below 1, not {secrets.margin!r}"
            )
        return secrets

    def threshold(self, total: int, decimals: int, margin: Any = 0) -> int:
        """What a recipient of a database with this total mines at, in its units."""
        left = 1 - as_typed(margin)
        if self.min_share is None:
            return min(math.ceil(as_typed(self.min_utility) * left * 10**decimals), SUM_LIMIT)
        share = as_typed(self.min_share) * left if margin else self.min_share
        return share_threshold(total, share) if total > 0 else 1

    def ceiling(self, total: int, decimals: int) -> int:
        """What sensitive itemsets must stay below there."""
        return self.threshold(total, decimals, self.margin)

    def ceiling_in(self, database: Database) -> int:
        return self.ceiling(database.pricing.total, database.pricing.decimals)

    def utility(self, database: Database, runner: Runner) -> np.ndarray:
        """That of each listed itemset, in whole units."""
        return utility_in(database, self.listed, runner)

    def visible(self, database: Database, least: int, runner: Runner, most: int) -> Rows:
        """Sensitive itemsets that reach `least`: the listed ones, then up to `most` good
        supersets of each. If there are any at all, the result is not empty.
        """
        found = [self.listed.take(np.flatnonzero(self.utility(database, runner) >= least))]
        for supersets in self._supersets(database, least, runner, most):
            found.append(_by_first_leaf(database.taxonomy, supersets.rows))
        joined = join((Chunk(rows, {}) for rows in found), []).rows
        return joined.take(distinct(joined, len(database.taxonomy.labels))[0])

    def highest(self, database: Database, best: int, runner: Runner) -> int:
        """The greatest utility of a sensitive itemset, given the `best` of the listed ones."""
        minimal, covers = self._minimal(), Covers(database, self.listed.indices)
        if (found := _in_one_search(database, minimal, covers, best + 1, runner)) is not None:
            return int(found.values["utility"][self.among(found.rows)].max(initial=best))
        for itemset in minimal:
            query = Query(best + 1, itemset, top_k=1, transactions=covers.holding(itemset))
            best = int(mine(database, query, runner).values["utility"].max(initial=best))
        return best

    def among(self, itemsets: Rows) -> np.ndarray:
        """Which of the itemsets are sensitive."""
        found = np.zeros(itemsets.n_rows, bool)
        lengths = itemsets.lengths
        for length, holders in zip(self.listed.lengths, self._holders(itemsets), strict=True):
            found[holders if self.supersets else holders[lengths[holders] == length]] = True
        return found

    def _supersets(self, database: Database, least: int, runner: Runner, most: int) -> list[Chunk]:
        minimal, covers = self._minimal(), Covers(database, self.listed.indices)
        if (found := _in_one_search(database, minimal, covers, least, runner)) is not None:
            best = [holders[:most] for holders in self._holders(found.rows)]
            return [found.take(np.unique(np.concatenate(best)))]
        queries = (Query(least, x, transactions=covers.holding(x)) for x in minimal)
        each = (some_of_the_best(database, query, most, runner) for query in queries)
        # Long itemsets cost more to hide, and so count for several.
        return [x.take(np.flatnonzero(x.rows.indptr[:-1] < _USUAL_LENGTH * most)) for x in each]

    def _minimal(self) -> list[np.ndarray]:
        """The listed itemsets that contain no other. Their supersets are all there are."""
        if not self.supersets:
            return []
        contained = np.zeros(self.listed.n_rows, np.int64)
        for holders in self._holders(self.listed):
            contained[holders] += 1
        return [self.listed.row(position) for position in np.flatnonzero(contained == 1).tolist()]

    def _holders(self, itemsets: Rows) -> Iterator[np.ndarray]:
        """For each listed itemset, the positions of the `itemsets` that contain it."""
        n_nodes = 1 + max(itemsets.indices.max(initial=0), self.listed.indices.max(initial=0))
        by_node = itemsets.to_csr(n_nodes).tocsc()
        columns = Rows(by_node.indptr, by_node.indices)
        bits = {}
        for node in np.unique(self.listed.indices):
            marks = np.zeros(itemsets.n_rows, bool)
            marks[columns.row(node)] = True
            bits[node] = np.packbits(marks)
        for position in range(self.listed.n_rows):
            shared = np.bitwise_and.reduce([bits[node] for node in self.listed.row(position)])
            yield np.flatnonzero(np.unpackbits(shared).view(bool))


def _in_one_search(
    database: Database, itemsets: list[np.ndarray], covers: Covers, least: int, runner: Runner
) -> Chunk | None:
    """All that reach `least` in the transactions of any of the itemsets, the best first.

    For many itemsets that is quicker than a search for the supersets of each, unless it explodes.
    """
    if len(itemsets) <= _FEW_SEARCHES:
        return None
    holds = np.zeros(len(database), bool)
    for itemset in itemsets:
        holds[covers.holding(itemset)] = True
    query = Query(least, transactions=np.flatnonzero(holds).astype(np.int32))
    found = unless_too_many(database, query, runner, _MOST_IN_ONE_SEARCH)
    return found and best_of(found, found.n_rows)


def _listed(taxonomy: Taxonomy, sensitive: Any) -> Rows:
    """The user's itemsets. Where they have no order they get one, since the result follows it."""
    if isinstance(sensitive, Set):
        sensitive = sorted(sensitive, key=lambda labels: taxonomy.index.itemset(labels).tolist())
    elif isinstance(sensitive, Iterator):
        sensitive = list(sensitive)
    rows = taxonomy.index.itemsets(sensitive)
    taxonomy.check_disjoint(rows)
    unordered = np.repeat([isinstance(labels, Set) for labels in sensitive], rows.lengths)
    nodes = np.where(unordered, _by_first_leaf(taxonomy, rows).indices, rows.indices)
    rows = Rows.of(rows.indptr, nodes)
    return rows.take(distinct(rows, len(taxonomy.labels))[0])


def _by_first_leaf(taxonomy: Taxonomy, itemsets: Rows) -> Rows:
    first = taxonomy.leaves.indices[taxonomy.leaves.indptr[itemsets.indices]]
    return Rows(itemsets.indptr, itemsets.indices[np.lexsort((first, itemsets.owners()))])
