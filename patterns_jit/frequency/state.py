"""What the search looks for, and the arrays in which it keeps its place.

The search is depth-first. At an itemset X, the *candidates* are the items that may still be added.
The *passed* items had their turn earlier: they are never added, but their counts are kept, since
they decide whether X is closed or maximal. No branch therefore needs another's results.
"""

from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined
from patterns_jit.frequency.lanes import LANES, load, store
from patterns_jit.frequency.tree import Tree

#: The `delta` that asks for every frequent itemset.
ALL = -1.0


class Goal(NamedTuple):
    """Frequent itemsets that no frequent superset matches within `delta` of their count.

    A `delta` of 0 gives the closed itemsets, and 1 the maximal ones.
    """

    min_count: int
    delta: float
    min_length: int
    max_length: int


def record_of(fields: str) -> np.dtype:
    return np.dtype([(name, np.int64) for name in fields.split()], align=True)


# An itemset on the stack: its count, and how much of `prefix` and `optional` it takes.
_ITEMSET = "weight length n_optional"
#: An itemset with a conditional tree. Header rows `stop` to `next` - 1 are the candidates that this
#: piece has yet to take, last first. The last two fields are counts.
TREE_FRAME = record_of(
    f"{_ITEMSET} first_node end_node next stop is_dense best_passed least_candidate"
)
#: An itemset with mask rows. `inside` and `candidates` are sets of lanes, and `totals` is where its
#: counts lie. This piece skips the first `skip` branches, and takes none from `turns` on.
MASK_FRAME = record_of(
    f"{_ITEMSET} inside candidates first_row n_rows width totals end_lane merged_at turn skip turns"
)
#: The depths of the two stacks, -1 when empty; the piece's share of its second level; the results
#: waiting; and the work left before the kernel returns.
CURSOR = record_of("tree_depth mask_depth part n_parts n_found budget")

# The arenas that grow on demand.
NODES, MASKS, COUNTERS = range(3)


class Masks(NamedTuple):
    """Merged transactions. Each row has the candidates that they all hold, as bits, their number,
    and the position in `counters` of how many of them hold each lane's item."""

    keys: np.ndarray
    weights: np.ndarray
    places: np.ndarray
    table: np.ndarray  # hash slots that point at rows; a stale slot does no harm
    counters: np.ndarray  # begins with a row of zeros
    columns: np.ndarray  # the column of each lane
    frames: np.ndarray


class Found(NamedTuple):
    """Itemsets on their way out, and the one that the search is at.

    When all frequent itemsets are wanted, items that are in every transaction of an itemset are
    `optional`: they are listed last, and any subset of them may be added later.
    """

    prefix: np.ndarray
    optional: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    counts: np.ndarray
    n_optional: np.ndarray


class Stack(NamedTuple):
    """The conditional trees of the current path, and scratch arrays as long as the ranks."""

    trees: Tree  # a tree's paths, links and header start at the row of its first node
    frames: np.ndarray
    tally: np.ndarray  # zeros between steps
    touched: np.ndarray
    ordered: np.ndarray
    passed: np.ndarray
    path: np.ndarray

    @classmethod
    def over(cls, root: Tree, frames: np.ndarray, n_nodes: int) -> "Stack":
        """An empty stack with one of `frames` for each item of the longest itemset."""
        trees, size = Tree.empty(n_nodes), len(root.header) + LANES
        tally, touched = np.zeros((2, size), np.uint32)
        ordered, passed = np.empty((2, size), np.int64)
        path = np.empty((2, len(frames)), np.uint32)
        return cls(trees, frames, tally, touched, ordered, passed, path)


class Control(NamedTuple):
    cursor: np.ndarray
    wanted: np.ndarray  # for each arena that is too small: the size in use, and the size needed


@inlined
def slack(delta: float, count: int) -> int:
    """The largest gap with ``gap / count <= delta``."""
    gap = int(delta * count) + 1
    gap -= gap / count > delta
    return gap - (gap / count > delta)


@inlined
def absorbing_count(goal: Goal, weight: int) -> int:
    """The count with which a superset keeps an itemset of this weight out of the result."""
    return max(goal.min_count, weight - slack(goal.delta, weight))


@inlined
def decisive_count(goal: Goal, weight: int, whole: int) -> int:
    """The count at X from which an item must be in every result below X, bar one.

    `whole`, which must be frequent, is the count of X with all candidates. Every other itemset
    below X is then not maximal, so it needs a gap above ``delta * whole`` to each item that it
    lacks. Gaps only shrink on the way down.
    """
    return 1 if goal.delta == 1 else weight - slack(goal.delta, whole)


@inlined
def has_room(control: Control, arena: int, used: int, extra: int, size: int) -> bool:
    if used + extra <= size:
        return True
    control.wanted[arena, 0], control.wanted[arena, 1] = used, used + extra
    return False


@inlined
def must_pause(control: Control, found: Found) -> bool:
    """Whether the budget is spent, or one more itemset might not fit."""
    cursor = control.cursor[0]
    if cursor.budget <= 0 or cursor.n_found == len(found.counts):
        return True
    return found.indptr[np.uint32(cursor.n_found)] + len(found.prefix) > len(found.indices)


@inlined
def emit(
    goal: Goal, control: Control, found: Found, weight: int, length: int, n_optional: int
) -> None:
    if length > goal.max_length or length + n_optional < goal.min_length:
        return
    cursor = control.cursor[0]
    row = np.uint32(cursor.n_found)
    start = found.indptr[row]
    # Whole blocks are copied. What lies past the end is overwritten by the next itemset.
    for at in range(0, length, LANES):
        store(found.indices, start + at, load(found.prefix, at))
    for at in range(0, n_optional, LANES):
        store(found.indices, start + length + at, load(found.optional, at))
    found.indptr[row + 1] = start + length + n_optional
    found.counts[row], found.n_optional[row] = weight, n_optional
    cursor.n_found += 1


@inlined
def may_grow(goal: Goal, length: int, n_optional: int, n_candidates: int) -> bool:
    """Whether adding candidates can give an itemset of an allowed length."""
    longest = length + n_optional + n_candidates
    return n_candidates > 0 and length < goal.max_length and longest >= goal.min_length
