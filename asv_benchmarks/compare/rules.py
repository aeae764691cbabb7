"""`rules` against mlxtend's `association_rules`, each from its own form of the same itemsets."""

import sys
import warnings

from mlxtend.frequent_patterns import association_rules

import patterns_jit as pj
from asv_benchmarks.benchmarks.rules import CASES
from asv_benchmarks.compare.timing import best_times, print_header, print_mean, print_row


def compare(name):
    load, min_support, min_confidence = CASES[name]
    itemsets = pj.frequent(load(), min_support=min_support)
    frame = itemsets.to_pandas()
    n_rules = len(pj.rules(itemsets, min_confidence=min_confidence))
    theirs, ours = best_times(
        lambda: association_rules(frame, min_threshold=min_confidence),
        lambda: pj.rules(itemsets, min_confidence=min_confidence),
    )
    sizes = f"{len(itemsets):,}", f"{n_rules:,}"
    print_row(name, min_support, min_confidence, *sizes, theirs, ours, f"{theirs / ours:.0f}x")
    return theirs / ours


def main(filters):
    warnings.filterwarnings("ignore", module="mlxtend")  # it divides by 0, and then mends that
    print_header(
        "data", "support", "confidence", "itemsets", "rules", "mlxtend, s", "ours, s", "ratio"
    )
    names = [name for name in CASES if all(text in name for text in filters)]
    print_mean("against mlxtend", list(map(compare, names)))


if __name__ == "__main__":
    main(sys.argv[1:])
