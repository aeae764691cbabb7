"""Twins are items that lie in exactly the same transactions, so no closed itemset parts them.

A few long transactions hold thousands, and each would cost a branch as long as they are. So one of
each kind is searched for, and the others join it in the results.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.frequency.state import Goal
from patterns_jit.results.collect import Chunk

_CHUNK_ENTRIES = 2**20


def cover_numbers(cells: Rows, n_columns: int, columns: np.ndarray) -> np.ndarray:
    """A number for each of `columns`, which only its twins share."""
    covers = cells.to_csr(n_columns)[:, columns].tocsc()
    seen: dict[bytes, int] = {}
    keys = (covers.indices[start:stop].tobytes() for start, stop in pairwise(covers.indptr))
    return np.array([seen.setdefault(key, len(seen)) for key in keys])


class Twins(NamedTuple):
    """For each column that is searched for, those that it stands for; and the real goal."""

    members: Rows
    goal: Goal

    @classmethod
    def of(cls, leaders: np.ndarray, goal: Goal) -> "Twins":
        """`leaders` has the column that stands for each column."""
        sizes = np.bincount(leaders, minlength=len(leaders))
        return cls(Rows.from_lengths(sizes, np.argsort(leaders, kind="stable")), goal)

    @property
    def loose_goal(self) -> Goal:
        """What the limits on length imply for the columns that are searched for."""
        return self.goal._replace(min_length=-(-self.goal.min_length // self.members.longest))

    def completed(self, chunk: Chunk) -> Iterator[Chunk]:
        """The itemsets with all their items, where that leaves them an allowed length."""
        lengths = chunk.rows.sums(self.members.lengths[chunk.rows.indices])
        kept = np.flatnonzero((lengths >= self.goal.min_length) & (lengths <= self.goal.max_length))
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths[kept]) // _CHUNK_ENTRIES)) + 1
        for part in filter(len, np.split(kept, cuts)):
            rows, values = chunk.take(part)
            yield Chunk(
                Rows.from_lengths(lengths[part], self.members.take(rows.indices)[1]), values
            )
