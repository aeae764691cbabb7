"""Array-encoded FP-trees.

Items are ranks, 0 for the most frequent, and ranks rise along every path. Nodes are the rows of
one array, in preorder, so that the nodes below a node follow it without a gap. Row 0 is no node:
it stands for the root, and has the rank after the last. `links`
lists the nodes again, grouped by item.
"""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import kernel

# The columns of `nodes`. END is one past the last node below.
ITEM, WEIGHT, PARENT, END = range(4)
# The columns of `header`, after ITEM and WEIGHT: where the item's nodes lie in `links`.
START, STOP = 2, 3

#: Nodes and weights are unsigned, which spares each index a check. Arithmetic is done signed.
signed: Any = np.int64


class Tree(NamedTuple):
    nodes: np.ndarray
    links: np.ndarray
    header: np.ndarray

    @classmethod
    def empty(cls, n_nodes: int, n_items: int) -> "Tree":
        return cls(*(np.empty(shape, np.uint32) for shape in [(n_nodes, 4), n_nodes, (n_items, 4)]))


class Sapling(NamedTuple):
    """A tree whose nodes are still grouped by item. Node 0 is the root."""

    first: np.ndarray  # the first node of each rank, and then the number of nodes
    parent: np.ndarray
    weight: np.ndarray


@kernel
def count_items(indices: np.ndarray, counts: np.ndarray) -> None:
    for at in range(len(indices)):
        counts[np.uint32(indices[at])] += 1


@kernel
def transpose(rows: Rows, cursors: np.ndarray, steps: np.ndarray, holders: np.ndarray) -> None:
    """List the rows of each column in `holders`, from that column's cursor on.

    A column that is left out has a step of 0 and a cursor on a spare slot, which saves a branch.
    """
    for row in range(len(rows.indptr) - 1):
        columns = rows.indices[rows.indptr[row] : rows.indptr[row + 1]]
        for at in range(len(columns)):
            column = np.uint32(columns[at])
            cursor = cursors[column]
            holders[cursor] = row
            cursors[column] = cursor + steps[column]


@kernel
def grow(
    holders: Rows, weights: np.ndarray, tips: np.ndarray, child: np.ndarray, tree: Sapling
) -> None:
    """Insert all rows at once, one item at a time, so that nothing is sorted or searched.

    `holders` lists the rows of each rank, unsigned, and `weights` the transactions in each row.
    `tips`, zeros at first, is the node that each row has reached, and `child` the newest child of
    each node. The node arrays need two slots more than there are cells.
    """
    n_nodes, starts = 1, holders.indptr
    child[0] = 0
    for rank in range(len(starts) - 1):
        first = tree.first[rank] = n_nodes
        rows = holders.indices[starts[rank] : starts[rank + 1]]
        for at in range(len(rows)):
            tip = tips[rows[at]]
            # The next node is prepared whether or not it is needed, which saves a branch.
            spare = np.uint32(n_nodes)
            tree.parent[spare], tree.weight[spare], child[spare] = tip, 0, 0
            is_new = child[tip] < first
            node = spare if is_new else child[tip]
            n_nodes += is_new
            child[tip] = tips[rows[at]] = node
            tree.weight[node] += weights[rows[at]]
    tree.first[len(starts) - 1] = n_nodes


@kernel
def lay_out(
    tree: Sapling, offset: int, out: Tree, scratch: np.ndarray, cursors: np.ndarray
) -> None:
    """Write a sapling to `out` in preorder, from node `offset` on.

    Each rank's links go to its cursor. `scratch` has two rows as long as the sapling.
    """
    nodes = out.nodes
    n_nodes, free, place = len(tree.parent), scratch[0], scratch[1]
    for node in range(n_nodes):
        free[node] = 1  # for now, the size of its subtree
    for node in range(n_nodes - 1, 0, -1):
        free[tree.parent[np.uint32(node)]] += free[np.uint32(node)]
    free[0], place[0] = offset, 0
    for rank in range(len(tree.first) - 1):
        for node in range(tree.first[rank], tree.first[rank + 1]):
            parent = tree.parent[node]
            at = place[node] = free[parent]
            free[parent] += free[node]
            free[node] = at + 1
            nodes[at, ITEM], nodes[at, WEIGHT] = rank, tree.weight[node]
            nodes[at, PARENT], nodes[at, END] = place[parent], free[parent]
    for at in range(np.uint32(offset), np.uint32(offset + n_nodes - 1)):
        out.links[cursors[nodes[at, ITEM]]] = at
        cursors[nodes[at, ITEM]] += 1
