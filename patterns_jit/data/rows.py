"""Rows of integers of uneven length: the shape of both transactions and itemsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

_ROWS_PER_STEP = 2**12


class Rows(NamedTuple):
    """Row r is ``indices[indptr[r]:indptr[r + 1]]``.

    `indptr` is int64 and `indices` int32, both contiguous and writable, so that each kernel
    compiles once.
    """

    indptr: np.ndarray
    indices: np.ndarray

    @classmethod
    def of(cls, indptr: np.ndarray, indices: np.ndarray) -> "Rows":
        """Rows from arrays of any integer type, copied only where that is needed."""
        return cls(
            np.require(indptr, np.int64, ["C", "W"]), np.require(indices, np.int32, ["C", "W"])
        )

    @classmethod
    def from_lengths(cls, lengths: Sequence[int] | np.ndarray, indices: np.ndarray) -> "Rows":
        return cls.of(offsets(lengths), indices)

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.indptr)

    @property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    def owners(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(self.n_rows), self.lengths)

    def row(self, position: int) -> np.ndarray:
        return self.indices[self.indptr[position] : self.indptr[position + 1]]

    def span(self, start: int, stop: int) -> "Rows":
        """Rows `start` to `stop`, sharing their entries with these."""
        indptr = self.indptr[start : stop + 1]
        return Rows(indptr - indptr[0], self.indices[indptr[0] : indptr[-1]])

    def entries(self, positions: np.ndarray) -> np.ndarray:
        """Where the entries of the rows at `positions` lie in `indices`."""
        starts = self.indptr[positions]
        lengths = self.indptr[positions + 1] - starts
        indptr = offsets(lengths)
        return np.repeat(starts - indptr[:-1], lengths) + np.arange(indptr[-1])

    def take(self, positions: np.ndarray) -> "Rows":
        indptr = offsets(self.indptr[positions + 1] - self.indptr[positions])
        indices = np.empty(indptr[-1], np.int32)
        for start in range(0, len(positions), _ROWS_PER_STEP):  # keeps the temporaries in cache
            part = positions[start : start + _ROWS_PER_STEP]
            indices[indptr[start] : indptr[start + len(part)]] = self.indices[self.entries(part)]
        return Rows(indptr, indices)

    def keep(self, entries: np.ndarray) -> "Rows":
        """All rows, with only the entries where the mask is true."""
        dropped = np.searchsorted(np.flatnonzero(~entries), self.indptr)
        return Rows(self.indptr - dropped, self.indices[entries])

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The sum over each row of whole numbers given for each entry."""
        return np.diff(offsets(values)[self.indptr])

    def to_csr(self, n_columns: int, values: np.ndarray | None = None) -> csr_array:
        """A SciPy matrix that shares these entries. Its values are True by default."""
        if values is None:
            values = np.ones(len(self.indices), bool)
        # SciPy gives both index arrays one type: a wide indptr would make it copy the indices.
        indptr = self.indptr.astype(np.int32) if len(self.indices) < 2**31 else self.indptr
        return csr_array((values, self.indices, indptr), shape=(self.n_rows, n_columns))


def offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Running totals that start at 0."""
    totals = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=totals[1:])
    return totals


def read_only(array: np.ndarray) -> np.ndarray:
    """A view for users, through which the array cannot be changed."""
    view = array.view()
    view.flags.writeable = False
    return view
