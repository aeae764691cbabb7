"""Kernels of MLHProtector and FMLHProtector, over the transactions that hold one itemset."""

import math
from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined, kernel, subkernel
from patterns_jit.engine.packed import put, real, whole
from patterns_jit.hiding.ledger_kernels import Cells, is_gone, most_taken, worth


class Leaves(NamedTuple):
    """The items under an itemset's members, numbered in the order in which they are lowered."""

    number: np.ndarray  # for each item of the database, or -1
    member: np.ndarray  # the member above each leaf
    seen: np.ndarray  # for each member, the last transaction that had it


@kernel
def survey(cells: Cells, leaves: Leaves, transactions: np.ndarray) -> int:
    """The itemset's utility in `transactions`, where those that do not hold it become -1."""
    utility = 0
    for at, transaction in enumerate(transactions):
        amount, missing = 0, len(leaves.seen)
        for cell in range(cells.indptr[transaction], cells.indptr[transaction + 1]):
            leaf = leaves.number[cells.item[cell]]
            if leaf >= 0 and not is_gone(cells, cell, whole(cells.taken, cell)):
                amount += worth(cells, cell, whole(cells.taken, cell))
                missing -= leaves.seen[leaves.member[leaf]] != transaction
                leaves.seen[leaves.member[leaf]] = transaction
        if missing:
            transactions[at] = -1
        else:
            utility += amount
    return utility


@kernel
def gather(
    cells: Cells,
    leaves: Leaves,
    transactions: np.ndarray,
    keep: bool,
    cursors: np.ndarray,
    found: np.ndarray,
    spare: np.ndarray,
) -> None:
    """List the cells that can be lowered, from their leaf's cursor on, with what each can lose.

    With an empty `found` only the cursors move, which counts the cells.
    """
    for transaction in transactions:
        for cell in range(cells.indptr[transaction], cells.indptr[transaction + 1]):
            leaf = leaves.number[cells.item[cell]]
            if leaf >= 0 and whole(cells.taken, cell) < most_taken(cells, cell, keep):
                if len(found):
                    found[cursors[leaf]] = cell
                    spare[cursors[leaf]] = _loss(cells, cell, most_taken(cells, cell, keep))
                cursors[leaf] += 1


@kernel
def take_largest(
    cells: Cells, found: np.ndarray, spare: np.ndarray, bounds: np.ndarray, owed: np.ndarray
) -> int:
    """Take what each leaf owes from its cells, the largest first. Returns the utility taken."""
    lost = 0
    for leaf, debt in enumerate(owed):
        start, stop = bounds[leaf], bounds[leaf + 1]
        least = _smallest_needed(spare[start:stop], debt)
        for at in range(start, stop):
            if spare[at] > least:
                put(cells.taken, found[at], most_taken(cells, found[at], cells.keep_items))
                lost += spare[at]
                debt -= spare[at]
        for at in range(start, stop):
            if spare[at] == least and debt > 0:
                cell = found[at]
                wanted = math.ceil(debt / (whole(cells.units, cell) / real(cells.quantity, cell)))
                loss = _take(cells, cell, wanted, cells.keep_items)
                lost += loss
                debt -= loss
    return lost


@subkernel
def _smallest_needed(sizes: np.ndarray, debt: float) -> int:
    """The last size to be used when the largest pay the debt. Bisection saves sorting them."""
    low = high = 0
    for size in sizes:
        high = max(high, size)
    while low < high:
        middle, paid = (low + high + 1) // 2, 0
        for at in range(len(sizes)):
            paid += sizes[at] if sizes[at] >= middle else 0
        low, high = (middle, high) if paid >= debt else (low, middle - 1)
    return low


@kernel
def take_in_proportion(
    cells: Cells, found: np.ndarray, excess: int, utility: int, enough: int
) -> int:
    """Take ``excess / utility`` of each cell, but never all, until more than `enough` is taken."""
    lost = 0
    for cell in found:
        left = real(cells.quantity, cell) - whole(cells.taken, cell)
        lost += _take(cells, cell, math.ceil(left * excess / utility), np.bool_(True))
        if lost > enough:
            break
    return lost


@inlined
def _take(cells: Cells, cell: int, wanted: int, keep: bool) -> int:
    taken = min(whole(cells.taken, cell) + wanted, most_taken(cells, cell, keep))
    loss = _loss(cells, cell, taken)
    put(cells.taken, cell, taken)
    return loss


@inlined
def _loss(cells: Cells, cell: int, taken: int) -> int:
    return worth(cells, cell, whole(cells.taken, cell)) - worth(cells, cell, taken)
