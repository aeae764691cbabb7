"""An index of itemsets that finds the supersets of many queries."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.summaries.superset_kernels import Walk

_QUERIES_PER_PIECE = 2**17

#: Called as ``visit(walk, queries, positions, start)``. It answers queries from `start` on, each
#: at its position, and returns where to resume.
Visit = Callable[[Walk, Rows, np.ndarray, int], int]


class SupersetIndex:
    """Itemsets, the shortest first. Ties stay as mined, which keeps similar ones together.

    Items are renumbered from the one that the fewest itemsets hold, so that a search narrows fast.

    Attributes
    ----------
    order : ndarray
        The position that each of `rows` had in the given itemsets.
    items : ndarray
        The given item behind each number in `rows`.
    """

    def __init__(self, rows: Rows, count: np.ndarray, n_items: int) -> None:
        self.order = np.argsort(rows.lengths, kind="stable")
        holders = np.bincount(rows.indices, minlength=n_items)
        self.items = np.argsort(holders, kind="stable")[np.count_nonzero(holders == 0) :]
        self._number = np.full(n_items + 1, -1, np.int32)  # the extra entry keeps -1 as -1
        self._number[self.items] = np.arange(len(self.items))
        self.rows = Rows(rows.indptr, self._number[rows.indices]).take(self.order)
        self.count = count[self.order].astype(np.int64)
        self.columns = as_transactions(self.rows, np.arange(len(self.items))).covers.columns

    def search(self, queries: Rows, visit: Visit, runner: Runner, label: str) -> None:
        """Visit the queries, but for those with an item that no itemset holds, or with too many."""
        worker = partial(self._search_span, queries, visit, self.rows.longest)
        pieces = spans(queries.n_rows, _QUERIES_PER_PIECE)
        list(runner.local.run(lambda: worker, pieces, label=label))

    def _search_span(
        self, queries: Rows, visit: Visit, longest: int, span: tuple[int, int]
    ) -> Iterator[None]:
        queries = queries.span(*span)
        queries = Rows(queries.indptr, self._number[queries.indices])
        possible = (queries.sums(queries.indices < 0) == 0) & (queries.lengths <= longest)
        positions = np.flatnonzero(possible)
        queries = ascending(queries if possible.all() else queries.take(positions), len(self.items))
        order = np.argsort(self._prefix_keys(queries))
        queries, positions = queries.take(order), positions[order] + span[0]
        walk, done = self._new_walk(queries.longest), 0
        while done < queries.n_rows:
            yield None
            done = visit(walk, queries, positions, done)

    def _prefix_keys(self, queries: Rows) -> np.ndarray:
        """The first items of each query in one number, so that sorting brings prefixes together."""
        width = max(len(self.items).bit_length(), 1)
        keys, lengths = np.zeros(queries.n_rows, np.int64), queries.lengths
        for place in range(min(63 // width, queries.longest)):
            item = queries.indices.take(queries.indptr[:-1] + place, mode="clip")
            keys = keys << width | (item + 1) * (place < lengths)
        return keys

    def _new_walk(self, longest: int) -> Walk:
        shape = longest + 1, self.columns.words.shape[1]
        walk = Walk(
            np.full(longest + 1, -1, np.int32),
            np.zeros(len(self.items), bool),
            np.full(longest + 1, shape[1]),
            np.empty(shape, np.int32),
            np.empty(shape, np.int64),
        )
        walk.at[0], walk.bits[0] = np.arange(shape[1]), -1
        return walk


def ascending(rows: Rows, n_items: int) -> Rows:
    """The same rows, each sorted."""
    matrix = rows.to_csr(n_items).sorted_indices()
    return Rows.of(rows.indptr, matrix.indices)


def as_transactions(rows: Rows, items: np.ndarray) -> Database:
    """A database with one transaction for each itemset."""
    quantity = np.ones(len(rows.indices), np.int32)
    return Database(ascending(rows, len(items)), quantity, Taxonomy.flat(items))
