"""Pieces of work on somebody else's executor: a Dask client, or one from concurrent.futures.

The executor does the scheduling. This module sends each worker the prepared data once, puts the
results back in order, and tells running pieces when nobody waits for them any more.

A worker that lacks the data, or has not paused the piece that is to go on, refuses the request.
That is made again, and the last try brings the data along.
"""

import os
import platform
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack
from functools import partial
from itertools import filterfalse
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any
from weakref import WeakValueDictionary

from patterns_jit.engine.job import EarlyEnd, Job, Part, Reply, Request
from patterns_jit.engine.progress import Progress

_POLL_SECONDS, _WATCH_SECONDS = 0.2, 1.0
_PIECES_AHEAD = 3  # for each worker, so that none waits for its next

# The jobs in a worker process: on Dask by name, and in a pool by the folder that exists while
# they are wanted.
_held: WeakValueDictionary[str, Job] = WeakValueDictionary()
_kept: dict[str, Job] = {}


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
    """As `Runner.run`. In a stream, a piece gives one part and then waits for the reader."""
    width = width_of(executor)
    untaken = deque(
        Request(position, piece, refusals=int(position >= width))
        for position, piece in enumerate(pieces)
    )
    running: dict[int, Any] = {}
    unread: dict[int, Part] = {}
    arrivals: SimpleQueue[Request] = SimpleQueue()
    head = 0

    def start(request: Request) -> None:
        running[request.position] = submit(request)
        running[request.position].add_done_callback(lambda _: arrivals.put(request))

    with ExitStack() as cleanup:
        held_whole = not streaming and hasattr(guard, "for_piece")
        job = Job(factory, guard.for_piece() if held_whole else None, streaming)
        connect = _on_pool if isinstance(executor, Executor) else _OnDask
        submit = connect(executor, job, cleanup)
        cleanup.callback(lambda: [f.cancel() for f in running.values() if not f.done()])
        while head < len(pieces):
            # The last pieces are held back for whichever worker is free first.
            ahead = min(_PIECES_AHEAD * width, width + len(untaken) // 2)
            while untaken and len(running) + streaming * len(unread) < ahead:
                start(untaken.popleft())
            progress.update(head + len(unread))
            try:
                request = arrivals.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if (part := _outcome(running.pop(request.position))) is None:
                start(request._replace(refusals=max(request.refusals - 1, 0)))
                continue
            if guard is not None:
                part = part._replace(results=list(filterfalse(guard, part.results)))
            unread[request.position] = part
            while head in unread:
                results, rest = unread.pop(head)
                if rest is None:
                    head += 1
                else:  # a pool's idle workers take turns, so two rounds reach the one that paused
                    start(rest._replace(refusals=2 * width))
                yield from results


def _outcome(future: Any) -> Part | None:
    """None if the request must be made again: it was refused, or Dask lost the job on the way."""
    try:
        reply = future.result()
    except CancelledError:
        if future.cancelled():
            return None
        raise
    if isinstance(reply, EarlyEnd):
        raise reply
    return reply


class _OnDask:
    """Submits requests to a cluster. The rest of a piece goes to the worker that paused it."""

    def __init__(self, client: Any, job: Job, cleanup: ExitStack) -> None:
        from distributed import Event

        self._wanted, self._ended = Event(job.name, client), threading.Event()
        self._wanted.set()
        job.is_wanted = partial(_event_is_set, job.name)
        self._client, self._job = client, job
        self._shared: Any = None
        self._holders: dict[str, Any] = {}
        self._awaited: tuple[str | None, Any] = None, None  # the latest rest, with its worker
        self._gone: set[str] = set()
        cleanup.callback(self._end)
        threading.Thread(target=self._watch, daemon=True).start()

    def __call__(self, request: Request) -> Any:
        address = None if request.address in self._gone else request.address
        future = self._client.submit(
            partial(_run_held, self._job.name, request),
            None if request.refusals else self._supply(),
            pure=False,
            priority=int(request.n_given > 0),  # the reader waits for this one
            workers=address,
            allow_other_workers=address is not None,
        )
        if request.n_given:
            self._awaited = address, future
        return future

    def _supply(self) -> Any:
        """Dask drops spare copies of data, so each worker holds the job as a result of its own."""
        client = self._client
        if self._shared is None or self._shared.status != "finished":
            [self._shared] = client.scatter([self._job], broadcast=True, hash=False)
        for address in client.nthreads().keys() - self._holders.keys():
            self._holders[address] = client.submit(_hold, self._shared, workers=address, pure=False)
        return self._shared

    def _watch(self) -> None:
        """If the last worker is lost, Dask keeps what was meant for it from those that follow."""
        while not self._ended.wait(_WATCH_SECONDS) and self._client.status == "running":
            address, future = self._awaited
            if address is not None and address not in self._client.nthreads():
                self._gone.add(address)
                future.cancel()

    def _end(self) -> None:
        self._ended.set()
        self._shared, self._holders = None, {}  # which frees the workers' memory
        if self._client.status == "running":  # a stream may be dropped after its client
            self._wanted.clear()


def _event_is_set(name: str) -> bool:
    from distributed import Event

    return bool(Event(name).is_set())


def _hold(job: Job) -> Job:
    return _held.setdefault(job.name, job)


def _run_held(name: str, request: Request, sent: Job | None) -> Reply:
    from distributed import get_worker

    job = _held.get(name) if sent is None else _hold(sent)
    return None if job is None else job.run(request._replace(address=get_worker().address))


def _on_pool(pool: Executor, job: Job, cleanup: ExitStack) -> Callable[[Request], Any]:
    flag = cleanup.enter_context(tempfile.TemporaryDirectory(prefix=job.name))
    cleanup.callback(_kept.pop, flag, None)  # a pool of threads keeps it here
    job.is_wanted = partial(_flag_stands, platform.node(), flag)
    return lambda request: pool.submit(_run_kept, flag, request, None if request.refusals else job)


def _flag_stands(machine: str, flag: str) -> bool:
    return platform.node() != machine or Path(flag).exists()


def _run_kept(flag: str, request: Request, sent: Job | None) -> Reply:
    if sent is not None and flag not in _kept:
        for other in list(_kept):
            if not Path(other).exists():
                _kept.pop(other, None)
        _kept[flag] = sent
    job = _kept.get(flag, sent)
    return None if job is None else job.run(request)
