"""Pieces of work on somebody else's executor: a Dask client, or one from concurrent.futures.

The executor does the scheduling. This module sends each worker the prepared data once, puts the
results back in order, and tells running pieces when nobody waits for them any more.
"""

import os
import platform
import tempfile
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack
from copy import copy
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from patterns_jit.engine.progress import Progress

_POLL_SECONDS = 0.2
_PIECES_AHEAD = 3  # for each worker, so that none waits for its next


def width_of(executor: Any) -> int:
    """How many pieces an executor runs at once."""
    if isinstance(executor, Executor):
        return getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    return max(sum(executor.nthreads().values()), 1)


def run_remotely(
    executor: Any,
    factory: Callable[[], Any],
    pieces: Sequence[Any],
    guard: Any,
    streaming: bool,
    progress: Progress,
) -> Iterator[Any]:
    """As `Runner.run`. A piece's results travel together, so they must fit in its worker."""
    ahead = _PIECES_AHEAD * width_of(executor)
    untaken = deque(range(len(pieces)))
    running: dict[int, Any] = {}
    finished: dict[int, list[Any]] = {}
    arrivals: SimpleQueue[int] = SimpleQueue()
    head = 0

    def start(position: int, *, with_job: bool) -> None:
        running[position] = submit(pieces[position], with_job)
        running[position].add_done_callback(lambda _: arrivals.put(position))

    with ExitStack() as cleanup:
        job = _Job(factory, guard.for_piece() if hasattr(guard, "for_piece") else None)
        connect = _on_pool if isinstance(executor, Executor) else _on_dask
        submit = connect(executor, job, cleanup)
        cleanup.callback(lambda: [future.cancel() for future in running.values()])
        while head < len(pieces):
            while untaken and len(running) + streaming * len(finished) < ahead:
                position = untaken.popleft()
                start(position, with_job=position < ahead // _PIECES_AHEAD)
            progress.update(head + len(finished))
            try:
                position = arrivals.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if (results := running.pop(position).result()) is None:
                start(position, with_job=True)
                continue
            for result in results if guard is not None else ():
                guard(result)
            finished[position] = results
            while head in finished:
                head += 1
                yield from finished.pop(head - 1)


class _Job:
    """What a worker process keeps for the length of a run."""

    is_wanted: Callable[[], bool]

    def __init__(self, factory: Callable[[], Any], guard: Callable[[Any], None] | None) -> None:
        self.factory, self.guard, self.name = factory, guard, f"patterns-jit-{uuid.uuid4().hex}"
        self.workers: dict[int, Any] = {}  # by thread

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "workers": {}}

    def run(self, piece: Any) -> list[Any]:
        if (thread := threading.get_ident()) not in self.workers:
            self.workers[thread] = self.factory()
        results, guard, due = [], copy(self.guard), time.monotonic() + _POLL_SECONDS
        for result in self.workers[thread](piece):
            if result is not None:
                if guard is not None:
                    guard(result)
                results.append(result)
            if time.monotonic() > due:
                if not self.is_wanted():
                    raise CancelledError
                due = time.monotonic() + _POLL_SECONDS
        return results


def _on_dask(client: Any, job: _Job, cleanup: ExitStack) -> Callable[[Any, bool], Any]:
    from distributed import Event

    wanted = Event(job.name, client)
    wanted.set()
    cleanup.callback(wanted.clear)
    job.is_wanted = partial(_event_is_set, job.name)
    [shared] = client.scatter([job], broadcast=True, hash=False)
    return lambda piece, _: client.submit(partial(_Job.run, piece=piece), shared, pure=False)


def _event_is_set(name: str) -> bool:
    from distributed import Event

    return bool(Event(name).is_set())


# A pool cannot address a worker, so one that lacks the job says so and the piece is sent again.
_latest_job: dict[str, _Job] = {}


def _on_pool(pool: Executor, job: _Job, cleanup: ExitStack) -> Callable[[Any, bool], Any]:
    flag = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="patterns-jit-"))
    cleanup.callback(_latest_job.pop, job.name, None)  # a pool of threads keeps it here
    job.is_wanted = partial(_flag_stands, platform.node(), flag)
    return lambda piece, with_job: pool.submit(
        _run_kept, job.name, piece, job if with_job else None
    )


def _flag_stands(machine: str, flag: str) -> bool:
    return platform.node() != machine or Path(flag).exists()


def _run_kept(name: str, piece: Any, sent: _Job | None) -> list[Any] | None:
    if sent is not None and name not in _latest_job:
        _latest_job.clear()
        _latest_job[name] = sent
    job = _latest_job.get(name, sent)
    return None if job is None else job.run(piece)
