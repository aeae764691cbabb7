"""Frames of pandas, Polars and Arrow, and their columns. The work on them is done in pandas."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from patterns_jit.data.labels import in_label_order
from patterns_jit.data.rows import read_only
from patterns_jit.errors import InputError

_SAMPLE_ROWS = 1000


class Coded(NamedTuple):
    """A column, as the position of each row among its distinct values, or -1 if it has none."""

    codes: np.ndarray
    #: In the order in which they first occur.
    values: pd.Index

    def expanded(self) -> Any:
        return self.values.array.take(self.codes, allow_fill=True)

    def categories(self) -> list[Any]:
        """The values, with None for blank ones and, last, for the code -1."""
        return [*map(_category, self.values.tolist()), None]


def column_names(frame: Any) -> list[Hashable]:
    return list(frame.columns if isinstance(frame, pd.DataFrame) else _wrapped(frame).columns)


def as_pandas(frame: Any, names: Sequence[Hashable]) -> tuple[pd.DataFrame, str]:
    """At least some columns of any frame, and the name of the library that it belongs to."""
    if isinstance(frame, pd.DataFrame):
        return frame, "pandas"
    wrapped = _wrapped(frame)
    arrow = wrapped.select(names).to_arrow()
    converted = arrow.to_pandas(types_mapper=_keeping_type, ignore_metadata=True)
    return converted, str(wrapped.implementation)


def in_library(frame: pd.DataFrame, library: str) -> Any:
    """The reverse of `as_pandas`."""
    if library == "pandas":
        return frame
    import narwhals as nw

    backend: Any = library
    return nw.from_arrow(as_arrow(frame), backend=backend).to_native()


def as_arrow(frame: pd.DataFrame) -> Any:
    """An Arrow table. A column that mixes types, or has integers past 64 bits, becomes text."""
    import pyarrow as pa

    def array(column: pd.Series) -> Any:
        if not pd.api.types.infer_dtype(column).startswith("mixed"):
            with suppress(OverflowError):
                return pa.array(column, from_pandas=True)
        return pa.array(column.map(str, na_action="ignore"), from_pandas=True)

    return pa.table({str(name): array(column) for name, column in frame.items()})


def _wrapped(frame: Any) -> Any:
    import narwhals as nw

    try:
        return nw.from_native(frame, eager_only=True)
    except TypeError:
        raise InputError(
            f"expected a pandas, Polars or Arrow table in memory, not {type(frame).__name__}; "
            "read a file with pj.read, and collect a lazy frame first"
        ) from None


def _keeping_type(arrow_type: Any) -> Any:
    import pyarrow as pa

    return None if pa.types.is_dictionary(arrow_type) else pd.ArrowDtype(arrow_type)


def factorized(column: pd.Series) -> Coded:
    try:
        codes, values = _of_objects(column) if column.dtype == object else column.factorize()
    except (TypeError, NotImplementedError):
        raise InputError(
            f"column {column.name!r} must hold one label in each row; "
            "for lists of labels, use from_transactions"
        ) from None
    if values.dtype.kind == "f":  # Arrow tells NaN from null, but both are missing
        codes[np.isin(codes, np.flatnonzero(np.isnan(values.to_numpy(float))))] = -1
    if values.dtype == object and values.inferred_type == "mixed-integer":
        # pandas reads a large file in parts, so one label may come as both 7 and "7".
        same, _ = pd.factorize(
            values.map(lambda value: str(value) if type(value) is int else value)
        )
        return Coded(np.append(same, -1)[codes], values[np.unique(same, return_index=True)[1]])
    return Coded(codes, values)


def _of_objects(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Unless told, pandas makes room for a value in each row, which takes a third of its time."""
    objects = column.to_numpy()
    sample = objects[:: len(objects) // _SAMPLE_ROWS + 1]
    few = len(set(sample)) < 0.9 * len(sample)
    codes, values = pd.factorize(objects, size_hint=10 * len(sample) if few else None)
    return codes, pd.Index(values, object, tupleize_cols=False)


def sorted_labels(values: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """As `in_label_order`. Text that Arrow holds is sorted before it becomes Python objects."""
    if values.dtype == object or not pd.api.types.is_string_dtype(values.dtype):
        return in_label_order(values.tolist())
    order = values.argsort()
    positions = np.empty(len(values), np.int32)
    positions[order] = np.arange(len(values))
    return read_only(values.take(order).to_numpy(object)), positions


def factorized_runs(column: pd.Series) -> Coded:
    """As `factorized`, and quicker where most rows repeat the one before, as ids do."""
    if isinstance(column.dtype, np.dtype):
        values = column.to_numpy()
        with suppress(TypeError, ValueError):  # values such as pd.NA do not compare
            if 2 * len(run_starts(sample := values[:_SAMPLE_ROWS])) < len(sample):
                codes, distinct = factorized(column.take(starts := run_starts(values)))
                lengths = np.diff(starts, append=len(values))
                return Coded(np.repeat(codes.astype(np.int32), lengths), distinct)
    return factorized(column)


def run_starts(values: np.ndarray) -> np.ndarray:
    return np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)


def _category(value: Any) -> Any:
    if isinstance(value, float):  # a gap turns a pandas column of integers into floats
        return None if value != value else int(value) if value.is_integer() else value
    return None if isinstance(value, str) and not value.strip() else value
