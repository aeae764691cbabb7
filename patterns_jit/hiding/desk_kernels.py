"""What a plan for one transaction costs, while all the others stay as they are.

The cells that may move are laid on a desk, and the slots above them numbered as the bits of one
word. An itemset is then a mask, and the loops over itemsets run on vector instructions.
A plan gives the quantity taken from each cell on the desk.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import lowest_bit
from patterns_jit.engine.jit import inlined, subkernel
from patterns_jit.engine.packed import put, real, whole
from patterns_jit.hiding.block_kernels import Forest
from patterns_jit.hiding.ledger_kernels import Cells, first_worth, is_gone, worth

#: The slots, and so the cells, that fit on the desk. The rest wait for another visit.
ROOM = 62
#: In a set of cells, all that remain but are not on the desk.
OTHERS = 1 << ROOM
#: Sums over itemsets run in whole strides of this many.
STRIDE = 32

_summing = partial(subkernel, fastmath={"reassoc", "nsz", "contract"})


class Penalties(NamedTuple):
    """The watched itemsets, the sensitive ones first. Each is free on one side of its edge.

    A sensitive one costs ``weight * over**2 / 2`` above it. A harmless one at z widths below it
    costs ``weight * z**2 / (1 + z**2)``: a smooth step, which stops pulling once it is far lost.
    """

    itemsets: Rows  # of slots
    n_sensitive: int
    over: np.ndarray  # its utility less its edge; follows every edit
    weight: np.ndarray
    width: float
    unit_cost: float  # of each unit of utility taken
    edit_cost: float  # of each edited cell
    scale: float  # the transactions that each stands for, in a sample
    may_raise: bool  # whether edits may be undone


# The rows of the desk's tables, and the entries of its `size`.
CELL, CHAIN, UNDER = range(3)
DROP, SLOPE, LOSS = range(3)
_WEIGHT, _FULL, _REST, _REST_COST, _SHARE = range(5)
N_CELLS, N_SLOTS, N_SENSITIVE, N_ITEMSETS, _DEAD = range(5)


class Desk(NamedTuple):
    """Scratch for one transaction. Costs and shares are those of the last plan assessed."""

    amount: np.ndarray  # for each slot of the forest: with the desk's cells whole; -inf if absent
    bit: np.ndarray  # its bit on the desk, or 0
    wanted: np.ndarray  # whether a sensitive itemset has it
    size: np.ndarray
    #: For each cell its position (CELL) and the slots above it (CHAIN); for each slot its cells.
    links: np.ndarray
    #: For each slot the utility taken (DROP), and the cost of one more unit or of losing it.
    slots: np.ndarray
    #: For each itemset its mask, then its numbers, then its slope and loss in short.
    masks: np.ndarray
    values: np.ndarray
    pulls: np.ndarray

    @classmethod
    def of(cls, n_slots: int, n_itemsets: int) -> "Desk":
        n_itemsets += STRIDE
        return cls(
            np.zeros(n_slots),
            np.zeros(n_slots, np.int64),
            np.zeros(n_slots, bool),
            np.zeros(5, np.int64),
            np.zeros((3, ROOM), np.int64),
            np.zeros((3, ROOM)),
            np.zeros(n_itemsets, np.int64),
            np.zeros((5, n_itemsets)),
            np.zeros((2, n_itemsets), np.float32),
        )


class Visit(NamedTuple):
    cells: Cells
    forest: Forest
    penalties: Penalties
    desk: Desk


@subkernel
def lay_cells(visit: Visit, transaction: int, held: np.ndarray, luck: int) -> None:
    """Lay out the cells that are edited or lie under a sensitive itemset, from a random one on."""
    cells, forest, penalties, desk = visit
    first, stop = cells.indptr[transaction], cells.indptr[transaction + 1]
    for item in cells.item[first:stop]:
        slot = forest.slot[item]
        while slot >= 0:
            desk.amount[slot], desk.bit[slot], desk.wanted[slot] = -np.inf, 0, False
            slot = forest.parent[slot]
    indptr, indices = penalties.itemsets
    for itemset in held:
        if itemset >= penalties.n_sensitive:
            break
        for member in indices[indptr[itemset] : indptr[itemset + 1]]:
            desk.wanted[np.uint32(member)] = True
    n_cells = n_slots = 0
    start = first + (luck & 0xFFFFFFF) % (stop - first)
    for turn in range(start, start + stop - first):
        cell = turn if turn < stop else turn - (stop - first)
        slot, movable, new = forest.slot[cells.item[cell]], whole(cells.taken, cell) > 0, 0
        while slot >= 0:
            movable |= desk.wanted[slot]
            new += desk.bit[slot] == 0
            slot = forest.parent[slot]
        movable &= (
            first_worth(cells, cell) > 0
            and real(cells.quantity, cell) > 0
            and 0 < new <= ROOM - n_slots
        )
        if not movable and is_gone(cells, cell, whole(cells.taken, cell)):
            continue
        units = worth(cells, cell, 0 if movable else whole(cells.taken, cell)) * penalties.scale
        slot, chain = forest.slot[cells.item[cell]], 0
        while slot >= 0:
            present = desk.amount[slot] > -np.inf
            if movable and desk.bit[slot] == 0:
                desk.bit[slot], desk.links[UNDER, n_slots] = 1 << n_slots, OTHERS * present
                n_slots += 1
            if desk.bit[slot]:
                desk.links[UNDER, lowest_bit(desk.bit[slot])] |= 1 << n_cells if movable else OTHERS
            desk.amount[slot] = desk.amount[slot] + units if present else units
            chain |= desk.bit[slot]
            slot = forest.parent[slot]
        if movable:
            desk.links[CELL, n_cells], desk.links[CHAIN, n_cells] = cell, chain
            n_cells += 1
    desk.size[N_CELLS], desk.size[N_SLOTS] = n_cells, n_slots


@subkernel
def lay_itemsets(visit: Visit, held: np.ndarray, plan: np.ndarray) -> None:
    """Lay out the held itemsets, and write the present plan."""
    cells, _, penalties, desk = visit
    indptr, indices = penalties.itemsets
    size, n_sensitive = len(held), 0
    for row in range(size):
        itemset, full, mask = np.uint32(held[row]), 0.0, 0
        for at in range(indptr[itemset], indptr[itemset + 1]):
            member = np.uint32(indices[np.uint64(at)])
            full += desk.amount[member]
            mask |= desk.bit[member]
        desk.masks[row] = mask if full > -np.inf else 0
        desk.values[_FULL, row] = full if full > -np.inf else 0.0
        desk.values[_WEIGHT, row] = penalties.weight[itemset]
        desk.values[_REST, row] = penalties.over[itemset]
        n_sensitive += int(itemset < penalties.n_sensitive)
    desk.size[N_SENSITIVE], desk.size[N_ITEMSETS] = n_sensitive, size
    desk.masks[size : size + STRIDE] = 0
    for at in range(len(plan)):
        plan[at] = whole(cells.taken, desk.links[CELL, at])
    _share_out(visit, plan)
    rest, share, rest_cost = desk.values[_REST], desk.values[_SHARE], desk.values[_REST_COST]
    for at in range(size):
        rest[at] -= share[at]
    for at in range(n_sensitive):
        rest_cost[at] = _sensitive_penalty(rest[at])[0]
    rest, rest_cost = rest[n_sensitive:size], rest_cost[n_sensitive:size]
    for at in range(len(rest)):
        rest_cost[at] = _harmless_penalty(rest[at], penalties.width)[0]


@inlined
def remaining(visit: Visit, plan: np.ndarray) -> int:
    """The set of the cells that a plan leaves."""
    alive = OTHERS
    for at, taken in enumerate(plan):
        alive |= (not is_gone(visit.cells, visit.desk.links[CELL, at], taken)) << at
    return alive


@subkernel
def _share_out(visit: Visit, plan: np.ndarray) -> float:
    """Find each itemset's utility in the transaction. Returns what the edits themselves cost."""
    cells, _, penalties, desk = visit
    drop, cost, changed = desk.slots[DROP], 0.0, 0
    drop[: desk.size[N_SLOTS]] = 0
    for at, taken in enumerate(plan):
        if taken:
            cell, chain = desk.links[CELL, at], desk.links[CHAIN, at]
            units = (first_worth(cells, cell) - worth(cells, cell, taken)) * penalties.scale
            cost += penalties.edit_cost * penalties.scale + penalties.unit_cost * units
            changed |= chain
            while chain:
                drop[lowest_bit(chain)] += units
                chain &= chain - 1
    alive, dead, size = remaining(visit, plan), 0, desk.size[N_ITEMSETS]
    for slot in range(desk.size[N_SLOTS]):
        dead |= (desk.links[UNDER, slot] & alive == 0) << slot
    masks, full, share = desk.masks, desk.values[_FULL], desk.values[_SHARE]
    for at in range(size):
        intact = full[at]
        share[at] = 0.0 if masks[at] & dead else intact
    changed &= ~dead
    while changed:
        bit, units = changed & -changed, drop[lowest_bit(changed)]
        for at in range(size):
            share[at] -= units if masks[at] & (bit | dead) == bit else 0.0
        changed -= bit
    desk.size[_DEAD] = dead
    return cost


@inlined
def _sensitive_penalty(over: float) -> tuple[float, float]:
    """With a weight of 1; and its derivative."""
    above = over if over > 0 else 0.0
    return above * above / 2, above


@inlined
def _harmless_penalty(over: float, width: float) -> tuple[float, float]:
    below = over if over < 0 else 0.0
    inverse = 1 / (width * width + below * below)
    return below * below * inverse, 2 * below * width * width * inverse * inverse


@subkernel
def assess(visit: Visit, plan: np.ndarray) -> float:
    """The cost of a plan, up to a constant."""
    cost, desk = _share_out(visit, plan), visit.desk
    middle = desk.size[N_SENSITIVE]
    cost += _add_up(desk, np.int64(0), middle, 0.0)
    return cost + _add_up(desk, middle, desk.size[N_ITEMSETS], visit.penalties.width)


@_summing
def _add_up(desk: Desk, start: int, stop: int, width: float) -> float:
    """The penalties of some itemsets, sensitive ones if `width` is 0. Notes how each pulls."""
    values, masks, dead = desk.values, desk.masks[start:stop], desk.size[_DEAD]
    weight, share = values[_WEIGHT, start:stop], values[_SHARE, start:stop]
    rest, rest_cost = values[_REST, start:stop], values[_REST_COST, start:stop]
    slopes, losses, cost = desk.pulls[0, start:stop], desk.pulls[1, start:stop], 0.0
    for at in range(len(masks)):
        over, factor = rest[at] + share[at], weight[at]
        penalty, slope = _harmless_penalty(over, width) if width else _sensitive_penalty(over)
        factor = 0.0 if masks[at] & dead else factor
        loss = factor * (rest_cost[at] - penalty)
        slopes[at], losses[at] = factor * slope, loss
        cost -= loss
    return cost


@_summing
def add_up_pulls(desk: Desk) -> None:
    """Find the slope and the loss of each slot under the last plan assessed."""
    masks, slopes, losses = desk.masks, desk.pulls[0], desk.pulls[1]
    size, used, zero = -(-desk.size[N_ITEMSETS] // STRIDE) * STRIDE, 0, np.float32(0)
    for at in range(size):
        used |= masks[at] & -np.int64(losses[at] != 0)
    for slot in range(desk.size[N_SLOTS]):
        bit, slope, loss = 1 << slot, zero, zero
        for at in range(size if used & bit else 0):
            has = np.float32(np.int32(masks[at] >> (slot & 63) & 1))
            slope += has * slopes[at]
            loss += has * losses[at]
        desk.slots[SLOPE, slot], desk.slots[LOSS, slot] = slope, loss


@subkernel
def adopt(visit: Visit, held: np.ndarray, plan: np.ndarray) -> tuple[bool, int]:
    """Make a plan the present one. Returns whether it differs, and the utility that it takes."""
    cells, _, penalties, desk = visit
    changed, lost = False, 0
    for at, taken in enumerate(plan):
        cell = desk.links[CELL, at]
        if taken != whole(cells.taken, cell):
            lost += worth(cells, cell, whole(cells.taken, cell)) - worth(cells, cell, taken)
            put(cells.taken, cell, taken)
            changed = True
    if changed:
        _share_out(visit, plan)
        for at, itemset in enumerate(held):
            penalties.over[np.uint64(itemset)] = desk.values[_REST, at] + desk.values[_SHARE, at]
    return changed, lost
