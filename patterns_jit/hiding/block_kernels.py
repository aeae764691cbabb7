"""Kernels that meet many itemsets with 64 transactions at a time, one to each bit of a word."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import lowest_bit, popcount
from patterns_jit.engine.jit import kernel, subkernel
from patterns_jit.engine.packed import whole
from patterns_jit.hiding.ledger_kernels import Cells, is_gone, worth

LANES = 64


class Forest(NamedTuple):
    """The part of the taxonomy that matters. Its nodes are called slots.

    The first `n_members` slots occur in itemsets. The others are items that lie under one.
    """

    slot: np.ndarray  # of each item, or -1
    parent: np.ndarray  # of each slot, or -1
    n_members: int


class Block(NamedTuple):
    """Scratch for 64 transactions. `bits` and `units` are zeros between calls."""

    bits: np.ndarray  # for each member, the lanes that have it
    units: np.ndarray  # members by lanes
    path_bits: np.ndarray  # the same two for each prefix of the current itemset
    path_units: np.ndarray


@subkernel
def _load(cells: Cells, forest: Forest, transactions: np.ndarray, block: Block, now: bool) -> None:
    """Fill the block as the transactions are `now`, or else as they were."""
    for lane, transaction in enumerate(transactions):
        for cell in range(cells.indptr[transaction], cells.indptr[transaction + 1]):
            slot, taken = forest.slot[cells.item[cell]], whole(cells.taken, cell) if now else 0
            if slot < 0 or is_gone(cells, cell, taken):
                continue
            units = worth(cells, cell, taken)
            while slot >= 0:
                if slot < forest.n_members:
                    block.bits[slot] |= 1 << lane
                    block.units[slot, lane] += units
                slot = forest.parent[slot]


@subkernel
def _clear(block: Block) -> None:
    for slot, word in enumerate(block.bits):
        while word:
            block.units[slot, lowest_bit(word)] = 0
            word &= word - 1
        block.bits[slot] = 0


@kernel
def tally(
    cells: Cells,
    forest: Forest,
    transactions: np.ndarray,
    itemsets: Rows,
    shared: np.ndarray,
    block: Block,
    now: bool,
    totals: np.ndarray,
) -> None:
    """Add each itemset's utility and count in `transactions` to the two rows of `totals`.

    An itemset starts with the same `shared` members as the one before it.
    """
    block.path_bits[0] = -1
    for start in range(0, len(transactions), LANES):
        _load(cells, forest, transactions[start : start + LANES], block, now)
        summed = 0  # the longest prefix for which `path_units` is right
        for itemset, known in enumerate(shared):
            members = itemsets.indices[itemsets.indptr[itemset] : itemsets.indptr[itemset + 1]]
            word, summed = block.path_bits[known], min(summed, known)
            for depth in range(known, len(members)):
                word &= block.bits[np.uint32(members[np.uint64(depth)])]
                block.path_bits[np.uint64(depth + 1)] = word
            if word == 0:
                continue
            totals[1, itemset] += popcount(word)
            total = 0
            if popcount(word) * len(members) < LANES // 2:
                while word:
                    for member in members:
                        total += block.units[np.uint32(member), np.uint64(lowest_bit(word))]
                    word &= word - 1
            else:
                for depth in range(summed, len(members)):
                    shorter, longer = block.path_units[depth], block.path_units[depth + 1]
                    added = block.units[members[depth]]
                    for lane in range(len(added)):
                        longer[lane] = shorter[lane] + added[lane]
                summed = len(members)
                sums = block.path_units[summed]
                for lane in range(len(sums)):
                    total += sums[lane] & -(word >> (lane & 63) & 1)
            totals[0, itemset] += total
        _clear(block)


@kernel
def list_held(
    cells: Cells,
    forest: Forest,
    transactions: np.ndarray,
    itemsets: Rows,
    block: Block,
    words: np.ndarray,
    held: Rows,
) -> int:
    """List the itemsets that each transaction held at first, in ascending order.

    Returns the number of transactions done before `held.indices` was full. It has room for a block.
    """
    held.indptr[0] = 0
    for start in range(0, len(transactions), LANES):
        lanes = transactions[start : start + LANES]
        if held.indptr[start] + len(lanes) * len(words) > len(held.indices):
            return start
        _load(cells, forest, lanes, block, np.bool_(False))
        cursors = held.indptr[start + 1 : start + 1 + len(lanes)]
        cursors[:] = 0
        for itemset in range(len(words)):
            word = -1
            for at in range(itemsets.indptr[itemset], itemsets.indptr[itemset + 1]):
                word &= block.bits[np.uint32(itemsets.indices[np.uint64(at)])]
            words[itemset] = word
            while word:
                cursors[np.uint64(lowest_bit(word))] += 1
                word &= word - 1
        end = held.indptr[start]
        for lane, size in enumerate(cursors):  # each will move from its start to its end
            cursors[lane] = end
            end += size
        for itemset, word in enumerate(words):
            while word:
                holder = np.uint64(lowest_bit(word))
                held.indices[np.uint64(cursors[holder])] = itemset
                cursors[holder] += 1
                word &= word - 1
        _clear(block)
    return len(transactions)
