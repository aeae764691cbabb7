"""Databases from frames: of receipt lines, and of categories."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from patterns_jit.data import frames
from patterns_jit.data.amounts import SUM_LIMIT, Amounts, numbers
from patterns_jit.data.database import Database
from patterns_jit.data.hierarchy import completed, taxonomy_of_paths
from patterns_jit.data.labels import check_distinct, in_label_order, label_array
from patterns_jit.data.lookups import Lookup
from patterns_jit.data.origin import Origin, TableForm
from patterns_jit.data.rows import Rows, read_only
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError, listing


class Columns(NamedTuple):
    """The names of the columns that a table is read by."""

    transaction: Hashable
    item: Hashable
    quantity: Hashable = None
    profit: Hashable = None
    utility: Hashable = None
    groups: Sequence[Hashable] = ()
    keep: Sequence[Hashable] = ()

    @classmethod
    def of(cls, taxonomy: Any, keep: Any = (), **roles: Any) -> tuple["Columns", Lookup]:
        """The columns that a user named, and `taxonomy` unless it is a list of columns."""
        if roles.get("transaction") is None or roles.get("item") is None:
            raise InputError("a table needs the names of two columns: transaction= and item=")
        if roles.get("profit") is not None and roles.get("utility") is not None:
            raise InputError("give profit (unit values) or utility (line totals), not both")
        listed = isinstance(taxonomy, list | tuple)
        keep = [keep] if isinstance(keep, str) else list(keep or ())
        return cls(**roles, groups=taxonomy if listed else (), keep=keep), (
            None if listed else taxonomy
        )

    @property
    def roles(self) -> dict[str, Hashable]:
        """The name of each single column that is given."""
        single = zip(self._fields[:5], self, strict=False)
        return {role: name for role, name in single if name is not None}

    @property
    def names(self) -> list[Hashable]:
        return [*self.roles.values(), *self.groups, *self.keep]

    def among(self, names: Sequence[Hashable]) -> "Columns":
        """These columns, spelled as in `names`."""

        def spelled(name: Hashable) -> Hashable:
            return names[frames.find_column(name, names)]

        roles: Any = {role: spelled(name) for role, name in self.roles.items()}
        groups, keep = list(map(spelled, self.groups)), list(map(spelled, self.keep))
        found = Columns(**roles, groups=groups, keep=keep)
        if repeated := {name for name in found.names if found.names.count(name) > 1}:
            raise InputError(f"a column can be named only once, but {listing(repeated)} is not")
        return found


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
    frame, library = frames.as_pandas(frame, [name for name in names if name in columns.names])

    def check(name: Hashable, missing: np.ndarray) -> None:
        if missing.any():
            raise InputError(
                f"{place(int(missing.argmax()))}: column {name!r} has no value; fill or drop "
                f"such rows, of which there are {missing.sum():,}"
            )

    jobs = [
        partial(frames.factorized_runs, frame[columns.transaction]),
        partial(frames.factorized, frame[columns.item]),
    ]
    (owners, ids), (codes, labels) = Runner(progress=False).map(call, jobs, label="coding")
    check(columns.transaction, owners < 0)
    check(columns.item, codes < 0)
    values = {}
    for role in columns.roles.keys() - {"transaction", "item"}:
        column = frame[columns.roles[role]]
        check(column.name, column.isna().to_numpy())
        # Being read-only, the frame's own array is copied and never taken over.
        values[role] = numbers(
            read_only(column.to_numpy()), f"the values of column {column.name!r}"
        )

    items, positions = frames.sorted_labels(labels)
    entries = positions.take(codes)
    by_item = pd.DataFrame({columns.item: labels.take(_a_row_of_each(positions, len(items)))})
    if columns.groups:
        entries, taxonomy, by_item = _hierarchy(frame[list(columns.groups)], entries, by_item)
        items = label_array(taxonomy.labels[: taxonomy.n_items])

    form = TableForm(library, dict(frame.dtypes), columns.roles, ids, by_item)
    if columns.keep:
        cells, first = np.unique(owners * len(items) + entries, return_index=True)
        form = form._replace(by_cell=frame[list(columns.keep)].take(first).set_axis(cells))
    decimals = 0
    if "profit" in values:
        decimals = Amounts.of(values["profit"]).decimals  # one unit less must be exact too
        if "quantity" not in values:
            values["quantity"] = np.ones(len(entries), np.int32)
        values["utility"] = _product(values["quantity"], values.pop("profit"))
    if (owners[1:] < owners[:-1]).any():  # bring the lines of each transaction together
        order = np.argsort(owners, kind="stable")
        owners, entries = owners.take(order), entries.take(order)
        values = {role: array.take(order) for role, array in values.items()}
    return Database.from_entries(
        Rows.of(np.searchsorted(owners, np.arange(len(ids) + 1)), entries),
        items,
        **values,
        decimals=decimals,
        profits=profits,
        taxonomy=taxonomy,
        origin=Origin("table", table=form),
    )


def _a_row_of_each(codes: np.ndarray, n_codes: int) -> np.ndarray:
    rows = np.zeros(n_codes, np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def _product(quantity: np.ndarray, price: np.ndarray) -> np.ndarray:
    product = np.multiply(quantity, price, dtype=np.float64)
    whole = quantity.dtype.kind == price.dtype.kind == "i"
    if whole and np.abs(product).max(initial=0) < SUM_LIMIT:
        return np.multiply(quantity, price, dtype=np.int64)
    return product


def _hierarchy(
    groups: pd.DataFrame, entries: np.ndarray, by_item: pd.DataFrame
) -> tuple[np.ndarray, Taxonomy, pd.DataFrame]:
    """Each row's item, the taxonomy and `by_item`, once items are told apart by their groups."""
    levels = [frames.categories(column) for _, column in groups.items()]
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
    for depth, (name, (codes, values)) in enumerate(zip(groups, levels, strict=True)):
        row_of = dict(zip(values, _a_row_of_each(codes, len(values)).tolist(), strict=True))
        taken = np.array(
            [-1 if path[depth] is None else row_of[path[depth]] for path in paths], int
        )
        by_item[name] = groups[name].array.take(taken[places], allow_fill=True)
    return leaf_of_pair.astype(np.int32)[pair_of_row], taxonomy, by_item


def categorical_database(frame: Any, profits: Lookup, taxonomy: Lookup) -> Database:
    """One transaction for each row, with an item ``column=value`` for each value it has."""
    if not isinstance(frame, pd.DataFrame):
        frame, _ = frames.as_pandas(frame, frames.column_names(frame))
    check_distinct(label_array(frame.columns))
    code: dict[Hashable, int] = {}
    entries = np.empty(frame.shape[::-1], np.int32)
    # In the order of their labels, so that the rows come out sorted.
    for at, name in enumerate(sorted(frame.columns, key="{}=".format)):
        codes, values = frames.categories(frame[name])
        known = [-1 if v is None else code.setdefault(f"{name}={v}", len(code)) for v in values]
        entries[at] = np.array(known, np.int32)[codes]
    items, positions = in_label_order(list(code))
    present = entries.T >= 0
    rows = Rows.from_lengths(present.sum(axis=1), positions[entries.T[present]])
    return Database.from_entries(rows, items, profits=profits, taxonomy=taxonomy)
