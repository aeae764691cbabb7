"""Association rules from frequent and from closed itemsets."""

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

# The data, the minimum support and the minimum confidence. Each gives over 100,000 rules.
CASES = {
    "census": (pj.datasets.census, 0.35, 0.7),
    "shop": (lambda: pj.datasets.shop(50_000), 0.0008, 0.1),
}
if real_data.ROOT:
    CASES = {
        "chess": (lambda: real_data.load("fimi/chess.dat.gz"), 0.82, 0.9),
        "mushroom": (lambda: real_data.load("fimi/mushroom.dat.gz"), 0.25, 0.5),
        "retail": (lambda: real_data.load("fimi/retail.dat.gz"), 0.0002, 0.1),
        "T10I4D100K": (lambda: real_data.load("fimi/T10I4D100K.dat.gz"), 0.0015, 0.5),
    }


class Rules:
    params = (list(CASES), ["frequent", "closed"])
    param_names = ("data", "itemsets")

    def setup(self, name, kind):
        load, min_support, self.min_confidence = CASES[name]
        self.itemsets = getattr(pj, kind)(load(), min_support=min_support)
        pj.rules(self.itemsets[:100])

    def time_rules(self, name, kind):
        pj.rules(self.itemsets, min_confidence=self.min_confidence)

    def peakmem_rules(self, name, kind):
        pj.rules(self.itemsets, min_confidence=self.min_confidence)
