"""Making summaries, asking them, and how far off they are."""

import pickle

import numpy as np

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from patterns_jit.data.rows import Rows

METHODS = ["exact", "cfi2tcfi", "minetcfi"]


def random_subsets(itemsets, n, seed=0):
    """About `n` subsets, each pair of an itemset and a subset of it being equally likely."""
    rng = np.random.default_rng(seed)
    weight = 2.0**itemsets.length
    rows = itemsets.rows.take(rng.choice(len(itemsets), n, p=weight / weight.sum()))
    rows = rows.keep(rng.random(len(rows.indices)) < 0.5)
    rows = Rows.from_lengths(rows.lengths[rows.lengths > 0], rows.indices)
    return pj.Itemsets(rows, itemsets.items, {}, kind="drawn", n_transactions=0)


class ErrorGauge:
    """The mean relative error over all frequent itemsets, which may be too many to list.

    It draws subsets of the maximal itemsets, and weighs each by 1 / (the number that hold it).
    """

    def __init__(self, db, maximal, n=100_000):
        self.queries = random_subsets(maximal, n)
        self.count = db.count(self.queries)
        holders = pj.Database.from_matrix(maximal.matrix, items=maximal.items)
        self.weight = 1 / holders.count(self.queries)

    def __call__(self, summary):
        errors = np.abs(summary.estimate(self.queries) / self.count - 1)
        return float(np.average(errors, weights=self.weight))


def dense_case():
    if real_data.ROOT is None:
        return pj.datasets.census(20_000, 30), 0.3
    return real_data.load("fimi/accidents_first10000.dat.gz"), 0.2


class Methods:
    params = METHODS
    param_names = ("method",)

    def setup(self, method):
        self.db, self.support = dense_case()
        pj.summarize(self.db, min_support=0.9, method=method).estimate([self.db.items[:2]])

    def summarize(self, method):
        return pj.summarize(self.db, min_support=self.support, method=method)

    def time_summarize(self, method):
        self.summarize(method)

    def time_summarize_and_prepare_estimates(self, method):
        self.summarize(method).estimate([self.db.items[:2]])

    def peakmem_summarize_and_prepare_estimates(self, method):
        self.summarize(method).estimate([self.db.items[:2]])

    def track_itemsets(self, method):
        return len(self.summarize(method))

    def track_error(self, method):
        gauge = ErrorGauge(self.db, pj.maximal(self.db, min_support=self.support))
        return gauge(self.summarize(method))


class ManyTransactions:
    def setup(self):
        self.db = pj.datasets.census(500_000, 40)
        pj.summarize(self.db, min_support=0.8).estimate([self.db.items[:2]])

    def time_summarize_and_prepare_estimates(self):
        pj.summarize(self.db, min_support=0.35).estimate([self.db.items[:2]])


class Answers:
    def setup(self):
        db, support = dense_case()
        self.summary = pj.summarize(db, min_support=support)
        self.queries = random_subsets(self.summary, 1_000_000)
        self.summary.recover(max_length=2)

    def time_million_estimates(self):
        self.summary.estimate(self.queries)

    def time_recover(self):
        self.summary.recover()

    def peakmem_recover(self):
        self.summary.recover()

    def track_pickled_bytes(self):
        return len(pickle.dumps(self.summary))
