"""A database as a table of receipt lines again."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from patterns_jit.data.amounts import MOST_DECIMALS
from patterns_jit.data.cells import follow_quantities
from patterns_jit.data.database import Database
from patterns_jit.data.origin import TableForm


def receipt_lines(database: Database) -> pd.DataFrame:
    """The cells, in the columns of the table that they came from, or else in plain ones."""
    form = database.origin.table or _plain_form(database)
    roles = dict(form.roles)
    implied = follow_quantities(database.given_utilities, database.quantity)
    if not implied and not roles.keys() & {"profit", "utility"}:
        roles |= {"quantity": roles.get("quantity", "quantity"), "utility": "utility"}
    cells, values = _lines(database, roles)
    owners, items = database.cells.owners()[cells], database.cells.indices[cells]
    columns = {roles["transaction"]: form.transactions.take(owners)}
    if form.by_item is None:
        columns[roles["item"]] = pd.Index(database.items, tupleize_cols=False).take(items)
    else:
        columns |= _taken(form.by_item, items)
    if form.by_cell is not None:
        keys = owners * database.n_items + items
        columns |= _taken(form.by_cell, form.by_cell.index.searchsorted(keys))
    for role, array in values.items():
        columns[roles[role]] = _typed(array, form.types.get(roles[role]))
    order = [name for name in dict.fromkeys([*form.types, *columns]) if name in columns]
    frame = pd.DataFrame({name: columns[name] for name in order}, copy=False)
    for name in frame.select_dtypes("category"):  # they would name what hiding removed
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame


def _plain_form(database: Database) -> TableForm:
    roles = ["transaction", "item"]
    priced = database.profits is not None or database.given_utilities is not None
    if priced or (database.quantity != 1).any():
        roles += ["quantity", "utility"] if priced else ["quantity"]
    return TableForm("pandas", {}, {role: role for role in roles}, pd.Index(range(len(database))))


def _lines(database: Database, roles: dict[str, Hashable]) -> tuple[np.ndarray, dict[str, Any]]:
    """The cell of each line, and the lines' numbers by role. Most cells make one line."""
    quantity, amounts = database.quantity, database.amounts
    cells, values = np.arange(len(quantity)), {}
    if "quantity" not in roles and "utility" not in roles:
        cells = np.repeat(cells, quantity)  # each line counted as one unit
    if "profit" in roles:
        # Units bought and returned at another price leave a utility and no quantity, which no
        # price can express. They go back as one unit bought for that much and returned for nothing.
        spent = quantity == 0
        if spent.any():
            cells = np.repeat(cells, 1 + spent)
        returns = spent[cells] & (np.diff(cells, prepend=-1) == 0)
        quantity = np.where(spent, 1, quantity)
        price = amounts.value(amounts.units / quantity)
        rounded = price.round(MOST_DECIMALS)  # dividing by a weight can leave noise
        price = np.where(np.isclose(rounded, price, rtol=1e-15, atol=0), rounded, price)
        values["profit"] = np.where(returns, 0, price[cells])
        values["quantity"] = np.where(returns, -1, quantity[cells])
    else:
        values = {"quantity": quantity[cells], "utility": amounts.value(amounts.units[cells])}
    return cells, {role: array for role, array in values.items() if role in roles}


def _taken(frame: pd.DataFrame, rows: np.ndarray) -> dict[Hashable, Any]:
    return {name: column.array.take(rows) for name, column in frame.items()}


def _typed(values: np.ndarray, dtype: Any) -> Any:
    """`values` in the type that their column had, if that holds them."""
    numpy_type: Any = getattr(dtype, "numpy_dtype", dtype)
    if not isinstance(numpy_type, np.dtype) or numpy_type.kind not in "iuf":
        return values
    with np.errstate(all="ignore"):
        cast = values.astype(numpy_type)
    return pd.array(cast, dtype) if (cast == values).all() else values
