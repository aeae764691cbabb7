"""Putting the lines of itemsets together from texts that are made once."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.engine.sorting import sort

#: Texts are copied a word at a time, so each array of bytes has this many to spare at its end.
SPARE = 8

_SHORT_ROW = 64


class Texts(NamedTuple):
    """Text t is ``data[ends[t]:ends[t + 1]]``."""

    ends: np.ndarray
    data: np.ndarray


@kernel
def fill_lines(
    rows: Rows, tokens: Texts, gap: int, tails: Texts, ordered: np.ndarray, out: np.ndarray
) -> int:
    """Write the tokens of each row in ascending order, then its tail. Gives the bytes written.

    Each token ends in a separator of `gap` bytes, which the tail replaces after the last one.
    No row is empty or repeats an entry, and `ordered` has room for the longest.
    """
    filled = 0
    for row in range(len(rows.indptr) - 1):
        members = rows.indices[rows.indptr[row] : rows.indptr[row + 1]]
        _order(members, ordered[: len(members)])
        for at in range(len(members)):
            filled = _append(tokens, ordered[at], out, filled)
        filled = _append(tails, np.int32(row), out, filled - gap)
    return filled


@inlined
def _order(members: np.ndarray, ordered: np.ndarray) -> None:
    if len(members) > _SHORT_ROW:
        for at in range(len(members)):
            ordered[at] = members[at]
        sort(ordered)
        return
    for at in range(len(members)):  # counting the smaller ones has no branch to mispredict
        member, rank = members[at], 0
        for other in range(len(members)):
            rank += members[other] < member
        ordered[np.uint64(rank)] = member


@inlined
def _append(texts: Texts, which: int, out: np.ndarray, filled: int) -> int:
    start, stop = texts.ends[np.uint64(which)], texts.ends[np.uint64(which + 1)]
    for at in range(start, stop, SPARE):
        word = np.int64(0)  # LLVM makes one load and one store of these two loops
        for byte in range(SPARE):
            word |= np.int64(texts.data[np.uint64(at + byte)]) << 8 * byte
        for byte in range(SPARE):
            out[np.uint64(filled + at - start + byte)] = word >> 8 * byte
    return filled + stop - start
