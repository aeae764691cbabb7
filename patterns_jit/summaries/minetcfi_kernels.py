"""GenTCFI (Procedure 1 of Cheng, Ke and Ng), on an explicit stack.

Supersets are found before their subsets. The itemset of frame d has d items. Each frame ranks its
candidates anew, and the ITEM of a header row is the rank in the frame before. Members are written
as ranks of the frame that added them, and are translated whenever a frame is left.
"""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined, kernel, subkernel
from patterns_jit.engine.sorting import sort
from patterns_jit.frequency.projection import Chain, chain_of, links_of, tally_items
from patterns_jit.frequency.state import Control, Stack, has_room, record_of
from patterns_jit.frequency.tree import DEPTH, ITEM, WEIGHT, Tree
from patterns_jit.summaries.conditional_tree import Nursery, reordered_tree
from patterns_jit.summaries.tcfi_tree import (
    CHILD,
    LEVEL,
    NEXT,
    OWNER,
    Conditional,
    Kept,
    closer,
    insert,
    path_above,
    size_of,
    take_in,
)

#: An itemset on the stack. Its header is rows `first_row` to `end_row` of `heads`, and the first
#: `n_left` have yet to be taken. `cover` is the closest earlier result that covers it, or -1. The
#: results from `first_kept` on were found below it; its TCFI tree has those before `n_indexed`.
FRAME = record_of(
    "count cover first_node end_node first_row end_row n_left root end_indexed first_kept n_indexed"
)
CURSOR = record_of("depth n_kept budget")

# The arenas that grow on demand.
NODES, INDEX, HEADS, ITEMSETS, ENTRIES, CELLS = range(6)


class Miner(NamedTuple):
    min_count: int
    least: np.ndarray  # (1 - delta) ** k
    root: Tree
    stack: Stack
    nursery: Nursery
    prefix: np.ndarray
    tcfi: np.ndarray  # the nodes of the TCFI trees
    heads: np.ndarray  # their headers
    kept: Kept
    control: Control


@kernel
def advance(miner: Miner) -> bool:
    """Search on until the end, which gives True, or until the budget or an arena runs out."""
    cursor = miner.control.cursor[0]
    while cursor.depth >= 0:
        frame = miner.stack.frames[cursor.depth]
        n_items = frame.end_row - frame.first_row
        if cursor.budget <= 0 or not _has_room_for_results(miner, frame):
            return False
        if frame.n_left == n_items and _is_single_path(miner, frame):
            _settle_path(miner, frame)
            _leave(miner, frame)
        elif frame.n_left == 0:
            _settle_branching(miner, frame)
            _leave(miner, frame)
        elif not (_index_new_results(miner, frame) and _branch(miner, frame)):
            return False
    return True


@inlined
def _has_room_for_results(miner: Miner, frame: Any) -> bool:
    """A step keeps at most the starts of one path, and those differ in count."""
    control, kept, n_kept = miner.control, miner.kept, miner.control.cursor[0].n_kept
    n_new = min(frame.end_row - frame.first_row + 1, len(miner.prefix), frame.count)
    n_entries = n_new * len(miner.prefix)
    fits = has_room(control, ITEMSETS, n_kept + 1, n_new, len(kept.counts))
    return fits & has_room(control, ENTRIES, kept.indptr[n_kept], n_entries, len(kept.indices))


@subkernel
def _fp_tree(miner: Miner, frame: Any) -> Tree:
    tree = miner.stack.trees if frame.first_node else miner.root
    end = frame.first_node + frame.end_row - frame.first_row
    return Tree(tree.nodes, tree.paths, tree.links, tree.header[frame.first_node : end])


@inlined
def _tcfi_tree(miner: Miner, frame: Any) -> Conditional:
    return Conditional(miner.tcfi, frame.root, miner.heads[frame.first_row :])


@subkernel
def _is_single_path(miner: Miner, frame: Any) -> bool:
    """Whether every path is a start of the header. The root's tree may repeat a path."""
    tree = _fp_tree(miner, frame)
    for row in range(1, len(tree.header)):
        for link in links_of(chain_of(tree, row, False)):
            if tree.links[link, DEPTH] != row:
                return False
    return True


@subkernel
def _covers(miner: Miner, itemset: int, length: int, count: int) -> bool:
    kept = miner.kept
    return kept.counts[itemset] / count >= miner.least[size_of(kept, itemset) - length]


@subkernel
def _cover(miner: Miner, head: int, level: int, length: int, count: int) -> int:
    """IsCovered: the closest cover that an item's nodes lead to, from `level` down; or -1."""
    best, node = -1, head
    while node:
        itemset = miner.tcfi[node, OWNER]
        if miner.tcfi[node, LEVEL] >= level and _covers(miner, itemset, length, count):
            best = closer(miner.kept, itemset, best)
        node = miner.tcfi[node, NEXT]
        miner.control.cursor[0].budget -= 1
    return best


@subkernel
def _settle(miner: Miner, cover: int, length: int, count: int) -> int:
    """Fold the start of `prefix` into its cover, or keep it. Gives the result it ends in."""
    kept, cursor = miner.kept, miner.control.cursor[0]
    if cover >= 0:
        take_in(kept, cover, length, count)
        return cover
    itemset, start = cursor.n_kept, kept.indptr[cursor.n_kept]
    kept.indptr[itemset + 1], kept.counts[itemset], kept.reach[itemset] = start + length, count, 0
    for member in range(length):
        at = start + member
        kept.indices[at] = miner.prefix[member]
        kept.total[at] = kept.number[at] = kept.ceiling[at] = 0
    cursor.n_kept += 1
    return itemset


@subkernel
def _settle_path(miner: Miner, frame: Any) -> None:
    """Lines 2 to 9. Only the starts of the path can be closed; the longest goes first."""
    depth, header = miner.control.cursor[0].depth, _fp_tree(miner, frame).header
    owner, longer_count = -1, 0
    for taken in range(len(header), -1 if depth else 0, -1):
        count = int(np.int64(header[taken - 1, WEIGHT])) if taken else frame.count
        if owner < 0 or longer_count / count < miner.least[1]:  # a local TCFI
            owner = frame.cover
            if taken:
                head = miner.heads[frame.first_row + taken - 1]
                owner = _cover(miner, head, taken, depth + taken, count)
            for member in range(taken):
                miner.prefix[depth + member] = member
        owner, longer_count = _settle(miner, owner, depth + taken, count), count


@subkernel
def _settle_branching(miner: Miner, frame: Any) -> None:
    """Decide on an itemset once all its supersets are known. The printed procedure omits this."""
    cursor, cover = miner.control.cursor[0], frame.cover
    if cursor.depth:
        for itemset in range(frame.first_kept, cursor.n_kept):
            if _covers(miner, itemset, cursor.depth, frame.count):
                cover = closer(miner.kept, itemset, cover)
        _settle(miner, cover, cursor.depth, frame.count)


@subkernel
def _leave(miner: Miner, frame: Any) -> None:
    kept, cursor, header = miner.kept, miner.control.cursor[0], _fp_tree(miner, frame).header
    for itemset in range(frame.first_kept, cursor.n_kept):
        for at in range(kept.indptr[itemset] + cursor.depth, kept.indptr[itemset + 1]):
            kept.indices[at] = header[kept.indices[at], ITEM]
    cursor.budget -= kept.indptr[cursor.n_kept] - kept.indptr[frame.first_kept]
    cursor.depth -= 1


@subkernel
def _index_new_results(miner: Miner, frame: Any) -> bool:
    """Line 9, put off until this tree is the last one again. False asks to be resumed."""
    kept, cursor, tree = miner.kept, miner.control.cursor[0], _tcfi_tree(miner, frame)
    while frame.n_indexed < cursor.n_kept:
        itemset = frame.n_indexed
        # The item that follows the frame's own has had its turn, so it needs no node.
        ranks = kept.indices[kept.indptr[itemset] + cursor.depth + 1 : kept.indptr[itemset + 1]]
        path = miner.stack.passed[: len(ranks)]
        for at, rank in enumerate(ranks):
            path[at] = rank
        if not has_room(miner.control, INDEX, frame.end_indexed, len(path), len(miner.tcfi)):
            return False
        frame.end_indexed = insert(tree, frame.end_indexed, path, kept, itemset)
        frame.n_indexed += 1
        cursor.budget -= 4 * len(path)
        if cursor.budget <= 0:
            return False
    return True


@subkernel
def _branch(miner: Miner, frame: Any) -> bool:
    """Lines 12 to 23, for the last item left. False, with nothing changed, asks for more room."""
    stack, cursor, row = miner.stack, miner.control.cursor[0], frame.n_left - 1
    tree = _fp_tree(miner, frame)
    length, count = cursor.depth + 1, np.int64(tree.header[row, WEIGHT])
    head = miner.heads[frame.first_row + row]
    chain = chain_of(tree, row, False)
    miner.prefix[cursor.depth] = row
    tallied = tally_items(chain, stack, row, False, miner.min_count)
    cursor.budget -= tallied.n_visited + 32
    items = stack.ordered[: _list_frequent(stack, tallied.n_touched, miner.min_count)]
    cover, done = _cover(miner, head, np.int64(1), length, count), True
    if cover >= 0 and _prune(miner, head, length, items):
        take_in(miner.kept, cover, length, count)
    elif not _has_room_for_trees(
        miner, frame, tallied.n_visited + chain.stop - chain.start + 2, head
    ):
        done = False
    else:
        cursor.depth, below = length, stack.frames[length]
        below.count, below.cover, below.n_left = count, cover, len(items)
        below.first_node, below.root = frame.end_node, frame.end_indexed
        below.first_row, below.end_row = frame.end_row, frame.end_row + len(items)
        below.first_kept = below.n_indexed = cursor.n_kept
        _build_trees(miner, below, chain, head, items)
    for item in items:
        stack.tally[item] = 0
    frame.n_left -= done
    return done


@inlined
def _list_frequent(stack: Stack, n_touched: int, min_count: int) -> int:
    """List the frequent items in `ordered`, most frequent first, and clear the others' tally."""
    n_frequent = 0
    for item in stack.touched[:n_touched]:
        if stack.tally[item] >= min_count:
            stack.ordered[n_frequent] = -np.int64(stack.tally[item]) << 32 | np.int64(item)
            n_frequent += 1
        else:
            stack.tally[item] = 0
    sort(stack.ordered[:n_frequent])
    for at in range(n_frequent):
        stack.ordered[at] &= 0xFFFFFFFF
    return n_frequent


@subkernel
def _prune(miner: Miner, head: int, length: int, items: np.ndarray) -> bool:
    """Heuristic 3: whether a result conditionally covers the prefix with all these `items`.

    If so, it notes how much the pruned itemsets can count, since Lemma 3 may fail for them.
    """
    tcfi, kept, tally, node = miner.tcfi, miner.kept, miner.stack.tally, head
    while node:
        itemset = tcfi[node, OWNER]
        widest = size_of(kept, itemset) - length - 1
        may_cover = tcfi[node, LEVEL] > len(items) and kept.reach[itemset] >= widest
        if may_cover and path_above(tcfi, node, tally, miner.stack.passed) == len(items):
            most, start = np.int64(tally[items[0]]) if len(items) else 0, kept.indptr[itemset]
            for at in range(start + max(widest - len(items), 0), start + widest):
                kept.ceiling[at] = max(kept.ceiling[at], most)
            return True
        node = tcfi[node, NEXT]
    return False


@inlined
def _has_room_for_trees(miner: Miner, frame: Any, n_cells: int, head: int) -> bool:
    control, n_indexed, node = miner.control, 1, head
    while node:
        n_indexed += miner.tcfi[node, LEVEL]
        node = miner.tcfi[node, NEXT]
    control.cursor[0].budget -= n_indexed
    fits = has_room(control, NODES, frame.end_node, n_cells, len(miner.stack.trees.nodes))
    fits &= has_room(control, CELLS, np.int64(0), n_cells, miner.nursery.cells.shape[1])
    fits &= has_room(control, HEADS, frame.end_row, frame.n_left, len(miner.heads))
    return fits & has_room(control, INDEX, frame.end_indexed, n_indexed, len(miner.tcfi))


@subkernel
def _build_trees(miner: Miner, frame: Any, chain: Chain, head: int, items: np.ndarray) -> None:
    """A new frame's conditional trees, from its item's nodes in the trees before."""
    stack, tcfi, fp_tree = miner.stack, miner.tcfi, _fp_tree(miner, frame)
    for rank, item in enumerate(items):
        fp_tree.header[rank, ITEM], fp_tree.header[rank, WEIGHT] = item, stack.tally[item]
        stack.tally[item], miner.heads[frame.first_row + rank] = rank + 1, 0
    frame.end_node = reordered_tree(chain, stack.tally, miner.nursery, fp_tree, frame.first_node)
    tree, path, node = _tcfi_tree(miner, frame), stack.passed, head
    tcfi[frame.root, CHILD], frame.end_indexed = 0, frame.root + 1
    while node:
        length, itemset = path_above(tcfi, node, stack.tally, path), tcfi[node, OWNER]
        frame.end_indexed = insert(tree, frame.end_indexed, path[:length], miner.kept, itemset)
        node = tcfi[node, NEXT]
