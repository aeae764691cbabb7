"""The three methods beside closed and maximal itemsets, their errors, and the speed of answers.

Run as ``python -m asv_benchmarks.compare.summaries [methods|errors|answers] [data names]``.
"""

import sys
from functools import partial
from time import perf_counter

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from asv_benchmarks.benchmarks.summaries import METHODS, ErrorGauge, random_subsets
from asv_benchmarks.compare.timing import best_times, print_header, print_row

# For each database: its delta, the support at which the methods meet, and a range of supports.
REAL = {
    "pumsb_star": (0.05, 0.2, [0.6, 0.5, 0.4, 0.3, 0.2, 0.1]),
    "accidents_first10000": (0.05, 0.2, [0.6, 0.5, 0.4, 0.3, 0.2, 0.1]),
    "mushroom": (0.2, 0.01, [0.3, 0.2, 0.1, 0.05, 0.02, 0.01]),
    "chess": (0.05, None, [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]),
    "connect": (0.05, None, [0.95, 0.8, 0.65, 0.5, 0.35, 0.2]),
}
GENERATED = {"census": (0.05, 0.2, [0.6, 0.5, 0.4, 0.3, 0.2, 0.1])}


def methods(name, db, delta, support, _):
    if support is None:
        return
    gauge = ErrorGauge(db, pj.maximal(db, min_support=support))
    calls = {
        "closed": pj.closed,
        **{method: partial(pj.summarize, delta=delta, method=method) for method in METHODS},
        "maximal": pj.maximal,
    }
    case = f"{name}, {support:.0%}, {delta}"
    for kind, call in calls.items():
        found = call(db, min_support=support)
        error = f"{gauge(found):.4f}" if kind in METHODS else {"closed": 0, "maximal": ""}[kind]
        (seconds,) = best_times(partial(call, db, min_support=support))
        print_row(case, kind, f"{len(found):,}", error, seconds)
        case = ""


def errors(name, db, delta, _, supports):
    cells = []
    for support in supports:
        gauge = ErrorGauge(db, pj.maximal(db, min_support=support))
        error = gauge(pj.summarize(db, min_support=support, delta=delta))
        cells.append(f"{support:.0%}: {error:.4f}")
    print_row(name, delta, *cells)


def answers(name, db, delta, _, supports):
    summary = pj.summarize(db, min_support=supports[-1], delta=delta)
    queries = random_subsets(summary, 1_000_000)
    pj.summarize(db, min_support=supports[0], delta=delta).estimate(queries[:1])  # loads kernels
    (first,) = best_times(partial(summary.estimate, queries[:1]), repeats=1)
    (million,) = best_times(partial(summary.estimate, queries))
    try:
        start = perf_counter()
        n_found = len(summary.recover(max_results=20_000_000))
        recovery = f"{n_found:,} in {perf_counter() - start:.1f} s"
    except pj.TooManyResults:
        recovery = "over 20 million"
    print_row(f"{name}, {supports[-1]:.0%}", f"{len(summary):,}", first, million, recovery)


TABLES = {
    methods: ["data, support, delta", "result", "itemsets", "error", "seconds"],
    errors: ["data", "delta", "support: error", *[""] * 5],
    answers: ["data, support", "itemsets", "first estimate, s", "a million more, s", "recover"],
}


def main(words):
    cases = REAL if real_data.ROOT else GENERATED
    names = [name for name in cases if any(word in name for word in words)] or cases
    for table in [table for table in TABLES if table.__name__ in words] or TABLES:
        print_header(*TABLES[table])
        for name in names:
            db = real_data.load(f"fimi/{name}.dat.gz") if real_data.ROOT else pj.datasets.census()
            table(name, db, *cases[name])


if __name__ == "__main__":
    main(sys.argv[1:])
