"""CSV files: baskets, and tables with a header."""

import csv
import io
import re
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from patterns_jit.data.frames import find_column, matching_columns
from patterns_jit.data.labels import MOST_DIGITS, in_label_order, typed_labels
from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError, listing
from patterns_jit.formats.delimited import (
    SEPARATORS,
    label_of,
    number_of,
    one_spelling,
    records,
    separator_of,
)
from patterns_jit.formats.files import TextFile

#: A header, and the evidence of a file's separator, must lie within this many lines.
HEAD_LINES = 200

_ARROW_BLOCK = 2**22
_MANY_ROWS = 20
_NUMBERED = re.compile(r"(?:^|,)([^\d,]+)1,(?:\1)2,")  # Item 1,Item 2,


class CsvFile:
    """A file's text, held as UTF-8 so that even a pipe can be gone through twice."""

    def __init__(self, source: TextFile) -> None:
        self.source = source
        buffer = io.BytesIO()
        with source.open() as text:
            for _ in range(source.skip_lines or 0):  # they stay as blanks, to keep line numbers
                if not text.readline():
                    break
                buffer.write(b"\n")
            while block := text.read(_ARROW_BLOCK):
                if block.count("\0") > len(block) // 8:  # UTF-16 without its mark, or no text
                    raise UnicodeError
                buffer.write(block.encode())
        buffer.write(b"\n")
        self.data = buffer.getvalue()
        self.head = list(islice(self.lines(), HEAD_LINES))

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="")

    def rows_from(self, at: int, separator: str) -> Iterator[tuple[int, list[str]]]:
        return records(self.source, islice(self.lines(), at, None), separator, at + 1)

    def separator(self, line: str) -> str:
        return self.source.separator or separator_of(line)

    @cached_property
    def basket_separator(self) -> str:
        return self.separator(max(self.head, key=len))

    def widths(self, separator: str) -> list[int]:
        """The number of cells in each of the first rows that have any text."""
        rows = csv.reader(self.head, delimiter=separator, skipinitialspace=True)
        try:
            return [len(row) for row in rows if any(map(str.strip, row))]
        except csv.Error:  # reading the rows will say where
            return []


def basket_entries(file: CsvFile) -> tuple[Rows, np.ndarray]:
    """One row for each line, and the labels. Empty cells are padding."""
    separator = file.basket_separator
    if file.source.separator is None:
        _check_separator(file, separator)
    code: dict[str, int] = defaultdict(count().__next__)
    codes, ends = array("i"), array("q", [0])
    for _, row in file.rows_from(int(file.head[0].strip() == f"sep={separator}"), separator):
        codes.extend(map(code.__getitem__, row))
        ends.append(len(codes))
    if not codes:
        raise InputError(f"{file.source} holds no transactions")
    found = _labels(list(code))
    known = [label for label in dict.fromkeys(found) if label is not None]
    labels, positions = in_label_order(known)
    position = dict(zip(known, positions.tolist(), strict=True))
    entries = np.array([position.get(label, -1) for label in found], np.int32)[np.asarray(codes)]
    rows = Rows.of(np.array(ends), entries).keep(entries >= 0)
    if file.source.skip_lines is None:
        _refuse_heading(file, rows, labels)
    return rows, labels


def _refuse_heading(file: CsvFile, rows: Rows, labels: np.ndarray) -> None:
    """A first row that shares no label with many others may be a title or a header."""
    first = rows.row(0)
    if rows.n_rows < _MANY_ROWS or np.isin(first, rows.indices[len(first) :]).any():
        return
    set_apart = any(not line.strip(SEPARATORS + " \r\n") for line in file.head[1:4])
    numbered = _NUMBERED.search(",".join(map(str, labels[first])))
    if set_apart or numbered or file.head[0].startswith("# "):
        raise InputError(
            f"{file.source} starts with {listing(labels[first].tolist(), 3)}, which looks like a "
            "heading; give its number of lines with skip_lines=, or 0 if it is a basket"
        )


def _check_separator(file: CsvFile, separator: str) -> None:
    def n_split(mark: str) -> int:
        return sum(width > 1 for width in file.widths(mark))

    if rivals := [mark for mark in SEPARATORS if n_split(mark) > n_split(separator)]:
        raise InputError(
            f"{file.source} could be split at {separator!r} or at {rivals[0]!r}; "
            "say which with separator="
        )


class CsvTable:
    """The rows below the first line that has all the `wanted` names. Blank rows are passed over."""

    def __init__(self, file: CsvFile, wanted: Sequence[Hashable]) -> None:
        self.file, self.source = file, file.source
        self.start, self.separator, names = header_of(file, wanted)
        self.names = [name or f"column {at}" for at, name in enumerate(names, start=1)]
        for name in wanted:
            find_column(name, self.names, str(self.source))
        self.cells = self._read()
        if not len(self.cells):
            raise InputError(f"{self.source} has no rows below its header")

    def line(self, row: int) -> int:
        """The line of the file on which a row starts."""
        return next(islice(self.file.rows_from(self.start, self.separator), row + 1, None))[0]

    def labels(self, name: Hashable) -> Any:
        """A column of labels: integers if all are, and missing where a cell is empty."""
        codes, cells = self._coded(name)
        with suppress(pa.ArrowInvalid):  # ids are many, and mostly plain integers
            integers = cells.cast(pa.int64())
            short = pc.max(pc.binary_length(cells)).as_py() <= MOST_DIGITS
            if short and integers.cast(cells.type).equals(cells):
                return integers.to_numpy()[codes]
        labels = _labels(_texts(cells))
        column = pd.array(labels)
        whole = column.dtype == "Int64" and None not in labels
        return (column.to_numpy() if whole else column).take(codes)

    def numbers(self, name: Hashable) -> np.ndarray:
        codes, cells = self._coded(name)
        with suppress(pa.ArrowInvalid):  # what Arrow cannot settle is read one by one
            floats = cells.cast(pa.float64()).to_numpy()
            if self.source.decimal == "." and (np.abs(floats) < 2**53).all():
                return floats[codes]
        values = []
        for code, cell in enumerate(_texts(cells)):
            try:
                values.append(number_of(cell, self.source.decimal))
            except ValueError as error:
                line = self.line(int((codes == code).argmax()))
                raise self.source.fault(line, f"in column {name!r}, {error}") from None
        return np.array(values)[codes]

    def _coded(self, name: Hashable) -> tuple[np.ndarray, pa.Array]:
        """The distinct cells of a column, which Arrow shares between chunks, and each row's."""
        chunks = self.cells.column(self.names.index(name)).dictionary_encode().chunks
        return np.concatenate([chunk.indices for chunk in chunks]), chunks[-1].dictionary

    def _read(self) -> pa.Table:
        names = [str(at) for at in range(len(self.names))]
        skipped = len("".join(self.file.head[: self.start]).encode())
        try:
            cells = pyarrow.csv.read_csv(
                pa.py_buffer(self.file.data)[skipped:],
                pyarrow.csv.ReadOptions(column_names=names, block_size=_ARROW_BLOCK),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    invalid_row_handler=self._if_blank,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid as error:
            self._check_rows()
            raise InputError(f"{self.source}: {error}") from None
        # Arrow lets a stray quote swallow the lines that follow it.
        if b'"' in self.file.data and any(map(_has_line_break, cells.columns)):
            self._check_rows()
        cells = cells[1:]
        blank: Any = True
        for column in cells.columns:
            blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
            if not pc.any(blank).as_py():
                return cells
        return cells.filter(pc.invert(blank))

    def _if_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self.separator, "").strip() else "skip"

    def _check_rows(self) -> None:
        """Find the line of a fault, which Arrow does not tell."""
        for line, row in self.file.rows_from(self.start, self.separator):
            if len(row) != len(self.names):
                cause = f"the header has {len(self.names)} cells, and this row has {len(row)}"
                raise self.source.fault(line, cause)


def header_of(file: CsvFile, wanted: Sequence[Hashable]) -> tuple[int, str, list[Hashable]]:
    """The position, separator and cells of the first line with the most of the `wanted` names.

    If no line has any, it is the first of the widest that is mostly filled.
    """
    best: tuple[int, str, list[Hashable]] = 0, ",", []
    most = 0, 0, False
    for at, line in enumerate(file.head):
        separator = file.separator(line)
        try:
            row = next(csv.reader(file.head[at:], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise file.source.fault(at + 1, str(error)) from None
        names: list[Hashable] = list(map(label_of, row))
        found = sum(bool(matching_columns(name, names)) for name in wanted)
        if (score := (found, len(names), 2 * sum(map(bool, names)) > len(names))) > most:
            best, most = (at, separator, names), score
        if wanted and found == len(wanted):
            break
    if not any(best[2]):
        raise InputError(f"{file.source} is empty")
    return best


def _labels(cells: Sequence[str]) -> list[Hashable]:
    """The label in each cell, or None where it is blank."""
    labels = iter(typed_labels(list(map(one_spelling(), filter(str.strip, cells)))))
    return [next(labels) if cell.strip() else None for cell in cells]


def _has_line_break(column: pa.ChunkedArray) -> bool:
    # One search through each chunk's characters is much quicker than one for each cell.
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _texts(cells: pa.Array) -> list[str]:
    """Arrow takes a quote after a space for part of the text, so those cells are read again."""
    return [
        ",".join(next(csv.reader([cell], skipinitialspace=True))) if cell[:2] == ' "' else cell
        for cell in cells.to_pylist()
    ]
