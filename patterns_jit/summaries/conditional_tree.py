"""Conditional FP-trees as MineTCFI wants them: each with its own order of the items."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import subkernel
from patterns_jit.frequency.projection import Chain, above, links_of
from patterns_jit.frequency.tree import (
    START,
    STOP,
    WEIGHT,
    Sapling,
    Tree,
    grow,
    lay_out,
    link_up,
)


class Nursery(NamedTuple):
    """Scratch for growing a tree."""

    cells: np.ndarray  # eight rows, two longer than the chain and its paths have nodes
    starts: np.ndarray  # two longer than the ranks
    by_rank: np.ndarray  # two rows, one longer than the ranks


@subkernel
def reordered_tree(chain: Chain, places: np.ndarray, nursery: Nursery, tree: Tree, at: int) -> int:
    """Write the chain's conditional tree from node `at` on, and give its end.

    `places` has the new rank of each item plus 1, or 0 to leave it out. The new tree's header is
    as long as its ranks, and receives their links.
    """
    n_ranks, work = len(tree.header), nursery.cells
    holders, weights, tips, child = work[0], work[1], work[2], work[3]
    starts, cursors = nursery.starts[: n_ranks + 2], nursery.by_rank[1]
    # A counting sort of the paths by rank. The first pass serves only to count.
    for place in range(len(starts)):
        starts[place] = 0
    _list_paths(chain, places, starts[1:], holders, weights, tips)
    for rank in range(n_ranks):
        starts[rank + 2] += starts[rank + 1]
    _list_paths(chain, places, starts, holders, weights, tips)

    first, parent, weight = nursery.by_rank[0, : n_ranks + 1], work[4], work[5]
    grow(Rows(starts[:-1], holders), weights, tips, child, Sapling(first, parent, weight))
    n_nodes = first[n_ranks]
    for rank in range(n_ranks):
        tree.header[rank, START] = cursors[rank] = at - 1 + first[rank]
        tree.header[rank, STOP] = at - 1 + first[rank + 1]
    lay_out(Sapling(first, parent[:n_nodes], weight[:n_nodes]), at, tree.nodes, work[6:])
    return link_up(tree, (at, at + n_nodes - 1), at, cursors, work[6])


@subkernel
def _list_paths(
    chain: Chain,
    places: np.ndarray,
    cursors: np.ndarray,
    holders: np.ndarray,
    weights: np.ndarray,
    tips: np.ndarray,
) -> None:
    """Number the chain's paths, and write each to `holders` at the cursors of its items' places."""
    for path, link in enumerate(links_of(chain)):
        weights[path], tips[path] = chain.tree.links[link, WEIGHT], 0
        for at in above(chain, link):
            place = places[chain.tree.paths[at]]
            if place:
                holders[cursors[place]] = path
                cursors[place] += 1
