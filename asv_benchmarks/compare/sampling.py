"""Whole itemsets against NumPy's weighted choice, which only picks the transactions."""

import sys

import numpy as np

import patterns_jit as pj
from asv_benchmarks.benchmarks.sampling import NAMES, database
from asv_benchmarks.compare.timing import best_times, print_header, print_mean, print_row

N_DRAWS = 5_000_000


def compare(name):
    db = database(name)
    sampler = pj.Sampler(db, max_length=5)
    sampler.draw(10).to_pandas()
    weights = db.cells.sums(db.amounts.units)
    chances = weights / weights.sum()
    numpy, ours, build, ten, measures = best_times(
        lambda: np.random.default_rng(0).choice(len(db), N_DRAWS, p=chances),
        lambda: sampler.draw(N_DRAWS, seed=0),
        lambda: pj.Sampler(db, max_length=5),
        lambda: sampler.draw(10, seed=0),
        lambda: sampler.draw(100_000, seed=0).utility,
        patience=1.0,
    )
    print_row(name, numpy, ours, f"{numpy / ours:.1f}x", 1000 * build, 1000 * ten, measures)
    return numpy / ours


def main(filters):
    print_header(
        "data", "NumPy, s", "draw, s", "ratio", "build, ms", "draw(10), ms", "100,000 utilities, s"
    )
    names = [name for name in NAMES if all(text in name for text in filters)]
    print_mean("against NumPy", list(map(compare, names)))


if __name__ == "__main__":
    main(sys.argv[1:])
