"""The kernel that finds each closed itemset's closest closed superset."""

import numpy as np

from patterns_jit.data.cover_kernels import Columns
from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import lowest_bit
from patterns_jit.engine.jit import kernel, subkernel
from patterns_jit.summaries.superset_kernels import WORK_BUDGET, Walk, seek


@kernel
def find_closest(
    columns: Columns,
    closed: Rows,
    count: np.ndarray,
    closest: np.ndarray,
    walk: Walk,
    queries: Rows,
    positions: np.ndarray,
    start: int,
) -> int:
    """Write the closest superset of the queries from `start` on, for a while.

    The queries are the `closed` itemsets. Those are in the order of their index, with their items
    ascending. Returns where to resume.
    """
    work = 0
    for query in range(start, len(positions)):
        if work > WORK_BUDGET:
            return query
        members = queries.indices[queries.indptr[query] : queries.indptr[query + 1]]
        work += seek(columns, walk, members)
        closest[positions[query]] = _closest(closed, count, walk, len(members))
    return len(positions)


@subkernel
def _closest(closed: Rows, count: np.ndarray, walk: Walk, size: int) -> int:
    """The shortest proper superset, then the most frequent, then the first by its items; or -1."""
    best, best_items = -1, closed.indices[:0]
    for place in range(walk.size[size]):
        left = walk.bits[size, place]
        while left:
            superset = 64 * walk.at[size, place] + lowest_bit(left)
            left &= left - 1
            items = closed.indices[closed.indptr[superset] : closed.indptr[superset + 1]]
            if len(items) == size:
                continue
            if best < 0:
                best, best_items = superset, items
                continue
            if len(items) > len(best_items):
                return best
            same = 0
            while items[same] == best_items[same]:
                same += 1
            if (-count[superset], items[same]) < (-count[best], best_items[same]):
                best, best_items = superset, items
    return best
