"""Preparing the search of one level. The cells are read where they are, and never copied."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import offsets
from patterns_jit.engine.packed import Packed
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.long_rows import LONG_ROW
from patterns_jit.utility.root_kernels import Block, list_block, measure_block, weigh_block
from patterns_jit.utility.search_kernel import Root
from patterns_jit.utility.structures import BRANCH, DROPPED, FIXED, Goal, Scratch, Source

_FEWEST_CELLS_IN_BLOCK, _MOST_CELLS_IN_BLOCK = 2**17, 2**21
# Each block has its own sums for every node. This keeps them small beside its cells.
_CELLS_FOR_EACH_NODE = 32


class Level(NamedTuple):
    """The part of a database that one search covers."""

    depth: int
    nodes: np.ndarray  # that stands for each item, or -1 if it takes no part
    fixed: np.ndarray  # the nodes that every itemset must hold
    transactions: np.ndarray  # that hold them
    covered: int  # an itemset with no node deeper than this belongs to an earlier level

    def marked(self, chunk: Chunk) -> Chunk:
        """Itemsets of this level, with their ``level``."""
        return Chunk(chunk.rows, {**chunk.values, "level": np.full(chunk.n_rows, self.depth)})


class Prepared(NamedTuple):
    root: Root
    fixed_utility: int


def promising_nodes(database: Database, level: Level, goal: Goal, runner: Runner) -> np.ndarray:
    """The free nodes with which an itemset may reach the threshold."""
    return _Passes(database, level, runner).promising(goal)[0]


def prepare(database: Database, level: Level, goal: Goal, runner: Runner) -> Prepared:
    """Drop the nodes that cannot reach the threshold, rank the rest and list their rows."""
    passes = _Passes(database, level, runner)
    nodes, reach, fixed_utility = passes.promising(goal)
    # With the covered nodes first, the other branches are exactly the itemsets that are new.
    is_new = database.taxonomy.depth[nodes] > level.covered
    nodes = nodes[np.lexsort((-reach, is_new))]
    first_visited = int(np.count_nonzero(~is_new))

    passes.rank(nodes)
    branches, rows_by_block = passes.measure(goal)
    branches["node"] = nodes
    if (
        not len(level.fixed)
        and goal.max_length > 1
        and passes.row_length > max(goal.max_length, LONG_ROW)
    ):
        # The best few cells differ from one long row to the next, which makes their sum loose.
        alone, _ = passes.weigh(Goal(goal.threshold, 1, 1))
        best_others = np.sort(alone)[1 - goal.max_length :].sum()
        branches["bound"] = np.minimum(branches["bound"], alone + best_others)
    descends = (branches["bound"] >= goal.threshold) & (goal.max_length > 1)
    descends[:first_visited] = False
    bounds = offsets(branches["stop"] * descends)
    branches["start"], branches["stop"] = bounds[:-1], bounds[1:]
    branches["bound"] *= descends
    earlier = np.cumsum(rows_by_block, axis=0) - rows_by_block
    listed = passes.list(np.where(descends, bounds[:-1] + earlier, -1), int(bounds[-1]))
    root = Root(passes.source, goal, level.fixed, branches, first_visited, listed)
    return Prepared(root, fixed_utility)


class _Passes:
    """Passes over a level's transactions, block by block on all cores."""

    def __init__(self, database: Database, level: Level, runner: Runner) -> None:
        self._database, self._level, self._runner = database, level, runner.local
        is_free = np.zeros(len(database.taxonomy.labels) + 1, bool)  # the last is for -1
        is_free[level.nodes], is_free[level.fixed] = True, False
        self._free = np.flatnonzero(is_free[:-1])
        self.row_length = row_length = max(len(database.cells.indices) / max(len(database), 1), 1)
        even = len(level.transactions) * row_length / (2 * runner.cores)
        cells = min(max(even, _FEWEST_CELLS_IN_BLOCK), _MOST_CELLS_IN_BLOCK)
        size = int(max(cells, _CELLS_FOR_EACH_NODE * len(self._free)) / row_length) + 1
        self._spans = spans(len(level.transactions), size)

    def promising(self, goal: Goal) -> tuple[np.ndarray, np.ndarray, int]:
        """The free nodes that can reach the threshold, their reach, and the fixed ones' utility."""
        self.rank(self._free)
        reach, fixed_utility = self.weigh(goal)
        kept = reach >= goal.threshold
        return self._free[kept], reach[kept], fixed_utility

    def rank(self, nodes: np.ndarray) -> None:
        """From now on read only these nodes, by their positions."""
        database = self._database
        rank = np.full(len(database.taxonomy.labels) + 1, DROPPED, np.int32)  # the last is for -1
        rank[nodes], rank[self._level.fixed] = np.arange(len(nodes)), FIXED
        grouped = bool((nodes >= database.n_items).any())
        pricing = Packed.of(database.pricing.base), database.pricing.prices.units
        self.source = Source(*database.cells, *pricing, rank[self._level.nodes], grouped)
        self._n_ranks = len(nodes)

    def weigh(self, goal: Goal) -> tuple[np.ndarray, int]:
        def weigh(_: int, block: Block) -> tuple[np.ndarray, int]:
            return block.scratch.reach[:-1], weigh_block(self.source, block, goal)

        reaches, utilities = zip(*self._each_block(weigh), strict=True)
        return np.sum(reaches, axis=0), sum(utilities)

    def measure(self, goal: Goal) -> tuple[np.ndarray, np.ndarray]:
        """The branches, and the number of their rows in each block."""
        parts = np.zeros((len(self._spans), self._n_ranks), BRANCH)
        self._each_block(lambda at, block: measure_block(self.source, block, goal, parts[at]))
        return parts.view(np.int64).sum(axis=0).view(BRANCH), parts["stop"]

    def list(self, cursors: np.ndarray, size: int) -> np.ndarray:
        listed = np.empty(size, np.int32)
        if size:
            self._each_block(lambda at, block: list_block(self.source, block, cursors[at], listed))
        return listed

    def _each_block(self, function: Callable[[int, Block], Any]) -> Any:
        def run(position: int) -> Any:
            transactions = self._level.transactions[slice(*self._spans[position])]
            room = self._database.n_items + 1
            row = np.empty(room, np.uint32), np.empty(room, np.int64)
            block = Block(transactions, self._n_ranks, *row, Scratch.of(self._n_ranks))
            return function(position, block)

        return self._runner.map(run, range(len(self._spans)), label="preparing")
