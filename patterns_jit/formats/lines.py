"""Lines of text from arrays, built by Arrow a batch at a time."""

import re
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.cells import row_spans
from patterns_jit.data.rows import Rows

_BATCH_ENTRIES = 2**19
_SPLITS = re.compile(r'[,;|"]')
_TEXT = pa.large_string()


def batches(rows: Rows) -> list[tuple[int, int]]:
    """Spans of rows that are small enough to turn into text at once."""
    return row_spans(rows, _BATCH_ENTRIES)


def texts(values: Iterable[str]) -> pa.Array:
    return pa.array(values, _TEXT)


def number_texts(values: np.ndarray) -> pa.Array:
    """The shortest text of each number that reads back exactly."""
    return pa.array(values).cast(_TEXT)


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def csv_cell(text: str, separator: str) -> str:
    """`text`, in quotes where a reader might split it."""
    return quoted(text) if separator in text or _SPLITS.search(text) else text


def joined(rows: Rows, entries: pa.Array, separator: str) -> pa.Array:
    """For each row, the texts of its entries."""
    lists = pa.LargeListArray.from_arrays(rows.indptr, entries)
    return pc.binary_join(lists, pa.scalar(separator, _TEXT))


def glued(*parts: Any) -> pa.Array:
    """Arrays of texts and single texts, put end to end at each position."""
    return pc.binary_join_element_wise(
        *(pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, ""))
    )


def write_cells(file: IO[bytes], columns: list[pa.Array], separator: str) -> None:
    write_lines(file, *[part for column in columns for part in (separator, column)][1:])


def write_lines(file: IO[bytes], *parts: Any) -> None:
    """Write one line for each position of the `glued` parts."""
    lines = glued(*parts, "\n")
    if len(lines):
        _, ends, data = lines.buffers()
        file.write(memoryview(data)[: np.frombuffer(ends, np.int64)[len(lines)]])
