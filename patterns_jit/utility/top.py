"""The k best itemsets, by one search with a rising threshold.

How fast it rises depends on the schedule, but where it ends does not: at the k-th best utility,
or just above that if a crowd of itemsets tie there.
"""

import math
from functools import partial
from itertools import islice

import numpy as np

from patterns_jit.data.amounts import SUM_LIMIT
from patterns_jit.data.database import Database
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.results.collect import Chunk, ResultLimit, join
from patterns_jit.utility.leaders import Bar, Climbing, Leaders, RisingSearch
from patterns_jit.utility.levels import MEASURES, Query, levels_of, start
from patterns_jit.utility.race import divided
from patterns_jit.utility.roots import Level
from patterns_jit.utility.row_kernels import sort_and_hash
from patterns_jit.utility.search import split
from patterns_jit.utility.search_kernel import Root

_PAUSES_IN_PROBE = 5
_FEW_TIES = 64
_FEWER, _MOST_GUESSES = 16, 2
_ROWS_IN_SPAN = 2**15


def top_itemsets(
    database: Database, query: Query, k: int, runner: Runner, limit: ResultLimit
) -> tuple[Chunk, int]:
    """The k best, best first, and the last threshold.

    If they are fewer, and the threshold has risen, then the others tie just below it.

    On its way up from the bottom, a search for a large k would list many times k itemsets. So it
    starts from a guess, which the best few give.

    Among the subsets of a long row the threshold would rise by one item at a time. So a search
    that starts to climb there is given up, and the threshold to start from is found by bisection.
    """
    safe = guess = query.threshold
    too_high, has_climbed, n_guesses = None, False, 1
    if k > _many(database):
        few, threshold = top_itemsets(database, query, k // _FEWER, runner, limit)
        if threshold == safe and few.n_rows < k // _FEWER:  # there are no more
            return few, threshold
        guess = max(_extrapolated(few, threshold, k), safe)
    while True:
        leaders = Leaders(Bar(k, k + k // 16 + _FEW_TIES, guess))
        try:
            for level in levels_of(database, query):
                _search_level(database, level, query, runner, _Guard(leaders, level, limit))
        except Climbing as climbing:
            safe, has_climbed = max(climbing.args[0], leaders.bar.threshold), True
        else:
            threshold = leaders.bar.threshold
            found = join(leaders.take_out(threshold), MEASURES)
            if threshold > guess or guess == safe or found.n_rows >= k:
                return _ranked(found, k, runner), threshold
            too_high = guess
        if has_climbed:
            guess = min(2 * safe, SUM_LIMIT) if too_high is None else (safe + too_high) // 2
        elif n_guesses < _MOST_GUESSES:
            guess, n_guesses = max(_extrapolated(found, guess, k), safe), n_guesses + 1
        else:
            guess = safe


def _many(database: Database) -> int:
    """From about this k on, listing itemsets costs more than searching twice."""
    return max(50_000, len(database.cells.indices) // 2)


def _extrapolated(best: Chunk, threshold: int, k: int) -> int:
    """Where twice k itemsets are, if their number grows below `threshold` as it does above it.

    It is 0 if these `best` are too few or too alike to tell.
    """
    utility = np.sort(best.values["utility"])
    quadrupling = int(utility[-len(utility) // 4] - utility[0]) if len(utility) > _FEW_TIES else 0
    return quadrupling and threshold - int(quadrupling * math.log(2 * k / len(utility), 4))


class _Guard:
    """Hands a level's itemsets to the leaders, within the limit."""

    def __init__(self, leaders: Leaders, level: Level, limit: ResultLimit) -> None:
        self.bar, self._leaders, self._level, self._limit = leaders.bar, leaders, level, limit

    def __call__(self, chunk: Chunk) -> bool:
        leaders = self._leaders
        leaders.add(self._level.marked(chunk))
        n_sure = min(leaders.n_rows, self.bar.k)
        self._limit.check(n_sure, leaders.nbytes * n_sure // max(leaders.n_rows, 1))
        return True

    def for_piece(self) -> ResultLimit:
        return ResultLimit(None, "lower top_k")


def _search_level(
    database: Database, level: Level, query: Query, runner: Runner, admit: _Guard
) -> None:
    bar = admit.bar
    chunks, root = start(database, level, query._replace(threshold=bar.threshold), runner)
    found, root = _probed(root, bar)
    has_ended = root.first_visited == len(root.branches)
    division = None if has_ended else divided(database, level, query, runner, bar)
    for chunk in division.long_itemsets if division else [*chunks, found]:
        admit(chunk)
    if division and division.short:
        _search_level(database, level, division.short, runner, admit)
    if not (division or has_ended):
        root, pieces = split(_raised(root, bar), runner.width)
        worker = partial(RisingSearch, root, bar, patience=2 * bar.crowd)
        list(runner.run(worker, pieces, label="ranking", guard=admit))
    bar.settle()


def _probed(root: Root, bar: Bar) -> tuple[Chunk, Root]:
    """Raise the bar by a short search, since how the work is shared out depends on it.

    Gives the itemsets of the branches that it finished, and the root of the others.
    """
    if root.goal.min_length == 1:  # the branches are itemsets, and their utilities are known
        singles = bar.emptied()
        singles.add(root.branches["utility"][root.first_visited :])
        bar.follow(singles)
    probe = RisingSearch(_raised(root, bar), bar)
    found = join(filter(None, islice(probe(0), _PAUSES_IN_PROBE)), ["utility", "count"])
    bar.follow(probe.bar)
    if (unfinished := probe.search.first_unfinished) < len(root.branches):
        firsts = found.rows.indices[found.rows.indptr[:-1] + len(root.fixed)]
        found = found.take(np.flatnonzero(firsts != root.branches["node"][unfinished]))
    return found, root._replace(first_visited=unfinished)


def _raised(root: Root, bar: Bar) -> Root:
    return root._replace(goal=root.goal._replace(threshold=bar.threshold))


def _ranked(found: Chunk, k: int, runner: Runner) -> Chunk:
    """The k best, in an order that owes nothing to the search: ties go by length, then hash."""
    rows, hashes = found.rows, np.empty(found.n_rows, np.int64)

    def hash_span(span: tuple[int, int]) -> None:
        sort_and_hash(rows.indptr[span[0] :], rows.indices.view(np.uint32), hashes[slice(*span)])

    runner.local.map(hash_span, spans(found.n_rows, _ROWS_IN_SPAN), label="ranking")
    order = np.lexsort((hashes, rows.lengths, -found.values["utility"]))
    return found.take(order[:k])
