"""CSV files with one basket on each line."""

import re
from array import array
from collections import defaultdict
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.labels import in_label_order
from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError, listing
from patterns_jit.formats.csv_file import CsvFile, labels_in
from patterns_jit.formats.delimited import SEPARATORS

_MANY_ROWS = 20
_NUMBERED = re.compile(r"(?:^|,)([^\d,]+)1,(?:\1)2,")  # Item 1,Item 2,


def basket_entries(file: CsvFile) -> tuple[Rows, np.ndarray]:
    """One row for each line, and the labels. Empty cells are padding."""
    separator = file.basket_separator
    if file.source.separator is None:
        _check_separator(file, separator)
    coded, cells = _coded_cells(file, separator)
    found = labels_in(cells)
    known = [label for label in dict.fromkeys(found) if label is not None]
    labels, positions = in_label_order(known)
    position = dict(zip(known, positions.tolist(), strict=True))
    entries = np.array([position.get(label, -1) for label in found], np.int32)[coded.indices]
    lengths = coded.sums(entries >= 0)
    rows = Rows.from_lengths(lengths[lengths > 0], entries[entries >= 0])
    if not rows.n_rows:
        raise InputError(f"{file.source} holds no transactions")
    if file.source.skip_lines is None:
        _refuse_heading(file, rows, labels)
    return rows, labels


def _coded_cells(file: CsvFile, separator: str) -> tuple[Rows, list[str]]:
    """Each row's positions among the distinct cells, and those cells."""
    first = int(file.head[0].strip() == f"sep={separator}")
    if b'"' not in file.data:  # without quotes, CSV is only separators and line ends
        text = pa.array([file.data.replace(b"\r", b"\n")], pa.large_string())
        rows = pc.split_pattern(pc.split_pattern(text, "\n").flatten()[first:], separator)
        cells = rows.flatten().dictionary_encode()
        return Rows.of(rows.offsets.to_numpy(), cells.indices.to_numpy()), cells.dictionary.tolist()
    code: dict[str, int] = defaultdict(count().__next__)
    codes, ends = array("i"), array("q", [0])
    for _, row in file.rows_from(first, separator):
        codes.extend(map(code.__getitem__, row))
        ends.append(len(codes))
    return Rows.of(np.array(ends), np.array(codes)), list(code)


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
        return sum(len(row) > 1 for row in file.first_rows(mark))

    if rivals := [mark for mark in SEPARATORS if n_split(mark) > n_split(separator)]:
        raise InputError(
            f"{file.source} could be split at {separator!r} or at {rivals[0]!r}; "
            "say which with separator="
        )
