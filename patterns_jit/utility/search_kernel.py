"""The depth-first search, which can pause before any branch."""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.utility.found import Found, is_full, report
from patterns_jit.utility.projection import project
from patterns_jit.utility.sharing import deal_pieces
from patterns_jit.utility.structures import Goal, Scratch, Source, Stack

#: Why the search returned: the piece is done, it is time for a pause, or the stack must grow.
DONE, PAUSED, CRAMPED = range(3)

_CELLS_BETWEEN_PAUSES = 3_000_000


class Root(NamedTuple):
    """All that a search needs to start."""

    source: Source
    goal: Goal
    fixed: np.ndarray  # the nodes that every itemset holds
    branches: np.ndarray
    first_visited: int  # the branches before it only serve to extend the others
    transactions: np.ndarray  # the occurrences of the branches
    min_count: int = 1  # the fewest transactions that an itemset lies in


@kernel
def search(
    root: Root, stack: Stack, scratch: Scratch, found: Found, depth: int, piece: int, threshold: int
) -> tuple[int, int, int, int]:
    """Go on from table `depth`, past earlier pieces, to the end of `piece`.

    `threshold` may have risen above the root's.
    Gives the reason to return, the depth to go on from, the itemsets found and the cells read.
    """
    n_found: Any = np.int64(0)  # a literal would compile `report` twice
    work = 0
    while depth >= 0:
        table = stack.tables[depth]
        if table.next_branch == table.end_branch:
            depth -= 1
            continue
        branch = stack.branches[table.next_branch]
        if branch.first_piece > piece:
            break
        if branch.last_piece < piece or branch.support < root.min_count:
            table.next_branch += 1
            continue

        length = table.length + 1
        if is_full(found, n_found, length) or work > _CELLS_BETWEEN_PAUSES:
            return PAUSED, depth, n_found, work
        descends = branch.bound >= threshold
        if descends and not _has_room(stack, table, branch):
            return CRAMPED, depth, n_found, work

        stack.path[table.length] = branch.node
        qualifies = branch.utility >= threshold and length - len(root.fixed) >= root.goal.min_length
        if qualifies and branch.first_piece == piece:
            report(stack.path[:length], branch.utility, branch.support, found, n_found)
            n_found += 1
        if descends:
            work += branch.cells + 20
            depth += _descend(root, stack, scratch, depth, threshold)
        table.next_branch += 1
    return DONE, depth, n_found, work


@inlined
def _descend(root: Root, stack: Stack, scratch: Scratch, depth: int, threshold: int) -> bool:
    """Build the next branch's table and give its branches their pieces, unless it has none."""
    branch = stack.branches[stack.tables[depth].next_branch]
    first, last = branch.first_piece, branch.last_piece
    if first < last:  # other workers build this table too, and must get the same one
        threshold = root.goal.threshold
    joined = stack.tables[depth].length + 1 - len(root.fixed)
    goal = Goal(threshold, max(root.goal.min_length - joined, 1), root.goal.max_length - joined)
    n_branches = project(root.source, root.transactions, stack, scratch, depth, goal)
    branches = stack.branches[stack.tables[depth].end_branch :][:n_branches]
    if first < last:
        deal_pieces(branches, first, last, threshold)
    else:
        for rank in range(n_branches):
            branches[rank].first_piece = branches[rank].last_piece = first
    return n_branches > 0


@inlined
def _has_room(stack: Stack, table: Any, branch: Any) -> bool:
    branches, rows, cells, occurrences, buckets = room_needed(table, branch)
    return (
        branches <= len(stack.branches)
        and rows <= len(stack.rows)
        and cells <= len(stack.units)
        and occurrences <= len(stack.occurrences)
        and buckets <= len(stack.buckets)
    )


@kernel
def room_needed(table: Any, branch: Any) -> tuple[int, int, int, int, int]:
    """The most branches, rows, cells, occurrences and buckets that a descent will use."""
    n_rows = branch.stop - branch.start
    return (
        table.end_branch + table.next_branch - table.first_branch,
        table.end_row + n_rows,
        table.end_cell + branch.cells + 1,
        table.end_occurrence + branch.cells,
        4 * n_rows,
    )
