"""The three hiding methods beside each other, and beside SPMF mining the same levels.

Arguments choose the parts, `cases`, `random` and `optimum`, and then filter the cases by name.
The first two need the real data.
"""

import sys
from functools import partial
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from asv_benchmarks.benchmarks.hiding import METHODS, database_of, drawn, real_cases
from asv_benchmarks.compare import spmf
from asv_benchmarks.compare.timing import best_times, print_header, print_row
from tests.hiding import naive


def mine_with_spmf(database, threshold):
    """SPMF's seconds for all levels, and its itemsets as sets of labels."""
    dense = len(database.quantity) > 0.1 * len(database) * database.n_items
    seconds, found = 0, set()
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "in.txt"), Path(folder, "out.txt")
        for depth in range(1, database.taxonomy.n_levels + 1):
            level = database.at_level(depth)
            spmf.write_utilities(level, source)
            seconds += spmf.run("EFIM" if dense else "D2HUP", source, target, threshold)
            labels = [None, *level.items.tolist()]
            found |= {frozenset(labels[n] for n in x) for x in spmf.read_itemsets(target)}
    return seconds, found


def hider(database, sensitive, threshold, method):
    options = {"method": method, "supersets": False, "keep_items": False}
    return partial(pj.hide, database, sensitive, min_utility=threshold, **options)


def cases(chosen):
    seconds = [f"{name} s" for name in (*METHODS, "mining", "SPMF")]
    print_header("case", *METHODS, "prototype", *seconds, "SPMF finds")
    for name, case in chosen.items():
        database, sensitive, threshold = database_of(case), case["sensitive"], case["min_utility"]
        hiders = [hider(database, sensitive, threshold, method) for method in METHODS]
        results = [hide() for hide in hiders]
        mine = partial(pj.high_utility, database, min_utility=threshold)
        times = [*best_times(*hiders, mine), mine_with_spmf(database, threshold)[0]]
        shown = mine_with_spmf(results[0].database, threshold)[1] & set(map(frozenset, sensitive))
        costs = [result.audit().missing_cost for result in results]
        print_row(name, *costs, case["missing_cost"]["least-damage"], *times, len(shown))
    print(f"peak memory of this process: {getrusage(RUSAGE_SELF).ru_maxrss // 1000} MB")


def random(chosen):
    print_header("data", "sensitive", *METHODS[:2])
    ratios = []
    levelled = {case["data"]: case for case in chosen.values() if "without_taxonomy" not in case}
    for data, case in levelled.items():
        database, threshold = database_of(case), case["min_utility"]
        found = pj.high_utility(database, min_utility=threshold)
        for n in 3, 10, 25, 60:
            sensitive = drawn(found, n, seed=n)
            hiders = (hider(database, sensitive, threshold, method) for method in METHODS[:2])
            ours, theirs = (hide().audit().missing_cost for hide in hiders)
            ratios.append(max(ours, 1 / len(found)) / max(theirs, 1 / len(found)))
            print_row(data, n, ours, theirs)
    print(f"ratio: geometric mean {geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")


def optimum(_, n_cases=100):
    print_header("method", "optimal", "itemsets lost", "at the optimum")
    problems = [naive.tiny_problem(np.random.default_rng(seed)) for seed in range(n_cases)]
    fewest = np.array([naive.fewest_lost(*problem) for problem in problems])
    for method in METHODS:
        lost = []
        for rows, profits, listed, threshold in problems:
            database = pj.Database.from_transactions(rows, profits=profits)
            lost.append(len(hider(database, listed, threshold, method)().audit().missing))
        print_row(method, f"{sum(lost == fewest)} of {n_cases}", sum(lost), int(fewest.sum()))


def main(words):
    parts = {"cases": cases, "random": random, "optimum": optimum}
    filters = [word for word in words if word not in parts] or [""]
    known = real_cases() if real_data.ROOT else {}
    chosen = {name: case for name, case in known.items() if any(f in name for f in filters)}
    for name in [word for word in words if word in parts] or parts:
        if chosen or name == "optimum":
            parts[name](chosen)


if __name__ == "__main__":
    main(sys.argv[1:])
