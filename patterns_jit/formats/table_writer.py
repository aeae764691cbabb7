"""Databases as CSV and Parquet tables."""

from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_string_dtype

from patterns_jit.data.database import Database
from patterns_jit.data.escaping import guarded
from patterns_jit.data.frames import as_arrow, factorized
from patterns_jit.data.receipts import receipt_lines
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import spans
from patterns_jit.formats.arrow_labels import mended
from patterns_jit.formats.delimited import SEPARATORS
from patterns_jit.formats.lines import (
    as_lines,
    batches,
    csv_cell,
    glued,
    joined,
    number_texts,
    picked,
    texts,
    write_batches,
)

_BATCH_ROWS = 2**18
_PLAIN_CELL = r"\w([\w ./-]*\w)?"


def write_parquet_table(database: Database, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    if (names := database.origin.columns) is None:
        frame = receipt_lines(database)
    else:
        values, grid = _records(database, names)
        frame = pd.DataFrame(dict(zip(names, map(values.take, grid.T), strict=True)))
    pq.write_table(as_arrow(frame), file)


def write_csv_table(database: Database, file: IO[bytes], separator: str) -> None:
    if (names := database.origin.columns) is None:
        _write_lines(receipt_lines(database), file, separator, database.origin.decimal)
    else:
        _write_records(database, names, file, separator)


def _write_lines(frame: pd.DataFrame, file: IO[bytes], separator: str, decimal: str) -> None:
    file.write(_header(frame.columns, separator))

    def lines(start: int, stop: int) -> memoryview:
        columns = [_cells(column, separator, decimal) for _, column in frame[start:stop].items()]
        return as_lines(*[part for column in columns for part in (separator, column)][1:])

    write_batches(file, lines, spans(len(frame), _BATCH_ROWS))


def _write_records(database: Database, names: Any, file: IO[bytes], separator: str) -> None:
    """All columns are text, so they are written as one. There may be many thousands."""
    values, grid = _records(database, names)
    cells = _cells(pd.Series(values), separator, database.origin.decimal)
    rows = Rows.from_lengths(np.full(len(grid), len(names)), grid.ravel())
    file.write(_header(names, separator))

    def lines(start: int, stop: int) -> memoryview:
        part = rows.span(start, stop)
        return as_lines(joined(part, picked(cells, part.indices), separator))

    write_batches(file, lines, batches(rows))


def _records(database: Database, names: Any) -> tuple[Any, np.ndarray]:
    """Each item's value and then a gap, and a grid of positions among them, rows by columns.

    Records go back as records, with a gap where an item was removed.
    """
    parts = [label.partition("=") for label in database.items.tolist()]
    column = pd.Index(names).get_indexer(pd.Index([part[0] for part in parts]))
    grid, cells = np.full((len(database), len(names)), len(parts), np.int32), database.cells
    grid[cells.owners(), column[cells.indices]] = cells.indices
    return pd.array([*(part[2] for part in parts), None], "string"), grid


def _header(names: Any, separator: str) -> bytes:
    return f"{separator.join(csv_cell(guarded(name), separator) for name in names)}\n".encode()


def _cells(column: pd.Series, separator: str, decimal: str) -> Any:
    def cell(value: Any) -> str:
        return csv_cell(guarded(value), separator)

    codes, values = factorized(column)
    if isinstance(values.array, pd.arrays.ArrowExtensionArray) and is_string_dtype(values.dtype):
        plain = _PLAIN_CELL if separator in SEPARATORS else ""
        strings = values.array.__arrow_array__().combine_chunks()
        cells = mended(strings, plain, cell)
    elif values.dtype.kind not in "iuf":
        cells = texts(map(cell, values.tolist()))
    else:
        cells = pc.replace_substring(number_texts(values.to_numpy()), ".", decimal)
        cells = glued('"', cells, '"') if decimal == separator else cells
    return picked(pa.concat_arrays([cells, texts([""])]), np.where(codes < 0, len(cells), codes))
