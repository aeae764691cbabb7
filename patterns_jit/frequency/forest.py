"""From transactions to the FP-tree that the search starts on.

Each block of transactions grows its own tree, on its own core. The trees share one array and one
header, so the search sees a single tree in which some paths repeat.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.frequency.tree import (
    Sapling,
    Tree,
    count_items,
    grow,
    lay_out,
    transpose,
)

#: Nodes are numbered, and transactions counted, in 32 bits.
MAX_NODES = 2**32 - 1
MAX_TRANSACTIONS = 2**31 - 1

_BLOCK_CELLS = 2**21
_LEAST_BLOCK_CELLS = 2**16


class Block(NamedTuple):
    rows: Rows
    counts: np.ndarray  # of each column


def counted_blocks(cells: Rows, n_columns: int, runner: Runner) -> list[Block]:
    """The transactions, cut into blocks that suit the cores and their caches."""
    n_cells = len(cells.indices)
    # A block has arrays as long as the columns, so wide data needs larger blocks.
    most = max(n_cells // max(_LEAST_BLOCK_CELLS, 4 * n_columns), 1)
    n_blocks = min(runner.cores * (n_cells // (_BLOCK_CELLS * runner.cores) + 1), most)
    cuts = np.searchsorted(cells.indptr, np.arange(n_blocks) * (n_cells // n_blocks)).tolist()

    def count(span: tuple[int, int]) -> Block:
        block = Block(cells.span(*span), np.zeros(n_columns, np.int64))
        count_items(block.rows.indices, block.counts)
        return block

    pieces = list(zip(cuts, [*cuts[1:], cells.n_rows], strict=True))
    return runner.local.map(count, pieces, label="counting items")


def saplings(blocks: Sequence[Block], columns: np.ndarray, runner: Runner) -> list[Sapling]:
    """A tree for each block. `columns` lists the column of each rank."""

    def sprout(block: Block) -> Sapling:
        starts = offsets(block.counts[columns])
        n_cells = int(starts[-1])
        cursors = np.full(len(block.counts), n_cells, np.uint32)
        steps = np.zeros(len(block.counts), np.uint32)
        cursors[columns], steps[columns] = starts[:-1], 1
        holders, child, parent, weight = np.empty((4, n_cells + 2), np.uint32)
        transpose(block.rows, cursors, steps, holders)
        first = np.empty(len(starts), np.uint32)
        tips = np.zeros(block.rows.n_rows, np.uint32)
        grow(Rows(starts, holders), np.ones_like(tips), tips, child, Sapling(first, parent, weight))
        return Sapling(first, parent[: first[-1]].copy(), weight[: first[-1]].copy())

    return runner.local.map(sprout, blocks, label="building the tree")


def forest(trees: list[Sapling], counts: np.ndarray, runner: Runner) -> Tree:
    """Saplings over the same ranks as one tree. `counts` are those of the ranks.

    The list is emptied, so that each sapling's memory is free once it is planted.
    """
    starts = (1 + offsets([len(tree.parent) - 1 for tree in trees])).tolist()
    if starts[-1] > MAX_NODES:
        raise InputError(
            f"the FP-tree would have {starts[-1]:,} nodes, and the limit is {MAX_NODES:,}; "
            "raise the threshold"
        )
    whole = Tree.empty(starts[-1], len(counts))

    whole.nodes[0] = len(counts), 0, 0, 0
    sizes = np.array([np.diff(tree.first) for tree in trees], np.uint32)
    links = offsets(sizes.sum(axis=0))
    whole.header[:] = np.column_stack([np.arange(len(counts)), counts, links[:-1], links[1:]])
    cursors = (links[:-1] + sizes.cumsum(axis=0, dtype=np.int64) - sizes).astype(np.uint32)
    waiting = dict(enumerate(trees))
    trees.clear()

    def plant(position: int) -> None:
        tree = waiting.pop(position)
        scratch = np.empty((2, len(tree.parent)), np.uint32)
        lay_out(tree, starts[position], whole, scratch, cursors[position])

    runner.local.map(plant, list(waiting), label="joining trees")
    return whole
