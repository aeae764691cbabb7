"""Time and peak memory at ten times the rows, and memory beside the size of a result.

python -m asv_benchmarks.compare.scale [`read`, tasks of benchmarks/scale.py, or `results`]
"""

import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from tempfile import TemporaryDirectory

import psutil

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from asv_benchmarks.benchmarks.scale import SIZES, TASKS, database_for
from asv_benchmarks.compare.timing import best_times, print_header, print_row


def watched(function):
    """The result, the seconds, and the most memory that the process gained meanwhile."""
    process, done = psutil.Process(), threading.Event()
    readings = [process.memory_info().rss]

    def watch():
        while not done.wait(0.002):
            readings.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.perf_counter()
    try:
        result = function()
    finally:
        done.set()
    return result, time.perf_counter() - start, max(readings) - readings[0]


def watched_again(function):
    """The best of up to three times, since fresh memory comes at uneven speed; and the memory."""
    seconds, gained = watched(function)[1:]
    if seconds < 10:
        seconds = min(seconds, *best_times(function, repeats=2, patience=10))
    return seconds, gained


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_task(task, n_rows):
    TASKS[task](database_for(task, 500))
    db = database_for(task, n_rows)
    seconds, gained = watched_again(partial(TASKS[task], db))
    return seconds, size_of(db) + gained, size_of(db)


def size_of(db):
    matrix = db.quantities
    return matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes


def write_file(n_rows, path):
    pj.datasets.census(n_rows, 40).write(path, format="fimi")


def read_file(warm_up, path):
    pj.read(warm_up)
    return *watched_again(partial(pj.read, path)), size_of(pj.read(path))


def measure(task, n_rows):
    if task != "read":
        return in_fresh_process(run_task, task, n_rows)
    with TemporaryDirectory() as folder:
        files = {size: f"{folder}/{size}.txt" for size in (100, n_rows)}
        for size, path in files.items():
            in_fresh_process(write_file, size, path)
        return in_fresh_process(read_file, *files.values())


def run_case(case):
    db, options = real_data.load(case["data"]), {"min_count": int(case["min_count"])}
    if case["delta"]:
        options["delta"] = float(case["delta"])
    miner = pj.summarize if case["delta"] else getattr(pj, case["kind"])
    miner(pj.datasets.shop(20), min_count=2)
    found, _, gained = watched(partial(miner, db, **options))
    return sum(array.nbytes for array in (*found.rows, found.count)) / 1e6, gained / 1e6


def main(words):
    print_header("task", "seconds", "time ratio", "memory ratio", "peak / CSR matrix")
    for task in filter(lambda task: task in words or not words, ["read", *TASKS]):
        small, large = (measure(task, n_rows) for n_rows in SIZES)
        print_row(task, large[0], large[0] / small[0], large[1] / small[1], large[1] / large[2])
    if real_data.ROOT and ("results" in words or not words):
        print_header("data", "kind", "result MB", "peak MB", "beyond twice the result")
        for case in real_data.cases("frequent.csv"):
            result, peak = in_fresh_process(run_case, case)
            print_row(case["data"], case["kind"], result, peak, peak - 2 * result)


if __name__ == "__main__":
    main(sys.argv[1:])
