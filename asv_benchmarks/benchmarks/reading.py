"""Reading and writing, at two sizes: ten times the rows should cost about ten times as much."""

import csv
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import patterns_jit as pj
from patterns_jit.data.labels import LooseIndex
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.itemset_reader import read_itemsets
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
    "csv with line breaks": "notes.csv",
    "gzipped csv": "lines.csv.gz",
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
    for format in ("csv", "gzipped csv", "parquet"):
        db.write(paths[format])
    noted = paths["csv"].read_bytes().replace(b"\n", b',"at the\ndoor"\n')
    paths["csv with line breaks"].write_bytes(noted)
    return paths


def write_many_labels(folder, n_labels=1_000_000):
    """Files of baskets of five, in which each text label occurs twice, and their lookup tables."""
    random = np.random.default_rng(0)
    numbers = np.concatenate([random.permutation(n_labels) for _ in range(2)]).tolist()
    lines = {
        "words.txt": (f"sku{n}{' ' if at % 5 else chr(10)}" for at, n in enumerate(numbers, 1)),
        "named.txt": chain(
            (f"@ITEM={n}=sku{label}\n" for n, label in enumerate(numbers[:n_labels])),
            (f"{n}{' ' if at % 5 else chr(10)}" for at, n in enumerate(numbers, 1)),
        ),
        "baskets.csv": (f"thé {n}{',' if at % 5 else chr(10)}" for at, n in enumerate(numbers, 1)),
        "lines.csv": (f"T{at // 5},sku{n},g{n // 100}\n" for at, n in enumerate(numbers)),
        "profits.csv": (f"sku{n},{n % 977 / 100}\n" for n in range(n_labels)),
        "taxonomy.csv": (f"sku{n},g{n // 100}\n" for n in range(n_labels)),
    }
    for name, text in lines.items():
        header = "transaction,item,group\n" if name == "lines.csv" else ""
        (folder / name).write_text(header + "".join(text), "utf-8")


of_two_items = partial(pj.Database.from_transactions, [["sku1", "sku2"]])

MANY_LABELS = {
    "words": lambda at: pj.read(at / "words.txt"),
    "words and a profit table": lambda at: pj.read(at / "words.txt", profits=at / "profits.csv"),
    "words and a taxonomy": lambda at: pj.read(at / "words.txt", taxonomy=at / "taxonomy.csv"),
    "two items and a profit table": lambda at: of_two_items(profits=at / "profits.csv"),
    "two items and a taxonomy": lambda at: of_two_items(taxonomy=at / "taxonomy.csv"),
    "@ITEM lines": lambda at: pj.read(at / "named.txt"),
    "baskets with accents": lambda at: pj.read(at / "baskets.csv", format="baskets"),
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
        self.shuffled = self.frame.sample(frac=1, random_state=0)
        self.objects = self.frame.astype({"item": object})
        self.db = pj.Database.from_table(self.frame, **LINES)

    def time_from_table(self, size):
        pj.Database.from_table(self.frame, **LINES)

    def time_from_shuffled_table(self, size):
        pj.Database.from_table(self.shuffled, **LINES)

    def time_from_table_of_objects(self, size):
        pj.Database.from_table(self.objects, **LINES)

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


class SensitiveItemsets:
    params = (["secrets.csv", "secrets.jsonl", "typed.txt"],)
    param_names = ("file",)

    def setup(self, name):
        self.db = pj.Database.from_transactions([[f"item {n}" for n in range(20)]])
        found = pj.frequent(self.db, min_count=1, max_length=5)
        if name == "typed.txt":
            Path(name).write_text("\n".join(map(", ".join, found)))
        else:
            found.write(name)

    def time_read(self, name):
        read_itemsets(TextFile(name), LooseIndex(self.db.items))


class WideRecords:
    """200 records of 5,000 columns."""

    def setup(self):
        self.folder = TemporaryDirectory()
        self.path = Path(self.folder.name, "records.csv")
        values = np.random.default_rng(0).integers(0, 3, (200, 5000))
        header = ",".join(f"c{column}" for column in range(5000))
        np.savetxt(self.path, values, "%d", ",", header=header, comments="")
        self.database = pj.read(self.path, format="categorical")

    def teardown(self):
        self.folder.cleanup()

    def time_read(self):
        pj.read(self.path, format="categorical")

    def time_write(self):
        self.database.write(self.path)


class DeepTaxonomy:
    def setup(self):
        self.rows = [range(start, start + 10) for start in range(0, 300_000, 10)]
        self.parents = {item: f"g{item % 900}" for item in range(300_000)}
        self.parents |= {f"g{depth}": f"g{depth + 1}" for depth in range(900)}

    def time_build_and_cut(self):
        pj.Database.from_transactions(self.rows, taxonomy=self.parents).at_level(2)

    def time_build_and_count_items(self):
        pj.Database.from_transactions(self.rows, taxonomy=self.parents).count([[0, 1]])
