"""CSV files with one basket on each line."""

from functools import partial
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError, listing
from patterns_jit.formats.arrow_labels import as_numpy, in_order, labels_in, united
from patterns_jit.formats.csv_file import Block, CsvFile, arrow_cells
from patterns_jit.formats.delimited import SEPARATORS

_END = b"\xff"
_HEADING_LINES = 3
_MANY_ROWS = 10
_FEW_LONE_ROWS = 0.2


def basket_entries(file: CsvFile) -> tuple[Rows, np.ndarray]:
    """One row for each line, and the labels. Empty cells are padding."""
    separator = file.basket_separator
    if file.source.separator is None:
        _check_separator(file, separator)
    first = int("".join(file.head[:1]).strip() == f"sep={separator}")
    if not (blocks := file.read(first, separator, partial(_cells, separator=separator))):
        raise InputError(f"{file.source} holds no transactions")
    codes, cells = united([cells for cells, _ in blocks])
    labels, positions = in_order(labels_in(cells))
    rows = Rows.from_lengths(np.concatenate([lengths for _, lengths in blocks]), positions[codes])
    rows = rows.keep(rows.indices >= 0)
    rows = Rows.from_lengths(rows.lengths[rows.lengths > 0], rows.indices)
    if not rows.n_rows:
        raise InputError(f"{file.source} holds no transactions")
    if file.source.skip_lines is None:
        _refuse_heading(file, rows, labels)
    return rows, labels


def _cells(block: Block, separator: str) -> tuple[pa.DictionaryArray, np.ndarray]:
    """The cells of a block, with an empty one after each row, and the length of each row.

    Arrow takes no rows of uneven length, so it reads one column, with a cell on each line. The text
    has no carriage return, so that can stand for the separator; nor has UTF-8 the byte of `_END`.
    """
    text = block.text.replace(separator.encode(), b"\r").replace(b"\n", b"\n%s\n" % _END)
    coded = arrow_cells(text, separator, 1)[0].combine_chunks().dictionary_encode()
    cells = coded.dictionary.view(pa.large_binary())
    end = as_numpy(pc.indices_nonzero(pc.starts_with(cells, _END)))[0]
    for written, meant in [(b"\n%s\n" % _END, "\n"), (_END, ""), ("\r", separator)]:
        cells = pc.replace_substring(cells, written, meant)
    lengths = np.diff(np.flatnonzero(as_numpy(coded.indices) == end), prepend=-1)
    return pa.DictionaryArray.from_arrays(coded.indices, cells.view(pa.large_string())), lengths


def _refuse_heading(file: CsvFile, rows: Rows, labels: np.ndarray) -> None:
    """A first row that shares no label may be a heading, if that is rare or it looks like one."""
    first, uses = rows.row(0), np.zeros(len(labels), np.int64)
    np.add.at(uses, rows.indices, 1)
    if uses[np.unique(first)].sum() > len(first):
        return
    lone = rows.sums((uses > 1)[rows.indices]) == 0
    is_rare = rows.n_rows >= _MANY_ROWS and lone.mean() <= _FEW_LONE_ROWS
    if is_rare or str(labels[first[0]]).startswith("# ") or _is_set_apart(file):
        raise InputError(
            f"{file.source} starts with {listing(labels[first].tolist(), 3)}, which is on no "
            "other line and may be a heading; give its number of lines with skip_lines=, or 0 if "
            "it is a basket"
        )


def _is_set_apart(file: CsvFile) -> bool:
    """Whether the only blank lines come below the first few, and above more than those."""
    runs = groupby(file.head, lambda line: bool(line.replace(file.basket_separator, "").strip()))
    sizes = [len(list(lines)) for filled, lines in runs if filled]
    return len(sizes) == 2 and sizes[0] <= _HEADING_LINES and sizes[0] < sizes[1]


def _check_separator(file: CsvFile, separator: str) -> None:
    def n_split(mark: str) -> int:
        return sum(len(row) > 1 for row in file.first_rows(mark))

    others = [mark for mark in SEPARATORS if any(mark in line for line in file.head)]
    if rivals := [m for m in others if m != separator and n_split(m) > n_split(separator)]:
        raise InputError(
            f"{file.source} could be split at {separator!r} or at {rivals[0]!r}; "
            "say which with separator="
        )
