"""Improving the plan for the transaction on the desk.

Slopes and losses only suggest moves. A move is made when its exact cost is lower.
"""

import numpy as np

from patterns_jit.engine.bits import lowest_bit
from patterns_jit.engine.jit import inlined, subkernel
from patterns_jit.engine.scramble import scrambled
from patterns_jit.hiding.desk_kernels import (
    CELL,
    CHAIN,
    LOSS,
    N_SLOTS,
    OTHERS,
    SLOPE,
    UNDER,
    Desk,
    Visit,
    add_up_pulls,
    assess,
    remaining,
)
from patterns_jit.hiding.ledger_kernels import first_worth, is_gone, most_taken, worth

#: The rows of a table of plans.
N_PLANS = 5
BEST, _FRESH, _TUNED, _CUT, _PARTIAL = range(N_PLANS)

_MOST_MOVES = 24  # in one descent; the next visit goes on from there


@inlined
def chance(luck: int, position: int) -> float:
    """A number from [0, 1)."""
    return (scrambled(luck, position) & 0xFFFF) / 0x10000


@subkernel
def improve(visit: Visit, plans: np.ndarray, size: int, luck: int) -> None:
    """Lower the cost of the best plan.

    No single move leads from removing one item to removing another, so a second descent starts
    with some of the removed items put back.
    """
    best, fresh = plans[BEST, :size], plans[_FRESH, :size]
    cost = _descend(visit, plans, best, best[:0], luck)
    alive, luckiest = remaining(visit, best), 1.0
    for at in range(size):
        if not alive >> at & 1:
            luckiest = min(luckiest, chance(luck, at))
    if luckiest < 1 and visit.penalties.may_raise:
        bar = max(luckiest, 2 * chance(luck, size) - 1)
        for at in range(size):
            fresh[at] = best[at] if alive >> at & 1 or chance(luck, at) > bar else 0
        if _descend(visit, plans, fresh, best, luck) < cost:
            _copy(fresh, best)


@subkernel
def raise_cells(visit: Visit, plan: np.ndarray) -> None:
    """Raise each edited cell as far as it pays, by bisection."""
    cost = assess(visit, plan)
    for at in range(len(plan)):
        low, high = 0, plan[at]
        trial = high - 1  # mostly not even one unit can come back
        while low < high:
            plan[at] = trial
            other = assess(visit, plan)
            if other <= cost:
                cost, high = other, trial
            else:
                low = trial + 1
            trial = (low + high) // 2
        plan[at] = high


@subkernel
def _descend(
    visit: Visit, plans: np.ndarray, plan: np.ndarray, known: np.ndarray, luck: int
) -> float:
    """Improve a plan in place, and return its cost. Gives up where it would reach `known`."""
    tuned, cut = plans[_TUNED, : len(plan)], plans[_CUT, : len(plan)]
    partial, cost = plans[_PARTIAL, : len(plan)], assess(visit, plan)
    for move in range(_MOST_MOVES):
        add_up_pulls(visit.desk)
        cut_gain = _best_cut(visit, plan, cut, scrambled(luck, -2 - move))
        tuned_gain, leader = _tune(visit, plan, tuned)
        step = tuned[leader] - plan[leader]
        for attempt in range(64):
            if attempt < 2:
                trial = cut if (attempt == 0) == (cut_gain > tuned_gain) else tuned
            elif step == 0:
                return cost
            else:  # both bold moves failed: move one cell, by less and less
                trial = partial
                _copy(plan, partial)
                partial[leader] += step
                step = int(step / 2)
            if _equal(trial, plan) or (attempt == 2 and _equal(trial, tuned)):
                continue
            if _equal(trial, known):
                return cost
            other = assess(visit, trial)
            if other < cost:
                cost = other
                _copy(trial, plan)
                break
    return cost


@subkernel
def _tune(visit: Visit, plan: np.ndarray, tuned: np.ndarray) -> tuple[float, int]:
    """Plan each remaining cell at its full or least quantity, as its slope suggests.

    Returns the gain that the slopes promise, and the cell that brings most of it.
    """
    cells, _, penalties, desk = visit
    alive, total, most, leader = remaining(visit, plan), 0.0, 0.0, 0
    for at, taken in enumerate(plan):
        tuned[at] = taken
        cell, chain = desk.links[CELL, at], desk.links[CHAIN, at]
        slope = _slope(desk, chain) - penalties.unit_cost
        if not alive >> at & 1 or (slope <= 0 and taken == 0):
            continue
        keep = cells.keep_items
        while chain:  # it may go altogether if no itemset would lose the transaction by that
            slot = lowest_bit(chain)
            keep |= desk.links[UNDER, slot] & alive == 1 << at and desk.slots[LOSS, slot] != 0
            chain &= chain - 1
        lowest = most_taken(cells, cell, keep)
        saving = slope * (first_worth(cells, cell) - worth(cells, cell, lowest))
        wanted = lowest if saving > penalties.edit_cost else 0
        gain = slope * (worth(cells, cell, taken) - worth(cells, cell, wanted))
        gain += penalties.edit_cost * (int(taken > 0) - int(wanted > 0))
        if gain > 0 and (wanted > taken or penalties.may_raise):
            tuned[at] = wanted
            total += gain
            alive &= ~(is_gone(cells, cell, wanted) << at)
            if gain > most:
                most, leader = gain, at
    return total * penalties.scale, leader


@subkernel
def _best_cut(visit: Visit, plan: np.ndarray, cut: np.ndarray, luck: int) -> float:
    """Plan to remove all the cells under the slot where that promises most. Returns the gain."""
    cells, _, penalties, desk = visit
    alive, best, chosen = remaining(visit, plan), 0.0, 0
    for slot in range(0 if cells.keep_items else desk.size[N_SLOTS]):
        doomed = desk.links[UNDER, slot] & alive
        if doomed & OTHERS or desk.slots[LOSS, slot] >= 0:
            continue
        gain, lost, left = 0.0, 0, doomed
        while left:
            at = lowest_bit(left)
            chain, slope = desk.links[CHAIN, at], -penalties.unit_cost
            while chain:
                above = lowest_bit(chain)
                if desk.links[UNDER, above] & alive & ~doomed:
                    slope += desk.slots[SLOPE, above]
                else:
                    lost |= 1 << above
                chain &= chain - 1
            gain += slope * worth(cells, desk.links[CELL, at], plan[at])
            gain -= 0.0 if plan[at] else penalties.edit_cost
            left &= left - 1
        gain *= penalties.scale
        while lost:
            gain -= desk.slots[LOSS, lowest_bit(lost)]
            lost &= lost - 1
        gain *= 0.7 + 0.6 * chance(luck, slot)  # so that later visits find what greed misses
        if gain > best:
            best, chosen = gain, doomed
    for at, taken in enumerate(plan):
        goes = chosen >> at & 1
        cut[at] = most_taken(cells, desk.links[CELL, at], cells.keep_items) if goes else taken
    return best


@inlined
def _slope(desk: Desk, chain: int) -> float:
    slope = 0.0
    while chain:
        slope += desk.slots[SLOPE, lowest_bit(chain)]
        chain &= chain - 1
    return slope


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@inlined
def _equal(plan: np.ndarray, other: np.ndarray) -> bool:
    differences = len(plan) - len(other)
    for at in range(len(other)):
        differences += plan[at] != other[at]
    return differences == 0
