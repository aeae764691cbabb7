"""Kernels that intersect the columns of an itemset's members."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import lowest_bit, popcount
from patterns_jit.engine.jit import inlined, kernel, subkernel


class Columns(NamedTuple):
    """The ascending transactions of each node, as a list and, for common nodes, also as bits."""

    indptr: np.ndarray
    transactions: np.ndarray
    slot: np.ndarray  # a node's row in `words` and `before`, or -1
    words: np.ndarray
    before: np.ndarray  # the number of bits set in the row's earlier words


@kernel
def index_columns(columns: Columns) -> None:
    """Fill `words` and `before`, which start as zeros."""
    for node, slot in enumerate(columns.slot):
        if slot < 0:
            continue
        for transaction in columns.transactions[columns.indptr[node] : columns.indptr[node + 1]]:
            columns.words[slot, transaction >> 6] |= 1 << (transaction & 63)
        seen = 0
        for at, word in enumerate(columns.words[slot]):
            columns.before[slot, at] = seen
            seen += popcount(word)


@kernel
def measure_itemsets(
    columns: Columns,
    units: np.ndarray,
    itemsets: Rows,
    start: int,
    stop: int,
    shared: np.ndarray,
    cursors: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Write the utility of itemsets `start` to `stop`, or their count where `units` is empty."""
    for itemset in range(start, stop):
        members = itemsets.indices[itemsets.indptr[itemset] : itemsets.indptr[itemset + 1]]
        rarest = _rarest(columns, members)
        if rarest < 0:
            totals[itemset] = 0
        elif columns.slot[rarest] >= 0:  # and so have all the others
            totals[itemset] = _by_words(columns, units, members, shared)
        else:
            totals[itemset] = _by_list(columns, units, members, rarest, cursors)


@kernel
def list_holders(
    columns: Columns, members: np.ndarray, shared: np.ndarray, cursors: np.ndarray, out: np.ndarray
) -> int:
    """Write the transactions that hold all members, in ascending order, and give their number."""
    rarest, filled = _rarest(columns, members), 0
    if rarest < 0:
        return 0
    if columns.slot[rarest] >= 0:  # and so have all the others
        intersect(columns, members, shared)
        for at, word in enumerate(shared):
            while word:
                out[filled] = 64 * at + lowest_bit(word)
                word, filled = word & (word - 1), filled + 1
        return filled
    for member, node in enumerate(members):
        cursors[member] = columns.indptr[node]
    for transaction in columns.transactions[columns.indptr[rarest] : columns.indptr[rarest + 1]]:
        for member, node in enumerate(members):
            if locate(columns, node, transaction, cursors, member) < 0:
                break
        else:
            out[filled] = transaction
            filled += 1
    return filled


@inlined
def _rarest(columns: Columns, members: np.ndarray) -> int:
    """The member with the fewest transactions, or -1 if one has none."""
    rarest, fewest = -1, len(columns.transactions) + 1
    for node in members:
        size = columns.indptr[node + 1] - columns.indptr[node] if node >= 0 else 0
        if size < fewest:
            rarest, fewest = node, size
    return rarest if fewest else -1


@inlined
def intersect(columns: Columns, members: np.ndarray, shared: np.ndarray) -> None:
    """Set the bits of the transactions that hold all members, which must have bits."""
    for at in range(len(shared)):
        shared[at] = -1
    for node in members:
        words = columns.words[columns.slot[node]]
        for at in range(len(shared)):
            shared[at] &= words[at]


@subkernel
def _by_words(columns: Columns, units: np.ndarray, members: np.ndarray, shared: np.ndarray) -> int:
    intersect(columns, members, shared)
    total = 0
    if len(units) == 0:
        for at in range(len(shared)):
            total += popcount(shared[at])
        return total
    for at in range(len(shared)):
        if shared[at] == 0:
            continue
        for node in members:
            slot, left = columns.slot[node], shared[at]
            first, word = columns.indptr[node] + columns.before[slot, at], columns.words[slot, at]
            while left:
                total += units[np.uint64(first + popcount(word & ((1 << lowest_bit(left)) - 1)))]
                left &= left - 1
    return total


@subkernel
def _by_list(
    columns: Columns, units: np.ndarray, members: np.ndarray, rarest: int, cursors: np.ndarray
) -> int:
    for member, node in enumerate(members):
        cursors[member] = columns.indptr[node]
    total = 0
    for transaction in columns.transactions[columns.indptr[rarest] : columns.indptr[rarest + 1]]:
        amount = 0
        for member, node in enumerate(members):
            at = locate(columns, node, transaction, cursors, member)
            if at < 0:
                break
            if len(units):
                amount += units[at]
        else:
            total += amount if len(units) else 1
    return total


@inlined
def locate(columns: Columns, node: int, transaction: int, cursors: np.ndarray, member: int) -> int:
    """Where a node's list has the transaction, or -1. Calls must ask in ascending order."""
    slot = columns.slot[node]
    if slot >= 0:
        word, bit = columns.words[slot, transaction >> 6], 1 << (transaction & 63)
        if word & bit == 0:
            return -1
        earlier = columns.before[slot, transaction >> 6] + popcount(word & (bit - 1))
        return columns.indptr[node] + earlier
    at, end = cursors[member], columns.indptr[node + 1]
    while at < end and columns.transactions[at] < transaction:
        at += 1
    cursors[member] = at
    return at if at < end and columns.transactions[at] == transaction else -1
