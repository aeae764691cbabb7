"""The near misses of a summary, added up over the partitions of a database."""

from functools import partial

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.partitioned import ON_WORKER, PartitionedDatabase
from patterns_jit.data.rows import Rows
from patterns_jit.summaries.near_miss_kernels import MAX_GROUPS, NearMisses
from patterns_jit.summaries.near_misses import loose_limit, near_misses


def summed_near_misses(
    database: PartitionedDatabase, rows: Rows, count: np.ndarray, delta: float
) -> NearMisses:
    """Each partition keeps groups of its own, and the sum takes them while it has room.

    A partition that dropped a group adds nothing to it, so a lower bound is still sure.
    """
    total = NearMisses(*(np.zeros(len(rows.indices), np.int32) for _ in NearMisses._fields))
    parts = database.map(partial(_in_partition, rows=rows, delta=delta))
    for part in parts:
        total.alone[:] += part.alone
    loose = total.alone <= np.repeat(loose_limit(count, delta, max(len(database), 1)), rows.lengths)
    for rank in range(min(rows.longest, MAX_GROUPS)):  # each partition's best groups first
        for part in parts:
            _add_group(rows, part, rank, loose, total)
    return total


def _in_partition(partition: Database, rows: Rows, delta: float) -> NearMisses:
    return near_misses(partition, rows, partition.covers.count(rows, ON_WORKER), delta, ON_WORKER)


def _add_group(
    rows: Rows, part: NearMisses, rank: int, loose: np.ndarray, total: NearMisses
) -> None:
    """Add one group of each itemset to the same group in `total`, or else in a free place."""
    starts, inside = rows.indptr[:-1], part.groups >> rank & 1
    places = (1 << np.minimum(rows.lengths, MAX_GROUPS)) - 1
    same = places & ~np.bitwise_or.reduceat(total.groups ^ -inside, starts)
    free = places & ~np.bitwise_or.reduceat(total.groups, starts)
    useful = (rows.sums(inside) > 0) & (rows.sums(inside & ~loose) == 0)
    chosen = np.where(same, same, free & -free) * useful
    total.groups[:] |= np.repeat(chosen, rows.lengths) * inside
    starts, place = starts[chosen > 0], np.log2(chosen[chosen > 0]).astype(np.int64)
    total.together[starts + place] += part.together[starts + rank]
