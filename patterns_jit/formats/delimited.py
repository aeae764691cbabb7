"""The cells of CSV files: their dialect, their labels and their numbers."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from unicodedata import normalize

from patterns_jit.data.escaping import unguarded
from patterns_jit.errors import InputError
from patterns_jit.formats.files import TextFile

SEPARATORS = "\t;,|"
#: A header, and the evidence of a file's separator, must lie within this many lines.
HEAD_LINES = 200
OPEN_QUOTE = "a quote is opened and not closed"

_SNIFFED_CHARACTERS = 4096
_NUMBER = r"[+-]?(?:[0-9]+(?:{0}[0-9]*)?|{0}[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBERS = {mark: re.compile(_NUMBER.format(re.escape(mark))) for mark in ".,"}
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


def separator_of(line: str, candidates: str = SEPARATORS) -> str:
    """The separator that the standard library finds in a line, outside its quotes."""
    shape = re.sub(rf'(?:"[^"]*"|[^{candidates}])+', "x", line[:_SNIFFED_CHARACTERS])
    return _sniffed(shape, candidates)


@lru_cache
def _sniffed(shape: str, candidates: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(candidates)
    # Any separator will do for a line of one cell.
    return sniffer.sniff(shape, candidates).delimiter if shape.strip("x") else ","


def records(
    source: TextFile, lines: list[str], separator: str, first: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """The number of the first line, and the cells, of each row that is not blank."""
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    rows, start = read(lines), 0
    try:
        for row in rows:
            if rows.line_num > start + 1:  # a line break in a cell, or a stray quote
                next(read(lines[start : rows.line_num], strict=True))
            if "".join(row).strip():
                yield first + start, row
            start = rows.line_num
    except csv.Error as error:
        cause = OPEN_QUOTE if rows.line_num > start + 1 else str(error)
        raise source.fault(first + start, cause) from None


def label_of(cell: str) -> str:
    return unguarded(cell.strip())


def one_spelling() -> Callable[[str], str]:
    """`label_of` for one file, which may encode an accent in two ways. The first way wins."""
    spellings: dict[str, str] = {}

    def label(cell: str) -> str:
        text = label_of(cell)
        return text if text.isascii() else spellings.setdefault(normalize("NFC", text), text)

    return label


def number_of(cell: str, decimal: str | None) -> int | float:
    """The number in a cell. Raises a ValueError that names the cause."""
    decimal = decimal or "."
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBERS[decimal].fullmatch(text):
        if math.isfinite(number := float(text.replace(",", "."))):
            return int(text) if abs(number) < 2**62 and text.lstrip("+-").isdigit() else number
        raise ValueError(f"{text[:40]!r} is too large")
    other = "," if decimal == "." else "."
    if _NUMBERS[other].fullmatch(text):
        raise ValueError(
            f"{text[:40]!r} is ambiguous: if {other!r} marks decimals, give decimal={other!r}; "
            "if it marks thousands, remove it"
        )
    raise ValueError(f"expected a plain number, found {repr(text[:40]) if text else 'nothing'}")


def refuse_thousands(source: TextFile, separator: str, cells: Iterable[str]) -> None:
    """Spreadsheets that separate by semicolons write twelve hundred as 1.200."""
    if separator == ";" and source.decimal is None:
        dotted = (cell.strip() for cell in cells if "." in cell)
        if (first := next(dotted, "")) and all(map(_THOUSANDS.fullmatch, chain([first], dotted))):
            raise InputError(
                f"{source}: {first!r} is ambiguous: if '.' marks decimals, give decimal='.'; "
                "if it marks thousands, remove it"
            )
