"""High-utility mining: thresholds, top k, supersets and batches."""

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

# Each with a threshold.
GENERATED = {
    "census": (lambda: pj.datasets.census(10_000, 30, seed=7), 36_000),
    "shop": (lambda: pj.datasets.shop(200_000, seed=7), 2_000),
}
REAL = {
    "utility/chess.txt.gz": 400_000,
    "utility/mushroom.txt.gz": 80_000,
    "utility/mushroom_negative.txt.gz": 100_000,
    "utility/BMS.txt.gz": 2_003_000,
    "taxonomy/fruithut": 262_818,
    "taxonomy/liquor": 10_036,
}


def problem(name):
    """A database and a threshold."""
    if name in GENERATED:
        generate, threshold = GENERATED[name]
        return generate(), threshold
    return real_data.load(name), REAL[name]


class HighUtility:
    params = (list(REAL if real_data.ROOT else GENERATED),)
    param_names = ("data",)

    def setup(self, name):
        self.database, self.threshold = problem(name)
        self.best = pj.high_utility(self.database, top_k=50)

    def mine(self, **options):
        return pj.high_utility(self.database, min_utility=self.threshold, **options)

    def time_threshold(self, name):
        self.mine()

    def time_threshold_on_one_thread(self, name):
        self.mine(threads=1)

    def time_top_100(self, name):
        pj.high_utility(self.database, top_k=100)

    def time_up_to_three_items(self, name):
        self.mine(max_length=3)

    def time_supersets_of_50_itemsets(self, name):
        for itemset in self.best:
            self.mine(containing=itemset)

    def peakmem_before_mining(self, name):
        """The floor of the other two, since peak memory includes the set-up."""

    def peakmem_threshold(self, name):
        self.mine()

    def peakmem_batches(self, name):
        for _ in pj.iter_high_utility(self.database, min_utility=self.threshold):
            pass
