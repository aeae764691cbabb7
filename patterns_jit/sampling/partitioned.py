"""Draws from partitions: each takes one in proportion to its total weight, and is made there."""

import math
from functools import partial

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.partitioned import ON_WORKER, PartitionedDatabase
from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError
from patterns_jit.results.collect import Chunk, join, require_room
from patterns_jit.sampling.drawer import Drawer
from patterns_jit.sampling.weights import NegativeCells, NothingToDraw, Target

# A short draw, as it arrives and once more while it is put in order.
_BYTES_PER_DRAW = 160


class PartitionedDrawer:
    """As `Drawer`. The workers keep no tables, so each call builds them again."""

    def __init__(self, database: PartitionedDatabase, target: Target) -> None:
        self._database, self._target = database, target
        outcomes = database.map(partial(_log_weight, target=target))
        if negative := [error.args[0] for error in outcomes if isinstance(error, NegativeCells)]:
            raise NegativeCells(sum(negative))
        empty = [error for error in outcomes if isinstance(error, NothingToDraw)]
        if len(empty) == len(outcomes):
            raise max(empty, key=lambda error: error.nearness)
        logs = np.array([log if isinstance(log, float) else -np.inf for log in outcomes])
        weights = np.exp(logs - logs.max())
        self._shares = weights / weights.sum()
        self.log_total_weight = float(logs.max()) + math.log(weights.sum())

    def draw(self, n: int, key: int) -> Rows:
        require_room(_BYTES_PER_DRAW * n, f"{n:,} draws", "draw fewer at a time")
        random, n_partitions = np.random.default_rng(key), len(self._shares)
        keys = random.integers(2**63, size=n_partitions).tolist()
        homes = random.choice(n_partitions, n, p=self._shares)
        sizes = np.bincount(homes, minlength=n_partitions).tolist()
        drawn = self._database.map(partial(_draw, target=self._target), sizes, keys)
        # The draws arrive by partition. Back in the order of `homes`, any slice is a fair sample.
        arrival = np.empty(n, np.int64)
        arrival[np.argsort(homes, kind="stable")] = np.arange(n)
        return join((Chunk(rows, {}) for rows in drawn if rows is not None), []).rows.take(arrival)


def _log_weight(partition: Database, target: Target) -> float | InputError:
    try:
        return Drawer(partition, target, ON_WORKER).log_total_weight
    except (NothingToDraw, NegativeCells) as error:  # what they mean depends on the others
        return error


def _draw(partition: Database, n: int, key: int, target: Target) -> Rows | None:
    return Drawer(partition, target, ON_WORKER).draw(n, key) if n else None
