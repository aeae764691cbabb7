"""The tolerance-closed itemsets found so far, and the conditional TCFI trees that index them.

The tree of an itemset X has a path for the candidates of each known superset of X. These are ranks
of X's FP-tree, and rise along a path. The trees of the search's current itemsets lie one after
another in one array, and only the last one grows.
"""

from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import subkernel
from patterns_jit.engine.sorting import sort

# The columns of a node. OWNER is the closest of the itemsets whose paths pass through it, and NEXT
# the rank's next node. Siblings form a digital search tree, through EVEN and ODD. Row 0 is no node.
N_COLUMNS = 8
RANK, LEVEL, OWNER, ABOVE, NEXT, CHILD, EVEN, ODD = range(N_COLUMNS)


class Kept(NamedTuple):
    """The result so far. The last three run along `indices`, with gap k at member k - 1."""

    indptr: np.ndarray
    counts: np.ndarray
    reach: np.ndarray  # the size of the frequency extension
    indices: np.ndarray
    total: np.ndarray  # the sum of the counts of the subsets that it has taken in
    number: np.ndarray
    ceiling: np.ndarray  # the most that a subset can count which was pruned on its account


class Conditional(NamedTuple):
    """One tree: its root, and the first node of each rank."""

    nodes: np.ndarray
    root: int
    heads: np.ndarray


@subkernel
def size_of(kept: Kept, itemset: int) -> int:
    return kept.indptr[itemset + 1] - kept.indptr[itemset]


@subkernel
def closer(kept: Kept, itemset: int, other: int) -> int:
    """The shorter of two supersets, then the more frequent, then the earlier. -1 is no `other`."""
    if other < 0:
        return itemset
    own = size_of(kept, itemset), -kept.counts[itemset], itemset
    return itemset if own < (size_of(kept, other), -kept.counts[other], other) else other


@subkernel
def take_in(kept: Kept, itemset: int, length: int, count: int) -> None:
    """Update an itemset's frequency extension with a subset."""
    gap = size_of(kept, itemset) - length
    kept.total[kept.indptr[itemset] + gap - 1] += count
    kept.number[kept.indptr[itemset] + gap - 1] += 1
    kept.reach[itemset] = max(kept.reach[itemset], gap)


@subkernel
def insert(tree: Conditional, end: int, path: np.ndarray, kept: Kept, itemset: int) -> int:
    """Sort an itemset's path and add it, with new nodes from `end` on. Gives the new end."""
    nodes, parent = tree.nodes, tree.root
    sort(path)
    for level, rank in enumerate(path):
        digits = rank
        holder, column = parent, np.int64(CHILD)
        while nodes[holder, column] and nodes[nodes[holder, column], RANK] != rank:
            holder, column, digits = nodes[holder, column], EVEN + (digits & 1), digits >> 1
        if nodes[holder, column] == 0:
            node = nodes[end]
            node[RANK], node[LEVEL], node[OWNER], node[ABOVE] = rank, level + 1, -1, parent
            node[NEXT], node[CHILD], node[EVEN], node[ODD] = tree.heads[rank], 0, 0, 0
            tree.heads[rank] = nodes[holder, column] = end
            end += 1
        parent = nodes[holder, column]
        nodes[parent, OWNER] = closer(kept, itemset, nodes[parent, OWNER])
    return end


@subkernel
def path_above(nodes: np.ndarray, node: int, places: np.ndarray, path: np.ndarray) -> int:
    """Write the new ranks above a node to `path`, and give their number.

    `places` has the new rank of each old one plus 1, or 0 to leave it out.
    """
    length = 0
    for _ in range(nodes[node, LEVEL] - 1):
        node = nodes[node, ABOVE]
        path[length] = np.int64(places[nodes[node, RANK]]) - 1
        length += path[length] >= 0
    return length
