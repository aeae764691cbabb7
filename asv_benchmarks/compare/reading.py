"""Reading beside a plain Python loop, and `from_table` beside pandas' groupby.

Also how the time grows with the rows and with the labels. Name `fimi`, `utility`, `table`, `sizes`
or `labels` to run only that part.
"""

import gzip
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from asv_benchmarks.benchmarks.reading import (
    FILES,
    LINES,
    MANY_LABELS,
    SIZES,
    receipt_lines,
    write_files,
    write_many_labels,
    write_numbered,
)
from asv_benchmarks.compare.timing import best_times, print_header, print_mean, print_row


def loop_fimi(file):
    return [list(map(int, line.split())) for line in file]


def loop_utilities(file):
    rows = []
    for line in file:
        items, total, utilities = line.split(":")
        rows.append((list(map(int, items.split())), int(total), list(map(int, utilities.split()))))
    return rows


def loop(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        return (loop_utilities if path.name.startswith("utility") else loop_fimi)(file)


def text_files(folder):
    """Each file plain and gzipped."""
    if real_data.ROOT is None:
        write_numbered(pj.datasets.census(50_000, 40), folder / "fimi-census", "fimi")
        write_numbered(pj.datasets.shop(200_000), folder / "utility-shop", "spmf-utility")
    else:
        for kind, pattern in [("fimi", "*.dat.gz"), ("utility", "*.txt.gz")]:
            for path in (real_data.ROOT / "data" / kind).glob(pattern):
                name = f"{kind}-{path.name.partition('.')[0]}"
                (folder / name).write_bytes(gzip.decompress(path.read_bytes()))
    for path in sorted(folder.iterdir()):
        if wanted(path.name):
            path.with_suffix(".gz").write_bytes(gzip.compress(path.read_bytes(), 6))
            yield path, path.with_suffix(".gz")


def compare_text():
    print_header("file", "loop, s", "read, s", "ratio", "ratio when gzipped")
    ratios = {"plain": [], "gzipped": []}
    with TemporaryDirectory() as folder:
        for paths in text_files(Path(folder)):
            jobs = [partial(reader, path) for path in paths for reader in (loop, pj.read)]
            theirs, ours, *packed = best_times(*jobs, repeats=9, patience=0.7)
            ratios["plain"].append(theirs / ours)
            ratios["gzipped"].append(packed[0] / packed[1])
            print_row(paths[0].name, theirs, ours, theirs / ours, ratios["gzipped"][-1])
    for name, found in ratios.items():
        print_mean(name, found)


def compare_tables():
    print_header("labels", "groupby, s", "from_table, s", "ratio")
    if real_data.ROOT is None:
        frame, columns = receipt_lines(100_000), LINES
    else:
        frame = pd.read_csv(real_data.ROOT / "data/tables/online_retail.csv.gz", low_memory=False)
        names = ["InvoiceNo", "StockCode", "Quantity", "UnitPrice"]
        columns = dict(zip(["transaction", "item", "quantity", "profit"], names, strict=True))
    ids, labels = columns["transaction"], columns["item"]
    for name, table in [("str", frame), ("object", frame.astype({ids: object, labels: object}))]:
        *theirs, ours = best_times(
            lambda table=table: table.groupby(ids)[labels].agg(list).tolist(),
            lambda table=table: table.groupby(ids)[labels].apply(list).tolist(),
            partial(pj.Database.from_table, table, **columns),
            repeats=7,
        )
        print_row(name, min(theirs), ours, min(theirs) / ours)


def compare_sizes(folder):
    def jobs(size):
        paths, frame = write_files(folder, size), receipt_lines(size)
        db = pj.Database.from_table(frame, **LINES)
        return {f"reading {format}": partial(pj.read, paths[format]) for format in FILES} | {
            "from_table": partial(pj.Database.from_table, frame, **LINES),
            "writing csv": partial(db.write, folder / "out.csv"),
            "writing spmf-utility": partial(db.write, folder / "out.txt", format="spmf-utility"),
        }

    small, large = map(jobs, SIZES)
    print_header("job", f"{SIZES[1]:,} baskets, s", f"against {SIZES[0]:,}")
    for name in small:
        # With less patience, the first and coldest run of the large job would be its only one.
        few, many = best_times(small[name], large[name], patience=10)
        print_row(name, many, many / few)


def time_labels(folder):
    write_many_labels(folder)
    print_header("a million labels in", "s")
    for name, read in MANY_LABELS.items():
        print_row(name, *best_times(partial(read, folder)))


def wanted(name):
    return len(sys.argv) == 1 or any(word in name for word in sys.argv[1:])


if __name__ == "__main__":
    if not {"table", "sizes", "labels"}.issuperset(sys.argv[1:] or [""]):
        compare_text()
    if wanted("table"):
        compare_tables()
    for part, run in [("sizes", compare_sizes), ("labels", time_labels)]:
        if wanted(part):
            with TemporaryDirectory() as folder:
                run(Path(folder))
