"""Array-encoded FP-trees.

Items are ranks, 0 for the most frequent, and ranks rise along every path. `nodes` is in preorder,
so the nodes below a node follow it without a gap. `paths` spells out the path to each leaf, so the
items above a node lie in a row too, and no pointer is ever followed. `links` lists the nodes again,
grouped by item.
"""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import kernel, short_loop_kernel
from patterns_jit.engine.prefetch import prefetch

# The columns of `nodes`. END is one past the last node below.
ITEM, WEIGHT, END = range(3)
# The columns of `links`, with WEIGHT: the DEPTH items above the NODE lie in `paths` from PATH on.
NODE, PATH, DEPTH = 0, 2, 3
# The columns of `header`, after ITEM and WEIGHT: where the item's nodes lie in `links`.
START, STOP = 2, 3

_NODES_AHEAD = 16

#: Nodes and weights are unsigned, which spares each index a check. Arithmetic is done signed.
signed: Any = np.int64


class Tree(NamedTuple):
    nodes: np.ndarray
    paths: np.ndarray
    links: np.ndarray
    header: np.ndarray

    @classmethod
    def empty(cls, size: int) -> "Tree":
        return cls(*(np.empty((size, *shape), np.uint32) for shape in [[3], [], [4], [4]]))


class Sapling(NamedTuple):
    """A tree whose nodes are still grouped by item. Node 0 is the root."""

    first: np.ndarray  # the first node of each rank, and then the number of nodes
    parent: np.ndarray
    weight: np.ndarray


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
def lay_out(tree: Sapling, offset: int, nodes: np.ndarray, scratch: np.ndarray) -> int:
    """Write a sapling to `nodes` in preorder, from `offset` on, and give the size of its paths.

    `scratch` has two rows as long as the sapling.
    """
    n_nodes, free, leaves, n_spelled = len(tree.parent), scratch[0], scratch[1], 0
    for node in range(n_nodes):
        free[node], leaves[node] = 1, 0  # for now, `free` is the size of its subtree
    for node in range(n_nodes - 1, 0, -1):
        parent, n_leaves = tree.parent[np.uint32(node)], max(signed(leaves[np.uint32(node)]), 1)
        free[parent] += free[np.uint32(node)]
        leaves[parent] += n_leaves
        n_spelled += n_leaves
    free[0] = offset
    for rank in range(len(tree.first) - 1):
        for node in range(tree.first[rank], tree.first[rank + 1]):
            later = tree.parent[np.uint32(min(node + _NODES_AHEAD, n_nodes - 1))]
            prefetch(nodes, 3 * signed(free[later]))
            parent = tree.parent[node]
            at = free[parent]
            end = free[parent] = at + free[node]
            free[node] = at + 1
            nodes[at, ITEM], nodes[at, WEIGHT], nodes[at, END] = rank, tree.weight[node], end
    return n_spelled


@short_loop_kernel
def link_up(
    tree: Tree, span: tuple[int, int], first_path: int, cursors: np.ndarray, ends: np.ndarray
) -> int:
    """Spell out the paths of a span of nodes from `first_path` on, and give their end.

    Each node's link goes to its item's cursor, unless its END is 0. `ends` is scratch, one longer
    than the longest path.
    """
    nodes, paths, links = tree.nodes, tree.paths, tree.links
    path, depth = first_path, 0
    ends[0] = span[1]
    for node in range(np.uint32(span[0]), np.uint32(span[1])):
        later = np.uint32(min(signed(node) + _NODES_AHEAD, span[1] - 1))
        prefetch(links, 4 * signed(cursors[nodes[later, ITEM]]))
        if nodes[node, END] == 0:
            continue
        if ends[np.uint32(depth)] <= node:  # the last path is at its leaf: copy the shared start
            last, path = path, path + depth
            while ends[np.uint32(depth)] <= node:
                depth -= 1
            for at in range(depth):
                paths[np.uint32(path + at)] = paths[np.uint32(last + at)]
        item = paths[np.uint32(path + depth)] = nodes[node, ITEM]
        link = cursors[item]
        cursors[item] += 1
        links[link, NODE], links[link, WEIGHT] = node, nodes[node, WEIGHT]
        links[link, PATH], links[link, DEPTH] = path, depth
        depth += 1
        ends[np.uint32(depth)] = nodes[node, END]
    return path + depth
