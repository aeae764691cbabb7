"""The public benchmark data, where the setting PATTERNS_JIT_DATA points to it.

That folder holds `data/` (`fimi/`, `utility/`, `taxonomy/`, `tables/`) and `cases/`.
"""

import csv
import os
from functools import lru_cache
from pathlib import Path

import patterns_jit as pj

ROOT = Path(folder) if (folder := os.environ.get("PATTERNS_JIT_DATA")) else None


@lru_cache(maxsize=2)
def load(name):
    """A database by its name in the cases: `fimi/chess.dat.gz`, or `taxonomy/chess`."""
    path = ROOT / "data" / name
    if path.is_file():
        return pj.read(path)
    return pj.read(
        f"{path}_quantities.txt.gz", profits=f"{path}_profits.txt", taxonomy=f"{path}_taxonomy.txt"
    )


def cases(name):
    """The rows of a table of expected results, such as `frequent.csv`."""
    with (ROOT / "cases" / name).open(newline="") as file:
        return list(csv.DictReader(file))
