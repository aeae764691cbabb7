"""The itemsets that lie in a given set of rows, their *cover*, and in no other row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.leaders import Bar
from patterns_jit.utility.structures import Goal
from patterns_jit.utility.subsets import Row, subsets


class Cover(NamedTuple):
    """The rows, merged into one that has their common nodes."""

    row: Row
    goal: Goal
    rivals: Rows  # sets of those nodes, whose subsets belong elsewhere
    reach: np.ndarray  # the most that a subset of each rival earns here

    def itemsets(self, bar: Bar) -> Iterator[Chunk]:
        """Those that reach the bar, which may rise between chunks."""
        if self.rivals.longest == len(self.row.nodes):
            return
        for chunk in subsets(self.row, self.goal, bar):
            if len(near := np.flatnonzero(self.reach >= chunk.values["utility"].min())):
                chunk = chunk.take(_outside(chunk.rows, self.rivals.take(near)))
            if chunk.n_rows:
                yield chunk


def _outside(itemsets: Rows, sets: Rows) -> np.ndarray:
    """The positions of the itemsets that lie within none of the sets."""
    n_nodes = 1 + max(itemsets.indices.max(), sets.indices.max())
    shared = itemsets.to_csr(n_nodes).astype(np.int32) @ sets.to_csr(n_nodes).T
    return np.flatnonzero(shared.max(axis=1).toarray().ravel() < itemsets.lengths)
