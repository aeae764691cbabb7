"""Finding the threshold that the k greatest utilities reach.

This search keeps utilities only, and looks only for those above the k-th best so far. How fast
that floor rises depends on the schedule, but where it ends does not.
"""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import ResultLimit
from patterns_jit.utility.levels import Query, levels_of, start
from patterns_jit.utility.search import Search, split
from patterns_jit.utility.search_kernel import Root

_PAUSES_IN_PROBE = 30
_LEAST_BYTES_IN_ITEMSET = 32


class Leaders:
    """The utilities above a `floor`, which at least k itemsets reach unless it is the first."""

    def __init__(self, k: int, floor: int) -> None:
        self.floor, self.n_above = floor, 0
        self._k = k
        self._parts: list[np.ndarray] = []

    def add(self, utilities: np.ndarray, floor: int = 0) -> None:
        self.floor = max(self.floor, floor)
        self._parts.append(utilities)
        self.n_above += len(utilities)
        if self.n_above >= self._k + self._k // 8:  # the slack keeps the total cost linear
            self.settle()

    def settle(self) -> None:
        """Make `floor` and `n_above` exact."""
        utilities = np.concatenate([np.zeros(0, np.int64), *self._parts])
        if len(utilities) >= self._k:
            self.floor = max(self.floor, int(np.partition(utilities, -self._k)[-self._k]))
        self._parts = [utilities[utilities > self.floor]]
        self.n_above = len(self._parts[0])


class RisingSearch:
    """A worker whose threshold follows its own leaders. It yields utilities, and its floor."""

    def __init__(self, root: Root, k: int) -> None:
        self._search = Search(root, rows_in_chunk=min(k + 64, 2**15))
        self._no_leaders = partial(Leaders, k, root.goal.threshold - 1)
        self.leaders = self._no_leaders()

    def __call__(self, piece: int) -> Iterator[tuple[np.ndarray, int] | None]:
        if piece <= self._search.last_piece:  # an itemset must not count twice
            self.leaders = self._no_leaders()
        for chunk in self._search(piece):
            if chunk is None:
                yield None
                continue
            self.leaders.add(chunk.values["utility"])
            self._search.threshold = self.leaders.floor + 1
            yield chunk.values["utility"], self.leaders.floor


def leaders_of(
    database: Database, query: Query, k: int, runner: Runner, limit: ResultLimit
) -> Leaders:
    """The settled leaders among the itemsets of a query."""
    leaders = Leaders(k, query.threshold - 1)

    def admit(found: tuple[np.ndarray, int]) -> None:
        leaders.add(*found)
        n_itemsets = min(leaders.n_above, k)
        limit.check(n_itemsets, n_itemsets * _LEAST_BYTES_IN_ITEMSET)

    for level in levels_of(database, query):
        chunks, root = start(database, level, query._replace(threshold=leaders.floor + 1), runner)
        for chunk in chunks:
            leaders.add(chunk.values["utility"])
        # The pieces are dealt out by the threshold, so first raise it by a short search.
        probe = RisingSearch(root, k)
        pauses = list(islice(probe(0), _PAUSES_IN_PROBE))
        if len(pauses) < _PAUSES_IN_PROBE:  # that was the whole search
            for found in filter(None, pauses):
                admit(found)
        else:
            leaders.floor = max(leaders.floor, probe.leaders.floor)
            goal = root.goal._replace(threshold=leaders.floor + 1)
            root, pieces = split(root._replace(goal=goal), runner.width)
            factory = partial(RisingSearch, root, k)
            deque(runner.run(factory, pieces, label="ranking", guard=admit), maxlen=0)
        leaders.settle()
    return leaders
