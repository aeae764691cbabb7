"""Where a kernel puts its itemsets until it pauses."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import inlined
from patterns_jit.results.collect import Chunk

ROWS_IN_CHUNK = 2**15
_USUAL_LENGTH = 16


class Found(NamedTuple):
    """Room for results, in the form of `Rows`."""

    indptr: np.ndarray
    nodes: np.ndarray
    utility: np.ndarray
    support: np.ndarray

    @classmethod
    def of(cls, n_rows: int, longest: int) -> "Found":
        indptr, utility, support = np.empty((3, n_rows + 1), np.int64)
        indptr[0] = 0
        nodes = np.empty(_USUAL_LENGTH * n_rows + longest, np.int32)
        return cls(indptr, nodes, utility[:-1], support[:-1])

    def chunk(self, n_found: int) -> Chunk:
        """A copy of the first so many."""
        indptr, nodes, utility, support = self
        rows = Rows(indptr[: n_found + 1].copy(), nodes[: indptr[n_found]].copy())
        return Chunk(rows, {"utility": utility[:n_found].copy(), "count": support[:n_found].copy()})


@inlined
def is_full(found: Found, n_found: int, length: int) -> bool:
    """Whether one more itemset of this length would not fit."""
    return n_found == len(found.utility) or found.indptr[n_found] + length > len(found.nodes)


@inlined
def report(nodes: np.ndarray, utility: int, support: int, found: Found, position: int) -> None:
    start = found.indptr[position]
    members = found.nodes[start:]
    for member in range(len(nodes)):
        members[member] = nodes[member]
    found.indptr[position + 1] = start + len(nodes)
    found.utility[position], found.support[position] = utility, support
