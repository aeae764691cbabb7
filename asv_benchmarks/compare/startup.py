"""A fresh process's first summary, against one that only runs a trivial cached kernel."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from asv_benchmarks.compare.timing import best_times, print_header, print_row

FLOOR = "import numba, scipy.sparse\n@numba.njit(cache=True)\ndef one(x): return x + 1\none(1)"
OURS = """
import patterns_jit as pj
db = pj.Database.from_transactions([["a", "b"], ["a", "c"], ["a", "b", "d"], ["c", "d"]])
assert len(pj.summarize(db, min_count=1))
"""


def launch(script, cache=None):
    with TemporaryDirectory() as empty:
        settings = {**os.environ, "NUMBA_CACHE_DIR": cache or empty}
        subprocess.run([sys.executable, script], env=settings, check=True)


def main():
    with TemporaryDirectory() as folder:
        floor, ours = Path(folder, "floor.py"), Path(folder, "ours.py")
        floor.write_text(FLOOR)
        ours.write_text(OURS)
        warm = [partial(launch, script, folder) for script in (floor, ours)]
        for run in warm:
            run()
        base, *times = best_times(*warm, partial(launch, ours), repeats=9, patience=6)
    print_header("cache", "seconds", "floor s", "ratio")
    for name, seconds in zip(["warm", "empty"], times, strict=True):
        print_row(name, seconds, base, seconds / base)


if __name__ == "__main__":
    main()
