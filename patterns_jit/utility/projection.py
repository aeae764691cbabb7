"""Building the table of a branch from the table that it belongs to.

Nothing here depends on the order of the transactions: reaches are sums, and rows merge exactly
when their keys are equal. That keeps the order of the results fixed.
"""

from typing import Any

import numpy as np

from patterns_jit.engine.bits import highest_bit, shift_right
from patterns_jit.engine.jit import inlined
from patterns_jit.utility.row_kernels import best_gains, read_transaction, sort_by_reach, weigh_row
from patterns_jit.utility.structures import Goal, Scratch, Source, Stack

_SCRAMBLE = 0x2545F4914F6CDD1D


@inlined
def project(
    source: Source, transactions: np.ndarray, stack: Stack, scratch: Scratch, depth: int, goal: Goal
) -> int:
    """Build table ``depth + 1`` for the next branch of table `depth`. Gives its number of branches.

    The lengths in `goal` count the nodes that join that branch. The stack must have room.
    """
    parent, table = stack.tables[depth], stack.tables[depth + 1]
    branch = stack.branches[parent.next_branch]

    n_met = 0
    for occurrence in range(branch.start, branch.stop):
        ranks, units, base, _ = _row(source, transactions, stack, scratch, depth, occurrence)
        if len(ranks) >= goal.min_length:
            n_met = weigh_row(ranks, units, base, goal.max_length, scratch, n_met)
    n_branches = _choose_branches(stack, scratch, depth, n_met, goal.threshold)
    if n_branches < goal.min_length:
        return 0

    bits = min(highest_bit(branch.stop - branch.start) + 2, n_branches + 1)
    buckets = stack.buckets[: 1 << bits]
    for bucket in range(len(buckets)):
        buckets[bucket] = 0
    table.end_row, table.end_cell = parent.end_row, parent.end_cell
    for occurrence in range(branch.start, branch.stop):
        ranks, units, base, support = _row(source, transactions, stack, scratch, depth, occurrence)
        if len(ranks) >= goal.min_length:
            row = stack.rows[np.uint64(table.end_row)]
            row.start, row.base, row.support = table.end_cell, base, support
            _copy_cells(ranks, units, row, stack, scratch, n_branches)
            if row.length >= goal.min_length:
                _merge_or_keep(row, stack, scratch, table, bits)

    _list_occurrences(stack, scratch, depth, goal.max_length)
    _measure_branches(stack, depth, goal.min_length)
    return n_branches


@inlined
def _row(
    source: Source,
    transactions: np.ndarray,
    stack: Stack,
    scratch: Scratch,
    depth: int,
    occurrence: int,
) -> tuple[np.ndarray, np.ndarray, int, int]:
    """The cells before an occurrence, the utility of the prefix with it, and the row's support."""
    if depth == 0:
        transaction, pivot = transactions[occurrence], stack.tables[0].next_branch
        length, base = read_transaction(
            source, transaction, pivot, stack.ranks, stack.units, scratch.places
        )
        return stack.ranks[:length], stack.units[:length], base, 1
    place = stack.occurrences[np.uint64(occurrence)]
    row = stack.rows[place.row]
    start, stop = row.start, row.start + place.length
    base = row.base + stack.units[np.uint64(stop)]
    return stack.ranks[start:stop], stack.units[start:stop], base, row.support


@inlined
def _choose_branches(stack: Stack, scratch: Scratch, depth: int, n_met: int, threshold: int) -> int:
    """Rank the nodes that can reach the threshold. The others get the rank after the last."""
    parent, table = stack.tables[depth], stack.tables[depth + 1]
    met, n_branches = scratch.order[:n_met], 0
    for place in range(n_met):
        rank = met[place]
        met[place], met[n_branches] = met[n_branches], rank
        n_branches += scratch.reach[rank] >= threshold
    sort_by_reach(met[:n_branches], scratch.reach)
    for place in range(n_met):
        scratch.new_rank[met[place]], scratch.reach[met[place]] = min(place, n_branches), 0
    for place in range(n_branches):
        branch = stack.branches[parent.end_branch + place]
        branch.node, branch.stop = stack.branches[parent.first_branch + met[place]].node, 0
    table.first_branch = table.next_branch = parent.end_branch
    table.end_branch = parent.end_branch + n_branches
    return n_branches


@inlined
def _copy_cells(
    ranks: np.ndarray, units: np.ndarray, row: Any, stack: Stack, scratch: Scratch, n_branches: int
) -> None:
    """Give a row the cells that stay, under their new ranks. `scratch.units` gets them by rank."""
    stop, key = row.start, 0
    for cell in range(len(ranks)):
        rank, amount = scratch.new_rank[ranks[cell]], units[cell]
        stack.ranks[np.uint64(stop)], stack.units[np.uint64(stop)] = rank, amount
        scratch.units[rank] = amount
        stays = np.int64(rank < n_branches)
        key |= stays << min(rank, 63)
        stop += stays
    row.length, row.key = stop - row.start, key


@inlined
def _merge_or_keep(row: Any, stack: Stack, scratch: Scratch, table: Any, bits: int) -> None:
    """Add the row just copied to one with the same ranks, or else append it to the table."""
    if row.key > 0:
        bucket = shift_right(row.key * _SCRAMBLE, 64 - bits)
        while stack.buckets[np.uint64(bucket)]:  # row 0 is in no table
            twin = stack.rows[stack.buckets[np.uint64(bucket)]]
            if twin.key == row.key:
                twin.base += row.base
                twin.support += row.support
                for cell in range(twin.start, twin.start + row.length):
                    stack.units[np.uint64(cell)] += scratch.units[stack.ranks[np.uint64(cell)]]
                return
            bucket = (bucket + 1) & ((1 << bits) - 1)
        stack.buckets[np.uint64(bucket)] = table.end_row
    table.end_row += 1
    table.end_cell += row.length


@inlined
def _list_occurrences(stack: Stack, scratch: Scratch, depth: int, room: int) -> None:
    """Move the cells out of their rows and under their branches.

    The utility of an occurrence waits past the table's end, one table's size further on.
    """
    parent, table = stack.tables[depth], stack.tables[depth + 1]
    branches = stack.branches[table.first_branch : table.end_branch]
    for rank in stack.ranks[parent.end_cell : table.end_cell]:
        branches[rank].stop += 1
    start = parent.end_cell
    for rank in range(len(branches)):
        branch = branches[rank]
        branch.start, branch.stop, start = start, start, start + branch.stop
    waiting = stack.units[table.end_cell - parent.end_cell :]
    for position in range(parent.end_row, table.end_row):
        row = stack.rows[np.uint64(position)]
        ranks = stack.ranks[row.start : row.start + row.length]
        units = stack.units[row.start : row.start + row.length]
        for cell in range(len(ranks)):
            branch = branches[ranks[cell]]
            occurrence = np.uint64(branch.stop)
            branch.stop += 1
            stack.occurrences[occurrence].row, waiting[occurrence] = position, units[cell]
        row.most = best_gains(units, room, scratch.units)[1] if room <= len(units) else 2**62
        row.length = row.gain = 0


@inlined
def _measure_branches(stack: Stack, depth: int, min_length: int) -> None:
    """Put the cells back, now in the order of their ranks, and sum up each branch on the way."""
    parent, table = stack.tables[depth], stack.tables[depth + 1]
    waiting = stack.units[table.end_cell - parent.end_cell :]
    fewest = max(min_length - 1, 1)
    for rank in range(table.end_branch - table.first_branch):
        branch = stack.branches[table.first_branch + rank]
        utility = support = bound = cells = 0
        for occurrence in range(branch.start, branch.stop):
            place, amount = stack.occurrences[np.uint64(occurrence)], waiting[np.uint64(occurrence)]
            row = stack.rows[place.row]
            length, own = row.length, row.base + amount
            utility += own
            support += row.support
            bound += max(own + min(row.gain, row.most), 0) * (length >= fewest)
            cells += length
            cell = np.uint64(row.start + length)
            stack.ranks[cell], stack.units[cell], place.length = rank, amount, length
            row.length, row.gain = length + 1, row.gain + max(amount, 0)
        branch.utility, branch.support, branch.bound, branch.cells = utility, support, bound, cells
