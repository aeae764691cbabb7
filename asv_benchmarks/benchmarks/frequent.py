"""The frequent miners, on dense and sparse data and under limits."""

from functools import partial

import numpy as np

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data


def wide(n_rows=200_000, n_items=1_000_000, length=12):
    """Short rows over very many items, with a few common ones."""
    items = (n_items ** np.random.default_rng(0).random((n_rows, length))).astype(int)
    return pj.Database.from_transactions(items.tolist())


def case(name):
    """A database, and a threshold at which even its frequent itemsets fit in memory."""
    if name == "wide":
        return wide(), 5
    if name == "long":
        return pj.Database.from_matrix(np.random.default_rng(0).random((300, 3000)) < 0.1), 9
    if real_data.ROOT is None:
        dense = name == "dense"
        return (pj.datasets.census(50_000, 30), 12_000) if dense else (pj.datasets.shop(200_000), 5)
    file, count = {"dense": ("pumsb", 36_000), "sparse": ("retail", 6)}[name]
    return real_data.load(f"fimi/{file}.dat.gz"), count


class Miners:
    params = (["dense", "sparse", "wide", "long"], ["frequent", "closed", "maximal", "summarize"])
    param_names = ("data", "miner")

    def setup(self, data, miner):
        db, count = case(data)
        pj.frequent(pj.datasets.shop(50), min_count=2)
        self.mine = partial(getattr(pj, miner), db, min_count=count)

    def time_mine(self, data, miner):
        self.mine()

    def peakmem_mine(self, data, miner):
        self.mine()


class FewLongRows:
    """Thousands of items whose transactions are the same as another's, or among them."""

    params = ([(3, 75_000), (10, 50_000), (14, 3000)],)
    param_names = ("shape",)

    def setup(self, shape):
        self.db = pj.Database.from_matrix(np.random.default_rng(0).random(shape) < 0.4)

    def time_closed(self, shape):
        pj.closed(self.db, min_count=1)

    def time_estimate_counts(self, shape):
        pj.estimate_counts(self.db)


class Limits:
    params = ("dense", "sparse")
    param_names = ("data",)

    def setup(self, data):
        self.db, self.count = case(data)
        self.item = pj.frequent(self.db, top_k=5)[4]

    def time_top_k(self, data):
        pj.closed(self.db, top_k=10_000)

    def time_pairs(self, data):
        pj.frequent(self.db, min_count=2, max_length=2)

    def time_containing(self, data):
        pj.closed(self.db, min_count=self.count, containing=self.item)

    def time_estimate_counts(self, data):
        pj.estimate_counts(self.db)

    def track_estimate_over_truth(self, data):
        estimate = pj.estimate_counts(self.db, [self.count / len(self.db)]).itemsets[0]
        return estimate / len(pj.frequent(self.db, min_count=self.count))
