"""Building a sampler, drawing from it, and measuring the draws."""

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

GENERATED = {
    "census": lambda: pj.datasets.census(50_000, 30),
    "shop": lambda: pj.datasets.shop(200_000),
}
NAMES = ["chess", "mushroom", "fruithut", "liquor"] if real_data.ROOT else list(GENERATED)


def database(name):
    return GENERATED[name]() if name in GENERATED else real_data.load(f"taxonomy/{name}")


class Sampling:
    params = (NAMES,)
    param_names = ("data",)

    def setup(self, name):
        self.database = database(name)
        self.sampler = pj.Sampler(self.database, max_length=5)
        self.sampler.draw(10, seed=0).to_pandas()

    def time_build(self, name):
        pj.Sampler(self.database, max_length=5)

    def time_build_without_a_limit(self, name):
        pj.Sampler(self.database, max_length=None)

    def time_draw_ten(self, name):
        self.sampler.draw(10, seed=0)

    def time_draw_five_million(self, name):
        self.sampler.draw(5_000_000, seed=0)

    def peakmem_draw_five_million(self, name):
        self.sampler.draw(5_000_000, seed=0)

    def time_measure_100_000_draws(self, name):
        self.sampler.draw(100_000, seed=0).to_pandas()

    def time_utility_of_100_000_draws(self, name):
        self.database.utility(self.sampler.draw(100_000, seed=0))

    def time_probability_of_100_000_draws(self, name):
        self.sampler.probability(self.sampler.draw(100_000, seed=0))

    def time_unique_of_a_million_draws(self, name):
        self.sampler.draw(1_000_000, seed=0).unique()
