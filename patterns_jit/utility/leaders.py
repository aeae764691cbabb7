"""A search whose threshold rises with the best itemsets that it has met."""

import math
from collections.abc import Iterator

import numpy as np

from patterns_jit.engine.job import EarlyEnd
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.found import ROWS_IN_CHUNK
from patterns_jit.utility.long_rows import LONG_ROW
from patterns_jit.utility.search import Search
from patterns_jit.utility.search_kernel import Root

_NEVER = 2**62


class Bar:
    """A `threshold` that follows the k-th best utility, and passes it once `crowd` reach it."""

    def __init__(self, k: int, crowd: int, threshold: int) -> None:
        self.k, self.crowd, self.threshold = k, crowd, threshold
        self._parts, self._size = [np.zeros(0, np.int64)], 0

    @property
    def rows_in_chunk(self) -> int:
        """How many itemsets a search should find before it looks at the threshold again."""
        return min(self.crowd, ROWS_IN_CHUNK)

    @classmethod
    def fixed(cls, threshold: int) -> "Bar":
        return cls(_NEVER, _NEVER, threshold)

    @property
    def can_rise(self) -> bool:
        return self.k < _NEVER

    def follow(self, other: "Bar") -> None:
        self.threshold = max(self.threshold, other.threshold)

    def emptied(self) -> "Bar":
        return Bar(self.k, self.crowd, self.threshold)

    def add(self, utilities: np.ndarray) -> None:
        if not self.can_rise:
            return
        self._parts.append(utilities)
        self._size += len(utilities)
        if self._size >= self.k + self.k // 8:  # the slack keeps the total cost linear
            self.settle()

    def settle(self) -> None:
        """Raise the threshold as far as the utilities allow."""
        utilities = np.concatenate(self._parts)
        for place, step in (self.k, 0), (self.crowd, 1):
            if len(utilities) >= place:
                utilities.partition(-place)
                self.threshold = max(self.threshold, int(utilities[-place]) + step)
        self._parts = [utilities[utilities >= self.threshold]]
        self._size = len(self._parts[0])


class Leaders:
    """The itemsets that reach a bar, or lie just below it, in the order in which they came."""

    def __init__(self, bar: Bar) -> None:
        self.bar, self.n_rows, self.nbytes = bar, 0, 0
        self._chunks: list[Chunk] = []
        self._room = bar.crowd

    def add(self, chunk: Chunk) -> None:
        self.bar.add(chunk.values["utility"])
        self._chunks.append(chunk)
        self.n_rows, self.nbytes = self.n_rows + chunk.n_rows, self.nbytes + chunk.nbytes
        if self.n_rows > self._room + self._room // 2:
            self._chunks = list(self.take_out(self.bar.threshold - 1))
            self.n_rows = sum(kept.n_rows for kept in self._chunks)
            self.nbytes = sum(kept.nbytes for kept in self._chunks)
            self._room = max(self.bar.crowd, self.n_rows)

    def take_out(self, least: int) -> Iterator[Chunk]:
        """Those with at least this utility. Each chunk is freed as soon as it is sifted."""
        self._chunks.reverse()
        while self._chunks:
            chunk = self._chunks.pop()
            if len(kept := np.flatnonzero(chunk.values["utility"] >= least)):
                yield chunk if len(kept) == chunk.n_rows else chunk.take(kept)


class Climbing(EarlyEnd):
    """A search kept finding better long itemsets, and gave up at the threshold in `args`."""


class RisingSearch:
    """A worker that keeps to a `shared` bar, and to one of its own.

    In another process the shared one is a copy, which stands still.
    """

    def __init__(self, root: Root, shared: Bar, patience: float = math.inf) -> None:
        self.search, self._shared = Search(root, shared.rows_in_chunk), shared
        self._patience = patience  # how many long itemsets it finds before it gives up
        self.bar, self._n_long = shared.emptied(), 0

    def __call__(self, piece: int) -> Iterator[Chunk | None]:
        if piece <= self.search.last_piece:  # an itemset must not count twice
            self.bar, self._n_long = self._shared.emptied(), 0
        for chunk in self.search(piece):
            if chunk is not None:
                self.bar.add(chunk.values["utility"])
                self._n_long += int(np.count_nonzero(chunk.rows.lengths > LONG_ROW))
                if self._n_long > self._patience:
                    raise Climbing(self.bar.threshold)
            yield chunk
            self.search.threshold = max(self.bar.threshold, self._shared.threshold)
