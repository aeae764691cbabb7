import _thread
import copy
import random
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice, pairwise, repeat, starmap
from unittest import mock

import numpy as np
import pytest

import patterns_jit as pj
from patterns_jit.data.rows import Rows
from patterns_jit.engine import job, remote
from patterns_jit.engine.runner import Runner
from patterns_jit.results import collect


@pytest.fixture(params=["threads", "executor"])
def runner(request):
    with ThreadPoolExecutor(3) as pool:
        yield Runner(threads=3, executor=pool if request.param == "executor" else None)


def numbered(start, stop):
    """A chunk of one row for each number."""
    numbers = np.arange(start, stop)
    return collect.Chunk(Rows.from_lengths(np.ones_like(numbers), numbers), {})


def numbers_in(chunks):
    return [number for chunk in chunks for number in chunk.rows.indices.tolist()]


def slow_starters():
    def work(piece):
        time.sleep(0.02 * (piece < 2))
        yield from [
            numbered(2 * piece, 2 * piece + 1),
            None,
            numbered(2 * piece + 1, 2 * piece + 2),
        ]

    return work


@pytest.mark.parametrize("streaming", [False, True])
def test_results_come_in_the_order_of_the_pieces(runner, streaming):
    found = runner.run(slow_starters, range(40), label="", streaming=streaming)
    assert numbers_in(found) == list(range(80))


def test_a_guard_may_take_results_out(runner):
    found = runner.run(lambda: range, [3, 4], label="", guard=lambda number: number % 2 == 1)
    assert list(found) == [0, 2, 0, 2]


def test_an_error_in_a_piece_reaches_the_caller(runner):
    with pytest.raises(ZeroDivisionError):
        runner.map(lambda piece: 1 / piece, [2, 1, 0], label="")


@pytest.mark.parametrize("chunks_in_piece", [1, 10**9])
def test_a_stream_runs_only_a_little_ahead_of_its_reader(runner, chunks_in_piece, monkeypatch):
    monkeypatch.setattr(job, "_BYTES_IN_PART", 50)
    made = []

    def work(piece):
        for number in range(piece, piece + chunks_in_piece):
            made.append(number)
            yield numbered(number, number + 1)

    results = runner.run(lambda: work, range(999), label="", streaming=True)
    assert numbers_in(islice(results, 20)) == list(range(20))
    time.sleep(0.2)
    assert len(made) < 100
    results.close()


class Strangers(ThreadPoolExecutor):
    """A pool whose processes share nothing, and take the tasks in a given order."""

    def __init__(self, turns):
        super().__init__(1)
        self.turns, self.kept = turns, defaultdict(dict)

    def submit(self, function, flag, request, sent):
        def run():
            with mock.patch.object(remote, "_kept", self.kept[next(self.turns)]):
                return function(flag, request, copy.deepcopy(sent))

        return super().submit(run)


@pytest.mark.parametrize(
    ("turns", "runs_once"),
    [(cycle([0, 1]), True), (count(), False), (map(random.Random(0).randrange, repeat(5)), False)],
    ids=["in turn", "each is lost", "at random"],
)
def test_a_streamed_piece_goes_on_wherever_it_lands(turns, runs_once, monkeypatch):
    monkeypatch.setattr(job, "_BYTES_IN_PART", 100)
    started = []

    def work(piece):
        started.append(piece)
        cuts = [*range(100 * piece, 100 * piece + 100, 1 + len(started) % 7), 100 * piece + 100]
        return starmap(numbered, pairwise(cuts))  # the same rows, cut differently each time

    with Strangers(turns) as pool:
        found = Runner(executor=pool).run(lambda: work, range(4), label="", streaming=True)
        assert numbers_in(found) == list(range(400))
    assert (len(started) == 4) == runs_once


def test_an_interrupt_stops_endless_pieces(runner):
    running, ended = threading.Event(), threading.Event()

    def endless(piece):
        try:
            while True:
                running.set()
                yield time.sleep(0.01)
        finally:
            ended.set()

    threading.Thread(target=lambda: running.wait() and _thread.interrupt_main()).start()
    with pytest.raises(KeyboardInterrupt):
        list(runner.run(lambda: endless, [0], label=""))
    assert ended.wait(30)
    assert runner.map(abs, [-1], label="") == [1]


def test_something_else_is_no_executor():
    with pytest.raises(ValueError, match="executor must be"):
        pj.frequent(pj.Database.from_transactions([["a"], ["b"]]), min_count=1, executor="dask")


def test_free_memory_limits_a_result(monkeypatch):
    monkeypatch.setattr(collect, "free_memory", lambda: 2**27)
    db = pj.Database.from_matrix(np.random.default_rng(0).random((200, 60)) < 0.8)
    with pytest.raises(pj.TooManyResults, match="free memory limits max_results"):
        pj.closed(db, min_count=2)
