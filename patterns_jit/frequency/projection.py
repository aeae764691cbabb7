"""Reading the transactions of one item out of an FP-tree: as counts, as a tree or as mask rows.

They are the item's nodes. The path above a node holds the candidates, and the nodes below it the
passed items.
"""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.engine.bits import shift_right
from patterns_jit.engine.jit import inlined
from patterns_jit.frequency.lanes import LANES, add, load, prefetch, spread, store
from patterns_jit.frequency.mask_search import row_for, slot_bits_for
from patterns_jit.frequency.state import Masks, Stack
from patterns_jit.frequency.tree import END, ITEM, PARENT, START, STOP, WEIGHT, Tree, signed

_LINKS_AHEAD = 6


class Chain(NamedTuple):
    """An item's nodes."""

    nodes: np.ndarray
    links: np.ndarray
    with_passed: bool


class Tallied(NamedTuple):
    n_touched: int  # the items listed in `touched`
    n_visited: int  # the nodes above and below the chain's
    whole: int  # the weight of the nodes that lie below all candidates


@inlined
def tally_items(chain: Chain, stack: Stack, n_candidates: int, only_whole: bool) -> Tallied:
    """Count each item in `tally`; with `only_whole`, in the transactions with all candidates."""
    nodes, tally, touched = chain.nodes, stack.tally, stack.touched
    n_touched = np.uint64(0)
    n_visited = whole = 0
    for link in range(len(chain.links)):
        node = _visit(chain, link)
        weight, above, depth = nodes[node, WEIGHT], nodes[node, PARENT], 0
        if not only_whole or _depth(nodes, node) == n_candidates:
            while above:
                item = touched[n_touched] = nodes[above, ITEM]
                n_touched += np.uint64(tally[item] == 0)
                tally[item] += weight
                above = nodes[above, PARENT]
                depth += 1
            if chain.with_passed:
                for below in range(np.uint32(node + 1), nodes[node, END]):
                    item = touched[n_touched] = nodes[below, ITEM]
                    n_touched += np.uint64(tally[item] == 0)
                    tally[item] += nodes[below, WEIGHT]
                n_visited += signed(nodes[node, END]) - signed(node)
            n_visited += depth
            whole += signed(weight) * (depth == n_candidates)
    return Tallied(signed(n_touched), n_visited, whole)


@inlined
def chain_of(tree: Tree, row: int, with_passed: bool) -> Chain:
    return Chain(
        tree.nodes, tree.links[tree.header[row, START] : tree.header[row, STOP]], with_passed
    )


@inlined
def _visit(chain: Chain, link: int) -> int:
    """A node of the chain. They lie far apart, so this also asks for a later one's memory."""
    later = chain.links[np.uint64(min(link + _LINKS_AHEAD, len(chain.links) - 1))]
    for offset in (0, -16, -32, 16):
        prefetch(chain.nodes, 4 * signed(later) + offset)
    return chain.links[np.uint64(link)]


@inlined
def _depth(nodes: np.ndarray, node: int) -> int:
    depth, above = 0, nodes[node, PARENT]
    while above:
        depth, above = depth + 1, nodes[above, PARENT]
    return depth


@inlined
def copy_tree(chain: Chain, stack: Stack, first_node: int, n_candidates: int) -> int:
    """Write the conditional tree from `first_node` on, and give its end.

    `tally` maps a candidate to its header row, counted from 1, a kept passed item to any other
    number, and the rest to 0. A path shares its start with the one before it. Passed items are only
    ever counted, so their nodes have no parent, no link and an END of 0. STOP starts as 0.
    """
    nodes, tally, new, header = chain.nodes, stack.tally, stack.trees.nodes, stack.trees.header
    items, path = stack.path[0], stack.path[1]
    end, last_depth = np.uint64(first_node), 0
    for link in range(len(chain.links)):
        node = _visit(chain, link)
        depth, above = 0, nodes[node, PARENT]
        while above:
            item = items[np.uint64(depth)] = nodes[above, ITEM]
            depth += tally[item] != 0
            above = nodes[above, PARENT]
        if depth:
            parent, shared = np.uint32(0), True
            for level in range(depth):
                item = items[np.uint64(depth - 1 - level)]
                shared = shared and level < last_depth and new[path[level], ITEM] == item
                if not shared:
                    row = np.uint64(first_node - 1 + signed(tally[item]))
                    new[end, ITEM], new[end, WEIGHT], new[end, PARENT] = item, 0, parent
                    header[row, STOP] += 1
                    path[level] = end
                    end += np.uint64(1)
                parent = path[level]
            if chain.with_passed:
                for below in range(np.uint32(node + 1), nodes[node, END]):
                    item = new[end, ITEM] = nodes[below, ITEM]
                    new[end, WEIGHT], new[end, END] = nodes[below, WEIGHT], 0
                    end += np.uint64(tally[item] != 0)
            for level in range(depth):
                new[path[level], WEIGHT] += nodes[node, WEIGHT]
                new[path[level], END] = end
            last_depth = depth
    link = first_node
    for slot in range(first_node, first_node + n_candidates):
        header[slot, START], header[slot, STOP], link = link, link, link + header[slot, STOP]
    for node in range(np.uint64(first_node), end):
        if new[node, END]:
            row = np.uint64(first_node - 1 + signed(tally[new[node, ITEM]]))
            stack.trees.links[header[row, STOP]] = node
            header[row, STOP] += 1
    return signed(end)


@inlined
def copy_masks(chain: Chain, lanes: np.ndarray, masks: Masks, frame: Any) -> None:
    """Write the frame's rows, merged. `lanes` has the lane of each item, 0 for one to leave out."""
    nodes, counters, width = chain.nodes, masks.counters, frame.width
    n_rows, slot_bits, base = 0, slot_bits_for(len(chain.links)), frame.totals + width
    for link in range(len(chain.links)):
        node = _visit(chain, link)
        key, above = 0, nodes[node, PARENT]
        while above:
            key |= 1 << signed(lanes[nodes[above, ITEM]])
            above = nodes[above, PARENT]
        if key > 1:
            row = row_for(masks, key & ~1, 0, n_rows, slot_bits)
            place = base + row * width
            if row == n_rows:
                masks.keys[row], masks.weights[row], masks.places[row] = key & ~1, 0, place
                for at in range(0, width, LANES):
                    store(counters, place + at, load(counters, 0))
                n_rows += 1
            masks.weights[np.uint64(row)] += nodes[node, WEIGHT]
            if chain.with_passed:
                own = counters[place : place + width]
                for below in range(np.uint32(node + 1), nodes[node, END]):
                    own[lanes[nodes[below, ITEM]]] += nodes[below, WEIGHT]
    for row in range(n_rows):
        key, weight, place = masks.keys[row], masks.weights[row], masks.places[row]
        for at in range(0, min(width, 64), LANES):
            held = spread(shift_right(key, at), weight)
            store(counters, place + at, add(load(counters, place + at), held))
    frame.first_row, frame.n_rows, frame.end_lane = 0, n_rows, base + n_rows * width
