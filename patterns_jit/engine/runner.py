"""The one runner: independent pieces of work, on threads or on an executor.

A task supplies a *worker factory* and a list of *pieces*. The factory is called once on each
thread, and gives a worker that owns its scratch arrays. A worker turns a piece into a generator
of results. It yields None, if nothing else, every few hundredths of a second: that is where it
can be stopped. Results come back in the order of the pieces, however they were scheduled.

To run in another process, factories, pieces and results must pickle.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from patterns_jit.engine.options import whole_number
from patterns_jit.engine.progress import Progress
from patterns_jit.engine.remote import run_remotely, width_of
from patterns_jit.errors import InputError

Piece = TypeVar("Piece")
Result = TypeVar("Result")
Worker = Callable[[Piece], Iterable[Result | None]]
Guard = Callable[[Result], bool | None]

_POLL_SECONDS = 0.1
_WAITING_RESULTS = 8  # for each thread, when streaming


@dataclass(frozen=True)
class Runner:
    """Where and how visibly a task runs: its ``threads``, ``executor`` and ``progress``."""

    threads: int | None = None
    executor: Any = None
    progress: bool | None = None

    def __post_init__(self) -> None:
        if self.threads is not None:
            whole_number("threads", self.threads, least=1)
        if not (isinstance(self.executor, Executor | None) or hasattr(self.executor, "scatter")):
            raise InputError(
                "executor must be a concurrent.futures.Executor or a distributed.Client, "
                f"not {type(self.executor).__name__}"
            )

    @property
    def cores(self) -> int:
        """The number of threads to use in this process."""
        if self.threads is not None:
            return int(self.threads)
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    @property
    def width(self) -> int:
        """How many pieces can run at once, here or on the executor."""
        return self.cores if self.executor is None else width_of(self.executor)

    @property
    def local(self) -> "Runner":
        """This runner without its executor, for work on this process's own arrays."""
        return replace(self, executor=None)

    def run(
        self,
        factory: Callable[[], Worker[Piece, Result]],
        pieces: Sequence[Piece],
        *,
        label: str,
        guard: Guard[Result] | None = None,
        streaming: bool = False,
    ) -> Generator[Result, None, None]:
        """Yield the results of all pieces, in order.

        `guard` sees each result as soon as it exists. It stops the run by raising, and takes the
        result out by returning True. If it has a method ``for_piece``, what that gives guards
        each piece that another process holds whole.

        With `streaming`, workers wait for the consumer, so that few results are held at a time.
        On an executor these must be chunks of rows, with ``n_rows``, ``nbytes`` and ``span``.
        """
        with closing(Progress(label, len(pieces), self.progress)) as progress:
            if self.executor is None:
                run = _ThreadedRun(factory, pieces, guard, streaming)
                yield from run.results(min(self.cores, len(pieces)), progress)
            elif pieces:
                yield from run_remotely(self.executor, factory, pieces, guard, streaming, progress)

    def map(
        self, function: Callable[[Piece], Result], pieces: Sequence[Piece], *, label: str
    ) -> list[Result]:
        """``function(piece)`` for each of many short pieces. Results of None are left out."""
        if len(pieces) == 1 and self.executor is None:  # a thread would cost more than small work
            return [result for result in map(function, pieces) if result is not None]
        return list(self.run(partial(_one_step_worker, function), pieces, label=label))


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Cut ``range(total)`` into (start, stop) pieces of at most `size`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def _one_step_worker(function: Callable[[Piece], Result]) -> Worker[Piece, Result]:
    return lambda piece: [function(piece)]


class _ThreadedRun(Generic[Piece, Result]):
    """Threads take the pieces in order. The calling thread only waits, so Ctrl-C reaches it."""

    def __init__(
        self,
        factory: Callable[[], Worker[Piece, Result]],
        pieces: Sequence[Piece],
        guard: Guard[Result] | None,
        streaming: bool,
    ) -> None:
        self.factory, self.guard, self.streaming = factory, guard, streaming
        self.untaken = enumerate(pieces)
        self.outboxes: list[deque[Result]] = [deque() for _ in pieces]
        self.finished: set[int] = set()
        self.head = 0  # the piece that the consumer reads
        self.room = 0  # results that may still be left waiting, when streaming
        self.stopped = False
        self.error: BaseException | None = None
        self.changed = threading.Condition()

    def results(self, n_threads: int, progress: Progress) -> Iterator[Result]:
        self.room = _WAITING_RESULTS * n_threads
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(n_threads)]
        try:
            for thread in threads:
                thread.start()
            while self.head < len(self.outboxes):
                progress.update(len(self.finished))
                yield from self._collect()
        finally:
            with self.changed:
                self.stopped = True
                self.changed.notify_all()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(_POLL_SECONDS)  # one that is compiling ends later, by itself
            self.error = None  # its traceback leads back here, and would keep every array alive

    def _collect(self) -> list[Result]:
        """Wait a moment, then take the results that are next in order."""
        ready: list[Result] = []
        with self.changed:
            self.changed.wait_for(self._has_news, _POLL_SECONDS)
            if self.error is not None:
                raise self.error
            while self.head < len(self.outboxes):
                ready.extend(self.outboxes[self.head])
                self.outboxes[self.head].clear()
                if self.head not in self.finished:
                    break
                self.head += 1
            self.room += len(ready)
            self.changed.notify_all()
        return ready

    def _has_news(self) -> bool:
        return bool(self.error or self.outboxes[self.head] or self.head in self.finished)

    def _work(self) -> None:
        try:
            worker = self.factory()
            while True:
                with self.changed:
                    taken = next(self.untaken, None)
                if taken is None or self.stopped:
                    return
                for result in worker(taken[1]):
                    if result is not None:
                        self._deliver(taken[0], result)
                    if self.stopped:
                        return
                with self.changed:
                    self.finished.add(taken[0])
                    self._announce()
        except BaseException as error:
            with self.changed:
                self.error = self.error or error
                self.stopped = True
                self.changed.notify_all()

    def _deliver(self, position: int, result: Result) -> None:
        def may_deliver() -> bool:
            # The consumer waits for the head piece, so that one must always get through.
            awaited = position == self.head and not self.outboxes[position]
            return self.room > 0 or awaited or self.stopped

        with self.changed:
            if self.guard is not None and self.guard(result):
                return
            if self.streaming:
                self.changed.wait_for(may_deliver)
            self.outboxes[position].append(result)
            self.room -= 1
            self._announce()

    def _announce(self) -> None:
        # Waking the consumer costs the workers the GIL, so do it only when it has a use for news.
        if self.streaming or len(self.finished) == len(self.outboxes):
            self.changed.notify_all()
