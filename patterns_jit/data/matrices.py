"""Entries from matrices and one-hot frames, dense or sparse."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array, issparse

from patterns_jit.data.amounts import numbers
from patterns_jit.data.labels import check_distinct, is_missing, label_array
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.runner import spans
from patterns_jit.errors import InputError

_BLOCK_CELLS = 2**22


def matrix_entries(matrix: Any, items: Any) -> tuple[Rows, np.ndarray, np.ndarray]:
    """The rows of the cells that are present, the columns' labels and the cells' quantities."""
    if hasattr(matrix, "columns"):
        names, sparse = _from_frame(matrix)
    else:
        sparse = _from_sparse(matrix) if issparse(matrix) else _from_dense(matrix)
        names = list(range(sparse.shape[1]))
    labels = label_array(names if items is None else items)
    if len(labels) != sparse.shape[1]:
        raise InputError(f"items has {len(labels)} labels for {sparse.shape[1]} columns")
    if labels.dtype == object and any(map(is_missing, labels)):
        raise InputError("a column's label is missing")
    check_distinct(labels)
    return Rows.of(sparse.indptr, sparse.indices), labels, sparse.data


def _check_shape(matrix: Any) -> None:
    if matrix.ndim != 2:
        raise InputError(f"a matrix has two dimensions, transactions by items, not {matrix.ndim}")


def _from_sparse(matrix: Any) -> csr_array:
    _check_shape(matrix)
    sparse = csr_array(matrix, copy=True)
    sparse.data[~_present(sparse.data)] = 0
    sparse.eliminate_zeros()
    return sparse


def _from_dense(matrix: Any) -> csr_array:
    try:
        array = np.asarray(np.ma.filled(matrix, 0))
    except ValueError:
        raise InputError("the rows differ in length; for baskets, use from_transactions") from None
    _check_shape(array)
    n_rows, n_columns = array.shape
    lengths, columns, values = [], [], []
    for start, stop in spans(n_rows, _BLOCK_CELLS // max(n_columns, 1) + 1) or [(0, 0)]:
        block = array[start:stop].ravel()
        found = np.flatnonzero(_present(block))
        lengths.append(np.diff(np.searchsorted(found, np.arange(stop - start + 1) * n_columns)))
        columns.append((found % max(n_columns, 1)).astype(np.int32))
        values.append(numbers(block[found], "quantities"))
    rows = Rows.from_lengths(np.concatenate(lengths), np.concatenate(columns))
    return rows.to_csr(n_columns, np.concatenate(values))


def _from_frame(frame: Any) -> tuple[list[Any], csr_array]:
    names, rows, values = [], [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for name, positions, column in _columns(frame):
        found = np.flatnonzero(_present(column))
        names.append(name)
        rows.append((found if positions is None else positions[found]).astype(np.int32))
        values.append(numbers(column[found], f"the quantities in column {name!r}"))
    indptr = offsets([len(found) for found in rows[1:]])
    shape = len(frame), len(names)
    return names, csc_array((np.concatenate(values), np.concatenate(rows), indptr), shape).tocsr()


def _columns(frame: Any) -> Iterator[tuple[Any, np.ndarray | None, np.ndarray]]:
    """Each column's name, the rows that it stores (None for all), and their values."""
    if not hasattr(frame, "iloc"):
        import narwhals as nw

        for series in nw.from_native(frame, eager_only=True).iter_columns():
            gapped = series.dtype == nw.Boolean and series.null_count()
            yield series.name, None, (series.fill_null(False) if gapped else series).to_numpy()
        return
    for name, series in frame.items():
        stored = series.array
        if hasattr(stored, "sp_index") and (is_missing(stored.fill_value) or not stored.fill_value):
            yield name, stored.sp_index.indices, stored.sp_values
        elif series.dtype.kind == "b" and series.hasnans:  # NumPy would get Python objects
            yield name, None, stored.to_numpy(bool, na_value=False)
        else:
            yield name, None, np.asarray(stored)


def _present(values: np.ndarray) -> np.ndarray:
    if values.dtype == object:
        return np.array([not is_missing(value) and value != 0 for value in values], bool)
    if values.dtype == bool:
        return values
    return (values != 0) & ~np.isnan(values) if values.dtype.kind == "f" else values != 0
