"""CSV files with a header."""

import csv
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from patterns_jit.data.frames import find_column, matching_columns
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.formats.arrow_labels import mended
from patterns_jit.formats.csv_file import CsvFile, labels_in
from patterns_jit.formats.delimited import label_of, number_of, refuse_thousands

_ARROW_BLOCK = 2**22


class CsvTable:
    """The rows below the first line that has all the `wanted` names. Blank rows are passed over."""

    def __init__(self, file: CsvFile, wanted: Sequence[Hashable]) -> None:
        self.file, self.source = file, file.source
        self.start, self.separator, self.header = header_of(file, wanted)
        self.names = [name or f"column {at}" for at, name in enumerate(self.header, start=1)]
        used = [self.names[find_column(name, self.names, str(self.source))] for name in wanted]
        self.cells = self._read()
        if not len(self.cells):
            raise InputError(f"{self.source} has no rows below its header")
        self._refuse_second_header()
        used = used or self.names
        coded = Runner(progress=False).map(self._code, used, label="coding")
        self._coded = dict(zip(used, coded, strict=True))

    def line(self, row: int) -> int:
        """The line of the file on which a row starts."""
        return next(islice(self.file.rows_from(self.start, self.separator), row + 1, None))[0]

    def labels(self, name: Hashable) -> Any:
        """A column of labels: integers if all are, and missing where a cell is empty."""
        codes, cells = self._coded[name]
        labels = labels_in(cells)
        if labels.type == pa.int64() and not labels.null_count:
            return labels.to_numpy()[codes]
        return pd.array(labels.take(codes), "Int64" if labels.type == pa.int64() else "string")

    def numbers(self, name: Hashable) -> np.ndarray:
        codes, cells = self._coded[name]
        dotted = cells.filter(pc.match_substring(cells, "."))
        refuse_thousands(self.source, self.separator, map(str, dotted))
        with suppress(pa.ArrowInvalid):  # what Arrow cannot settle is read one by one
            commas = self.source.decimal == "," and not len(dotted)
            pointed = pc.replace_substring(cells, ",", ".") if commas else cells
            floats = pointed.cast(pa.float64()).to_numpy()
            if (commas or self.source.decimal != ",") and (np.abs(floats) < 2**53).all():
                return floats[codes]
        values = []
        for code, cell in enumerate(cells.to_pylist()):
            try:
                values.append(number_of(cell, self.source.decimal))
            except ValueError as error:
                line = self.line(int((codes == code).argmax()))
                raise self.source.fault(line, f"in column {name!r}, {error}") from None
        return np.array(values)[codes]

    def _refuse_second_header(self) -> None:
        """Files that were joined end to end have one, which would pass for a transaction."""
        same: Any = True
        for name, column in zip(self.header, self.cells.columns, strict=True):
            same = pc.and_(same, pc.ends_with(column, name))  # after any byte-order mark
            if not pc.any(same).as_py():
                return
        for row in pc.indices_nonzero(same).to_pylist():
            cells = [column[row].as_py().lstrip("\ufeff ") for column in self.cells.columns]
            if cells == self.header and len(cells) > 1:
                raise self.source.fault(self.line(row), "the header comes again; remove this line")

    def _code(self, name: Hashable) -> tuple[np.ndarray, pa.Array]:
        """The distinct cells of a column, which Arrow shares between chunks, and each row's."""
        chunks = self.cells.column(self.names.index(name)).dictionary_encode().chunks
        cells = chunks[-1].dictionary
        if pc.starts_with(cells, ' "').true_count:
            cells = mended(cells, "[^ ].*", _unquoted)
        return np.concatenate([chunk.indices for chunk in chunks]), cells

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
        except pa.ArrowInvalid:  # a fault, or a quote after a space, as in: 1, "tea, green"
            rows = zip(*self._checked_rows(), strict=True)
            cells = pa.table([pa.array(column, pa.string()) for column in rows], names)
        # Arrow lets a stray quote swallow the lines that follow it.
        if b'"' in self.file.data and any(map(_has_line_break, cells.columns)):
            deque(self._checked_rows(), maxlen=0)
        cells = cells[1:]
        blank: Any = True
        for column in cells.columns:
            blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
            if not pc.any(blank).as_py():
                return cells
        return cells.filter(pc.invert(blank))

    def _if_blank(self, row: Any) -> str:
        return "error" if row.text.replace(self.separator, "").strip() else "skip"

    def _checked_rows(self) -> Iterator[list[str]]:
        """The rows one by one, which finds the line of a fault. Arrow does not tell it."""
        for line, row in self.file.rows_from(self.start, self.separator):
            if len(row) != len(self.names):
                cause = f"the header has {len(self.names)} cells, and this row has {len(row)}"
                raise self.source.fault(line, cause)
            yield row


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
        if not any(names):
            continue
        if (score := (found, len(names), 2 * sum(map(bool, names)) > len(names))) > most:
            best, most = (at, separator, names), score
        if wanted and found == len(wanted):
            break
    if not any(best[2]):
        raise InputError(f"{file.source} is empty")
    return best


def _has_line_break(column: pa.ChunkedArray) -> bool:
    # One search through each chunk's characters is much quicker than one for each cell.
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _unquoted(cell: str) -> str:
    """Arrow takes a quote after a space for part of the text, so such a cell is read again."""
    return ",".join(next(csv.reader([cell], skipinitialspace=True))) if cell[:2] == ' "' else cell
