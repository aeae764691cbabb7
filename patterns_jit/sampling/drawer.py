"""Draws from one database in memory."""

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.results.collect import require_room
from patterns_jit.sampling.draw_kernels import BLOCK_DRAWS, Scratch, draw_items, draw_lengths
from patterns_jit.sampling.weights import Target, plan_draws

_DRAWS_PER_PIECE = 2**17
_ITEMS_PER_PIECE = 2**19


class Drawer:
    """Turns a key into rows of the database's columns."""

    def __init__(self, database: Database, target: Target, runner: Runner) -> None:
        self.plan, self.log_total_weight = plan_draws(database, target, runner)
        self._runner, self._largest_pool = runner, self.plan.pools.longest

    def draw(self, n: int, key: int) -> Rows:
        plan = self.plan
        require_room(16 * n, f"{n:,} draws", "draw fewer at a time")
        sources, indptr = np.empty(n, np.uint32), np.zeros(n + 1, np.int64)

        def choose(span: tuple[int, int]) -> None:
            start, stop = span
            draw_lengths(plan, key, start, sources[start:stop], indptr[start + 1 : stop + 1])

        self._runner.map(choose, spans(n, _DRAWS_PER_PIECE), label="drawing lengths")
        n_items = int(np.cumsum(indptr, out=indptr)[-1])
        require_room(4 * n_items, f"{n:,} draws", "draw fewer at a time, or lower max_length")
        indices = np.empty(n_items, np.int32)

        def fill(span: tuple[int, int]) -> None:
            start, stop = span
            out = Rows(indptr[start : stop + 1], indices)
            scratch = Scratch(
                np.zeros(self._largest_pool, np.int32),
                np.empty(BLOCK_DRAWS, np.int64),
                np.empty(indptr[stop] - indptr[start], np.int64),
            )
            draw_items(plan, key, start, sources[start:stop], out, scratch)

        size = 1 + _ITEMS_PER_PIECE * n // max(n_items, 1)
        self._runner.map(fill, spans(n, size), label="drawing items")
        return Rows(indptr, indices)
