"""Reading and writing, at two sizes: ten times the rows should cost about ten times as much."""

import csv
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
    "quoted baskets": "quoted.csv",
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


def write_files(folder, size):
    db = pj.datasets.shop(size)
    paths = {format: folder / f"{size}{name}" for format, name in FILES.items()}
    for format in ("fimi", "quantities", "spmf-utility"):
        write_numbered(db, paths[format], format)
    items = pj.Database.from_matrix(db.quantities != 0, items=db.items)
    items.write(paths["baskets"], format="baskets")
    with paths["baskets"].open() as plain, paths["quoted baskets"].open("w", newline="") as quoted:
        csv.writer(quoted, quoting=csv.QUOTE_ALL).writerows(csv.reader(plain))
    for format in ("csv", "parquet"):
        db.write(paths[format])
    return paths


def write_many_labels(folder, n_labels=1_000_000):
    """Files of baskets of five, in which each text label occurs twice, and their lookup tables."""
    random = np.random.default_rng(0)
    numbers = np.concatenate([random.permutation(n_labels) for _ in range(2)]).tolist()
    lines = {
        "words.txt": (f"sku{n}{' ' if at % 5 else chr(10)}" for at, n in enumerate(numbers, 1)),
        "lines.csv": (f"T{at // 5},sku{n},g{n // 100}\n" for at, n in enumerate(numbers)),
        "profits.csv": (f"sku{n},{n % 977 / 100}\n" for n in range(n_labels)),
        "taxonomy.csv": (f"sku{n},g{n // 100}\n" for n in range(n_labels)),
    }
    for name, text in lines.items():
        header = "transaction,item,group\n" if name == "lines.csv" else ""
        (folder / name).write_text(header + "".join(text))


MANY_LABELS = {
    "words": lambda at: pj.read(at / "words.txt"),
    "words and a profit table": lambda at: pj.read(at / "words.txt", profits=at / "profits.csv"),
    "words and a taxonomy": lambda at: pj.read(at / "words.txt", taxonomy=at / "taxonomy.csv"),
    "a CSV table": lambda at: pj.read(at / "lines.csv"),
    "a CSV table with groups": lambda at: pj.read(at / "lines.csv", taxonomy=["group"]),
}


class ManyLabels:
    params = (list(MANY_LABELS),)
    param_names = ("files",)

    def setup_cache(self):
        write_many_labels(Path.cwd())
        return Path.cwd()

    def time_read(self, folder, files):
        MANY_LABELS[files](folder)


class Files:
    params = (list(FILES), SIZES)
    param_names = ("format", "baskets")
    timeout = 300

    def setup_cache(self):
        for size in SIZES:
            write_files(Path.cwd(), size)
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
