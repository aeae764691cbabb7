"""Counting and listing the members of families of itemsets."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import inlined, short_loop_kernel
from patterns_jit.frequency.lanes import LANES, load, store

_COUNTLESS = 1e18


class Families(NamedTuple):
    """Each row stands for the itemsets of allowed lengths that lack only some optional items.

    These are its last ones. Every family has a member, and `indices` ends in `LANES` spare slots.
    """

    indptr: np.ndarray
    indices: np.ndarray
    counts: np.ndarray
    n_optional: np.ndarray
    min_length: int
    max_length: int


@short_loop_kernel
def expanded_size(families: Families) -> tuple[float, float]:
    """The members and their items. Exact for all that fit in memory, and never infinite."""
    n_rows = n_entries = 0.0
    for row in range(len(families.counts)):
        n_optional = families.n_optional[row]
        length = families.indptr[row + 1] - families.indptr[row] - n_optional
        least, ways = max(families.min_length - length, 0), 1.0
        for added in range(min(least, n_optional - least)):
            ways = _one_more(ways, n_optional, added)
        for added in range(least, min(families.max_length - length, n_optional) + 1):
            n_rows += ways
            n_entries += ways * (length + added)
            ways = _one_more(ways, n_optional, added)
    return n_rows, n_entries


@inlined
def _one_more(ways: float, n: int, k: int) -> float:
    """The ways to choose k + 1 of n, from those to choose k."""
    return min(ways * (n - k) / (k + 1), _COUNTLESS)


@short_loop_kernel
def expand(
    families: Families, place: np.ndarray, scratch: np.ndarray, out: Rows, counts: np.ndarray
) -> int:
    """Fill `out` from ``out.indptr[0]`` on, until it or `counts` is full. Gives the rows written.

    `place` is the family to go on with, and the number of its optional items in the next member
    (-1 before its first). `scratch` holds that member, and the positions of those items.
    """
    itemset, picks, indices = scratch[0], scratch[1], families.indices
    row, depth, n_rows, end = place[0], place[1], 0, out.indptr[0]
    while row < len(families.counts):
        start, n_optional = families.indptr[row], families.n_optional[row]
        length = families.indptr[row + 1] - start - n_optional
        least, most = families.min_length - length, families.max_length - length
        if depth < 0:
            depth = 0
            for at in range(0, length, LANES):
                store(itemset, at, load(indices, start + at))
        while depth >= 0:
            if depth >= least:
                if n_rows == len(counts) or end + length + depth > len(out.indices):
                    place[0], place[1] = row, depth
                    return n_rows
                end = _append(out.indices, end, itemset, length + depth)
                counts[np.uint64(n_rows)] = families.counts[row]
                n_rows += 1
                out.indptr[np.uint64(n_rows)] = end
            # Add the next item, or else give up the last ones until one can move on.
            pick = picks[np.uint64(depth - 1)] + 1 if depth else 0
            while depth >= most or pick + max(least - depth, 1) > n_optional:
                depth -= 1
                if depth < 0:
                    break
                pick = picks[np.uint64(depth)] + 1
            if depth >= 0:
                picks[np.uint64(depth)] = pick
                itemset[np.uint64(length + depth)] = indices[np.uint64(start + length + pick)]
                depth += 1
        row += 1
    place[0] = row
    return n_rows


@inlined
def _append(indices: np.ndarray, end: int, itemset: np.ndarray, length: int) -> int:
    """Copies whole blocks, except near the end, where another thread's part begins."""
    if end + length + LANES <= len(indices):
        for at in range(0, length, LANES):
            store(indices, end + at, load(itemset, at))
    else:
        for at in range(length):
            indices[end + at] = itemset[at]
    return end + length
