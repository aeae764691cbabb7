"""Reading the transactions of one item out of an FP-tree: as counts, as a tree or as mask rows.

They are the item's nodes. The path above a node holds the candidates, and the nodes below it the
passed items.
"""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.engine.bits import lowest_bit, shift_right
from patterns_jit.engine.jit import inlined
from patterns_jit.engine.prefetch import prefetch
from patterns_jit.frequency.lanes import LANES, add, load, reaching, spread, store
from patterns_jit.frequency.mask_search import row_for, slot_bits_for
from patterns_jit.frequency.state import Masks, Stack
from patterns_jit.frequency.tree import (
    DEPTH,
    END,
    ITEM,
    NODE,
    PATH,
    START,
    STOP,
    WEIGHT,
    Tree,
    link_up,
    signed,
)

_LINKS_AHEAD, _RANKS_PER_LINK = 8, 64


class Chain(NamedTuple):
    """An item's nodes, which are the links from `start` to `stop`."""

    tree: Tree
    start: int
    stop: int
    with_passed: bool


class Tallied(NamedTuple):
    n_touched: int  # the items listed in `touched`
    n_visited: int  # the nodes above and below the chain's
    whole: int  # the weight of the nodes that lie below all candidates


@inlined
def chain_of(tree: Tree, row: int, with_passed: bool) -> Chain:
    entry = tree.header[row]
    return Chain(tree, signed(entry[START]), signed(entry[STOP]), with_passed)


@inlined
def links_of(chain: Chain) -> range:
    return range(np.uint32(chain.start), np.uint32(chain.stop))


@inlined
def above(chain: Chain, link: int) -> range:
    """Where a link's path lies. Paths are far apart, so this also asks for a later one's memory."""
    links = chain.tree.links
    later = np.uint64(min(signed(link) + _LINKS_AHEAD, len(links) - 1))
    prefetch(chain.tree.paths, signed(links[later, PATH]))
    prefetch(chain.tree.paths, signed(links[later, PATH]) + LANES - 1)
    if chain.with_passed:
        prefetch(chain.tree.nodes, 3 * signed(links[later, NODE]))
        prefetch(chain.tree.nodes, 3 * signed(links[later, NODE]) + LANES - 1)
    return range(np.uint64(links[link, PATH]), np.uint64(links[link, PATH] + links[link, DEPTH]))


@inlined
def _below(chain: Chain, link: int) -> range:
    """The nodes below a link's."""
    node = chain.tree.links[link, NODE]
    return range(np.uint32(node + 1), chain.tree.nodes[node, END])


@inlined
def tally_items(
    chain: Chain, stack: Stack, n_candidates: int, only_whole: bool, least: int
) -> Tallied:
    """Count each item in `tally`; with `only_whole`, in the transactions with all candidates.

    `touched` lists all that are not 0 afterwards. Those below `least` may be cleared already.
    """
    tally, item = stack.tally, chain.tree.nodes[chain.tree.links[chain.start, NODE], ITEM]
    span = len(tally) - LANES if chain.with_passed else signed(item)  # all ranks lie below
    if (chain.stop - chain.start) * _RANKS_PER_LINK < span:
        return _walk(chain, stack, n_candidates, only_whole, np.bool_(True))
    # For a long chain, one sweep over the counts costs less than noting each item on the way.
    n_touched, n_visited, whole = _walk(chain, stack, n_candidates, only_whole, np.bool_(False))
    for at in range(0, span, LANES):
        frequent = reaching(load(tally, at), least)
        while frequent:
            other = stack.touched[np.uint64(n_touched)] = np.uint32(at + lowest_bit(frequent))
            stack.ordered[np.uint64(n_touched)] = tally[other]
            n_touched += 1
            frequent &= frequent - 1
        store(tally, at, spread(0, 0))
    for at in range(n_touched):
        tally[stack.touched[at]] = stack.ordered[at]
    return Tallied(n_touched, n_visited, whole)


@inlined
def _walk(chain: Chain, stack: Stack, n_candidates: int, only_whole: bool, notes: bool) -> Tallied:
    nodes, paths, links, _ = chain.tree
    n_touched = n_visited = whole = signed(0)
    for link in links_of(chain):
        weight, depth = links[link, WEIGHT], signed(links[link, DEPTH])
        if only_whole and depth != n_candidates:
            continue
        for at in above(chain, link):
            n_touched = _count(stack, paths[at], weight, n_touched, notes)
        if chain.with_passed:
            for at in _below(chain, link):
                n_touched = _count(stack, nodes[at, ITEM], nodes[at, WEIGHT], n_touched, notes)
            n_visited += signed(nodes[links[link, NODE], END]) - signed(links[link, NODE])
        n_visited += depth
        whole += signed(weight) * (depth == n_candidates)
    return Tallied(n_touched, n_visited, whole)


@inlined
def _count(stack: Stack, item: int, weight: int, n_touched: int, notes: bool) -> int:
    if notes:
        stack.touched[np.uint64(n_touched)] = item
        n_touched += stack.tally[item] == 0
    stack.tally[item] += weight
    return n_touched


@inlined
def copy_tree(chain: Chain, stack: Stack, first_node: int, n_candidates: int) -> int:
    """Write the conditional tree from `first_node` on, and give its end.

    `tally` maps a candidate to its header row, counted from 1, a kept passed item to any other
    number, and the rest to 0. A path shares its start with the one before it. Passed items are only
    ever counted, so their nodes have an END of 0, and no link. STOP starts as 0.
    """
    nodes, paths, links, _ = chain.tree
    tally, new, header = stack.tally, stack.trees.nodes, stack.trees.header
    items, path = stack.path[0], stack.path[1]
    end, last_depth = np.uint64(first_node), 0
    for link in links_of(chain):
        depth = 0
        for at in above(chain, link):
            item = items[np.uint64(depth)] = paths[at]
            depth += tally[item] != 0
        if depth:
            shared = True
            for level in range(depth):
                item = items[level]
                shared = shared and level < last_depth and new[path[level], ITEM] == item
                if not shared:
                    new[end, ITEM], new[end, WEIGHT], path[level] = item, 0, end
                    header[np.uint64(first_node - 1 + signed(tally[item])), STOP] += 1
                    end += np.uint64(1)
            if chain.with_passed:
                for at in _below(chain, link):
                    item = new[end, ITEM] = nodes[at, ITEM]
                    new[end, WEIGHT], new[end, END] = nodes[at, WEIGHT], 0
                    end += np.uint64(tally[item] != 0)
            for level in range(depth):
                new[path[level], WEIGHT] += links[link, WEIGHT]
                new[path[level], END] = end
            last_depth = depth
    start = first_node
    for row in range(first_node, first_node + n_candidates):
        header[row, START] = tally[header[row, ITEM]] = start
        start = header[row, STOP] = start + header[row, STOP]
    span = (first_node, signed(end))
    return max(link_up(stack.trees, span, first_node, tally, path), span[1])


@inlined
def copy_masks(chain: Chain, lanes: np.ndarray, masks: Masks, frame: Any) -> None:
    """Write the frame's rows, merged. `lanes` has the lane of each item, 0 for one to leave out."""
    nodes, paths, links, _ = chain.tree
    counters, width = masks.counters, frame.width
    n_rows, slot_bits, base = 0, slot_bits_for(chain.stop - chain.start), frame.totals + width
    for link in links_of(chain):
        key = 0
        for at in above(chain, link):
            key |= 1 << signed(lanes[paths[at]])
        if key > 1:
            row = row_for(masks, key & ~1, 0, n_rows, slot_bits)
            place = base + row * width
            if row == n_rows:
                masks.keys[row], masks.weights[row], masks.places[row] = key & ~1, 0, place
                for lane in range(0, width, LANES):
                    store(counters, place + lane, load(counters, 0))
                n_rows += 1
            masks.weights[np.uint64(row)] += links[link, WEIGHT]
            if chain.with_passed:
                own = counters[place : place + width]
                for at in _below(chain, link):
                    own[lanes[nodes[at, ITEM]]] += nodes[at, WEIGHT]
    for row in range(n_rows):
        key, weight, place = masks.keys[row], masks.weights[row], masks.places[row]
        for at in range(0, min(width, 64), LANES):
            held = spread(shift_right(key, at), weight)
            store(counters, place + at, add(load(counters, place + at), held))
    frame.first_row, frame.n_rows, frame.end_lane = 0, n_rows, base + n_rows * width
