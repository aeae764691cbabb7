"""Databases as CSV and Parquet tables of receipt lines."""

from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.database import Database
from patterns_jit.data.escaping import guarded
from patterns_jit.data.frames import as_arrow, factorized
from patterns_jit.data.receipts import receipt_lines
from patterns_jit.engine.runner import spans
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


def write_parquet_table(database: Database, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    pq.write_table(as_arrow(receipt_lines(database)), file)


def write_csv_table(database: Database, file: IO[bytes], separator: str) -> None:
    frame, decimal = receipt_lines(database), database.origin.decimal
    header = separator.join(csv_cell(guarded(name), separator) for name in frame.columns)
    file.write(f"{header}\n".encode())

    def lines(start: int, stop: int) -> memoryview:
        columns = [_cells(column, separator, decimal) for _, column in frame[start:stop].items()]
        return as_lines(*[part for column in columns for part in (separator, column)][1:])

    write_batches(file, lines, spans(len(frame), _BATCH_ROWS))


def _cells(column: pd.Series, separator: str, decimal: str) -> Any:
    codes, values = factorized(column)
    if values.dtype.kind not in "iuf":
        cells = texts(csv_cell(guarded(value), separator) for value in values.tolist())
    else:
        cells = pc.replace_substring(number_texts(values.to_numpy()), ".", decimal)
        cells = glued('"', cells, '"') if decimal == separator else cells
    return picked(pa.concat_arrays([cells, texts([""])]), np.where(codes < 0, len(cells), codes))
