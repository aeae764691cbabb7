"""`to_pandas` against building the frozensets alone from ready Python lists."""

from asv_benchmarks.benchmarks.results import million_itemsets
from asv_benchmarks.compare.timing import best_times, print_header, print_row


def main():
    itemsets = million_itemsets()
    itemsets[:10].to_pandas()
    lists = [list(itemset) for itemset in itemsets]
    plain, ours = best_times(lambda: list(map(frozenset, lists)), itemsets.to_pandas)
    print_header("itemsets", "frozensets from lists, s", "to_pandas, s", "ratio")
    print_row(f"{len(itemsets):,}", plain, ours, f"{plain / ours:.1f}x")


if __name__ == "__main__":
    main()
