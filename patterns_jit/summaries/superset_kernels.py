"""Kernels that find the supersets of a query among stored itemsets."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.cover_kernels import Columns
from patterns_jit.engine.jit import subkernel

#: The words that a kernel visits before it returns to be resumed.
WORK_BUDGET = 5_000_000


class Walk(NamedTuple):
    """The supersets of each prefix of the last query, which the next query may share.

    Level d has the supersets of the first d items, as the words of a bit set that are not 0.
    Level 0 has all words.
    """

    items: np.ndarray  # the last query, and then -1
    wanted: np.ndarray  # whether the last query holds each item
    size: np.ndarray  # the number of words at each level
    at: np.ndarray  # by level: the position of each word, ascending
    bits: np.ndarray  # by level: the words


@subkernel
def seek(columns: Columns, walk: Walk, query: np.ndarray) -> int:
    """Fill level ``len(query)`` with the query's supersets. Returns the work done."""
    shared, work = 0, len(query)
    while shared < len(query) and walk.items[shared] == query[shared]:
        shared += 1
    for item in walk.items[shared:]:
        if item < 0:
            break
        walk.wanted[item] = False
    walk.items[len(query)] = -1
    for level in range(shared, len(query)):
        item = query[level]
        walk.items[level], walk.wanted[item] = item, True
        if columns.slot[item] >= 0:
            walk.size[level + 1] = _narrow_by_words(columns.words[columns.slot[item]], walk, level)
        else:
            holders = columns.transactions[columns.indptr[item] : columns.indptr[item + 1]]
            walk.size[level + 1] = _narrow_by_list(holders, walk, level)
        work += walk.size[level]
    return work


@subkernel
def _narrow_by_words(words: np.ndarray, walk: Walk, level: int) -> int:
    at, bits = walk.at[level], walk.bits[level]
    new_at, new_bits, size = walk.at[level + 1], walk.bits[level + 1], 0
    for place in range(walk.size[level]):
        word = bits[place] & words[np.uint32(at[place])]
        new_at[np.uint64(size)], new_bits[np.uint64(size)] = at[place], word
        size += word != 0
    return size


@subkernel
def _narrow_by_list(holders: np.ndarray, walk: Walk, level: int) -> int:
    at, bits = walk.at[level, : walk.size[level]], walk.bits[level]
    new_at, new_bits, size = walk.at[level + 1], walk.bits[level + 1], 0
    place = passed = 0
    while place < len(at) and passed < len(holders):
        position, bit = holders[passed] >> 6, 1 << (holders[passed] & 63)
        # Either list may be far the longer, so the one that is behind leaps.
        if at[place] < position:
            place += int(np.searchsorted(at[place:], position))
        elif at[place] > position:
            passed += int(np.searchsorted(holders[passed:], 64 * at[place]))
        else:
            passed += 1
            if bits[place] & bit:
                if size == 0 or new_at[size - 1] != position:
                    new_at[size], new_bits[size] = position, 0
                    size += 1
                new_bits[size - 1] |= bit
    return size
