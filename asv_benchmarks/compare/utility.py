"""High-utility mining, side by side with SPMF.

    python -m asv_benchmarks.compare.utility [words that a row must contain]

The words `untuned` and `generated` choose other thresholds and generated data.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data
from asv_benchmarks.benchmarks.utility import GENERATED, problem
from asv_benchmarks.compare import spmf
from asv_benchmarks.compare.timing import best_times, print_header, print_mean, print_row

# SPMF is stopped after this long. The ratio is then a lower bound, and is left out of the means.
PATIENCE_SECONDS = 20
JVM_START_SECONDS = 0.6


def cases(words):
    """The name, threshold and `same_depth` of each row."""
    if "generated" in words or real_data.ROOT is None:
        return [(name, threshold, False) for name, (_, threshold) in GENERATED.items()]
    factor = 0.9 if "untuned" in words else 1
    return [
        (case["data"], int(int(case["min_utility"]) * factor), case["levels"] == "same_depth")
        for case in real_data.cases("utility.csv")
    ]


def database(name):
    return problem(name)[0] if name in GENERATED else real_data.load(name)


def level_for_peer(db, depth, same_depth):
    """One level as a flat database in whole units, without the nodes that take no part."""
    level = db.at_level(depth)
    kept = (level.taxonomy.depth[level.cells.indices] == depth) | (not same_depth)
    units = level.amounts._replace(units=level.amounts.units[kept], decimals=0)
    return pj.Database.from_entries(level.cells.keep(kept), level.items, utility=units)


def peer_time(db, threshold, folder):
    """The seconds of SPMF's best miner. The likely winner goes first, and sets the other's time."""
    spmf.write_utilities(db, folder / "level.txt")
    algorithms = ["EFIM", "D2HUP"] if db.n_items < 500 else ["D2HUP", "EFIM"]
    best = PATIENCE_SECONDS
    for algorithm in ["FHN"] if (db.amounts.units < 0).any() else algorithms:
        arguments = folder / "level.txt", folder / "peer.txt", threshold
        with suppress(subprocess.TimeoutExpired):
            best = min(best, spmf.run(algorithm, *arguments, timeout=best + JVM_START_SECONDS))
    return best


def plain_files(db, folder):
    """The arguments of `pj.read` for an uncompressed copy of a database, as SPMF gets one."""
    taxonomy = db.taxonomy
    labels = taxonomy.labels.tolist()
    tables = {
        "profits": {} if db.profits is None else dict(zip(db.items, db.profits, strict=True)),
        "taxonomy": {
            labels[node]: labels[up] for node, up in enumerate(taxonomy.parent) if up >= 0
        },
    }
    arguments = {"path": folder / "data.txt"}
    db.write(arguments["path"], format="quantities" if tables["profits"] else None)
    for name, table in tables.items():
        if table:
            arguments[name] = folder / f"{name}.txt"
            arguments[name].write_text("".join(f"{key},{value}\n" for key, value in table.items()))
    return arguments


def compare(name, threshold, same_depth, folder):
    """Print a row, and give its two ratios unless SPMF was stopped."""
    db, options = database(name), {"min_utility": threshold, "same_depth": same_depth}
    files = plain_files(db, folder)
    n_found = len(pj.high_utility(db, **options))
    search, whole = best_times(
        lambda: pj.high_utility(db, **options),
        lambda: pj.high_utility(pj.read(**files), **options).write(folder / "found.txt"),
    )
    levels = [
        peer_time(level_for_peer(db, depth, same_depth), int(db.amounts.exact(threshold)), folder)
        for depth in range(1, db.taxonomy.n_levels + 1)
    ]
    peer, sign = sum(levels), "over " if PATIENCE_SECONDS in levels else ""
    print_row(
        f"{name}, same depth" if same_depth else name,
        f"{threshold:,}",
        f"{n_found:,}",
        f"{sign}{peer:.3g}",
        search,
        f"{sign}{peer / search:.1f}x",
        whole,
        f"{sign}{peer / whole:.1f}x",
    )
    return None if sign else (peer / search, peer / whole)


def main(words):
    filters = [word for word in words if word not in ("untuned", "generated")]
    chosen = [case for case in cases(words) if all(word in str(case) for word in filters)]
    names = "data", "threshold", "itemsets", "SPMF, s", "search, s", "ratio"
    print_header(*names, "file to file, s", "ratio")
    with TemporaryDirectory() as folder:
        ratios = [pair for case in chosen if (pair := compare(*case, Path(folder)))]
    print_mean("search", [search for search, _ in ratios])
    print_mean("file to file", [whole for _, whole in ratios])


if __name__ == "__main__":
    main(sys.argv[1:])
