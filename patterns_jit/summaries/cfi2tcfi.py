"""CFI2TCFI (Algorithm 1 of Cheng, Ke and Ng): fold closed itemsets into their supersets."""

from functools import partial

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.engine.runner import Runner
from patterns_jit.frequency import miners
from patterns_jit.summaries.cfi2tcfi_kernels import find_closest
from patterns_jit.summaries.extensions import extensions
from patterns_jit.summaries.summary import Summary
from patterns_jit.summaries.supersets import SupersetIndex, ascending
from patterns_jit.summaries.tolerance import least_ratios


def cfi2tcfi(database: Database, min_count: int, delta: float, runner: Runner) -> Summary:
    found = miners.closed(database, min_count=min_count, **vars(runner))
    index = SupersetIndex(found.rows, found.count, database.n_items)
    closed, count = ascending(found.rows.take(index.order), database.n_items), index.count
    del found
    own, lengths = np.arange(closed.n_rows), closed.lengths
    closest = np.empty(closed.n_rows, np.int64)
    visit = partial(find_closest, index.columns, closed, count, closest)
    index.search(closed, visit, runner, "finding supersets")

    closest = np.where(closest < 0, own, closest)
    least = least_ratios(delta, closed.longest)[lengths[closest] - lengths]
    owner = np.where(count[closest] / count >= least, closest, own)
    # An itemset hands on all that it has taken in, so each ends with the last of its chain.
    while (owner != (further := owner[owner])).any():
        owner = further

    kept, folded = np.flatnonzero(owner == own), np.flatnonzero(owner != own)
    rows, owner = closed.take(kept), owner[folded]
    entry = rows.indptr[np.searchsorted(kept, owner)] + lengths[owner] - lengths[folded] - 1
    total = np.bincount(entry, count[folded], len(rows.indices))
    number = np.bincount(entry, minlength=len(rows.indices))
    return Summary.of(
        database,
        rows,
        count[kept],
        min_count=min_count,
        delta=delta,
        runner=runner,
        method="cfi2tcfi",
        extension=extensions(rows, count[kept], total, number),
    )
