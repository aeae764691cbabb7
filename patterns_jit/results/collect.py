"""From the chunks that a search yields to one result, or to batches, within a limit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.memory import free_memory
from patterns_jit.engine.options import whole_number
from patterns_jit.errors import TooManyResults

# Joining the chunks copies them, and the user needs room to work with the result.
_SHARE_OF_FREE_MEMORY = 0.25
# Results below this size are not worth asking the system about.
_ALWAYS_FITS = 2**24


class Chunk(NamedTuple):
    """Some itemsets, with arrays of one value for each."""

    rows: Rows
    values: dict[str, np.ndarray]

    @property
    def n_rows(self) -> int:
        return self.rows.n_rows

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.rows, *self.values.values()))

    def span(self, start: int, stop: int) -> "Chunk":
        values = {name: array[start:stop] for name, array in self.values.items()}
        return Chunk(self.rows.span(start, stop), values)

    def take(self, positions: np.ndarray) -> "Chunk":
        values = {name: array[positions] for name, array in self.values.items()}
        return Chunk(self.rows.take(positions), values)

    def __reduce__(self) -> tuple[Any, ...]:
        """Between processes it travels in the narrowest integers, about a quarter of its size."""
        values = {name: (_narrowed(array), array.dtype) for name, array in self.values.items()}
        return _widened, (_narrowed(self.rows.lengths), _narrowed(self.rows.indices), values)


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind != "i" or array.min(initial=0) < 0:
        return array
    return array.astype(np.min_scalar_type(array.max(initial=0)))


def _widened(lengths: np.ndarray, indices: np.ndarray, values: dict[str, Any]) -> Chunk:
    wide = {name: array.astype(kind) for name, (array, kind) in values.items()}
    return Chunk(Rows.from_lengths(lengths, indices), wide)


class ResultLimit:
    """A guard for the runner that refuses more than `max_results`, or than memory can hold.

    Memory sets no limit to results that are streamed, and so not `held`. For the others,
    `max_bytes` takes the place of the free memory.
    """

    def __init__(
        self,
        max_results: int | None,
        advice: str,
        *,
        held: bool = True,
        noun: str = "itemsets",
        max_bytes: int | None = None,
    ) -> None:
        if max_results is not None:
            max_results = whole_number("max_results", max_results, least=0)
        self._max_results, self._advice, self._held, self._noun = max_results, advice, held, noun
        self._rows = self._bytes = 0
        self._max_bytes = max_bytes

    def __call__(self, chunk: Chunk) -> None:
        self.check(self._rows + chunk.n_rows, self._bytes + chunk.nbytes)
        self._rows += chunk.n_rows
        self._bytes += chunk.nbytes

    def for_piece(self) -> "ResultLimit":
        """The limit in another process, which holds the results of a piece until it ends."""
        return ResultLimit(self._max_results, self._advice, noun=self._noun)

    def check(self, n_rows: int, n_bytes: int) -> None:
        """Raise if a result of this size is too large."""
        if (most := self._max_results) is not None and n_rows > most:
            self._refuse(f"there are more than max_results={most:,} {self._noun}", most)
        if n_bytes <= _ALWAYS_FITS or not self._held:
            return
        if self._max_bytes is None:
            # Whoever sets max_results has chosen a size, and gets all that can still be joined.
            share = _SHARE_OF_FREE_MEMORY * (1 if most is None else 1.8)
            self._max_bytes = int(free_memory() * share)
        if n_bytes > self._max_bytes:
            room = n_rows * self._max_bytes // n_bytes
            cause = f"free memory limits max_results to about {room:,}, and there are more"
            self._refuse(f"{cause} {self._noun}", room)

    def _refuse(self, cause: str, room: int) -> None:
        error = TooManyResults(f"{cause}; {self._advice}")
        error.cause, error.room = cause, room
        raise error


def require_room(n_bytes: int, what: str, advice: str) -> None:
    """Refuse a result whose size is known beforehand, unless it leaves half the free memory."""
    if n_bytes > _ALWAYS_FITS and n_bytes > free_memory() // 2:
        raise TooManyResults(f"{what} would not fit in the free memory; {advice}")


def join(chunks: Iterable[Chunk], names: Sequence[str]) -> Chunk:
    """One chunk from many. It has the values of the first, or `names` if there is none."""
    waiting = list(chunks)
    if len(waiting) == 1:
        return waiting[0]
    n_rows = sum(chunk.n_rows for chunk in waiting)
    indptr = np.zeros(n_rows + 1, np.int64)
    indices = np.empty(sum(len(chunk.rows.indices) for chunk in waiting), np.int32)
    first = waiting[0].values if waiting else dict.fromkeys(names, indptr)
    values = {name: np.empty(n_rows, array.dtype) for name, array in first.items()}
    row = 0
    waiting.reverse()
    while waiting:  # each chunk is freed as soon as it is copied
        chunk = waiting.pop()
        stop = row + chunk.n_rows
        np.add(chunk.rows.indptr[1:], indptr[row], out=indptr[row + 1 : stop + 1])
        indices[indptr[row] : indptr[stop]] = chunk.rows.indices
        for name, array in values.items():
            array[row:stop] = chunk.values[name]
        row = stop
    return Chunk(Rows(indptr, indices), values)


def batched(chunks: Iterable[Chunk], size: int, names: Sequence[str] = ()) -> Iterator[Chunk]:
    """The same itemsets in the same order, `size` at a time. No itemsets make one empty batch."""
    waiting: list[Chunk] = []
    room, any_given = size, False
    for chunk in chunks:
        start = 0
        while chunk.n_rows - start >= room:
            yield join([*waiting, chunk.span(start, start + room)], names)
            waiting, start, room, any_given = [], start + room, size, True
        if start < chunk.n_rows:
            waiting.append(chunk.span(start, chunk.n_rows))
            room -= chunk.n_rows - start
    if waiting or not any_given:
        yield join(waiting, names)
