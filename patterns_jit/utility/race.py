"""Whether to search a level by its nodes or by its rows.

Either way can take for ever where the other takes a moment, and the shape of the data tells only
where rows are worth a try. So there both searches run until one of them ends. They keep pace by
the cells read, not by the clock, so that the same one wins in every run.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.engine.progress import Progress
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import Chunk, join
from patterns_jit.utility.leaders import Bar
from patterns_jit.utility.levels import Query, start
from patterns_jit.utility.roots import Level
from patterns_jit.utility.search import Search
from patterns_jit.utility.search_kernel import Root
from patterns_jit.utility.transposed import Transposed, transpositions

# Past this, some seconds on one core, the usual search gets all the workers.
_MOST_CELLS = 10**9
_CELLS_IN_TURN = 20_000  # what a turn costs in itself
_CELLS_IN_LAP = 10**6
_SETS_IN_TURN = 256
# Covers are taken one by one. Rows of one length may all tie, so each row allows one more.
_MOST_COVERS = 1000


class Division(NamedTuple):
    long_itemsets: Iterator[Chunk]
    short: Query | None  # for the others, if there can be any


def divided(
    database: Database, level: Level, query: Query, runner: Runner, bar: Bar
) -> Division | None:
    """A level's itemsets that reach the bar, if rows win.

    Whoever wins, a bar that can rise is left as high as the itemsets met in the race allow.
    """
    query, by_nodes = query._replace(threshold=bar.threshold), None
    for transposed in transpositions(database, level, query, runner):
        by_nodes = by_nodes or _Racer(
            start(database, level, query, runner)[1], bar, bar.rows_in_chunk
        )
        by_rows = _ByRows(transposed, runner, bar)
        _race(by_rows, by_nodes, bar, runner)
        if by_rows.has_ended:
            long = filter(None, transposed.itemsets(by_rows.sets, bar))
            short = query._replace(max_length=transposed.cut)
            return Division(long, short if query.min_length <= transposed.cut else None)
        if by_nodes.has_ended or not by_rows.has_stopped:
            break
    return None


class _Racer:
    """A search on one thread, with a bar of its own. It keeps no itemsets."""

    def __init__(self, root: Root, bar: Bar, rows_in_chunk: int) -> None:
        self.bar, self.has_ended = bar.emptied(), False
        self._search, self._overhead = Search(root, rows_in_chunk), 0
        self._branches = root.branches[root.branches["support"] >= root.min_count]
        self._turns = self._take_turns()

    @property
    def cells(self) -> int:
        """Those that it has read, or else the fewest that it must read."""
        at_root = self._branches["cells"] @ (self._branches["bound"] >= self.bar.threshold)
        return max(self._search.cells_read + self._overhead, int(at_root))

    @property
    def has_stopped(self) -> bool:
        return self.has_ended

    def run(self, until: int) -> Iterator[None]:
        while self.cells < until and not self.has_stopped:
            self._overhead += _CELLS_IN_TURN
            yield next(self._turns, None)

    def _take_turns(self) -> Iterator[None]:
        for chunk in self._search(0):
            yield from [None] if chunk is None else self._meet(chunk)
            self._search.threshold = self.bar.threshold
        self.has_ended = True

    def _meet(self, chunk: Chunk) -> Iterator[None]:
        return self._add([chunk], self.bar)

    def _add(self, itemsets: Iterable[Chunk | None], bar: Bar) -> Iterator[None]:
        """Put itemsets on a bar, a turn for each chunk."""
        for chunk in itemsets:
            if chunk is not None:
                self._overhead += len(chunk.rows.indices)
                bar.add(chunk.values["utility"])
            yield


class _ByRows(_Racer):
    """It keeps the `sets` of rows that reach its bar, and stops if they are too many."""

    def __init__(self, transposed: Transposed, runner: Runner, bar: Bar) -> None:
        super().__init__(transposed.root(runner), bar, _SETS_IN_TURN)
        self._transposed, self.sets = transposed, join([], ["utility", "count"])

    @property
    def has_stopped(self) -> bool:
        return self.has_ended or self.sets.n_rows > _MOST_COVERS + self._transposed.n_rows

    def _meet(self, chunk: Chunk) -> Iterator[None]:
        if self.bar.can_rise:
            best = chunk.take(np.argmax(chunk.values["utility"], axis=0, keepdims=True))
            fresh = self.bar.emptied()  # the cover may come again, and must not count twice
            yield from self._add(self._transposed.itemsets(best, fresh), fresh)
            self.bar.follow(fresh)
        sets = join([self.sets, chunk], [])
        self.sets = sets.take(np.flatnonzero(sets.values["utility"] >= self.bar.threshold))
        yield


def _race(by_rows: _ByRows, by_nodes: _Racer, bar: Bar, runner: Runner) -> None:
    """Run both in laps, and let each learn from the other's bar between them."""
    racers, most_cells = [by_rows, by_nodes], max(_MOST_CELLS, by_nodes.cells)
    side_by_side = Runner(runner.threads, progress=False)
    with closing(Progress("comparing rows", None, runner.progress)) as progress:
        while by_rows.cells < most_cells and not any(racer.has_stopped for racer in racers):
            done = min(racer.cells for racer in racers)
            progress.update(done)
            until = done + done // 8 + _CELLS_IN_LAP
            laps = [racer.run(until) for racer in racers]  # each is its own worker's generator
            list(side_by_side.run(lambda: iter, laps, label=""))
            by_rows.bar.follow(by_nodes.bar)
            by_nodes.bar.follow(by_rows.bar)
            bar.follow(by_rows.bar)
