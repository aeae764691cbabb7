"""The itemsets that lie in a given set of rows, their *cover*, and in no other row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.leaders import Bar
from patterns_jit.utility.structures import Goal
from patterns_jit.utility.subsets import Row, subsets


class _Case(NamedTuple):
    """The subsets that hold the `taken` places, and any of the `open` ones."""

    taken: np.ndarray
    open: np.ndarray  # the best first
    rivals: np.ndarray  # those that hold all that are taken


class Cover:
    """Some rows, merged into one: their common `nodes`, which earn `units` in them together.

    A subset of one of the `rivals` belongs elsewhere. They list places in `nodes`.
    """

    def __init__(self, nodes: np.ndarray, units: np.ndarray, n_rows: int, rivals: Rows) -> None:
        self._nodes, self._units, self._n_rows, self._rivals = nodes, units, n_rows, rivals
        self._reach = rivals.sums(np.maximum(units, 0)[rivals.indices])
        by_place = rivals.to_csr(len(nodes)).tocsc()
        self._holders = Rows(by_place.indptr, by_place.indices)

    def itemsets(self, fixed: np.ndarray, goal: Goal, bar: Bar) -> Iterator[Chunk | None]:
        """Those with the `fixed` nodes that reach the bar. None is a pause.

        Nearly all the best subsets may lie in a rival, so they cannot just be sifted out. Instead
        the subsets are split into cases until no rival is left that matters.
        """
        is_fixed, best_first = np.isin(self._nodes, fixed), np.argsort(-self._units, kind="stable")
        rivals = np.flatnonzero(self._rivals.sums(is_fixed[self._rivals.indices]) == len(fixed))
        stack = [iter([_Case(np.flatnonzero(is_fixed), best_first[~is_fixed[best_first]], rivals)])]
        while stack:
            if (case := next(stack[-1], None)) is None:
                stack.pop()
                continue
            places, joined = np.append(case.taken, case.open), len(case.taken) - len(fixed)
            row = Row.of(self._nodes[places], self._units[places], len(case.taken), self._n_rows)
            rest = Goal(goal.threshold, goal.min_length - joined, goal.max_length - joined)
            if rest.max_length < 0 or not any(subsets(row, rest, Bar(1, 1, bar.threshold))):
                stack.pop()  # the later ways out are no better
            elif len(near := case.rivals[self._reach[case.rivals] >= bar.threshold]):
                stack.append(self._ways_out(case._replace(rivals=near)))
                yield None
            else:
                yield from subsets(row, rest, bar)

    def _ways_out(self, case: _Case) -> Iterator[_Case]:
        """Out of the strongest rival: by the best place that it lacks, or else the next best..."""
        strongest, left = case.rivals[self._reach[case.rivals].argmax()], case.open
        for place in case.open[~np.isin(case.open, self._rivals.row(strongest))]:
            left, holders = left[left != place], self._holders.row(place)
            yield _Case(np.append(case.taken, place), left, np.intersect1d(case.rivals, holders))
