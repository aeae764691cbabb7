"""Lines of text from arrays, built by Arrow a batch at a time."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.cells import row_spans
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.runner import Runner

_BATCH_ENTRIES = 2**18
_SPLITS = re.compile(r'[,;|"]')


def batches(rows: Rows) -> list[tuple[int, int]]:
    """Spans of rows that are small enough to turn into text at once."""
    return row_spans(rows, _BATCH_ENTRIES)


# Arrays are made from buffers, since `pa.array` and `pa.scalar` take the time to import pandas.
def texts(values: Iterable[str]) -> pa.Array:
    encoded = list(map(str.encode, values))
    ends = offsets(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    buffers = pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))
    return pa.LargeStringArray.from_buffers(len(encoded), *buffers)


def _numbers(values: np.ndarray) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def picked(choices: pa.Array, positions: np.ndarray) -> pa.Array:
    return choices.take(_numbers(positions))


def number_texts(values: np.ndarray) -> pa.Array:
    """The shortest text of each number that reads back exactly."""
    return _numbers(values).cast(pa.large_string())


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def csv_cell(text: str, separator: str) -> str:
    """`text`, in quotes where a reader might split it."""
    return quoted(text) if separator in text or _SPLITS.search(text) else text


def joined(rows: Rows, entries: pa.Array, separator: str) -> pa.Array:
    """For each row, the texts of its entries."""
    lists = pa.LargeListArray.from_arrays(_numbers(rows.indptr), entries)
    return pc.binary_join(lists, texts([separator])[0])


def glued(*parts: Any) -> pa.Array:
    """Arrays of texts and single texts, put end to end at each position."""
    return pc.binary_join_element_wise(
        *(texts([part])[0] if isinstance(part, str) else part for part in (*parts, ""))
    )


def unpacked(lines: pa.Array) -> tuple[np.ndarray, memoryview]:
    """The offsets and the bytes of texts that are not a slice of others."""
    ends = np.frombuffer(lines.buffers()[1], np.int64, len(lines) + 1)
    return ends, memoryview(lines.buffers()[2])[: ends[-1]]


def as_lines(*parts: Any) -> memoryview:
    """One line for each position of the `glued` parts."""
    return unpacked(glued(*parts, "\n"))[1]


def write_batches(
    file: IO[bytes], text_of: Callable[[int, int], memoryview], spans: list[tuple[int, int]]
) -> None:
    """The text of each span is made on any core, while this thread writes them in order."""
    made = Runner(progress=False).run(
        lambda: lambda span: [text_of(*span)], spans, label="writing", streaming=True
    )
    with closing(made):
        for text in made:
            file.write(text)
