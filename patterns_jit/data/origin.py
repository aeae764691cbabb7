"""Where a database came from, so that it can be given back in the same form."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows


class TableForm(NamedTuple):
    """What a table of receipt lines had beside its cells."""

    library: str
    #: The pandas type of each column, in the table's order.
    types: Mapping[Hashable, Any]
    #: The column that was named as ``transaction``, ``item``, ``quantity`` and so on.
    roles: Mapping[str, Hashable]
    #: The user's id of each transaction, as a pandas index.
    transactions: Any
    #: A frame with each item's label and groups.
    by_item: Any = None
    #: A frame of the columns to keep, indexed by ``transaction * n_items + item``.
    by_cell: Any = None


class Origin(NamedTuple):
    format: str | None = None
    table: TableForm | None = None
    #: How the text of a file was written.
    encoding: str | None = None
    separator: str = ","
    decimal: str = "."
    #: The time field of each transaction of an SPMF file.
    times: np.ndarray | None = None
    #: The labels of a file that has @ITEM lines, and Arrow's text of the number of each.
    numbers: tuple[np.ndarray, Any] | None = None
    #: The header of a CSV file of records, whose items are ``column=value``.
    columns: Sequence[Hashable] | None = None
    #: Whether hiding made it, so that a format which drops amounts would show the secrets.
    sanitized: bool = False

    def within(self, cells: Rows, n_items: int) -> "Origin":
        """Without what was kept for other cells: a pickle would tell which were removed."""
        if self.table is None or (kept := self.table.by_cell) is None:
            return self
        rows = kept.index.searchsorted(cells.owners() * n_items + cells.indices)
        return self._replace(table=self.table._replace(by_cell=kept.take(rows)))

    def without_items(self) -> "Origin":
        """What still holds when the items are replaced by their groups."""
        table = self.table and self.table._replace(by_item=None, by_cell=None)
        return self._replace(table=table, columns=None)


NOWHERE = Origin()
