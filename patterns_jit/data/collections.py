"""Entries from Python's own collections."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import Any

import numpy as np

from patterns_jit.data.labels import in_label_order, is_missing
from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError


def transaction_entries(rows: Iterable[Any]) -> tuple[Rows, np.ndarray, list[Any] | None]:
    """Rows of item positions, the items' labels and, where any row gives them, the quantities."""
    if hasattr(rows, "columns"):
        raise InputError("for a frame, use from_table, from_matrix or from_categorical")
    if isinstance(rows, Mapping):
        raise InputError("a mapping would give its keys as transactions; pass its .values()")
    if isinstance(rows, np.ndarray) and rows.dtype == bool:
        raise InputError("for a matrix of truth values, use from_matrix")
    if hasattr(rows, "to_pylist"):  # Arrow's own scalars would become the labels
        rows = rows.to_pylist()
    labels: list[Any] = []
    quantity: list[Any] = []
    ends = [0]
    for row in rows:
        if type(row) is not list:
            if isinstance(row, str | bytes) or not isinstance(row, Iterable):
                raise InputError(
                    f"transaction {len(ends) - 1} is {row!r}, not a collection of labels"
                )
            if isinstance(row, Mapping):
                quantity.extend(repeat(1, len(labels) - len(quantity)))
                quantity.extend(row.values())
        labels.extend(row)
        ends.append(len(labels))
    if quantity:
        quantity.extend(repeat(1, len(labels) - len(quantity)))
    try:
        distinct = list(dict.fromkeys(labels))
    except TypeError as error:
        raise InputError(f"labels must be hashable, like text or numbers: {error}") from None
    if missing := [label for label in distinct if is_missing(label)]:
        raise InputError(f"a label is missing ({missing[0]!r}); drop such entries first")
    items, positions = in_label_order(distinct)
    column = dict(zip(distinct, positions.tolist(), strict=True))
    entries = np.fromiter(map(column.__getitem__, labels), np.int32, len(labels))
    return Rows.of(np.array(ends), entries), items, quantity or None
