"""Preparing a database for the search, cutting the search into pieces, and running them."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from patterns_jit.errors import InputError
from patterns_jit.frequency.forest import MAX_TRANSACTIONS, forest
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import ALL, Goal
from patterns_jit.frequency.tree import WEIGHT
from patterns_jit.frequency.tree_search import Root
from patterns_jit.frequency.worker import OPENING, Piece, Start, Worker
from patterns_jit.results.collect import Chunk, ResultLimit

_PIECES_PER_WORKER = 24
_MOST_PARTS = 16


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
