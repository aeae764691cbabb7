"""The frequent miners and the exact summary, side by side with pyfim.

    python -m asv_benchmarks.compare.frequent [words that a row must contain]

The words `untuned` and `generated` choose other thresholds and generated data.
"""

import sys
from collections import defaultdict
from functools import partial

import fim

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from asv_benchmarks.compare.timing import best_times, print_header, print_mean, print_row

GENERATED = {
    "census": lambda: pj.datasets.census(50_000, 30, seed=7),
    "shop": lambda: pj.datasets.shop(200_000, seed=7),
}
KINDS = ("frequent", "closed", "maximal", "summary")
# Eclat takes up to thirty times as long as FP-growth on these, so it runs only on request.
SLOW_FOR_ECLAT = ("connect", "pumsb", "accidents", "census")


def published_cases():
    """All miner rows, and the summary at delta 0.05 at each database's lowest threshold."""
    seen = set()
    for case in real_data.cases("frequent.csv"):
        if case["delta"] in ("", "0.05") and (case["data"], case["kind"]) not in seen:
            seen.add((case["data"], case["kind"]))
            yield case["data"], case["kind"], int(case["min_count"])


def cases(words):
    if "generated" in words or real_data.ROOT is None:
        counts = {"census": 12_000, "shop": 5}
        return [(name, kind, count) for name, count in counts.items() for kind in KINDS]
    factor = 1.3 if "untuned" in words else 1
    return [(name, kind, round(count * factor)) for name, kind, count in published_cases()]


def peers(rows, kind, count, with_eclat):
    if kind == "frequent":
        options = {"target": "s", "report": "a"}
    else:
        options = {"target": "m" if kind == "maximal" else "c", "report": "#"}
    miners = [fim.fpgrowth, fim.eclat] if with_eclat else [fim.fpgrowth]
    return [partial(miner, rows, supp=-count, **options) for miner in miners]


def main(words):
    filters = set(words) - {"untuned", "generated", "eclat"}
    ratios = defaultdict(list)
    print_header("data", "kind", "count", "itemsets", "pyfim s", "ours s", "ratio", "one thread")
    for name, kind, count in cases(words):
        if not all(word in f"{name} {kind}" for word in filters):
            continue
        db = GENERATED[name]() if name in GENERATED else real_data.load(name)
        # pyfim drops the itemsets that are in every transaction unless one is empty.
        rows = [*(db.cells.row(row).tolist() for row in range(len(db))), []]
        ours = partial(
            pj.summarize if kind == "summary" else getattr(pj, kind), db, min_count=count
        )
        n_found = len(ours())
        with_eclat = "eclat" in words or not any(slow in name for slow in SLOW_FOR_ECLAT)
        both, one, *theirs = best_times(
            ours, partial(ours, threads=1), *peers(rows, kind, count, with_eclat), patience=1.5
        )
        peer, group = min(theirs), "closed and maximal" if kind in KINDS[1:3] else kind
        short = name.removeprefix("fimi/").removesuffix(".dat.gz")
        print_row(short, kind, count, n_found, peer, both, peer / both, peer / one)
        ratios[group].append(peer / both)
        ratios[f"{group}, one thread"].append(peer / one)
    for name, values in ratios.items():
        print_mean(name, values)


if __name__ == "__main__":
    main(sys.argv[1:])
