"""Reading the transactions of one item out of an FP-tree: as counts, as a tree or as mask rows.

They are the item's nodes. The path above a node holds the candidates, and the nodes below it the
passed items.
"""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.engine.bits import lowest_bit, shift_right
from patterns_jit.engine.jit import inlined
from patterns_jit.frequency.lanes import LANES, add, load, masked, prefetch, reaching, spread, store
from patterns_jit.frequency.mask_search import row_for, slot_bits_for
from patterns_jit.frequency.state import Masks, Stack
from patterns_jit.frequency.tree import END, ITEM, PARENT, START, STOP, WEIGHT, Tree, signed

_LINKS_AHEAD, _RANKS_PER_LINK = 6, 64
_ROOT: Any = np.uint32(0)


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
def tally_items(
    chain: Chain, stack: Stack, n_candidates: int, only_whole: bool, least: int
) -> Tallied:
    """Count each item in `tally`; with `only_whole`, in the transactions with all candidates.

    `touched` lists all that are not 0 afterwards. Those below `least` may be cleared already.
    """
    tally, nodes = stack.tally, chain.nodes
    span = signed(nodes[0 if chain.with_passed else chain.links[0], ITEM])  # all ranks lie below
    if len(chain.links) * _RANKS_PER_LINK < span:
        return _walk(chain, stack, n_candidates, only_whole, np.bool_(True))
    # For a long chain, one sweep over the counts costs less than noting each item on the way.
    n_touched, n_visited, whole = _walk(chain, stack, n_candidates, only_whole, np.bool_(False))
    for at in range(0, span, LANES):
        counts = load(tally, at)
        frequent = reaching(counts, least)
        store(tally, at, masked(counts, frequent))
        while frequent:
            stack.touched[np.uint64(n_touched)] = at + lowest_bit(frequent)
            n_touched += 1
            frequent &= frequent - 1
    return Tallied(n_touched, n_visited, whole)


@inlined
def _walk(chain: Chain, stack: Stack, n_candidates: int, only_whole: bool, notes: bool) -> Tallied:
    """Climbs two paths at once, so that their waits overlap. The shorter idles at the root."""
    nodes, n_links = chain.nodes, len(chain.links)
    n_touched = n_visited = whole = signed(0)
    stack.tally[nodes[0, ITEM]] = 1  # so that the root's item is never noted
    for link in range(0, n_links, 2):
        left = _visit(chain, link)
        right = _visit(chain, link + 1) if link + 1 < n_links else _ROOT
        if only_whole:
            left = left if _depth(nodes, left) == n_candidates else _ROOT
            right = right if _depth(nodes, right) == n_candidates else _ROOT
        left_weight, right_weight = nodes[left, WEIGHT], nodes[right, WEIGHT]
        if chain.with_passed:
            for node in (left, right):
                for below in range(np.uint32(node + 1), nodes[node, END]):
                    n_touched = _count(
                        stack, nodes[below, ITEM], nodes[below, WEIGHT], n_touched, notes
                    )
                n_visited += signed(nodes[node, END]) - signed(node)
        left, right, left_depth, right_depth = nodes[left, PARENT], nodes[right, PARENT], 0, 0
        while left | right:
            left_item, right_item = nodes[left, ITEM], nodes[right, ITEM]
            left_depth, right_depth = left_depth + (left != 0), right_depth + (right != 0)
            left, right = nodes[left, PARENT], nodes[right, PARENT]
            n_touched = _count(stack, left_item, left_weight, n_touched, notes)
            n_touched = _count(stack, right_item, right_weight, n_touched, notes)
        n_visited += left_depth + right_depth
        whole += signed(left_weight) * (left_depth == n_candidates)
        whole += signed(right_weight) * (right_depth == n_candidates)
    stack.tally[nodes[0, ITEM]] = 0
    return Tallied(n_touched, n_visited, whole)


@inlined
def _count(stack: Stack, item: int, weight: int, n_touched: int, notes: bool) -> int:
    if notes:
        stack.touched[np.uint64(n_touched)] = item
        n_touched += stack.tally[item] == 0
    stack.tally[item] += weight
    return n_touched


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
    next_key = 0
    for link in range(len(chain.links)):
        node, key = _visit(chain, link), next_key
        if link % 2 == 0:  # two paths at once, as in `_walk`
            other = chain.links[np.uint64(min(link + 1, len(chain.links) - 1))]
            left, right, key, next_key = nodes[node, PARENT], nodes[other, PARENT], 0, 0
            while left | right:
                key |= 1 << signed(lanes[nodes[left, ITEM]])
                next_key |= 1 << signed(lanes[nodes[right, ITEM]])
                left, right = nodes[left, PARENT], nodes[right, PARENT]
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
