"""Kernels of MLHProtector and FMLHProtector, over the transactions that hold one itemset."""

import math
from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined, kernel, short_loop_kernel, subkernel
from patterns_jit.engine.packed import put, real, whole
from patterns_jit.engine.prefetch import prefetch
from patterns_jit.hiding.ledger_kernels import Cells, first_worth, is_gone, most_taken, worth

_ROWS_AHEAD = 4


class Leaves(NamedTuple):
    """The items under an itemset's members, numbered in the order in which they are lowered."""

    number: np.ndarray  # for each item of the database, or -1
    member: np.ndarray  # the member above each leaf
    seen: np.ndarray  # for each member, the last transaction that had it


@short_loop_kernel
def survey(
    cells: Cells, leaves: Leaves, transactions: np.ndarray, keep: bool, out: np.ndarray
) -> tuple[int, int]:
    """The itemset's utility in `transactions`, where those that do not hold it become -1.

    Lists in `out` its cells that can be lowered, and also gives their number.
    """
    utility = n_listed = 0
    for at, transaction in enumerate(transactions):
        if at + _ROWS_AHEAD < len(transactions):
            prefetch(cells.item, cells.indptr[transactions[at + _ROWS_AHEAD]])
        stop, row = np.uint64(n_listed), cells.indptr[transaction:]
        for cell in range(np.uint64(row[0]), np.uint64(row[1])):
            out[stop] = cell
            stop += np.uint64(leaves.number[np.uint32(cells.item[cell])] >= 0)
        amount, missing, end = 0, len(leaves.seen), n_listed
        for cell in out[n_listed:stop]:
            taken = whole(cells.taken, cell)
            can_give = taken < most_taken(cells, cell, keep)
            amount += worth(cells, cell, taken)
            if not is_gone(cells, cell, taken):
                member = leaves.member[np.uint32(leaves.number[np.uint32(cells.item[cell])])]
                missing -= leaves.seen[np.uint32(member)] != transaction
                leaves.seen[np.uint32(member)], out[np.uint64(end)] = transaction, cell
                end += can_give
        if missing:
            transactions[at] = -1
        else:
            utility, n_listed = utility + amount, end
    return utility, n_listed


@kernel
def sort_by_leaf(
    cells: Cells, leaves: Leaves, listed: np.ndarray, cursors: np.ndarray, found: np.ndarray
) -> None:
    """Write each cell to `found` at its leaf's cursor. If that is empty, only the cursors move."""
    for cell in listed:
        leaf = leaves.number[cells.item[cell]]
        if len(found):
            found[cursors[leaf]] = cell
        cursors[leaf] += 1


@kernel
def measure_spare(cells: Cells, found: np.ndarray, spare: np.ndarray) -> None:
    """Write the utility that each cell can lose."""
    for at, cell in enumerate(found):
        spare[at] = _loss(cells, cell, most_taken(cells, cell, cells.keep_items))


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
                wanted = math.ceil(debt / (first_worth(cells, cell) / real(cells.quantity, cell)))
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
