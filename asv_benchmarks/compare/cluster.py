"""Dask on one machine, and what its figures suggest for many.

python -m asv_benchmarks.compare.cluster [workers] [pieces] [partitions]
"""

import heapq
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

import patterns_jit as pj
from asv_benchmarks.compare.timing import best_times, print_header, print_row

CENSUS = pj.datasets.census(400_000, 40)
SEARCHES = {
    "summarize": partial(pj.summarize, CENSUS, min_support=0.15),
    "high_utility": partial(pj.high_utility, CENSUS, min_share=0.12),
}
WORKER_MEMORY = 1_200_000_000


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
    with cluster(1) as one, cluster(2) as two:
        for name, search in SEARCHES.items():
            runs = [partial(search, executor=client) for client in (one, two)]
            for run in runs:
                run(max_length=2)  # loads the kernels
            first, second = best_times(*runs, repeats=1)
            print_row(name, first, second, first / second)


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
    for name, search in SEARCHES.items():
        search(max_length=2)
        [alone] = best_times(partial(search, threads=1), repeats=1)
        stopwatch = Stopwatch(n_workers)
        search(executor=stopwatch)
        free_at = [0.0] * n_workers
        for seconds in stopwatch.seconds:  # each piece goes to the first worker that is free
            heapq.heapreplace(free_at, free_at[0] + seconds)
        times = stopwatch.seconds
        print_row(name, alone, len(times), sum(times), max(times), alone / max(free_at))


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
    for part in (workers, pieces, partitions):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
