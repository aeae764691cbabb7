"""A database too large for one machine: ordinary databases that stay on Dask's workers."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from patterns_jit.data.amounts import SUM_LIMIT, Amounts
from patterns_jit.data.database import Database, require_database
from patterns_jit.data.lookups import Lookup
from patterns_jit.data.pricing import Pricing
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError

Result = TypeVar("Result")

#: Dask runs a task on each core already.
ON_WORKER = Runner(threads=1, progress=False)


class PartitionedDatabase:
    """Transactions in partitions that share their columns. No transaction is in two.

    `Database.from_table` makes one from a Dask DataFrame. The frequent miners, `summarize`,
    `Sampler`, `rules`, `count` and `utility` take it, and run on the current Dask client.
    Other tasks need `collect`.

    Attributes
    ----------
    items : ndarray
        The label of each column.
    """

    def __init__(self, partitions: Sequence[Any], taxonomy: Taxonomy) -> None:
        import dask

        self.partitions, self.taxonomy = dask.persist(*partitions), taxonomy
        self.n_items = taxonomy.n_items
        self.sizes = self.map(len)

    def map(self, function: Callable[..., Result], *arguments: Sequence[Any]) -> list[Result]:
        """``function(partition, ...)`` on the workers, with one entry of each of `arguments`.

        :meta private:
        """
        import dask

        return list(dask.compute(*self._delayed(function, *arguments)))

    def _delayed(self, function: Callable[..., Any], *arguments: Sequence[Any]) -> list[Any]:
        import dask

        call = dask.delayed(partial(_on_copy, function))
        return [call(*each) for each in zip(self.partitions, *arguments, strict=True)]

    def __len__(self) -> int:
        return sum(self.sizes)

    def __getattr__(self, name: str) -> Any:
        hint = "; if the partitions fit here, use db.collect()" if hasattr(Database, name) else ""
        raise AttributeError(f"a PartitionedDatabase has no {name!r}{hint}")

    def __repr__(self) -> str:
        return (
            f"PartitionedDatabase: {len(self):,} transactions, {self.n_items:,} items, "
            f"{len(self.partitions):,} partitions"
        )

    @cached_property
    def pricing(self) -> Pricing:
        """The utility of each partition, in the smallest unit of any.

        :meta private:
        """
        totals = self.map(_totals)
        decimals = max(own for _, _, own in totals)
        if sum(magnitude * 10 ** (decimals - own) for _, magnitude, own in totals) >= SUM_LIMIT:
            raise InputError("the utilities are too large to add up exactly; use a larger unit")
        units = np.array([net * 10 ** (decimals - own) for net, _, own in totals])
        return Pricing.given(Amounts(units, decimals), self.n_items)

    @property
    def covers(self) -> "SummedCovers":
        """:meta private:"""
        return SummedCovers(self)

    # These ask only for what the two kinds of database have in common.
    items, total_utility, count, utility = (
        vars(Database)[name] for name in ("items", "total_utility", "count", "utility")
    )

    def at_level(self, depth: int) -> "PartitionedDatabase":
        """The same transactions, with each item replaced by its group at a level."""
        taxonomy = self.taxonomy.cut(depth)
        return PartitionedDatabase(self._delayed(partial(Database.at_level, depth=depth)), taxonomy)

    def positive(self) -> "PartitionedDatabase":
        """This database without the cells whose quantity or utility is negative."""
        return PartitionedDatabase(self._delayed(Database.positive), self.taxonomy)

    def collect(self) -> Database:
        """All transactions as one `Database` in this process, without their ids."""
        parts, decimals = self.map(copy), self.pricing.decimals
        lengths = np.concatenate([part.cells.lengths for part in parts])
        cells = Rows.from_lengths(lengths, np.concatenate([part.cells.indices for part in parts]))
        quantity = np.concatenate([part.quantity for part in parts])
        if parts[0].given_utilities is None:
            return Database(cells, quantity, self.taxonomy, profits=parts[0].profits)
        units = [part.amounts.units * 10 ** (decimals - part.amounts.decimals) for part in parts]
        utilities = Amounts(np.concatenate(units), decimals)
        return Database(cells, quantity, self.taxonomy, utilities=utilities)


class SummedCovers:
    """The counts and utilities of `Covers`, added up over the partitions."""

    def __init__(self, database: PartitionedDatabase) -> None:
        self._database = database

    def count(self, itemsets: Rows, runner: Runner | None = None) -> np.ndarray:
        return np.sum(self._database.map(partial(_count, itemsets=itemsets)), axis=0)

    def utility(self, itemsets: Rows, runner: Runner | None = None) -> np.ndarray:
        utility = partial(_utility, itemsets=itemsets, decimals=self._database.pricing.decimals)
        return np.sum(self._database.map(utility), axis=0)


AnyDatabase = Database | PartitionedDatabase


def require_any_database(value: Any) -> AnyDatabase:
    return value if isinstance(value, PartitionedDatabase) else require_database(value)


_CODE = "__code__"


def partitioned_table(
    frame: Any, columns: Any, profits: Lookup, parents: Lookup
) -> PartitionedDatabase:
    """As `table_database`, for a Dask DataFrame."""
    import dask

    from patterns_jit.data.tables import Columns, table_database

    columns = columns.among(list(frame.columns))
    if columns.keep:
        raise InputError("a partitioned table is not given back, so keep= has no use")
    if profits is not None and (columns.profit, columns.utility) != (None, None):
        raise InputError("the data has its own utilities, so profits cannot be given too")
    # The distinct items, one to a transaction, settle the columns and the taxonomy for all.
    keys = [columns.item, *columns.groups]
    catalogue = frame[keys].drop_duplicates().compute().reset_index(drop=True)
    numbered = catalogue.assign(**{_CODE: catalogue.index})
    one_each = Columns(_CODE, columns.item, groups=columns.groups)
    model = table_database(numbered, one_each, profits, parents, _somewhere)
    build = partial(_partition, columns=columns)
    codes = numbered.assign(**{_CODE: model.cells.indices})
    shared = dask.delayed(partial(tuple, [codes, model]))()
    # Shuffling brings together the lines of a transaction that was split.
    parts = frame[columns.names].shuffle(on=[columns.transaction]).to_delayed()
    return PartitionedDatabase(
        [dask.delayed(build)(part, shared) for part in parts], model.taxonomy
    )


def _somewhere(row: int) -> str:
    return "in a partition"


def _partition(lines: Any, shared: tuple[Any, Database], columns: Any) -> Database:
    from patterns_jit.data.tables import table_database

    codes, model = shared
    lines = lines.merge(codes, on=[columns.item, *columns.groups], how="left")
    own = table_database(lines, columns._replace(item=_CODE, groups=()), None, None, _somewhere)
    cells = Rows.of(own.cells.indptr, own.items[own.cells.indices])
    return Database(
        cells, own.quantity, model.taxonomy, profits=model.profits, utilities=own.given_utilities
    )


def _on_copy(function: Callable[..., Result], partition: Database, *arguments: Any) -> Result:
    # What the function caches goes with the copy, so a worker holds no more than Dask knows of.
    return function(copy(partition), *arguments)


def _totals(partition: Database) -> tuple[int, int, int]:
    units, decimals = partition.amounts
    return int(units.sum()), int(np.abs(units).sum()), decimals


def _count(partition: Database, itemsets: Rows) -> np.ndarray:
    return partition.covers.count(itemsets, ON_WORKER)


def _utility(partition: Database, itemsets: Rows, decimals: int) -> np.ndarray:
    scale = 10 ** (decimals - partition.pricing.decimals)
    return partition.covers.utility(itemsets, ON_WORKER) * scale
