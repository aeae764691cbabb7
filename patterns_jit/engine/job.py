"""The side of a run that lives in an executor's worker process.

A streamed piece is cut into parts of bounded size, and is paused between them. If the process that
paused it is lost or cannot be reached, another runs the piece again and skips the rows that were
given. So a piece must give the same rows everywhere, though it may group them differently.
"""

import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from copy import copy
from typing import Any, NamedTuple

_BYTES_IN_PART = 2**23
# On Dask each check is a message to the scheduler, and the piece waits for the answer.
_SECONDS_BETWEEN_CHECKS = 0.5


class EarlyEnd(Exception):
    """Raised by a piece to end its run. It travels as a result, so no worker logs a failure."""


class Request(NamedTuple):
    """A piece to run, or the rest of one."""

    position: int
    piece: Any
    refusals: int  # how many more times a worker that is not ready for it may hand it back
    n_given: int = 0  # rows, in earlier parts
    address: str | None = None  # of the Dask worker that gave the last of them


class Part(NamedTuple):
    results: list[Any]
    rest: Request | None


#: None is a refusal.
Reply = Part | EarlyEnd | None


class Job:
    """What a worker process keeps for the length of a run. Its threads share it."""

    is_wanted: Callable[[], bool]

    def __init__(
        self, factory: Callable[[], Any], guard: Callable[[Any], None] | None, streaming: bool
    ) -> None:
        self.name = f"patterns-jit-{uuid.uuid4().hex}"
        self._factory, self._guard, self._streaming = factory, guard, streaming
        self._idle: list[Any] = []  # workers
        self._paused: dict[int, tuple[int, Iterator[Any]]] = {}  # rows made, and results to come

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_idle": [], "_paused": {}}

    def run(self, request: Request) -> Reply:
        try:
            return self._next_part(request) if self._streaming else self._whole(request)
        except EarlyEnd as end:
            return end.with_traceback(None)

    def _whole(self, request: Request) -> Part:
        results, guard = [], copy(self._guard)
        for result in self._results(request.piece):
            if guard is not None:
                guard(result)
            results.append(result)
        return Part(results, None)

    def _next_part(self, request: Request) -> Part | None:
        position, n_given = request.position, request.n_given
        if n_given:  # the reader is at this piece, so earlier ones have ended elsewhere
            for stale in [paused for paused in list(self._paused) if paused < position]:
                self._paused.pop(stale, None)
            if request.refusals and self._paused.get(position, [0])[0] != n_given:
                return None
        n_made, chunks = self._paused.pop(position, (0, None))
        if chunks is None or n_made > n_given:
            n_made, chunks = 0, self._results(request.piece)
        results, n_bytes = [], 0
        for chunk in chunks:
            n_skipped, n_made = max(n_given - n_made, 0), n_made + chunk.n_rows
            if n_skipped < chunk.n_rows:
                results.append(chunk.span(n_skipped, chunk.n_rows))
                n_bytes += chunk.nbytes
            if n_bytes >= _BYTES_IN_PART:
                self._paused[position] = n_made, chunks
                return Part(results, request._replace(n_given=n_made))
        return Part(results, None)

    def _results(self, piece: Any) -> Iterator[Any]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._factory()
        return _while_wanted(worker, piece, self.is_wanted, self._idle)


def _while_wanted(
    worker: Any, piece: Any, is_wanted: Callable[[], bool], idle: list[Any]
) -> Iterator[Any]:
    """No method, since a paused piece that led back to its job would keep that from being freed."""
    due = time.monotonic() + _SECONDS_BETWEEN_CHECKS
    for result in worker(piece):
        if result is not None:
            yield result
        if time.monotonic() > due:
            if not is_wanted():
                raise CancelledError
            due = time.monotonic() + _SECONDS_BETWEEN_CHECKS
    idle.append(worker)
