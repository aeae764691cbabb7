"""Databases from frames: of receipt lines, and of categories."""

from collections.abc import Callable, Hashable
from typing import Any, Protocol

import numpy as np
import pandas as pd

from patterns_jit.data import frames
from patterns_jit.data.amounts import SUM_LIMIT, Amounts, numbers
from patterns_jit.data.columns import Columns
from patterns_jit.data.database import Database
from patterns_jit.data.hierarchy import completed, taxonomy_of_paths
from patterns_jit.data.labels import check_distinct, in_label_order, label_array
from patterns_jit.data.lookups import Lookup
from patterns_jit.data.origin import Origin, TableForm
from patterns_jit.data.rows import Rows, offsets, read_only
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError


class Table(Protocol):
    """The columns of a frame or of a file, each in the form in which it is needed."""

    library: str
    names: list[Hashable]
    #: The pandas type of each column, in the table's order.
    types: dict[Hashable, Any]

    def __len__(self) -> int: ...

    def column(self, name: Hashable) -> pd.Series: ...

    def coded(self, name: Hashable) -> frames.Coded: ...

    def numbers(self, name: Hashable) -> np.ndarray: ...

    def place(self, row: int) -> str:
        """The position of a row, for a message."""


class _Frame:
    def __init__(self, frame: Any, names: list[Hashable], place: Callable[[int], str]) -> None:
        self._frame, self.library = frames.as_pandas(frame, names)
        self.names, self._place, types = names, place, dict(self._frame.dtypes.items())
        self.types = {name: types[name] for name in names}

    def __len__(self) -> int:
        return len(self._frame)

    def column(self, name: Hashable) -> pd.Series:
        return self._frame[name]

    def coded(self, name: Hashable) -> frames.Coded:
        return frames.factorized_runs(self._frame[name])

    def numbers(self, name: Hashable) -> np.ndarray:
        _check_filled(self, name, self._frame[name].isna().to_numpy())
        # Being read-only, the frame's own array is copied and never taken over.
        return numbers(read_only(self._frame[name].to_numpy()), f"the values of column {name!r}")

    def place(self, row: int) -> str:
        return self._place(row)


def _check_filled(table: Table, name: Hashable, missing: np.ndarray) -> None:
    if missing.any():
        raise InputError(
            f"{table.place(int(missing.argmax()))}: column {name!r} has no value; fill or drop "
            f"such rows, of which there are {missing.sum():,}"
        )


def table_database(
    frame: Any,
    columns: Columns,
    profits: Lookup,
    taxonomy: Lookup | Taxonomy,
    place: Callable[[int], str] = "row {}".format,
) -> Database:
    """The database of a frame of receipt lines. `place` words the position of a row in errors."""
    names = frames.column_names(frame)
    columns = columns.among(names)
    table = _Frame(frame, [name for name in names if name in columns.names], place)
    return lines_database(table, columns, profits, taxonomy)


def lines_database(
    table: Table, columns: Columns, profits: Lookup, taxonomy: Lookup | Taxonomy
) -> Database:
    (owners, ids), entries, items, by_item = _keys(table, columns)
    if columns.groups:
        groups = {name: table.coded(name) for name in columns.groups}
        entries, taxonomy, by_item = _hierarchy(groups, entries, by_item)
        items = label_array(taxonomy.labels[: taxonomy.n_items])
    form = TableForm(table.library, table.types, columns.roles, ids, by_item)
    if columns.keep:
        cells, first = np.unique(owners * np.int64(len(items)) + entries, return_index=True)
        kept = {name: table.column(name).take(first).set_axis(cells) for name in columns.keep}
        form = form._replace(by_cell=pd.DataFrame(kept))
    quantity, utility = _amounts(table, columns)
    indptr, order = _together(owners, len(ids))
    entries, quantity = entries[order], None if quantity is None else quantity[order]
    utility = utility and utility._replace(units=utility.units[order])
    del owners, order  # merging the lines takes the most memory
    return Database.from_entries(
        Rows.of(indptr, entries),
        items,
        quantity=quantity,
        utility=utility,
        profits=profits,
        taxonomy=taxonomy,
        origin=Origin("table", table=form),
    )


def _keys(table: Table, columns: Columns) -> tuple[frames.Coded, np.ndarray, np.ndarray, Any]:
    """The transactions, each row's position among the items, the items, and a frame of them."""
    keys = [columns.item, columns.transaction]  # the longer job first: pandas lets go of the GIL
    (codes, labels), ids = Runner(progress=False).map(table.coded, keys, label="coding")
    _check_filled(table, columns.transaction, ids.codes < 0)
    _check_filled(table, columns.item, codes < 0)
    items, positions = frames.sorted_labels(labels)
    by_item = pd.DataFrame({columns.item: labels.take(_a_row_of_each(positions, len(items)))})
    return ids, positions[codes], items, by_item


def _together(owners: np.ndarray, n_ids: int) -> tuple[np.ndarray, np.ndarray | slice]:
    """Where each transaction starts, in the order of the rows that brings its lines together."""
    runs = Rows(np.append(frames.run_starts(owners), len(owners)), owners)
    if runs.n_rows == n_ids or not n_ids:
        return runs.indptr[: n_ids + 1], slice(None)
    one_each = Rows.of(np.arange(runs.n_rows + 1), owners[runs.indptr[:-1]])
    by_owner = one_each.to_csr(n_ids).tocsc()  # transposing sorts the runs in linear time
    return offsets(runs.lengths[by_owner.indices])[by_owner.indptr], runs.entries(by_owner.indices)


def _amounts(table: Table, columns: Columns) -> tuple[np.ndarray | None, Amounts | None]:
    """The quantity and the utility of each row, as far as the table has them."""
    quantity = None if columns.quantity is None else table.numbers(columns.quantity)
    if columns.profit is None:
        given = columns.utility is not None
        return quantity, Amounts.of(table.numbers(columns.utility)) if given else None
    price = table.numbers(columns.profit)
    quantity = np.ones(len(price), np.int32) if quantity is None else quantity
    units, decimals = unit = Amounts.of(price)
    if quantity.dtype.kind == "i" and np.array_equal(unit.value(units), price):
        sizes = np.einsum("i,i", np.abs(units), np.abs(quantity), dtype=np.float64)
        if sizes < SUM_LIMIT:
            return quantity, Amounts(np.multiply(units, quantity, out=units), decimals)
    total = np.multiply(quantity, price, dtype=np.float64)
    # A price such as 10 / 3 is rounded once it is multiplied. One unit less must be exact too.
    return quantity, Amounts.of(numbers(total, "utilities"), wanted=decimals)


def _a_row_of_each(codes: np.ndarray, n_codes: int) -> np.ndarray:
    rows = np.zeros(n_codes, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def _hierarchy(
    groups: dict[Hashable, frames.Coded], entries: np.ndarray, by_item: pd.DataFrame
) -> tuple[np.ndarray, Taxonomy, pd.DataFrame]:
    """Each row's item, the taxonomy and `by_item`, once items are told apart by their groups."""
    levels = [(coded.codes, coded.categories()) for coded in groups.values()]
    places = np.zeros(len(entries), np.int64)
    for codes, values in levels:
        places, distinct = pd.factorize(places * len(values) + codes + 1)
    rows = _a_row_of_each(places, len(distinct))
    named = ([values[code] for code in codes[rows].tolist()] for codes, values in levels)
    pair_of_row, pairs = pd.factorize(entries.astype(np.int64) * len(rows) + places)
    items, places = np.divmod(pairs, len(rows))
    places, paths = completed(items, places, list(zip(*named, strict=True)))
    leaves, leaf_of_pair = np.unique(items * len(paths) + places, return_inverse=True)
    items, places = np.divmod(leaves, len(paths))
    by_item = by_item.take(items).reset_index(drop=True)
    taxonomy = taxonomy_of_paths(by_item.iloc[:, 0].tolist(), places, paths, list(groups))
    for depth, (name, (_, values)) in enumerate(zip(groups, levels, strict=True)):
        code_of = {value: code for code, value in enumerate(values)} | {None: -1}
        codes = np.array([code_of[path[depth]] for path in paths], int)
        by_item[name] = groups[name]._replace(codes=codes[places]).expanded()
    return leaf_of_pair.astype(np.int32)[pair_of_row], taxonomy, by_item


def categorical_database(frame: Any, profits: Lookup, taxonomy: Lookup) -> Database:
    names = frames.column_names(frame)
    return records_database(_Frame(frame, names, str), profits, taxonomy)


def records_database(table: Table, profits: Lookup, taxonomy: Lookup) -> Database:
    """One transaction for each row, with an item ``column=value`` for each value it has."""
    check_distinct(label_array(table.names))
    code: dict[Hashable, int] = {}
    entries = np.empty((len(table.names), len(table)), np.int32)
    # In the order of their labels, so that the rows come out sorted.
    for at, name in enumerate(sorted(table.names, key="{}=".format)):
        column = table.coded(name)
        values = column.categories()
        known = [-1 if v is None else code.setdefault(f"{name}={v}", len(code)) for v in values]
        entries[at] = np.array(known, np.int32)[column.codes]
    items, positions = in_label_order(list(code))
    present = entries.T >= 0
    rows = Rows.from_lengths(present.sum(axis=1), positions[entries.T[present]])
    return Database.from_entries(rows, items, profits=profits, taxonomy=taxonomy)
