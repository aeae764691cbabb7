"""Hiding: time, peak memory and missing cost."""

import json

import numpy as np

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

METHODS = ["least-damage", "mlhprotector", "fmlhprotector"]


def real_cases():
    """{name: case} for the published choices of sensitive itemsets."""
    cases = json.loads((real_data.ROOT / "cases" / "hiding.json").read_text())
    flat = ("", " flat")
    return {
        f"{case['data'].split('/')[1]}{flat['without_taxonomy' in case]} "
        f"{len(case['sensitive'])}": case
        for case in cases
    }


def database_of(case):
    database = real_data.load(case["data"])
    if "without_taxonomy" not in case:
        return database
    return pj.Database.from_matrix(
        database.quantities,
        items=database.items,
        profits=real_data.ROOT / "data" / f"{case['data']}_profits.txt",
    )


def drawn(itemsets, n, seed):
    return itemsets[np.random.default_rng(seed).choice(len(itemsets), n, replace=False)]


class Hide:
    params = (METHODS, list(real_cases()) if real_data.ROOT else ["shop", "census"])
    param_names = ("method", "case")
    number, repeat = 1, (1, 3, 10)

    def setup(self, method, name):
        if real_data.ROOT:
            case = real_cases()[name]
            self.database, self.sensitive = database_of(case), case["sensitive"]
            threshold = case["min_utility"]
        else:
            self.database = pj.datasets.shop(20_000) if name == "shop" else pj.datasets.census()
            found = pj.high_utility(self.database, top_k=3000)
            self.sensitive, threshold = drawn(found, 10, seed=0), found.utility.min()
        self.options = {"method": method, "supersets": False, "keep_items": False}
        pj.hide(pj.Database.from_transactions([[1]]), [[1]], min_utility=1, **self.options)
        self.options["min_utility"] = threshold

    def time_hide(self, method, name):
        pj.hide(self.database, self.sensitive, **self.options)

    def peakmem_hide(self, method, name):
        pj.hide(self.database, self.sensitive, **self.options)

    def track_missing_cost(self, method, name):
        return pj.hide(self.database, self.sensitive, **self.options).audit().missing_cost


class DefaultOptions:
    """With supersets and a relative threshold, on shapes that have been slow."""

    params = (METHODS, ["many secrets", "long baskets"])
    param_names = ("method", "shape")
    number, repeat = 1, (1, 3, 10)

    def setup(self, method, shape):
        if shape == "many secrets":
            self.database = pj.datasets.shop(50_000)
            found = pj.high_utility(self.database, min_share=0.001, min_length=3)
            self.sensitive = drawn(found, 1000, seed=0)
        else:
            baskets = np.random.default_rng(0).integers(500, size=(20_000, 4)).tolist()
            self.database = pj.Database.from_transactions([*baskets, range(300), range(200, 500)])
            self.sensitive = [[0], [1]]

    def time_hide(self, method, shape):
        pj.hide(self.database, self.sensitive, min_share=0.001, method=method, keep_items=False)
