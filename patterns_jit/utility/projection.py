"""Building the table of a branch from the table that it belongs to.

Nothing here depends on the order of the transactions: reaches are sums, and whether rows merge
depends on their ranks alone. That keeps the order of the results fixed.
"""

from typing import Any

import numpy as np

from patterns_jit.engine.bits import highest_bit, shift_right
from patterns_jit.engine.jit import inlined
from patterns_jit.engine.prefetch import prefetch
from patterns_jit.utility.long_rows import LONG_ROW, join_needed, same_ranks
from patterns_jit.utility.row_kernels import (
    fingerprint,
    key_bit,
    measure_row,
    read_transaction,
    sort_by_reach,
    sort_cells,
    weigh_row,
)
from patterns_jit.utility.structures import Goal, Scratch, Source, Stack

_ROWS_AHEAD = 4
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

    n_met = np.int64(0)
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
            _select_cells(ranks, units, row, stack, scratch, n_branches)
            if row.length >= goal.min_length:
                _merge_or_keep(row, stack, scratch, table, bits)

    table.length = parent.length + 1
    if table.end_cell - parent.end_cell > LONG_ROW * (table.end_row - parent.end_row):
        joined = join_needed(stack, scratch, depth, goal)
        if joined >= goal.max_length:
            return 0
        goal = Goal(goal.threshold, max(goal.min_length - joined, 1), goal.max_length - joined)

    rows = stack.rows[parent.end_row : table.end_row]
    branches = stack.branches[table.first_branch : table.end_branch]
    for position in range(len(rows)):
        row = rows[position]
        ranks, units = _cells(stack, row.start, row.length)
        measure_row(ranks, units, row.base, row.support, goal, branches, scratch)
    _list_occurrences(stack, depth, goal)
    return len(branches)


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
        _look_ahead(source, transactions, occurrence)
        length, base = read_transaction(
            source, transaction, pivot, stack.ranks, stack.units, scratch.places
        )
        return stack.ranks[:length], stack.units[:length], base, 1
    place = stack.occurrences[np.uint64(occurrence)]
    row = stack.rows[place.row]
    ranks, units = _cells(stack, row.start, np.int64(place.length))
    return ranks, units, row.base + stack.units[np.uint64(row.start + place.length)], row.support


@inlined
def _look_ahead(source: Source, transactions: np.ndarray, occurrence: int) -> None:
    """The transactions of a rare node lie far apart, so ask for them before they are read."""
    if occurrence + 2 * _ROWS_AHEAD < len(transactions):
        prefetch(source.indptr, np.int64(transactions[occurrence + 2 * _ROWS_AHEAD]))
        transaction = transactions[occurrence + _ROWS_AHEAD]
        for cell in source.indptr[transaction], source.indptr[transaction + 1]:
            prefetch(source.items, cell)
            prefetch(source.base.data, cell * (len(source.base.data) // len(source.items)))


@inlined
def _cells(stack: Stack, start: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    return stack.ranks[start : start + length], stack.units[start : start + length]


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
        branch.node = stack.branches[parent.first_branch + met[place]].node
        branch.utility = branch.support = branch.bound = branch.stop = branch.cells = 0
    table.first_branch = table.next_branch = parent.end_branch
    table.end_branch = parent.end_branch + n_branches
    return n_branches


@inlined
def _select_cells(
    ranks: np.ndarray, units: np.ndarray, row: Any, stack: Stack, scratch: Scratch, n_branches: int
) -> None:
    """Give a row the new ranks of the cells that stay. Their units wait in `scratch.units`."""
    stop, key = row.start, 0
    for cell in range(len(ranks)):
        rank = scratch.new_rank[ranks[cell]]
        stack.ranks[np.uint64(stop)], scratch.units[rank] = rank, units[cell]
        stays = np.int64(rank < n_branches)
        key |= key_bit(rank) & -stays
        stop += stays
    row.length, row.key = stop - row.start, key


@inlined
def _merge_or_keep(row: Any, stack: Stack, scratch: Scratch, table: Any, bits: int) -> None:
    """Add the row just selected to one with the same ranks, or else append it to the table."""
    if row.key > 0 or row.length > LONG_ROW:
        if row.key < 0:
            row.key = fingerprint(stack.ranks[row.start : row.start + row.length])
        bucket = shift_right(row.key * _SCRAMBLE, 64 - bits)
        while stack.buckets[np.uint64(bucket)]:  # row 0 is in no table
            twin = stack.rows[stack.buckets[np.uint64(bucket)]]
            if twin.key == row.key and (row.key > 0 or _agree(row, twin, stack, scratch)):
                twin.base += row.base
                twin.support += row.support
                for cell in range(twin.start, twin.start + row.length):
                    stack.units[np.uint64(cell)] += scratch.units[stack.ranks[np.uint64(cell)]]
                return
            bucket = (bucket + 1) & ((1 << bits) - 1)
        stack.buckets[np.uint64(bucket)] = table.end_row
    ranks, units = _cells(stack, row.start, row.length)
    sort_cells(ranks, units, row.key, scratch)
    table.end_row += 1
    table.end_cell += row.length


@inlined
def _agree(row: Any, twin: Any, stack: Stack, scratch: Scratch) -> bool:
    ranks, _ = _cells(stack, row.start, row.length)
    return same_ranks(ranks, _cells(stack, twin.start, twin.length)[0], scratch.places)


@inlined
def _list_occurrences(stack: Stack, depth: int, goal: Goal) -> None:
    """List the rows of the new table's branches, except for those that lead nowhere."""
    parent, table = stack.tables[depth], stack.tables[depth + 1]
    branches = stack.branches[table.first_branch : table.end_branch]
    end = parent.end_occurrence
    for rank in range(len(branches)):
        branch = branches[rank]
        descends = (branch.bound >= goal.threshold) & (goal.max_length > 1)
        branch.bound *= descends
        branch.start, branch.stop, end = end, end, end + branch.stop * descends
    table.end_occurrence = end
    if end == parent.end_occurrence:
        return
    for position in range(parent.end_row, table.end_row):
        row = stack.rows[np.uint64(position)]
        for cell in range(1, row.length):
            branch = branches[stack.ranks[np.uint64(row.start + cell)]]
            if branch.bound:
                occurrence = stack.occurrences[np.uint64(branch.stop)]
                occurrence.row, occurrence.length = position, cell
                branch.stop += 1
