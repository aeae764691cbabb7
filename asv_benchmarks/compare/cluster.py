"""Dask on one machine, and what its figures suggest for many.

python -m asv_benchmarks.compare.cluster [workers] [pieces] [batches] [partitions]
"""

import heapq
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import patterns_jit as pj
from asv_benchmarks.compare.timing import best_times, print_header, print_row

WORKER_MEMORY, STREAMING_WORKER_MEMORY = 1_200_000_000, 500_000_000
# Dask's watch on itself takes a tenth of a core in each process. On two cores, one worker would
# have that for free and two would pay for it.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
}


def searches():
    census = pj.datasets.census(400_000, 40)
    return {
        "summarize": partial(pj.summarize, census, min_support=0.15),
        "maximal": partial(pj.maximal, census, min_support=0.15),
        "high_utility": partial(pj.high_utility, census, min_share=0.12),
    }.items()


def cluster(n_workers, **options):
    return Client(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=40,
        **options,
    )


def workers():
    print_header("search", "one worker s", "two workers s", "ratio")
    for name, search in searches():
        first, second = (seconds_on(n_workers, search) for n_workers in (1, 2))
        print_row(name, first, second, first / second)


def seconds_on(n_workers, search):
    """Each cluster runs alone, since even an idle one takes a share of two cores."""
    with dask.config.set(UNWATCHED), cluster(n_workers) as client:
        search(executor=client, max_length=2)  # loads the kernels
        return best_times(partial(search, executor=client), repeats=1)[0]


class Stopwatch(ThreadPoolExecutor):
    """Claims to have many workers, but runs the pieces one at a time and times them."""

    def __init__(self, claimed):
        super().__init__(claimed)
        self.seconds, self.alone = [], ThreadPoolExecutor(1)

    def submit(self, function, *arguments):
        def timed():
            start = time.thread_time()
            result = function(*arguments)
            self.seconds.append(time.thread_time() - start)
            return result

        return self.alone.submit(timed)


def pieces(n_workers=64):
    print_header("search", "one thread s", "pieces", "their sum s", "largest s", "estimated gain")
    for name, search in searches():
        search(max_length=2)
        [alone] = best_times(partial(search, threads=1), repeats=1)
        stopwatch = Stopwatch(n_workers)
        search(executor=stopwatch)
        free_at = [0.0] * n_workers
        for seconds in stopwatch.seconds:  # each piece goes to the first worker that is free
            heapq.heapreplace(free_at, free_at[0] + seconds)
        times = stopwatch.seconds
        print_row(name, alone, len(times), sum(times), max(times), alone / max(free_at))


def peak_megabytes():
    """Linux only. Unlike `getrusage`, this starts afresh in each worker."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1000


def batches():
    census = pj.datasets.census(10, 23)
    streams = {
        "iter_frequent": partial(pj.iter_frequent, census, min_count=1),
        "iter_high_utility": partial(pj.iter_high_utility, census, min_utility=1),
    }
    print_header("stream", "itemsets", "GB", "local s", "cluster s", "worker MB", "client MB")
    with cluster(2, memory_limit=STREAMING_WORKER_MEMORY) as client:
        for name, stream in streams.items():
            seconds, seen = [], []
            for executor in None, client:
                start = time.perf_counter()
                seen.append([fingerprint(batch) for batch in stream(executor=executor)])
                seconds.append(time.perf_counter() - start)
            assert seen[0] == seen[1]
            n_itemsets, n_bytes, _ = np.sum(seen[0], axis=0).tolist()
            peaks = max(client.run(peak_megabytes).values()), peak_megabytes()
            print_row(name, f"{n_itemsets:,}", n_bytes / 1e9, *seconds, *peaks)


def fingerprint(batch):
    n_bytes = sum(array.nbytes for array in (*batch.rows, batch.count))
    return len(batch), n_bytes, int(batch.rows.indices.sum())


def partitions(n_files=80, n_rows=25_000):
    with TemporaryDirectory() as folder, cluster(2, memory_limit=WORKER_MEMORY):
        n_bytes, counts = 0, 0
        for file in range(n_files):
            part = pj.datasets.census(n_rows, 40, seed=file)
            lines = pd.DataFrame({"receipt": part.cells.owners() + file * n_rows})
            lines["item"], lines["quantity"] = part.cells.indices.astype(np.int64), 1
            lines.to_parquet(Path(folder, f"{file}.parquet"))
            n_bytes += lines.memory_usage().sum()
            counts += np.bincount(part.cells.indices, minlength=160)
        print_header("step", "seconds")
        start = time.perf_counter()

        def step(name):
            nonlocal start
            print_row(name, time.perf_counter() - start)
            start = time.perf_counter()

        columns = {"transaction": "receipt", "item": "item", "quantity": "quantity"}
        db = pj.Database.from_table(dd.read_parquet(folder), **columns)
        step(f"load {n_bytes / 1e9:.1f} GB on workers limited to {WORKER_MEMORY / 1e9:.1f} GB")
        assert db.count([[item] for item in db.items]).tolist() == counts[db.items].tolist()
        step("count every item")
        summary = pj.summarize(db, min_support=0.5)
        step(f"summarize: {len(summary):,} itemsets")
        pj.sample(db, 100_000, max_length=5, seed=0)
        step("draw 100,000 itemsets")


if __name__ == "__main__":
    for part in (batches, workers, pieces, partitions):  # the first reads this process's peak
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
