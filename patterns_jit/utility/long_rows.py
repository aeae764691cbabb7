"""Short cuts for long rows, where a table for each node would cost the square of their length.

A node is *needed* if no itemset of a table qualifies without it. All needed nodes but one join the
prefix in a single step. The last stays a branch, and so reports the itemset of just those nodes.
"""

from typing import Any

import numpy as np

from patterns_jit.engine.jit import inlined, subkernel
from patterns_jit.utility.structures import DROPPED, Goal, Scratch, Stack

#: For rows of up to this many cells the short cuts cost more than they save.
LONG_ROW = 40


@subkernel
def same_ranks(ranks: np.ndarray, others: np.ndarray, places: np.ndarray) -> bool:
    """Whether two rows hold the same ranks, in any order."""
    for cell in range(len(ranks)):
        places[ranks[cell]] = cell
    n_shared = 0
    for rank in others:
        n_shared += places[rank] < len(ranks) and ranks[places[rank]] == rank
    return n_shared == len(ranks) == len(others)


@subkernel
def join_needed(stack: Stack, scratch: Scratch, depth: int, goal: Goal) -> int:
    """Move needed nodes from table ``depth + 1`` to its prefix, and give their number.

    The table has its rows, but its branches are not measured yet.
    """
    parent, table = stack.tables[depth], stack.tables[depth + 1]
    rows = stack.rows[parent.end_row : table.end_row]
    branches = stack.branches[table.first_branch : table.end_branch]
    slack = _weigh_losses(rows, stack, scratch.reach, goal.min_length) - goal.threshold

    n_optional, n_needed, last_needed = 0, 0, 0
    for rank in range(len(branches)):
        if scratch.reach[rank] > slack:
            stack.path[table.length + n_needed] = branches[rank].node
            scratch.new_rank[rank], n_needed, last_needed = DROPPED, n_needed + 1, rank
        else:
            branches[n_optional].node = branches[rank].node
            scratch.new_rank[rank], n_optional = n_optional, n_optional + 1
        scratch.reach[rank] = 0
    if n_needed == 0:
        return 0
    table.length += n_needed - 1
    table.end_branch -= n_needed - 1
    branches[n_optional].node = stack.path[table.length]  # ranked last, it alone leads on

    table.end_row, table.end_cell = parent.end_row, parent.end_cell
    for position in range(len(rows)):
        row, end = rows[position], table.end_cell
        base, last_units = row.base, 0
        for cell in range(row.start, row.start + row.length):
            old_rank, units = stack.ranks[cell], stack.units[cell]
            if scratch.new_rank[old_rank] != DROPPED:
                stack.ranks[end], stack.units[end] = scratch.new_rank[old_rank], units
                end += 1
            elif old_rank == last_needed:
                last_units = units
            else:
                base += units
        if end - table.end_cell + n_needed == row.length:  # it holds them all
            stack.ranks[end], stack.units[end] = n_optional, last_units
            _append_row(stack, table, end + 1, base, row.support)
    return n_needed - 1


@inlined
def _weigh_losses(rows: np.ndarray, stack: Stack, losses: np.ndarray, min_length: int) -> int:
    """A bound on all the table's itemsets. `losses` gets how far it falls without each rank."""
    bound = 0
    for position in range(len(rows)):
        row = rows[position]
        cells, most = range(row.start, row.start + row.length), row.base
        for cell in cells:
            most += max(stack.units[cell], 0)
        most = max(most, 0)
        bound += most
        for cell in cells:
            loss = min(max(stack.units[cell], 0), most) if row.length > min_length else most
            losses[stack.ranks[cell]] += loss
    return bound


@inlined
def _append_row(stack: Stack, table: Any, end_cell: int, base: int, support: int) -> None:
    row = stack.rows[table.end_row]
    row.start, row.length = table.end_cell, end_cell - table.end_cell
    row.base, row.support = base, support
    table.end_row, table.end_cell = table.end_row + 1, end_cell
