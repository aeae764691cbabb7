"""The search near the root, on conditional FP-trees. It hands over to masks where that pays."""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined, short_loop_kernel
from patterns_jit.engine.sorting import sort
from patterns_jit.frequency.mask_search import MAX_CANDIDATES, MAX_WIDTH, search_masks, width_for
from patterns_jit.frequency.projection import (
    Chain,
    Tallied,
    chain_of,
    copy_masks,
    copy_tree,
    tally_items,
)
from patterns_jit.frequency.state import (
    ALL,
    COUNTERS,
    MASKS,
    NODES,
    Control,
    Found,
    Goal,
    Masks,
    Stack,
    absorbing_count,
    decisive_count,
    emit,
    has_room,
    may_grow,
    must_pause,
)
from patterns_jit.frequency.tree import ITEM, START, STOP, WEIGHT, Tree, signed

# Mask rows pay for every lane, trees only for the items that a transaction has.
_LANES_PER_ITEM = 12
# The STOP of a candidate whose branch has nothing closed. Its START says which item showed that.
_STRUCK = 0


class Root(NamedTuple):
    tree: Tree
    columns: np.ndarray  # the column of each rank


class Extensions(NamedTuple):
    """The frequent items beside an itemset: two kinds in `ordered`, and the third in `passed`."""

    n_perfect: int  # candidates that are in all its transactions
    n_candidates: int
    n_passed: int
    best_candidate: int  # the largest counts
    best_passed: int
    total: int  # the sum of the counts of the last two kinds


@short_loop_kernel
def advance(
    goal: Goal, root: Root, control: Control, stack: Stack, masks: Masks, found: Found
) -> bool:
    """Search on until the piece is finished, which gives True, or until Python is needed.

    Choices rest on counts alone, never on a tree's shape, so the order of the results does not
    depend on the order of the transactions or on how they were split.
    """
    cursor = control.cursor[0]
    while True:
        if cursor.mask_depth >= 0 and not search_masks(goal, control, masks, found):
            return False
        if cursor.tree_depth < 0:
            return True
        frame = stack.frames[cursor.tree_depth]
        n_left = frame.next - frame.first_node
        if frame.next <= frame.stop or not may_grow(goal, frame.length, frame.n_optional, n_left):
            cursor.tree_depth -= 1
        elif must_pause(control, found) or not _branch(goal, root, control, stack, masks, found):
            return False


@inlined
def _branch(
    goal: Goal, root: Root, control: Control, stack: Stack, masks: Masks, found: Found
) -> bool:
    """Add the last candidate of the top frame. False, with nothing changed, asks for more room."""
    cursor = control.cursor[0]
    frame = stack.frames[cursor.tree_depth]
    tree = stack.trees if cursor.tree_depth else root.tree
    row = frame.next - 1
    item, count = signed(tree.header[row, ITEM]), signed(tree.header[row, WEIGHT])
    chain = chain_of(tree, row, goal.delta != ALL)
    reports = cursor.tree_depth > 0 or cursor.part == 0
    length, n_optional, n_left = frame.length + 1, frame.n_optional, row - frame.first_node
    found.prefix[frame.length] = root.columns[item]
    if goal.delta == ALL and length == goal.max_length:
        if reports:
            emit(goal, control, found, count, length, n_optional)
        frame.next = row
        return True
    if chain.stop == _STRUCK:
        frame.next, frame.best_passed = row, max(frame.best_passed, count)
        return True

    weight, only_whole, is_last = count, False, False
    while True:
        tallied = tally_items(chain, stack, n_left, only_whole, goal.min_count)
        cursor.budget -= tallied.n_visited // 4 + 64
        if only_whole or goal.delta <= 0 or tallied.whole < goal.min_count:
            break
        decisive = decisive_count(goal, frame.weight, tallied.whole)
        is_last = max(frame.best_passed, count) >= decisive
        if max(frame.best_passed, frame.least_candidate) < decisive:
            break
        weight, only_whole = tallied.whole, True  # only the itemset with all candidates is left
        for touched in stack.touched[: tallied.n_touched]:
            stack.tally[touched] = 0

    if goal.delta != ALL and frame.is_dense:
        # The first frame may be cut in parts, and its children must not depend on how.
        _strike_out(tree.header[frame.first_node : row], stack.tally, cursor.tree_depth > 1)
    more = _sort_out(goal, stack, tallied, item, weight)
    if more.best_passed < weight:  # or else nothing is closed, here or below
        sort(stack.ordered[: more.n_perfect + more.n_candidates])
        target, start = (
            (found.optional, n_optional) if goal.delta == ALL else (found.prefix, length)
        )
        for at in range(more.n_perfect):
            target[start + at] = root.columns[stack.ordered[at] & 0xFFFFFFFF]
        n_optional += more.n_perfect * (goal.delta == ALL)
        length += more.n_perfect * (goal.delta != ALL)
        if may_grow(goal, length, n_optional, more.n_candidates):
            itemset = (weight, length, n_optional)
            if not _descend(root, control, stack, masks, chain, tallied, more, itemset):
                return False
        best = max(more.best_candidate, more.best_passed)
        if reports and (goal.delta <= 0 or best < absorbing_count(goal, weight)):
            emit(goal, control, found, weight, length, n_optional)
    frame.next = frame.stop if is_last else row
    frame.best_passed = max(frame.best_passed, count)
    return True


@inlined
def _strike_out(candidates: np.ndarray, tally: np.ndarray, drops: bool) -> None:
    """Mark the candidates that never occur without the item just tallied, which is the next row.

    That item is passed from now on, so no later branch has a closed itemset with one of them. With
    `drops`, those marked by earlier items leave the tally. Few long transactions have thousands.
    """
    for row in range(len(candidates)):
        entry = candidates[row]
        if entry[STOP] != _STRUCK:
            if tally[entry[ITEM]] == entry[WEIGHT]:
                entry[START], entry[STOP] = len(candidates), _STRUCK
        elif drops and entry[START] != len(candidates):  # a step may be taken again
            tally[entry[ITEM]] = 0


@inlined
def _sort_out(goal: Goal, stack: Stack, tallied: Tallied, item: int, weight: int) -> Extensions:
    """Move the frequent items and their counts out of `tally`, and clear it.

    An entry is ``(weight - count) << 32 | item``, so that sorting puts the most frequent first.
    """
    tally, touched, ordered = stack.tally, stack.touched, stack.ordered
    n_frequent = np.uint64(0)
    for at in range(tallied.n_touched):
        other = touched[at]
        count = signed(tally[other])
        tally[other] = 0
        ordered[n_frequent] = (weight - count) << 32 | signed(other)
        n_frequent += np.uint64(count >= goal.min_count)
    n_earlier = n_perfect = n_passed = best_candidate = best_passed = total = 0
    for entry in ordered[:n_frequent]:
        count, is_passed = weight - (entry >> 32), entry & 0xFFFFFFFF > item
        is_perfect = (count == weight) & (not is_passed)
        ordered[np.uint64(n_earlier)] = stack.passed[np.uint64(n_passed)] = entry
        n_earlier += not is_passed
        n_passed += is_passed
        n_perfect += is_perfect
        count *= not is_perfect
        total += count
        best_passed = max(best_passed, count * is_passed)
        best_candidate = max(best_candidate, count * (not is_passed))
    return Extensions(
        n_perfect, n_earlier - n_perfect, n_passed, best_candidate, best_passed, total
    )


@inlined
def _descend(
    root: Root,
    control: Control,
    stack: Stack,
    masks: Masks,
    chain: Chain,
    tallied: Tallied,
    more: Extensions,
    itemset: tuple[int, int, int],
) -> bool:
    """Open a frame for the itemset, on masks or on a tree. False asks for more room."""
    cursor, weight = control.cursor[0], itemset[0]
    candidates = stack.ordered[more.n_perfect : more.n_perfect + more.n_candidates]
    passed = stack.passed[: more.n_passed]
    part, n_parts = (0, 1) if cursor.tree_depth else (cursor.part, cursor.n_parts)
    skip, turns = len(candidates) * part // n_parts, len(candidates) * (part + 1) // n_parts
    width = width_for(len(candidates) + len(passed))
    is_dense = width <= 32 or width * weight <= _LANES_PER_ITEM * more.total
    if len(candidates) <= MAX_CANDIDATES and width <= MAX_WIDTH and is_dense:
        n_rows = chain.stop - chain.start + 1
        fits = has_room(control, MASKS, 0, n_rows, len(masks.keys))
        if not fits & has_room(control, COUNTERS, MAX_WIDTH, n_rows * width, len(masks.counters)):
            return False
        cursor.mask_depth, frame = 0, masks.frames[0]
        frame.weight, frame.length, frame.n_optional = itemset
        frame.turn, frame.skip, frame.turns, frame.width = 0, skip, turns, width
        _assign_lanes(root, stack, masks, frame, candidates, passed)
        copy_masks(chain, stack.tally, masks, frame)
    else:
        first_node = stack.frames[cursor.tree_depth].end_node
        if not has_room(control, NODES, first_node, tallied.n_visited + 1, len(stack.trees.nodes)):
            return False
        cursor.tree_depth += 1
        below = stack.frames[cursor.tree_depth]
        below.weight, below.length, below.n_optional = itemset
        below.first_node, below.best_passed, below.is_dense = first_node, more.best_passed, is_dense
        below.least_candidate = weight - (candidates[-1] >> 32)
        below.next = first_node + len(candidates) - skip
        below.stop = first_node + len(candidates) - turns
        _write_header(stack, below, candidates, passed)
        below.end_node = copy_tree(chain, stack, first_node, len(candidates))
    for entry in candidates:
        stack.tally[np.uint32(entry)] = 0
    for entry in passed:
        stack.tally[np.uint32(entry)] = 0
    return True


@inlined
def _assign_lanes(
    root: Root, stack: Stack, masks: Masks, frame: Any, candidates: np.ndarray, passed: np.ndarray
) -> None:
    """Give each item a lane in `tally`, and the frame its counts."""
    frame.inside, frame.candidates = 1, (2 << len(candidates)) - 2
    frame.totals, frame.merged_at = MAX_WIDTH, len(candidates)
    totals = masks.counters[MAX_WIDTH : MAX_WIDTH + frame.width]
    for lane in range(frame.width):
        totals[lane] = 0
    for at, entry in enumerate(candidates):
        stack.tally[np.uint32(entry)], totals[at + 1] = at + 1, frame.weight - (entry >> 32)
        masks.columns[at + 1] = root.columns[np.uint32(entry)]
    for at, entry in enumerate(passed):
        lane = len(candidates) + at + 1
        stack.tally[np.uint32(entry)], totals[lane] = lane, frame.weight - (entry >> 32)


@inlined
def _write_header(stack: Stack, frame: Any, candidates: np.ndarray, passed: np.ndarray) -> None:
    """List the candidates by rank, as they lie on the paths, and mark the kept items in `tally`."""
    for at, entry in enumerate(candidates):
        stack.tally[np.uint32(entry)] = frame.weight - (entry >> 32)
        candidates[at] = entry & 0xFFFFFFFF
    sort(candidates)
    for at, item in enumerate(candidates):
        row = stack.trees.header[frame.first_node + at]
        row[ITEM], row[WEIGHT], row[STOP] = item, stack.tally[item], 0
        stack.tally[item] = at + 1
    for entry in passed:
        stack.tally[np.uint32(entry)] = 1
