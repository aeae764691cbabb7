"""The tasks in other processes give what they give here."""

import multiprocessing
import os
import time
import zlib
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
import pytest

import patterns_jit as pj
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import Chunk

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

CENSUS, SHOP = pj.datasets.census(2000), pj.datasets.shop(2000)
TASKS = [
    partial(pj.frequent, CENSUS, min_support=0.3),
    partial(pj.closed, CENSUS, min_support=0.15),
    partial(pj.closed, CENSUS, top_k=500),
    partial(pj.maximal, CENSUS, min_support=0.15),
    partial(pj.summarize, CENSUS, min_support=0.15),
    partial(pj.high_utility, SHOP, min_share=0.001),
    partial(pj.high_utility, SHOP, top_k=300),
    partial(pj.sample, SHOP, 100, max_length=3, seed=0),
]


def arrays(itemsets):
    return [array.tolist() for array in (*itemsets.rows, itemsets.count)]


@pytest.fixture(scope="module")
def expected():
    return [arrays(task()) for task in TASKS]


@pytest.fixture(scope="module")
def client(expected):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


def test_a_cluster_gives_the_local_results_in_order(client, expected):
    assert [arrays(task(executor=client)) for task in TASKS] == expected


def test_a_process_pool_gives_the_local_results_in_order(expected):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert [arrays(task(executor=pool)) for task in TASKS] == expected


def test_many_workers_and_tasks_on_two_threads_at_once(expected):
    with ThreadPoolExecutor(64) as wide, ThreadPoolExecutor(2) as users:
        assert list(users.map(lambda task: arrays(task(executor=wide)), TASKS)) == expected


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_task_runs_after_a_fork(expected):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert arrays(pool.submit(TASKS[1]).result(60)) == expected[1]


def test_a_worker_may_be_killed_midway(client):
    options = {"min_support": 0.08, "batch_size": 1000}
    batches = pj.iter_closed(CENSUS, executor=client, **options)
    found = [arrays(next(batches))]
    victim = next(iter(client.run(os.getpid).values()))
    os.kill(victim, 9)
    found += map(arrays, batches)
    assert found == list(map(arrays, pj.iter_closed(CENSUS, **options)))
    client.wait_for_workers(2)
    assert victim not in client.run(os.getpid).values()


def endless_results(**where):
    """Batches without end. One piece has them all, and its parts are a few batches each."""
    long_row = pj.Database.from_transactions([range(60), range(59)])
    return [
        pj.iter_frequent(long_row, min_count=1, batch_size=50_000, **where),
        pj.iter_high_utility(long_row, min_utility=1, batch_size=50_000, **where),
    ]


def digests(streams, n_batches):
    """The streams are read side by side."""
    steps = islice(zip(*streams, strict=True), n_batches)
    return [zlib.crc32(batch.rows.indices) for batches in steps for batch in batches]


def test_a_piece_without_end_is_streamed_though_all_workers_are_lost(client):
    streams = endless_results(executor=client)
    found = digests(streams, 8)
    for victim in client.run(os.getpid).values():
        os.kill(victim, 9)
    found += digests(streams, 16)
    assert found == digests(endless_results(), 24)
    client.wait_for_workers(2)


def test_a_piece_runs_once_though_dask_drops_spare_data_while_the_reader_rests(client):
    def one_large_result_at_a_time(piece):
        mark = time.monotonic()  # tells one run of the piece from another
        while True:
            yield Chunk(Rows.from_lengths([0], []), {"mark": np.array([mark]), "load": load})

    load = np.zeros((1, 2**20))
    runner, marks = Runner(executor=client), set()
    chunks = runner.run(lambda: one_large_result_at_a_time, [0, 1], label="", streaming=True)
    for chunk in islice(chunks, 6):
        marks.add(chunk.values["mark"][0])
        time.sleep(0.2)
        client.amm.run_once()
    chunks.close()
    assert len(marks) == 1


def test_a_process_pool_streams_a_piece_without_end():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert digests(endless_results(executor=pool), 20) == digests(endless_results(), 20)


def test_cancelling_stops_the_workers(client):
    def endless_after_the_first(piece):
        while piece:
            yield time.sleep(0.01)
        yield time.sleep(0.5) or "first"

    def busy():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())

    results = Runner(executor=client).run(lambda: endless_after_the_first, range(9), label="")
    assert next(results) == "first"
    assert busy()
    results.close()
    for _ in range(300):
        if not busy():
            return
        time.sleep(0.1)
    pytest.fail("the workers went on")


def test_too_many_results_are_refused_on_the_workers(client):
    db = pj.Database.from_matrix(np.random.default_rng(0).random((200, 60)) < 0.8)
    with pytest.raises(pj.TooManyResults, match="max_results=1,000"):
        pj.closed(db, min_count=2, max_results=1000, executor=client)


def test_parquet_partitions_stay_on_the_workers(client, tmp_path):
    lines = SHOP.to_table().sample(frac=1, random_state=0)  # every receipt is split
    dd.from_pandas(lines.reset_index(drop=True), npartitions=4).to_parquet(tmp_path)
    columns = {"transaction": "transaction", "item": "item", "utility": "utility"}
    whole = pj.Database.from_table(lines, **columns)
    parted = pj.Database.from_table(dd.read_parquet(tmp_path), **columns)
    assert all(client.has_what().values())
    found = pj.summarize(parted, min_count=5, executor=client)
    assert arrays(found) == arrays(pj.summarize(whole, min_count=5))
    assert (found.estimate(found) == found.count).all()
    assert (parted.utility(found) == whole.utility(found)).all()
    draws = pj.sample(parted, 50, max_length=3, seed=0)
    assert (draws.count == whole.count(draws)).all()
