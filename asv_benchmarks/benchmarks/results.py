"""Converting, sorting, filtering and printing a million itemsets."""

import patterns_jit as pj


def million_itemsets():
    return pj.frequent(pj.datasets.census(), min_support=0.08)[:1_000_000]


class Results:
    def setup(self):
        self.itemsets = million_itemsets()
        self.itemsets[:10].unique().transform(self.itemsets.database)

    def time_to_pandas(self):
        self.itemsets.to_pandas()

    def peakmem_to_pandas(self):
        self.itemsets.to_pandas()

    def time_sort(self):
        self.itemsets.sort()

    def time_filter(self):
        self.itemsets.filter(min_length=3, containing="q01=a")

    def time_unique(self):
        self.itemsets.unique()

    def time_membership(self):
        return ["q01=a", "q02=a"] in self.itemsets

    def time_print(self):
        repr(self.itemsets)

    def time_transform_by_ten_thousand(self):
        self.itemsets[:10_000].transform(self.itemsets.database)
