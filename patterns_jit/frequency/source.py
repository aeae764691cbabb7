"""The transactions that a search starts from, in this process or on a cluster."""

from functools import partial
from typing import Any

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.partitioned import ON_WORKER, AnyDatabase
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError, listing
from patterns_jit.frequency.forest import Block, counted_blocks, saplings
from patterns_jit.frequency.tree import Sapling
from patterns_jit.frequency.twins import cover_numbers


class Source:
    """The transactions that hold all `required` columns, with their items counted.

    Their closed and maximal itemsets are exactly those of the database that have these columns.
    From partitions, only the counts and the trees of the frequent items come to this process.
    """

    def __init__(self, database: AnyDatabase, containing: Any, runner: Runner) -> None:
        self.database, self.runner = database, runner
        self.required = required_columns(database, containing)
        if isinstance(database, Database):
            self.cells = _holding(database.cells, self.required)
            self._blocks = counted_blocks(self.cells, database.n_items, runner)
            facts = [_facts(self._blocks)]
        else:
            facts = database.map(partial(_partition_facts, required=self.required))
        n_rows, longest, counts = zip(*facts, strict=True)
        self.n_rows: int = sum(n_rows)
        self.longest: int = max(longest)
        self.counts: np.ndarray = np.sum(counts, axis=0)

    def ranked(self, wanted: np.ndarray) -> np.ndarray:
        """The columns that a mask picks, most frequent first."""
        columns = np.flatnonzero(wanted)
        return columns[np.argsort(-self.counts[columns], kind="stable")].astype(np.int32)

    def saplings(self, columns: np.ndarray) -> list[Sapling]:
        if isinstance(self.database, Database):
            return saplings(self._blocks, columns, self.runner)
        grown = partial(_partition_saplings, required=self.required, columns=columns)
        return [tree for trees in self.database.map(grown) for tree in trees]

    def leaders(self, columns: np.ndarray) -> np.ndarray:
        """For each column of the database, its first twin among `columns`, or else itself."""
        if isinstance(self.database, Database):
            numbers = [cover_numbers(self.cells, len(self.counts), columns)]
        else:
            numbered = partial(_partition_numbers, required=self.required, columns=columns)
            numbers = self.database.map(numbered)
        _, first, which = np.unique(numbers, return_index=True, return_inverse=True, axis=1)
        leaders = np.arange(len(self.counts))
        leaders[columns] = columns[first[which.ravel()]]
        return leaders


def required_columns(database: AnyDatabase, containing: Any) -> np.ndarray:
    if containing is None:
        return np.zeros(0, np.int32)
    nodes = database.taxonomy.index.itemset(containing)
    if groups := database.taxonomy.labels[nodes[nodes >= database.n_items]].tolist():
        raise InputError(f"containing names a group, {listing(groups)}; mine db.at_level(...)")
    return nodes


def _holding(cells: Rows, columns: np.ndarray) -> Rows:
    if not len(columns):
        return cells
    wanted = np.zeros(max(cells.indices.max(initial=0), columns.max()) + 1, bool)
    wanted[columns] = True
    owners = np.searchsorted(cells.indptr, np.flatnonzero(wanted[cells.indices]), "right") - 1
    return cells.take(np.flatnonzero(np.bincount(owners) == len(columns)))


def _facts(blocks: list[Block]) -> tuple[int, int, np.ndarray]:
    """The number of rows, the longest length, and the count of each column."""
    return (
        sum(block.rows.n_rows for block in blocks),
        max(block.rows.longest for block in blocks),
        np.sum([block.counts for block in blocks], axis=0),
    )


def _partition_blocks(partition: Database, required: np.ndarray) -> list[Block]:
    return counted_blocks(_holding(partition.cells, required), partition.n_items, ON_WORKER)


def _partition_facts(partition: Database, required: np.ndarray) -> tuple[int, int, np.ndarray]:
    return _facts(_partition_blocks(partition, required))


def _partition_numbers(
    partition: Database, required: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    return cover_numbers(_holding(partition.cells, required), partition.n_items, columns)


def _partition_saplings(
    partition: Database, required: np.ndarray, columns: np.ndarray
) -> list[Sapling]:
    return saplings(_partition_blocks(partition, required), columns, ON_WORKER)
