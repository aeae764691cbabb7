"""Preparing a database for the search, cutting the search into pieces, and running them."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError, listing
from patterns_jit.frequency.forest import MAX_TRANSACTIONS, counted_blocks, forest, saplings
from patterns_jit.frequency.state import ALL, Goal
from patterns_jit.frequency.tree import WEIGHT, Sapling
from patterns_jit.frequency.tree_search import Root
from patterns_jit.frequency.worker import OPENING, Piece, Start, Worker
from patterns_jit.results.collect import Chunk, ResultLimit

_PIECES_PER_WORKER = 24
_MOST_PARTS = 16


class Source:
    """The transactions that hold all `required` columns, with their items counted.

    Their closed and maximal itemsets are exactly those of the database that have these columns.
    """

    def __init__(self, database: Database, containing: Any, runner: Runner) -> None:
        self.runner = runner
        self.required = required_columns(database, containing)
        cells = _holding(database.cells, self.required)
        self._blocks = counted_blocks(cells, database.n_items, runner)
        self.n_rows, self.longest = cells.n_rows, cells.longest
        self.counts: np.ndarray = np.sum([block.counts for block in self._blocks], axis=0)

    def saplings(self, columns: np.ndarray) -> list[Sapling]:
        return saplings(self._blocks, columns, self.runner)


def required_columns(database: Database, containing: Any) -> np.ndarray:
    if containing is None:
        return np.zeros(0, np.int32)
    nodes = database.taxonomy.index.itemset(containing)
    if groups := database.taxonomy.labels[nodes[nodes >= database.n_items]].tolist():
        raise InputError(f"containing names a group, {listing(groups)}; mine db.at_level(...)")
    return nodes


def _holding(cells: Rows, columns: np.ndarray) -> Rows:
    if not len(columns):
        return cells
    hits = np.flatnonzero(np.isin(cells.indices, columns, kind="table"))
    rows, n_hits = np.unique(np.searchsorted(cells.indptr, hits, "right") - 1, return_counts=True)
    return cells.take(rows[n_hits == len(columns)])


def search(
    source: Source, goal: Goal, limit: ResultLimit, *, streaming: bool = False
) -> Iterator[Chunk]:
    """The itemsets that meet the goal, as rows of columns with their ``count``."""
    if source.n_rows < goal.min_count or goal.min_length > goal.max_length:
        return iter(())
    start, runner = prepare(source, goal), source.runner
    pieces = [OPENING] * start.is_result + _pieces(start.root, runner.width)
    worker = partial(Worker, start, goal, limit)
    return runner.run(worker, pieces, label="mining", guard=limit, streaming=streaming)


def prepare(source: Source, goal: Goal) -> Start:
    counts, weight = source.counts, source.n_rows
    if weight > MAX_TRANSACTIONS:
        raise InputError(f"{weight:,} transactions are more than the limit, {MAX_TRANSACTIONS:,}")
    columns = np.flatnonzero((counts >= goal.min_count) & (counts < weight))
    columns = columns[np.argsort(-counts[columns], kind="stable")].astype(np.int32)
    root = Root(forest(source.saplings(columns), counts[columns], source.runner), columns)
    universal = np.flatnonzero(counts == weight)
    prefix = source.required if goal.delta == ALL else universal
    fits = len(prefix) <= goal.max_length and len(universal) >= goal.min_length
    absorbed = len(columns) > 0 and (weight - counts[columns[0]]) / weight <= goal.delta
    optional = np.setdiff1d(universal, prefix, assume_unique=True)
    return Start(root, weight, prefix, optional, source.longest, fits and not absorbed)


def _pieces(root: Root, n_workers: int) -> list[Piece]:
    """Ranges of ranks, rarest first. Where ranks are too few to go round, each is cut in parts."""
    counts, wanted = root.tree.header[:, WEIGHT], _PIECES_PER_WORKER * n_workers
    if len(counts) == 0:
        return []
    # Rare items have small branches, but each costs something.
    work = np.cumsum(np.sqrt(counts, dtype=np.float64))
    cuts = np.searchsorted(work, np.linspace(0, work[-1], 2 * wanted, endpoint=False))
    ranges = list(pairwise([*np.unique(cuts).tolist(), len(counts)]))[::-1]
    # Each part projects its item again, which a few workers would not earn back.
    n_parts = 1 if n_workers <= 4 else min(-(-wanted // len(ranges)), _MOST_PARTS)
    return [
        Piece(low, high, part, parts)
        for low, high in ranges
        for parts in [n_parts if high - low == 1 else 1]
        for part in range(parts)
    ]
