"""From transactions to the FP-tree that the search starts on.

Each block of transactions grows its own tree, on its own core. The trees share one array and one
header, so the search sees a single tree in which some paths repeat.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows, offsets
from patterns_jit.data.transposing import Cursors, count_items, transpose
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.frequency.tree import Sapling, Tree, grow, lay_out, link_up

#: Nodes and the items on their paths are numbered, and transactions counted, in 32 bits.
MAX_SIZE = 2**32 - 1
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
        holders, child, parent, weight = np.empty((4, starts[-1] + 2), np.uint32)
        order = np.arange(block.rows.n_rows)
        transpose(block.rows, order, Cursors.of(columns, starts, len(block.counts)), holders)
        first = np.empty(len(starts), np.uint32)
        tips = np.zeros(block.rows.n_rows, np.uint32)
        grow(Rows(starts, holders), np.ones_like(tips), tips, child, Sapling(first, parent, weight))
        return Sapling(first, parent[: first[-1]].copy(), weight[: first[-1]].copy())

    return runner.local.map(sprout, blocks, label="building the tree")


def forest(trees: list[Sapling], counts: np.ndarray, runner: Runner) -> Tree:
    """Saplings over the same ranks as one tree. `counts` are those of the ranks.

    The list is emptied, so that each sapling's memory is free once it is planted.
    """
    starts = _numbered([len(tree.parent) - 1 for tree in trees])
    sizes = np.array([np.diff(tree.first) for tree in trees], np.uint32)
    nodes = np.empty((starts[-1], 3), np.uint32)
    waiting = dict(enumerate(trees))
    trees.clear()

    def plant(position: int) -> int:
        tree = waiting.pop(position)
        return lay_out(tree, starts[position], nodes, np.empty((2, len(tree.parent)), np.uint32))

    paths = _numbered(runner.local.map(plant, list(waiting), label="joining trees"))
    # The rarest item's links come first, since the search reads them first and prefetches onwards.
    links = offsets(sizes.sum(axis=0)[::-1])[::-1]
    header = np.column_stack([np.arange(len(counts)), counts, links[1:], links[:-1]])
    cursors = (links[1:] + sizes.cumsum(axis=0, dtype=np.int64) - sizes).astype(np.uint32)
    # NumPy asks for huge pages only for large arrays, and paths are read at random.
    memory = np.empty(4 * len(nodes) + paths[-1], np.uint32)
    rows, spelled = np.split(memory, [4 * len(nodes)])
    whole = Tree(nodes, spelled, rows.reshape(-1, 4), header.astype(np.uint32))

    def link(position: int) -> None:
        span, ends = (starts[position], starts[position + 1]), np.empty(len(links), np.uint32)
        link_up(whole, span, paths[position], cursors[position], ends)

    runner.local.map(link, range(len(sizes)), label="linking nodes")
    return whole


def _numbered(sizes: list[int]) -> list[int]:
    starts: list[int] = offsets(sizes).tolist()
    check_size(starts[-1])
    return starts


def check_size(n_items: int) -> None:
    if n_items > MAX_SIZE:
        raise InputError(
            f"the FP-trees would hold {n_items:,} items, and the limit is {MAX_SIZE:,}; "
            "raise the threshold"
        )
