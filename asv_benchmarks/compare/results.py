"""`to_pandas` against building the frozensets alone from ready Python lists, and `write`."""

from functools import partial
from tempfile import TemporaryDirectory

from asv_benchmarks.benchmarks.results import million_itemsets
from asv_benchmarks.compare.timing import best_times, print_header, print_row
from patterns_jit.formats.files import RESULT_FORMATS


def main():
    itemsets = million_itemsets()
    itemsets[:10].to_pandas()
    lists = [list(itemset) for itemset in itemsets]
    plain, ours = best_times(lambda: list(map(frozenset, lists)), itemsets.to_pandas)
    print_header("itemsets", "frozensets from lists, s", "to_pandas, s", "ratio")
    print_row(f"{len(itemsets):,}", plain, ours, f"{plain / ours:.1f}x")
    print_header("written as", "s")
    with TemporaryDirectory() as folder:
        for format in RESULT_FORMATS:
            print_row(format, *best_times(partial(itemsets.write, f"{folder}/out", format=format)))


if __name__ == "__main__":
    main()
