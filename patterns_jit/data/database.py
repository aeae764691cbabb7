"""The database: a CSR matrix of quantities, with labels, utilities and a taxonomy."""

import os
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.amounts import Amounts, numbers
from patterns_jit.data.cells import (
    in_proportion,
    merged,
    quantities_from_utilities,
)
from patterns_jit.data.labels import label_array
from patterns_jit.data.lookups import Lookup, profits_of, taxonomy_of
from patterns_jit.data.origin import NOWHERE, Origin
from patterns_jit.data.pricing import Pricing
from patterns_jit.data.rows import Rows, read_only
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError

if TYPE_CHECKING:
    from patterns_jit.data.covers import Covers

PathLike = str | os.PathLike[str]


class Database:
    """Transactions, as a sparse matrix of quantities with one column for each item.

    A database never changes. Make one with `read` or with one of the ``from_`` methods.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions(
    ...     [{"tea": 2, "milk": 1}, {"tea": 1}], profits={"tea": 0.1, "milk": 0.2}
    ... )
    >>> len(db), db.items.tolist(), db.total_utility
    (2, ['milk', 'tea'], 0.5)
    """

    def __init__(
        self,
        cells: Rows,
        quantity: np.ndarray | None,
        taxonomy: Taxonomy,
        *,
        profits: np.ndarray | None = None,
        utilities: Amounts | None = None,
        origin: Origin = NOWHERE,
    ) -> None:
        # Rows of `cells` are sorted and repeat no item. `quantity` and `utilities` run along them.
        # A cell's utility is the given one, or else its quantity times its item's profit, if any.
        self.cells, self.taxonomy, self.origin = cells, taxonomy, origin
        if quantity is not None:
            self.quantity = quantity
        self.profits, self.given_utilities = profits, utilities

    @classmethod
    def from_entries(
        cls,
        rows: Rows,
        items: np.ndarray,
        *,
        quantity: Any = None,
        utility: Amounts | None = None,
        profits: Lookup = None,
        taxonomy: Lookup | Taxonomy = None,
        origin: Origin = NOWHERE,
    ) -> "Database":
        """What every reader ends in: rows of positions in `items`, in any order, with repeats.

        `quantity` and `utility` run along the entries. The database takes the arrays over.

        :meta private:
        """
        if utility is not None and profits is not None:
            raise InputError("the data has its own utilities, so profits cannot be given too")
        units, decimals = utility or (None, 0)
        counted = np.ones(len(rows.indices), np.int32) if quantity is None else quantity
        rows, counted, units = merged(rows, len(items), numbers(counted, "quantities"), units)
        implied = quantity is None and units is not None
        database = cls(
            rows,
            None if implied else counted,
            taxonomy_of(items, taxonomy),
            profits=None if profits is None else profits_of(items, profits, rows),
            utilities=None if units is None else Amounts(units, decimals),
            origin=origin,
        )
        if quantity is None or counted.all():
            return database
        kept = counted != 0 if units is None else (counted != 0) | (units != 0)
        return database._keep(kept, database.given_utilities)

    @classmethod
    def from_transactions(
        cls, rows: Iterable[Any], *, profits: Lookup = None, taxonomy: Lookup = None
    ) -> "Database":
        """Make a database from Python collections.

        Parameters
        ----------
        rows : iterable
            For each transaction, an iterable of labels or a ``{label: quantity}`` mapping.
        profits : mapping or path, optional
            The utility of one unit of each item; 1 by default.
        taxonomy : mapping or path, optional
            ``{child: parent}``.
        """
        from patterns_jit.data.collections import transaction_entries

        entries, items, quantity = transaction_entries(rows)
        return cls.from_entries(
            entries, items, quantity=quantity, profits=profits, taxonomy=taxonomy
        )

    @classmethod
    def from_matrix(
        cls, matrix: Any, *, items: Any = None, profits: Lookup = None, taxonomy: Lookup = None
    ) -> "Database":
        """Make a database from a matrix of quantities or truth values, transactions by items.

        Parameters
        ----------
        matrix : sparse matrix, array or frame
            Zeros and missing values are absent. Sparse input stays sparse.
        items : sequence, optional
            The label of each column; by default a frame's column names, or 0, 1, 2 and so on.
        profits, taxonomy : mapping or path, optional
            As in `from_transactions`.

        Examples
        --------
        >>> import patterns_jit as pj
        >>> db = pj.Database.from_matrix([[1, 0], [2, 1]], items=["tea", "milk"])
        >>> db.count([["tea"], ["tea", "milk"]]).tolist()
        [2, 1]
        """
        from patterns_jit.data.matrices import matrix_entries

        entries, labels, quantity = matrix_entries(matrix, items)
        return cls.from_entries(
            entries, labels, quantity=quantity, profits=profits, taxonomy=taxonomy
        )

    @classmethod
    def from_table(
        cls,
        frame: Any,
        *,
        transaction: Hashable,
        item: Hashable,
        quantity: Hashable = None,
        profit: Hashable = None,
        utility: Hashable = None,
        profits: Lookup = None,
        taxonomy: Lookup | Sequence[Hashable] = None,
        keep: Sequence[Hashable] = (),
    ) -> "Database":
        """Make a database from a table with one row for each line of a receipt.

        Lines that repeat an item in a transaction add up, and so do returns.

        Parameters
        ----------
        frame : pandas, Polars or Arrow table
            Letter case and spacing in its column names do not matter. A Dask DataFrame stays on
            its workers, as a `PartitionedDatabase`.
        transaction, item : str
            The columns of transaction ids and of labels.
        quantity : str, optional
            The column of quantities. Without it, each line is one unit.
        profit, utility : str, optional
            The column of unit values, or else that of line totals.
        profits : mapping or path, optional
            The utility of one unit of each item, where the table has neither.
        taxonomy : list of str, mapping or path, optional
            The columns of groups, from narrow to broad, or ``{child: parent}``.
        keep : list of str, optional
            Other columns for `to_table` and `write` to give back unchanged.

        Examples
        --------
        >>> import pandas as pd
        >>> import patterns_jit as pj
        >>> lines = pd.DataFrame({"id": [7, 7, 8], "sku": ["tea", "jam", "tea"], "sum": [3, 2, 4]})
        >>> db = pj.Database.from_table(lines, transaction="id", item="sku", utility="sum")
        >>> db.utility([["tea"]]).tolist()
        [7]
        """
        from patterns_jit.data.columns import Columns
        from patterns_jit.data.tables import table_database

        amounts = {"quantity": quantity, "profit": profit, "utility": utility}
        columns, parents = Columns.of(taxonomy, keep, transaction=transaction, item=item, **amounts)
        if hasattr(frame, "npartitions"):
            from patterns_jit.data.partitioned import partitioned_table

            return cast(Database, partitioned_table(frame, columns, profits, parents))
        return table_database(frame, columns, profits, parents)

    @classmethod
    def from_categorical(
        cls, frame: Any, *, profits: Lookup = None, taxonomy: Lookup = None
    ) -> "Database":
        """Make one transaction of each row of a frame, with the items ``column=value``.

        Missing values give no item. `profits` and `taxonomy` are as in `from_transactions`.

        Examples
        --------
        >>> import pandas as pd
        >>> import patterns_jit as pj
        >>> frame = pd.DataFrame({"cap": ["flat", "bell"], "rings": [1, None]})
        >>> pj.Database.from_categorical(frame).items.tolist()
        ['cap=bell', 'cap=flat', 'rings=1']
        """
        from patterns_jit.data.tables import categorical_database

        return categorical_database(frame, profits, taxonomy)

    def to_table(self) -> Any:
        """The cells as a table of receipt lines.

        A database that came from a table gets its ids, labels, column names and kind of frame
        back, with quantities and amounts as they are now. Any other gives a pandas frame.
        """
        from patterns_jit.data.frames import in_library
        from patterns_jit.data.receipts import receipt_lines

        form = self.origin.table
        return in_library(receipt_lines(self), form.library if form else "pandas")

    def write(self, path: PathLike, *, format: str | None = None) -> None:
        """Save the transactions. The file appears whole or not at all.

        Parameters
        ----------
        path : path
            A name that ends in ``.gz`` is compressed.
        format : str, optional
            As in `read`. By default a table for a name like ``.csv`` or ``.parquet``, and else
            the format that the database was read from, or the plainest that holds it.
        """
        from patterns_jit.formats.writing import write_database

        write_database(self, path, format)

    def __len__(self) -> int:
        return self.cells.n_rows

    def __repr__(self) -> str:
        from patterns_jit.data.description import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from patterns_jit.data.description import as_html

        return as_html(self)

    @property
    def n_items(self) -> int:
        """The number of columns."""
        return self.taxonomy.n_items

    @cached_property
    def items(self) -> np.ndarray:
        """The label of each column."""
        labels = self.taxonomy.labels[: self.n_items]
        return label_array(labels.tolist()) if labels.dtype == object else read_only(labels)

    @cached_property
    def quantity(self) -> np.ndarray:
        """The quantity of each cell. Where none were given, the utilities imply them.

        :meta private:
        """
        return quantities_from_utilities(self.cells, self.n_items, self.amounts.units)

    @property
    def quantities(self) -> csr_array:
        """The read-only matrix of quantities, transactions by items."""
        cells = Rows(*map(read_only, self.cells))
        return cells.to_csr(self.n_items, read_only(self.quantity))

    @cached_property
    def amounts(self) -> Amounts:
        """The utility of each cell, in whole units."""
        return self.pricing.multiplied(self.cells)

    @cached_property
    def pricing(self) -> Pricing:
        """The same in little memory.

        :meta private:
        """
        if self.given_utilities is not None:
            return Pricing.given(self.given_utilities, self.n_items)
        return Pricing.of(self.cells, self.n_items, self.quantity, self.profits)

    @cached_property
    def total_utility(self) -> int | float:
        """The sum of the utilities of all cells."""
        return self.pricing.value(self.pricing.total)

    def at_level(self, depth: int) -> "Database":
        """The same transactions, with each item replaced by its group at a level.

        Level 1 holds the broadest groups, and the last level the plain items. An item that lies
        above the level stands for itself.
        """
        nodes = self.taxonomy.level(depth)
        if depth == self.taxonomy.n_levels:
            return self
        kept, column = np.unique(nodes, return_inverse=True)
        rows = Rows(self.cells.indptr, column.astype(np.int32)[self.cells.indices])
        cells, quantity, units = merged(rows, len(kept), self.quantity, self.amounts.units)
        assert units is not None
        utilities = self.amounts._replace(units=units)
        taxonomy = self.taxonomy.cut(depth)
        origin = self.origin.without_items()
        return Database(cells, quantity, taxonomy, utilities=utilities, origin=origin)

    def positive(self) -> "Database":
        """This database without the cells whose quantity or utility is negative."""
        kept = (self.quantity >= 0) & (self.amounts.units >= 0)
        return self._keep(kept, self.given_utilities)

    def lowered(self, positions: np.ndarray, quantity: np.ndarray) -> "Database":
        """A copy with new quantities at ascending positions. Cells lowered to 0 are removed.

        :meta private:
        """
        utilities, stays = self.given_utilities, quantity != 0
        if utilities is not None:
            utilities = in_proportion(utilities, positions, self.quantity[positions], quantity)
        kept = np.ones(len(self.quantity), bool)
        kept[positions] = stays
        result = self._keep(kept, utilities)
        result.quantity[(positions - np.cumsum(~stays))[stays]] = quantity[stays]
        result.origin = result.origin._replace(sanitized=True)
        return result

    def count(self, itemsets: Any) -> np.ndarray:
        """The number of transactions that hold each itemset. Members may be groups."""
        from patterns_jit.data.catalogue import once_each

        nodes = self.taxonomy.index.itemsets(itemsets)
        return once_each(self.covers.count, nodes, len(self.taxonomy.labels))

    def utility(self, itemsets: Any) -> np.ndarray:
        """The utility of each itemset, in the transactions that hold it. Members may be groups."""
        from patterns_jit.data.catalogue import once_each

        nodes = self.taxonomy.index.itemsets(itemsets)
        self.taxonomy.check_disjoint(nodes)
        return self.pricing.value(once_each(self.covers.utility, nodes, len(self.taxonomy.labels)))

    @cached_property
    def covers(self) -> "Covers":
        """The transactions of each item and group.

        :meta private:
        """
        from patterns_jit.data.covers import Covers

        return Covers(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # What is cached can be computed again, and may be larger than the data.
        state = {name: getattr(self, name) for name in ("profits", "given_utilities", "origin")}
        return Database, (self.cells, self.quantity, self.taxonomy), state

    def __sizeof__(self) -> int:
        # Dask moves partitions to disk by this figure.
        given = self.given_utilities or ()
        return sum(array.nbytes for array in (*self.cells, self.quantity, *given[:1]))

    def _keep(self, mask: np.ndarray, utilities: Amounts | None) -> "Database":
        cells = self.cells.keep(mask)
        return Database(
            cells,
            self.quantity[mask],
            self.taxonomy,
            profits=self.profits,
            utilities=utilities and utilities._replace(units=utilities.units[mask]),
            origin=self.origin.within(cells, self.n_items),
        )


def require_database(value: Any) -> Database:
    if hasattr(value, "partitions") and hasattr(value, "collect"):
        raise InputError("this task cannot run on partitions; if they fit here, use db.collect()")
    if not isinstance(value, Database):
        raise InputError(
            f"expected a Database, not {type(value).__name__}; make one with pj.read, or with "
            "Database.from_transactions, from_table, from_matrix or from_categorical"
        )
    return value
