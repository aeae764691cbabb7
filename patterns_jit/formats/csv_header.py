"""Finding the header of a CSV table, below any title."""

import csv
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from patterns_jit.data.columns import matching_columns
from patterns_jit.errors import InputError
from patterns_jit.formats.csv_file import CsvFile
from patterns_jit.formats.delimited import OPEN_QUOTE, label_of
from patterns_jit.formats.quotes import end_of_rows


class Header(NamedTuple):
    #: The position, among the file's first lines, of the first line below the header.
    end: int
    separator: str
    cells: list[Hashable]


def header_of(file: CsvFile, wanted: Sequence[Hashable]) -> Header:
    """The first line with the most of the `wanted` names.

    If no line has any, it is the first of the widest that is mostly filled.
    """
    best, start, most = Header(0, ",", []), 0, (0, 0, False)
    for at, line in enumerate(file.head):
        separator = file.separator(line)
        rows = csv.reader(file.head[at:], delimiter=separator, skipinitialspace=True)
        try:
            row = next(rows)
        except csv.Error as error:
            raise file.source.fault(file.first_line + at, str(error)) from None
        if (len(wanted), len(row), True) <= most:
            continue
        names: list[Hashable] = list(map(label_of, row))
        found = sum(bool(matching_columns(name, names)) for name in wanted)
        if not any(names):
            continue
        if (score := (found, len(names), 2 * sum(map(bool, names)) > len(names))) > most:
            best, start, most = Header(at + rows.line_num, separator, names), at, score
        if wanted and found == len(wanted):
            break
    if not any(best.cells):
        raise InputError(f"{file.source} is empty")
    text = "".join(file.head[start : best.end]).encode()
    if end_of_rows(text, best.separator) < len(text):
        raise file.source.fault(file.first_line + start, OPEN_QUOTE)
    return best
