"""The default method: search for the edits that lose the fewest harmless itemsets."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from patterns_jit.data.amounts import SUM_LIMIT
from patterns_jit.data.catalogue import Catalogue
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.hiding.annealing import Annealing
from patterns_jit.hiding.ledger import Ledger
from patterns_jit.hiding.pool import Pool
from patterns_jit.hiding.protectors import Stuck, mlhprotector, protect
from patterns_jit.hiding.secrets import Secrets
from patterns_jit.results.collect import Chunk, join
from patterns_jit.utility.mining import Query, best_at_a_glance, mine, unless_too_many

MOST_HARMLESS = 1_000_000
_STAND_INS = 50_000
# They are chosen on at least so many transactions: in all, and of the typical short itemset.
_SAMPLED_ROWS, _SAMPLED_HOLDERS = 20_000, 5000
_GLANCE = 100  # steps of the search for the best, each of some hundredths of a second
_MOST_ROUNDS = 8
# Small problems are quick to solve and rugged, so they get several tries.
_MOST_TRIES, _WORK_FOR_TRIES = 6, 2**20


class LeastDamage:
    """Hides itemsets in rounds, since edits can bring supersets into view that were not before."""

    def __init__(self, ledger: Ledger, secrets: Secrets, runner: Runner) -> None:
        self.ledger, self.secrets, self.runner = ledger, secrets, runner
        self._known = Catalogue(len(ledger.original.taxonomy.labels))
        self._rounds = 0

    def hide(self, visible: Rows) -> bool:
        """Hide these and all earlier itemsets. Declines if none is new, or after many rounds."""
        ledger, n_known = self.ledger, len(self._known)
        self._known.numbers(visible)
        if len(self._known) == n_known or self._rounds == _MOST_ROUNDS:
            return False
        self._rounds += 1
        pool = Pool(ledger, self._known.rows, self._harmless, self.runner)
        tries = min(_WORK_FOR_TRIES // (1 + pool.effort), _MOST_TRIES)
        if pool.is_edited or tries < 2:
            self._search(pool, seed=0)
        else:
            self._keep_best(pool, tries)
        return True

    def _keep_best(self, pool: Pool, tries: int) -> None:
        """Of several searches, that which loses least, then takes least, then edits least."""
        ledger, cells, results = self.ledger, pool.cells(), []
        for seed in range(tries):
            ledger.taken[cells], ledger.total = 0, ledger.first_total
            outcome = self._search(pool, seed).outcome()
            taken = ledger.taken[cells]
            results.append(
                ((*outcome, -ledger.total, np.count_nonzero(taken)), ledger.total, taken)
            )
        _, ledger.total, ledger.taken[cells] = min(results, key=lambda result: result[0])

    def _search(self, pool: Pool, seed: int) -> Annealing:
        search = Annealing(self.ledger, self.secrets, pool, seed)
        left = self._known.rows.take(search.run(self.runner.progress))
        with suppress(Stuck):  # another try may do better; if none does, the recount will tell
            protect(self.ledger, self.secrets, mlhprotector, left, self.runner)
        search.give_back()
        return search

    @cached_property
    def _harmless(self) -> Chunk:
        """The high-utility itemsets that are not sensitive, or some to stand in for them."""
        original = self.ledger.original
        threshold = self.secrets.threshold(self.ledger.first_total, original.pricing.decimals)
        found = unless_too_many(original, Query(threshold), self.runner, MOST_HARMLESS)
        if found is None:
            found = self._stand_ins(threshold)
        return found.take(np.flatnonzero(~self.secrets.among(found.rows)))

    def _stand_ins(self, threshold: int) -> Chunk:
        """The shortest high-utility itemsets, which cover all the data, and the best.

        The best are the peaks that the rest gather round, so they count as if the threshold were
        at the last of them. A sample of the transactions tells that well enough.
        """
        original, n_rows = self.ledger.original, len(self.ledger.original)
        short = mine(original, Query(threshold, max_length=2, top_k=_STAND_INS), self.runner)
        typical = np.median(short.values["count"]) if short.n_rows else n_rows
        size = min(max(int(_SAMPLED_HOLDERS * n_rows / typical), _SAMPLED_ROWS), n_rows)
        sample = np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
        query = Query(-(-threshold * size // n_rows), transactions=sample.astype(np.int32))
        rows, values = best_at_a_glance(original, query, _STAND_INS, _GLANCE)
        above = values["utility"] - values["utility"].min(initial=SUM_LIMIT)
        values["utility"] = threshold + (above * (n_rows / size)).astype(np.int64)
        values["count"] = values["count"] * n_rows // size
        return join([Chunk(rows, values), short], [])
