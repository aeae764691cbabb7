import _thread
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

import patterns_jit as pj
from patterns_jit.engine.runner import Runner
from patterns_jit.results import collect


@pytest.fixture(params=["threads", "executor"])
def runner(request):
    with ThreadPoolExecutor(3) as pool:
        yield Runner(threads=3, executor=pool if request.param == "executor" else None)


def slow_starters():
    def work(piece):
        time.sleep(0.02 * (piece < 2))
        yield from [(piece, 0), None, (piece, 1)]

    return work


@pytest.mark.parametrize("streaming", [False, True])
def test_results_come_in_the_order_of_the_pieces(runner, streaming):
    found = runner.run(slow_starters, range(40), label="", streaming=streaming)
    assert list(found) == [(piece, step) for piece in range(40) for step in (0, 1)]


def test_an_error_in_a_piece_reaches_the_caller(runner):
    with pytest.raises(ZeroDivisionError):
        runner.map(lambda piece: 1 / piece, [2, 1, 0], label="")


def test_a_stream_runs_only_a_little_ahead_of_its_reader(runner):
    started = []
    results = runner.run(
        lambda: lambda piece: [started.append(piece) or piece], range(999), label="", streaming=True
    )
    assert list(islice(results, 3)) == [0, 1, 2]
    time.sleep(0.2)
    assert len(started) < 100
    results.close()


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
