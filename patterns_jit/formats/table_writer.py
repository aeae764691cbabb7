"""Databases as CSV and Parquet tables of receipt lines."""

from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from patterns_jit.data.database import Database
from patterns_jit.data.escaping import guarded
from patterns_jit.data.frames import as_arrow, coded
from patterns_jit.data.receipts import receipt_lines
from patterns_jit.engine.runner import spans
from patterns_jit.formats.lines import csv_cell, number_texts, picked, texts, write_cells

_BATCH_ROWS = 2**17


def write_parquet_table(database: Database, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    pq.write_table(as_arrow(receipt_lines(database)), file)


def write_csv_table(database: Database, file: IO[bytes], separator: str) -> None:
    frame, decimal = receipt_lines(database), database.origin.decimal
    header = separator.join(csv_cell(guarded(name), separator) for name in frame.columns)
    file.write(f"{header}\n".encode())
    columns = [_cells(column, separator, decimal) for _, column in frame.items()]
    for start, stop in spans(len(frame), _BATCH_ROWS):
        write_cells(file, [picked(cells, codes[start:stop]) for codes, cells in columns], separator)


def _cells(column: pd.Series, separator: str, decimal: str) -> tuple[np.ndarray, Any]:
    """The text of each distinct value of a column, and the position there of each row's."""
    codes, values = coded(column)
    if column.dtype.kind not in "iuf":
        words = [csv_cell(guarded(value), separator) for value in values]
    else:
        numbers = pc.replace_substring(number_texts(np.array(values)), ".", decimal).to_pylist()
        words = [csv_cell(text, separator) for text in numbers] if decimal == separator else numbers
    return np.where(codes < 0, len(words), codes), texts([*words, ""])
