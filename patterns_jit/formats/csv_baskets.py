"""CSV files with one basket on each line."""

from array import array
from collections import defaultdict
from contextlib import suppress
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError, listing
from patterns_jit.formats.arrow_labels import in_order
from patterns_jit.formats.csv_file import CsvFile, labels_in
from patterns_jit.formats.delimited import SEPARATORS

_MANY_ROWS = 10
_FEW_LONE_ROWS = 0.2


def basket_entries(file: CsvFile) -> tuple[Rows, np.ndarray]:
    """One row for each line, and the labels. Empty cells are padding."""
    separator = file.basket_separator
    if file.source.separator is None:
        _check_separator(file, separator)
    coded, cells = _coded_cells(file, separator)
    labels, positions = in_order(labels_in(cells))
    entries = positions[coded.indices]
    lengths = coded.sums(entries >= 0)
    rows = Rows.from_lengths(lengths[lengths > 0], entries[entries >= 0])
    if not rows.n_rows:
        raise InputError(f"{file.source} holds no transactions")
    if file.source.skip_lines is None:
        _refuse_heading(file, rows, labels)
    return rows, labels


def _coded_cells(file: CsvFile, separator: str) -> tuple[Rows, pa.Array]:
    """Each row's positions among the distinct cells, and those cells."""
    first = int(file.head[0].strip() == f"sep={separator}")
    with suppress(pa.ArrowInvalid):
        if coded := _coded_by_arrow(
            file.data[len("".join(file.head[:first]).encode()) :], separator
        ):
            return coded
    code: dict[str, int] = defaultdict(count().__next__)
    codes, ends = array("i"), array("q", [0])
    for _, row in file.rows_from(first, separator):
        codes.extend(map(code.__getitem__, row))
        ends.append(len(codes))
    return Rows.of(np.array(ends), np.array(codes)), pa.array(list(code), pa.large_string())


def _coded_by_arrow(data: bytes, separator: str) -> tuple[Rows, pa.Array] | None:
    """Arrow takes no rows of uneven length, so it reads one column, with a cell on each line.

    A cell that holds only the separator ends a row. Arrow cannot read a quote after a space, which
    gives None, nor one that is open at the end of a row, which raises.
    """
    mark = separator.encode()
    lines = data.replace(b"\r", b"\n").replace(mark, b"\r").replace(b"\n", b'\n"%s"\n' % mark)
    column = pyarrow.csv.read_csv(
        pa.py_buffer(lines),
        pyarrow.csv.ReadOptions(column_names=["cell"]),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types={"cell": pa.dictionary(pa.int32(), pa.string())}),
    )["cell"].combine_chunks()
    codes, cells = column.indices.to_numpy(), column.dictionary
    if pc.match_substring_regex(cells, '^ +"').true_count:
        return None
    ends = np.flatnonzero(codes == cells.index(separator).as_py()) + 1
    cells = pc.replace_substring(pc.replace_substring(cells, separator, ""), "\r", separator)
    return Rows.of(np.append(0, ends), codes), cells


def _refuse_heading(file: CsvFile, rows: Rows, labels: np.ndarray) -> None:
    """A first row that shares no label with any other, where that is rare, may be a heading."""
    first = rows.row(0)
    if rows.n_rows < _MANY_ROWS or np.isin(rows.indices[len(first) :], first).any():
        return
    shared = np.bincount(rows.indices)[rows.indices] > 1
    if np.mean(rows.sums(shared) == 0) <= _FEW_LONE_ROWS:
        raise InputError(
            f"{file.source} starts with {listing(labels[first].tolist(), 3)}, which is on no "
            "other line and may be a heading; give its number of lines with skip_lines=, or 0 if "
            "it is a basket"
        )


def _check_separator(file: CsvFile, separator: str) -> None:
    def n_split(mark: str) -> int:
        return sum(len(row) > 1 for row in file.first_rows(mark))

    if rivals := [mark for mark in SEPARATORS if n_split(mark) > n_split(separator)]:
        raise InputError(
            f"{file.source} could be split at {separator!r} or at {rivals[0]!r}; "
            "say which with separator="
        )
