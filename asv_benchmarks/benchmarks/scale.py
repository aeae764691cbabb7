"""All three tasks on generated dense rows of 40 items, up to 200 million cells."""

import numpy as np

import patterns_jit as pj

SIZES = (500_000, 5_000_000)


# Small and large tables of the same seed have much the same best itemsets.
SMALL = pj.datasets.census(5000, 40)


def hide_with_supersets(db):
    best = pj.high_utility(SMALL, top_k=1000)
    return pj.hide(db, best[500:501], min_share=best.utility[-1] / SMALL.total_utility).edits


def hide_among_countless(db):
    pair = pj.frequent(SMALL, top_k=1, min_length=2)
    return pj.hide(
        db, pair, min_utility=int(1.9 * pair.support[0] * len(db)), supersets=False
    ).edits


def hide_with_profits(db):
    priced = pj.Database(db.cells, db.quantity, db.taxonomy, profits=np.full(db.n_items, 1.25))
    return hide_with_supersets(priced)


TASKS = {
    "closed": lambda db: pj.closed(db, min_support=0.5),
    "summarize": lambda db: pj.summarize(db, min_support=0.4),
    "sample": lambda db: pj.sample(db, 1_000_000, max_length=5, seed=0),
    "high_utility": lambda db: pj.high_utility(db, min_share=0.03, max_length=3),
    "hide": hide_with_supersets,
    "hide with profits": hide_with_profits,
    "hide with fractions": hide_with_profits,
    "hide among countless": hide_among_countless,
}


def database_for(task, n_rows):
    db = pj.datasets.census(n_rows, 40)
    if task != "hide with fractions":
        return db
    quarters = np.random.default_rng(0).integers(4, 7, len(db.quantity), np.int8)
    return pj.Database(db.cells, quarters / 4, db.taxonomy)


class Scale:
    params = (SIZES, list(TASKS))
    param_names = ("rows", "task")
    number = repeat = rounds = 1
    warmup_time = 0

    def setup(self, rows, task):
        TASKS[task](database_for(task, 500))
        self.db = database_for(task, rows)

    def time_task(self, rows, task):
        TASKS[task](self.db)

    def peakmem_task(self, rows, task):
        TASKS[task](self.db)
