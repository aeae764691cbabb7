"""High-utility mining: thresholds, top k, supersets, batches and awkward shapes."""

import numpy as np
from scipy.sparse import csr_array, vstack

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

    def time_top_1000(self, name):
        pj.high_utility(self.database, top_k=1000)

    def time_top_100_000(self, name):
        pj.high_utility(self.database, top_k=100_000)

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


def equal(*shape):
    return np.ones(shape, int)


def varied(*shape):
    return np.random.default_rng(0).integers(1, 100, shape)


def scattered(n_rows, n_items, length):
    """Rows over many items, none of them common."""
    rng = np.random.default_rng(0)
    items = (n_items * rng.random(n_rows * length) ** 1.4).astype(int)
    utilities = rng.integers(1, 5, len(items)) * rng.integers(1, 100, n_items)[items]
    return csr_array((utilities, (np.arange(len(items)) // length, items)))


AWKWARD = {
    "top 10 of 1,000 equal items": (lambda: equal(3, 1000), {"top_k": 10}),
    "top 10 of 10,000 varied items": (lambda: varied(60, 10_000), {"top_k": 10}),
    "top pairs of 10,000 equal items": (lambda: equal(60, 10_000), {"top_k": 10, "max_length": 2}),
    "top pairs of 10,000 varied items": (
        lambda: varied(60, 10_000),
        {"top_k": 10, "max_length": 2},
    ),
    "one itemset of 50,000 items": (lambda: equal(3, 50_000), {"min_share": 1.0}),
    "5,000 equal long rows": (lambda: equal(5000, 300), {"min_utility": 5000 * 299}),
    "top 10 of 50,000 rare items": (lambda: scattered(200_000, 50_000, 30), {"top_k": 10}),
    "top 10 of 3 overlapping rows": (lambda: scattered(3, 75_000, 100_000), {"top_k": 10}),
    "top 10 of 60 long sparse rows": (lambda: scattered(60, 50_000, 10_000), {"top_k": 10}),
    "top 1,000 of 2,000 sparse rows": (lambda: scattered(2000, 50_000, 300), {"top_k": 1000}),
    "top 10 of 30 long rows among short ones": (
        lambda: vstack([scattered(100_000, 20_000, 3), scattered(30, 20_000, 9000)]),
        {"top_k": 10},
    ),
    "a million items": (lambda: scattered(300_000, 1_000_000, 10), {"min_share": 1e-5}),
}


class AwkwardShapes:
    params = (list(AWKWARD),)
    param_names = ("case",)

    def setup(self, name):
        generate, self.options = AWKWARD[name]
        self.database = pj.Database.from_matrix(generate())
        pj.high_utility(pj.datasets.shop(50), top_k=5)  # loads the kernels

    def time_mining(self, name):
        pj.high_utility(self.database, **self.options)

    def peakmem_mining(self, name):
        self.time_mining(name)
