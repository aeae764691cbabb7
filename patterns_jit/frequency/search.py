"""Preparing a database for the search, cutting the search into pieces, and running them."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from patterns_jit.errors import InputError
from patterns_jit.frequency.expansion import at_once, in_parts
from patterns_jit.frequency.forest import MAX_TRANSACTIONS, forest
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import ALL, Goal
from patterns_jit.frequency.tree import WEIGHT
from patterns_jit.frequency.tree_search import Root
from patterns_jit.frequency.twins import Twins
from patterns_jit.frequency.worker import OPENING, Piece, Start, Worker
from patterns_jit.results.collect import Chunk, ResultLimit

_PIECES_PER_WORKER = 24
_MOST_PARTS = 16
# Twins may cost the square of a row's length, and looking for them about this much for each cell.
_TWIN_SEARCH_COST = 50


def search(
    source: Source, goal: Goal, limit: ResultLimit, *, streaming: bool = False
) -> Iterator[Chunk]:
    """The itemsets that meet the goal, as rows of columns with their ``count``."""
    if source.n_rows < goal.min_count or goal.min_length > goal.max_length:
        return iter(())
    columns, twins = _searched_columns(source, goal)
    start, runner = prepare(source, goal, columns), source.runner
    pieces = [OPENING] * start.is_result + _pieces(start.root, runner.width)
    worker: Any = partial(Worker, start, goal)
    if twins is not None:
        worker = partial(_followed_by, twins.completed, partial(Worker, start, twins.loose_goal))
    elif goal.delta == ALL and streaming:
        worker = partial(_followed_by, in_parts, worker)
    found: Any = runner.run(worker, pieces, label="mining", guard=limit, streaming=streaming)
    return at_once(found, runner) if goal.delta == ALL and not streaming else found


def _followed_by(
    stage: Callable[[Any], Iterator[Chunk]], factory: Callable[[], Worker]
) -> Callable[[Piece], Iterator[Chunk | None]]:
    """The factory's worker, with each of its results passed through `stage`."""
    worker = factory()

    def work(piece: Piece) -> Iterator[Chunk | None]:
        for found in worker(piece):
            yield from () if found is None else stage(found)
            yield None

    return work


def _searched_columns(source: Source, goal: Goal) -> tuple[np.ndarray, Twins | None]:
    """The frequent columns that some transaction lacks, most frequent first; less any twins."""
    counts = source.counts
    columns = source.ranked((counts >= goal.min_count) & (counts < source.n_rows))
    n_cells = counts[columns].sum()
    if goal.delta != ALL and min(source.longest, len(columns)) ** 2 > _TWIN_SEARCH_COST * n_cells:
        leaders = source.leaders(columns)
        leading = columns[leaders[columns] == columns]
        if 2 * len(leading) <= len(columns):
            return leading, Twins.of(leaders, goal)
    return columns, None


def prepare(source: Source, goal: Goal, columns: np.ndarray) -> Start:
    counts, weight = source.counts, source.n_rows
    if weight > MAX_TRANSACTIONS:
        raise InputError(f"{weight:,} transactions are more than the limit, {MAX_TRANSACTIONS:,}")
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
    work = np.cumsum(counts**0.75)
    cuts = np.searchsorted(work, np.linspace(0, work[-1], wanted, endpoint=False))
    ranges = list(pairwise([*np.unique(cuts).tolist(), len(counts)]))[::-1]
    # Each part projects its item again, which a few workers would not earn back.
    n_parts = 1 if n_workers <= 4 else min(-(-wanted // len(ranges)), _MOST_PARTS)
    return [
        Piece(low, high, part, parts)
        for low, high in ranges
        for parts in [n_parts if high - low == 1 else 1]
        for part in range(parts)
    ]
