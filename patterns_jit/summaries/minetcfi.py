"""MineTCFI (Algorithm 2 of Cheng, Ke and Ng): FP-growth that prunes what is probably covered."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.arenas import enlarged
from patterns_jit.engine.runner import Runner
from patterns_jit.frequency.forest import forest
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import Control, Stack
from patterns_jit.frequency.tree import Tree
from patterns_jit.results.collect import ResultLimit
from patterns_jit.summaries.conditional_tree import Nursery
from patterns_jit.summaries.extensions import extensions
from patterns_jit.summaries.minetcfi_kernels import CELLS, CURSOR, FRAME, Miner, advance
from patterns_jit.summaries.summary import Summary
from patterns_jit.summaries.tcfi_tree import N_COLUMNS, Kept
from patterns_jit.summaries.tolerance import least_ratios

_BUDGET = 4_000_000  # about the nodes visited in a few hundredths of a second


def minetcfi(
    database: Database, min_count: int, delta: float, runner: Runner, limit: ResultLimit
) -> Summary:
    source = Source(database, None, runner)
    columns = source.ranked(source.counts >= min_count)
    root = forest(source.saplings(columns), source.counts[columns], runner)
    miner = _new_miner(source, root, min_count, delta)
    # Each branch prunes by what the earlier ones found, so the search is one piece.
    (kept,) = runner.local.run(lambda: partial(_mine, limit), [miner], label="mining")
    rows = Rows(kept.indptr, columns[kept.indices])
    return Summary.of(
        database,
        rows,
        kept.counts,
        min_count=min_count,
        delta=delta,
        runner=runner,
        method="minetcfi",
        extension=extensions(rows, kept.counts, kept.total, kept.number),
        ceiling=kept.ceiling,
    )


def _new_miner(source: Source, root: Tree, min_count: int, delta: float) -> Miner:
    """A miner at the root, whose arenas hold just their unused first rows."""
    n_ranks, size = len(root.header), source.longest + 1
    stack = Stack.over(root, np.zeros(size, FRAME), 1)  # no item is passed, so `passed` holds paths
    frame = stack.frames[0]
    frame["count"], frame["end_row"], frame["n_left"] = source.n_rows, n_ranks, n_ranks
    frame["end_node"], frame["root"], frame["end_indexed"] = 1, 1, 2
    return Miner(
        min_count,
        least_ratios(delta, size),
        root,
        stack,
        Nursery(
            np.empty((8, 0), np.uint32),
            np.empty(n_ranks + 2, np.int64),
            np.empty((2, n_ranks + 1), np.uint32),
        ),
        np.empty(size, np.int64),
        np.zeros((2, N_COLUMNS), np.int64),
        np.zeros(n_ranks + 1, np.int64),
        Kept(*np.zeros((len(Kept._fields), 1), np.int64)),
        Control(np.zeros(1, CURSOR), np.zeros((CELLS + 1, 2), np.int64)),
    )


def _mine(limit: ResultLimit, miner: Miner) -> Iterator[Kept | None]:
    cursor, finished = miner.control.cursor[0], False
    while not finished:
        yield None
        miner, cursor["budget"] = _with_room(miner), _BUDGET
        finished = advance(miner)
        kept, n_kept = miner.kept, int(cursor["n_kept"])
        entries = [array[: kept.indptr[n_kept]] for array in kept[3:]]
        limit.check(n_kept, sum(array.nbytes for array in entries))
    filled = [kept.indptr[: n_kept + 1], kept.counts[:n_kept], kept.reach[:n_kept], *entries]
    yield Kept(*(array.copy() for array in filled))


def _with_room(miner: Miner) -> Miner:
    """The miner, with the arenas enlarged that the kernel found too small."""
    arenas = [miner.stack.trees, [miner.tcfi], [miner.heads], miner.kept[:3], miner.kept[3:]]
    *wanted, (_, n_cells) = miner.control.wanted.tolist()
    trees, (tcfi,), (heads,), itemsets, entries = (
        [enlarged(array, used, needed) if needed else array for array in arrays]
        for arrays, (used, needed) in zip(arenas, wanted, strict=True)
    )
    if n_cells:
        cells = np.empty((len(miner.nursery.cells), 2 * n_cells), np.uint32)
        miner = miner._replace(nursery=miner.nursery._replace(cells=cells))
    miner.control.wanted[:] = 0
    stack = miner.stack._replace(trees=Tree(*trees))
    return miner._replace(stack=stack, tcfi=tcfi, heads=heads, kept=Kept(*itemsets, *entries))
