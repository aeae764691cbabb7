"""What the search does to one row, be it a transaction or a row of a table.

Utilities may be negative. A bound therefore counts only what a row can gain, and counts no row
against an itemset, since a longer itemset may leave that row behind.
"""

import numpy as np

from patterns_jit.engine.bits import lowest_bit
from patterns_jit.engine.jit import kernel, subkernel, unrolled
from patterns_jit.engine.packed import whole
from patterns_jit.engine.scramble import scrambled
from patterns_jit.engine.sorting import sort
from patterns_jit.utility.structures import FIXED, Goal, Scratch, Source

_UNLIMITED = 2**63 - 1


@unrolled
def read_transaction(
    source: Source,
    transaction: int,
    pivot: int,
    ranks: np.ndarray,
    units: np.ndarray,
    places: np.ndarray,
) -> tuple[int, int]:
    """Copy the cells that rank below `pivot`, one for each rank, in no particular order.

    Gives their number, and the utility of the pivot and the fixed nodes.
    """
    length, base = 0, 0
    for cell in range(source.indptr[transaction], source.indptr[transaction + 1]):
        item = np.uint32(source.items[np.uint64(cell)])
        rank, amount = source.rank[item], whole(source.base, cell) * source.prices[item]
        ranks[np.uint64(length)], units[np.uint64(length)] = rank, amount
        length += rank < pivot
        base += amount * ((rank == pivot) | (rank == FIXED))
    if source.grouped:
        length = _add_up_repeats(ranks[:length], units, places)
    return length, base


@unrolled
def _add_up_repeats(ranks: np.ndarray, units: np.ndarray, places: np.ndarray) -> int:
    length = 0
    for cell in range(len(ranks)):
        rank = ranks[cell]
        place = places[rank]  # left over from another row, unless that cell agrees
        if place < length and ranks[place] == rank:
            units[place] += units[cell]
        else:
            ranks[length], units[length], places[rank] = rank, units[cell], length
            length += 1
    return length


@unrolled
def _best_gains(units: np.ndarray, room: int, best: np.ndarray) -> tuple[int, int]:
    """The most that up to `room` of these cells add up to, and the same for one cell fewer."""
    if room <= len(units):
        return _best_few(units, best[:room])
    total = 0
    for cell in range(len(units)):
        total += max(units[cell], 0)
    return total, total


@subkernel
def _best_few(units: np.ndarray, best: np.ndarray) -> tuple[int, int]:
    """`best` is a heap of the best so far, with the least of them first."""
    total = 0
    for place in range(len(best)):
        best[place] = 0
    for amount in units:
        if amount > best[0]:
            total += amount - best[0]
            place, child = 0, 1
            while child < len(best):
                child += child + 1 < len(best) and best[child + 1] < best[child]
                if best[child] >= amount:
                    break
                best[place] = best[child]
                place, child = child, 2 * child + 1
            best[place] = amount
    return total, total - best[0]


@unrolled
def weigh_row(
    ranks: np.ndarray, units: np.ndarray, base: int, room: int, scratch: Scratch, n_met: int
) -> int:
    """Add to the `reach` of each rank the most that an itemset with it can have in this row.

    Ranks met for the first time join ``scratch.order[:n_met]``. Gives the new `n_met`.
    """
    most, most_of_others = _best_gains(units, room, scratch.units)
    for cell in range(len(ranks)):
        rank = ranks[cell]
        reach = scratch.reach[rank]
        scratch.order[np.uint64(n_met)] = rank
        n_met += reach == 0
        scratch.reach[rank] = reach + max(base + min(most, most_of_others + units[cell]), 1)
    return n_met


@unrolled
def measure_row(
    ranks: np.ndarray,
    units: np.ndarray,
    base: int,
    support: int,
    goal: Goal,
    branches: np.ndarray,
    scratch: Scratch,
) -> None:
    """Add a sorted row to the sums of its branches. Their `stop` counts their occurrences."""
    most = _UNLIMITED
    if goal.max_length <= len(units):
        most = _best_few(units, scratch.units[: goal.max_length])[1]
    gain, fewest = 0, max(goal.min_length - 1, 1)
    for cell in range(len(ranks)):
        branch, amount = branches[ranks[cell]], units[cell]
        branch.utility += base + amount
        branch.support += support
        branch.bound += max(base + amount + min(gain, most), 0) * (cell >= fewest)
        branch.stop += cell > 0
        branch.cells += cell
        gain += max(amount, 0)


@unrolled
def key_bit(rank: int) -> int:
    """A rank's part of a row's key. Those that do not fit share the sign bit."""
    return 1 << min(rank, 63)


@subkernel
def fingerprint(ranks: np.ndarray) -> int:
    """A negative key for ranks that do not fit, in any order. Different rows may share it."""
    key = 0
    for rank in ranks:
        key ^= scrambled(np.int64(0), np.int64(rank))
    return key | -(2**63)


@kernel
def sort_and_hash(indptr: np.ndarray, nodes: np.ndarray, hashes: np.ndarray) -> None:
    """Sort the nodes of each itemset in place, and give it its fingerprint."""
    for itemset in range(len(hashes)):
        members = nodes[indptr[itemset] : indptr[itemset + 1]]
        sort(members)
        hashes[itemset] = fingerprint(members)


@unrolled
def sort_cells(ranks: np.ndarray, units: np.ndarray, key: int, scratch: Scratch) -> None:
    """Sort a row's ranks, and fetch their units from `scratch.units`, which has them by rank."""
    if key < 0:
        sort(ranks)
    for cell in range(len(ranks)):
        if key > 0:
            ranks[cell] = lowest_bit(key)
            key &= key - 1
        units[cell] = scratch.units[ranks[cell]]


@subkernel
def sort_by_reach(ranks: np.ndarray, reach: np.ndarray) -> None:
    """Shell sort: the greatest reach first, and then the lowest rank."""
    gap = 1
    while 9 * gap < len(ranks):
        gap = 3 * gap + 1
    while gap:
        for unsorted in range(gap, len(ranks)):
            rank, place = ranks[unsorted], unsorted
            while place >= gap:
                other = ranks[np.uint64(place - gap)]
                if reach[other] - (other > rank) >= reach[rank]:
                    break
                ranks[np.uint64(place)] = other
                place -= gap
            ranks[np.uint64(place)] = rank
        gap //= 3
