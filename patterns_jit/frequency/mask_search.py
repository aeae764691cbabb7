"""The search near the leaves, where the candidates fit in one word.

Each item has a lane: a bit in a row's key, and a counter. Lane 0 belongs to no item, and takes what
is thrown away. Candidates have lanes 1 to 62. Bit 63 of a set of lanes stands for all later lanes.
"""

from typing import Any

import numpy as np

from patterns_jit.engine.bits import highest_bit, lowest_bit, popcount, shift_right
from patterns_jit.engine.jit import inlined, short_loop_subkernel
from patterns_jit.frequency.lanes import LANES, add, load, reaching, store
from patterns_jit.frequency.state import (
    ALL,
    COUNTERS,
    MASKS,
    Control,
    Found,
    Goal,
    Masks,
    absorbing_count,
    decisive_count,
    emit,
    has_room,
    may_grow,
    must_pause,
)
from patterns_jit.frequency.tree import signed

MAX_CANDIDATES = 62
MAX_WIDTH = 256

_GOLDEN = -0x61C8864680B583EB  # 2**64 / phi, which spreads keys over the hash slots


@short_loop_subkernel
def search_masks(goal: Goal, control: Control, masks: Masks, found: Found) -> bool:
    """Take branches until the stack of mask frames is empty. False means that it paused instead.

    A frame's rows are those that hold its itemset. Their counters may belong to a frame above.
    """
    cursor, counters = control.cursor[0], masks.counters
    depth = cursor.mask_depth
    while depth >= 0:
        frame = masks.frames[np.uint32(depth)]
        n_candidates = popcount(frame.candidates)
        if frame.turn >= frame.turns or not may_grow(
            goal, frame.length, frame.n_optional, n_candidates
        ):
            depth -= 1
            continue
        if must_pause(control, found) or not _has_room(control, masks, frame):
            break
        if _worth_merging(frame, n_candidates):
            _merge(masks, frame)
        chosen, tail = _next_branch(goal, masks, frame)
        if frame.turn <= frame.skip:
            continue
        cursor.budget -= frame.n_rows + 16
        length, n_optional = _push(masks, found.prefix, frame.length, chosen), frame.n_optional
        if goal.delta == ALL and (tail == 0 or length == goal.max_length):
            weight = counters[np.uint64(frame.totals + lowest_bit(chosen))]
            emit(goal, control, found, weight, length, n_optional)
            continue

        first_row, totals, width = frame.first_row + frame.n_rows, frame.end_lane, frame.width
        n_rows = _project(masks, frame, chosen)
        weight = signed(counters[np.uint64(totals + lowest_bit(chosen))])
        inside = frame.inside | chosen
        perfect = _lanes_reaching(counters, totals, width, weight) & ~inside
        if goal.delta == ALL:
            perfect &= tail
            n_optional = _push(masks, found.optional, n_optional, perfect)
        elif perfect & ~tail:  # a passed item is in every transaction, here and below
            continue
        else:
            length = _push(masks, found.prefix, length, perfect)
        inside |= perfect
        live = _lanes_reaching(counters, totals, width, goal.min_count) & ~inside
        tail &= live
        if goal.delta <= 0 or live == 0:
            emit(goal, control, found, weight, length, n_optional)
        elif goal.delta < 1:
            absorbing = _lanes_reaching(counters, totals, width, absorbing_count(goal, weight))
            if absorbing & ~inside == 0:
                emit(goal, control, found, weight, length, n_optional)
        if tail == 0:
            continue

        depth += 1
        child = masks.frames[np.uint32(depth)]
        child.weight, child.length, child.n_optional = weight, length, n_optional
        child.inside, child.candidates, child.merged_at = inside, tail, frame.merged_at
        child.first_row, child.n_rows = first_row, n_rows
        child.totals, child.end_lane = totals, totals + width
        last_lane = highest_bit(tail if goal.delta == ALL else live)
        child.width = width if last_lane == 63 else width_for(last_lane)
        child.turn, child.skip, child.turns = 0, 0, MAX_CANDIDATES
    cursor.mask_depth = depth
    return depth < 0


@inlined
def width_for(last_lane: int) -> int:
    return (last_lane | (LANES - 1)) + 1


@inlined
def row_for(masks: Masks, key: int, first_row: int, new_row: int, slot_bits: int) -> int:
    """An earlier row with this key, from `first_row` on, or else `new_row`.

    A collision only leaves two equal rows unmerged, so there is no probing and no branch.
    """
    slot = np.uint64(shift_right(key * _GOLDEN, 64 - slot_bits))
    seen = masks.table[slot]
    matches = (seen >= first_row) & (seen < new_row) & (masks.keys[seen] == key)
    row = signed(seen) if matches else new_row
    masks.table[slot] = row
    return row


@inlined
def slot_bits_for(n_rows: int) -> int:
    """Two to four hash slots for each row."""
    return highest_bit(n_rows) + 2


@inlined
def _has_room(control: Control, masks: Masks, frame: Any) -> bool:
    end_row, n_counters = frame.first_row + frame.n_rows, (frame.n_rows + 1) * frame.width
    rows_fit = has_room(control, MASKS, end_row, frame.n_rows + 1, len(masks.keys))
    return rows_fit & has_room(control, COUNTERS, frame.end_lane, n_counters, len(masks.counters))


@inlined
def _worth_merging(frame: Any, n_candidates: int) -> bool:
    """Rows become equal as candidates leave. Merging pays only if several branches follow."""
    return (n_candidates >= 3) & (frame.n_rows >= 8) & (frame.merged_at - n_candidates >= 3)


@inlined
def _merge(masks: Masks, frame: Any) -> None:
    """Merge the frame's rows that agree on its candidates.

    Their counters go behind the frame's totals. If they lie there already, rows only move down.
    """
    keys, weights, places, counters = masks.keys, masks.weights, masks.places, masks.counters
    first_row, width, base = frame.first_row, frame.width, frame.totals + frame.width
    new_row, slot_bits, candidates = first_row, slot_bits_for(frame.n_rows), frame.candidates
    for old in range(np.uint64(first_row), np.uint64(first_row + frame.n_rows)):
        key, weight, source = keys[old] & candidates, weights[old], places[old]
        row = np.uint64(row_for(masks, key, first_row, new_row, slot_bits))
        is_new = signed(row) == new_row
        new_row += is_new
        place = base + (signed(row) - first_row) * width
        so_far = 0 if is_new else place
        keys[row], weights[row], places[row] = key, weight + weights[row] * (not is_new), place
        for at in range(0, width, LANES):
            store(
                counters, place + at, add(load(counters, so_far + at), load(counters, source + at))
            )
    frame.n_rows, frame.merged_at = new_row - first_row, popcount(candidates)
    frame.end_lane = base + frame.n_rows * width


@inlined
def _next_branch(goal: Goal, masks: Masks, frame: Any) -> tuple[int, int]:
    """Take the lanes that the next branch adds out of the frame. Also gives its candidates."""
    candidates = frame.candidates
    frame.turn += 1
    if goal.delta > 0:
        whole = 0
        for row in range(np.uint64(frame.first_row), np.uint64(frame.first_row + frame.n_rows)):
            whole += masks.weights[row] * (masks.keys[row] & candidates == candidates)
        if whole >= goal.min_count:
            decisive = decisive_count(goal, frame.weight, whole)
            needed = _lanes_reaching(masks.counters, frame.totals, frame.width, decisive)
            needed &= ~frame.inside
            if needed:  # if a passed item is needed, only the itemset with all candidates is left
                chosen = candidates if needed & ~candidates else needed
                frame.candidates = 0
                return chosen, candidates & ~chosen
    # The rarest first, which keeps the branches with many candidates small.
    rarest, left = 1 << 62, candidates
    while left:
        lane = lowest_bit(left)
        count = signed(masks.counters[np.uint64(frame.totals + lane)])
        rarest = min(rarest, count << 6 | 63 - lane)
        left &= left - 1
    chosen = 1 << 63 - (rarest & 63)
    frame.candidates = candidates ^ chosen
    return chosen, candidates ^ chosen


@inlined
def _project(masks: Masks, frame: Any, chosen: int) -> int:
    """Copy the rows that hold `chosen` behind the frame's, and add up their counters there."""
    keys, weights, places, counters = masks.keys, masks.weights, masks.places, masks.counters
    first = end = np.uint64(frame.first_row + frame.n_rows)
    for row in range(np.uint64(frame.first_row), first):
        key = keys[row]
        keys[end], weights[end], places[end] = key, weights[row], places[row]
        end += np.uint64(key & chosen == chosen)
    for at in range(0, frame.width, LANES):
        total = load(counters, 0)
        for row in range(first, end):
            total = add(total, load(counters, places[row] + at))
        store(counters, frame.end_lane + at, total)
    return signed(end - first)


@inlined
def _lanes_reaching(counters: np.ndarray, totals: int, width: int, count: int) -> int:
    lanes = 0
    for at in range(0, width, LANES):
        bits = reaching(load(counters, totals + at), count)
        lanes |= bits << at if at < 64 else (bits != 0) << 63
    return lanes


@inlined
def _push(masks: Masks, stack: np.ndarray, size: int, lanes: int) -> int:
    while lanes:
        stack[np.uint64(size)] = masks.columns[lowest_bit(lanes)]
        size += 1
        lanes &= lanes - 1
    return size
