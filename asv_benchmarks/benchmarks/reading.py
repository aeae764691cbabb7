"""Reading and writing, at two sizes: ten times the rows should cost about ten times as much."""

from pathlib import Path

import numpy as np

import patterns_jit as pj
from patterns_jit.formats.result_writers import write_itemsets

LINES = {name: name for name in ("transaction", "item", "quantity", "utility")}
SIZES = [100_000, 1_000_000]
FILES = {
    "fimi": "fimi.txt",
    "quantities": "quantities.txt",
    "spmf-utility": "utility.txt",
    "baskets": "baskets.csv",
    "csv": "lines.csv",
    "parquet": "lines.parquet",
}


def receipt_lines(n_baskets):
    return pj.datasets.shop(n_baskets).to_table()


def write_numbered(db, path, format):
    """Write a database with numbers for labels and in cents, as the public files are."""
    matrix = db.quantities if format != "fimi" else db.quantities != 0
    cents = None if format == "fimi" else dict(enumerate(np.rint(100 * db.profits)))
    pj.Database.from_matrix(matrix, profits=cents).write(path, format=format)


class Files:
    params = (list(FILES), SIZES)
    param_names = ("format", "baskets")
    timeout = 300

    def setup_cache(self):
        for size in SIZES:
            db = pj.datasets.shop(size)
            for format in ("fimi", "quantities", "spmf-utility"):
                write_numbered(db, f"{size}{FILES[format]}", format)
            items = pj.Database.from_matrix(db.quantities != 0, items=db.items)
            items.write(f"{size}{FILES['baskets']}", format="baskets")
            for format in ("csv", "parquet"):
                db.write(f"{size}{FILES[format]}")
        return Path.cwd()

    def time_read(self, folder, format, size):
        pj.read(folder / f"{size}{FILES[format]}")

    def peakmem_read(self, folder, format, size):
        pj.read(folder / f"{size}{FILES[format]}")


class Tables:
    params = (SIZES,)
    param_names = ("baskets",)

    def setup(self, size):
        self.frame = receipt_lines(size)
        self.db = pj.Database.from_table(self.frame, **LINES)

    def time_from_table(self, size):
        pj.Database.from_table(self.frame, **LINES)

    def time_to_table(self, size):
        self.db.to_table()

    def time_write_csv(self, size):
        self.db.write("written.csv")

    def time_write_spmf(self, size):
        self.db.write("written.txt", format="spmf-utility")


class Results:
    params = (["csv", "jsonl", "parquet", "spmf"],)
    param_names = ("format",)

    def setup(self, format):
        self.found = pj.frequent(pj.Database.from_transactions([range(20)]), min_count=1)

    def time_write_a_million(self, format):
        write_itemsets([self.found], "itemsets", format)
