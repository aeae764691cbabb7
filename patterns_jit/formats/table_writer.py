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
from patterns_jit.engine.runner import spans
from patterns_jit.formats.arrow_labels import mended
from patterns_jit.formats.delimited import SEPARATORS
from patterns_jit.formats.lines import (
    as_lines,
    csv_cell,
    glued,
    number_texts,
    picked,
    texts,
    write_batches,
)

_BATCH_ROWS = 2**18
_PLAIN_CELL = r"\w([\w ./-]*\w)?"


def write_parquet_table(database: Database, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    pq.write_table(as_arrow(_frame(database)), file)


def write_csv_table(database: Database, file: IO[bytes], separator: str) -> None:
    frame, decimal = _frame(database), database.origin.decimal
    header = separator.join(csv_cell(guarded(name), separator) for name in frame.columns)
    file.write(f"{header}\n".encode())

    def lines(start: int, stop: int) -> memoryview:
        columns = [_cells(column, separator, decimal) for _, column in frame[start:stop].items()]
        return as_lines(*[part for column in columns for part in (separator, column)][1:])

    write_batches(file, lines, spans(len(frame), _BATCH_ROWS))


def _frame(database: Database) -> pd.DataFrame:
    """Records go back as records, with a gap where an item was removed."""
    if (names := database.origin.columns) is None:
        return receipt_lines(database)
    parts = [label.partition("=") for label in database.items.tolist()]
    column = pd.Index(names).get_indexer(pd.Index([part[0] for part in parts]))
    values, cells = pd.array([part[2] for part in parts], "string"), database.cells
    grid = np.full((len(names), len(database)), -1, np.int32)
    grid[column[cells.indices], cells.owners()] = cells.indices
    columns = (values.take(items, allow_fill=True) for items in grid)
    return pd.DataFrame(dict(zip(names, columns, strict=True)))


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
