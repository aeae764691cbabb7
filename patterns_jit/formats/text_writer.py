"""Databases as FIMI, quantities, SPMF utility and basket files: one line for each transaction."""

import re
from collections.abc import Hashable, Mapping
from itertools import count
from typing import IO, Any

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.escaping import guarded
from patterns_jit.data.rows import Rows
from patterns_jit.formats.lines import (
    as_lines,
    batches,
    csv_cell,
    glued,
    joined,
    number_texts,
    picked,
    texts,
    write_batches,
)

_WORD = re.compile(r'[^\s:,;|"#%@][^\s:,;|]*')


def write_text(database: Database, file: IO[bytes], format: str, separator: str) -> None:
    """Write the transactions that are not empty. FIMI and baskets repeat an item for each unit."""
    labels = database.items.tolist()
    if format == "baskets":
        tokens = texts(csv_cell(guarded(label), separator) for label in labels)
    else:
        tokens = texts(_declare_items(database, file))

    def lines(start: int, stop: int) -> memoryview:
        filled = np.flatnonzero(np.diff(database.cells.indptr[start : stop + 1]))
        span = database.cells.span(start, stop)
        rows = Rows.from_lengths(span.lengths[filled], span.indices)
        cells = slice(*database.cells.indptr[[start, stop]])
        if format in ("fimi", "baskets"):
            parts = _repeated(database, rows, cells, tokens, " " if format == "fimi" else separator)
        else:
            line = _quantities if format == "quantities" else _utilities
            parts = line(database, rows, cells, tokens)
        if format == "spmf-utility" and database.origin.times is not None:
            parts += [":", number_texts(database.origin.times[start + filled])]
        return as_lines(*parts)

    write_batches(file, lines, batches(database.cells))


def _repeated(database: Database, rows: Rows, cells: slice, tokens: Any, mark: str) -> list[Any]:
    if (times := database.quantity[cells]).max(initial=1) > 1:
        rows = Rows.from_lengths(rows.sums(times), np.repeat(rows.indices, times))
    return [joined(rows, picked(tokens, rows.indices), mark)]


def _quantities(database: Database, rows: Rows, cells: slice, tokens: Any) -> list[Any]:
    pairs = glued(picked(tokens, rows.indices), ":", number_texts(database.quantity[cells]))
    return [joined(rows, pairs, " ")]


def _utilities(database: Database, rows: Rows, cells: slice, tokens: Any) -> list[Any]:
    units, value = database.amounts.units[cells], database.amounts.value
    totals = rows.sums(np.maximum(units, 0))  # SPMF prunes by this field, so losses stay out
    items = joined(rows, picked(tokens, rows.indices), " ")
    utilities = joined(rows, number_texts(value(units)), " ")
    return [items, ":", number_texts(value(totals)), ":", utilities]


def _declare_items(database: Database, file: IO[bytes]) -> list[str]:
    """The token of each item. Labels that cannot be their own are declared in @ITEM lines."""
    labels, origin = database.items.tolist(), database.origin
    as_words = origin.format not in (None, "baskets", "table")
    if origin.numbers is None and (
        database.items.dtype != object or (as_words and all(map(_is_word, labels)))
    ):
        return list(map(str, labels))
    known = {}
    if origin.numbers is not None:
        known = dict(zip(origin.numbers[0].tolist(), origin.numbers[1].to_pylist(), strict=True))
    numbers = _numbered(labels, known)
    sold = np.zeros(len(labels), bool)  # naming an item that hiding removed would give it away
    sold[database.cells.indices] = True
    lines = [f"@ITEM={numbers[at]}={guarded(labels[at])}\n" for at in np.flatnonzero(sold).tolist()]
    for group in database.taxonomy.labels[len(labels) :].tolist():
        if group in known:
            lines.append(f"@ITEM={known[group]}={guarded(group)}\n")
    file.write("".join(["@CONVERTED_FROM_TEXT\n", *lines]).encode())
    return numbers


def _is_word(label: Hashable) -> bool:
    text = str(label)
    return text.isalnum() or (_WORD.fullmatch(text) is not None and guarded(text) == text)


def _numbered(labels: list[Hashable], known: Mapping[Hashable, str]) -> list[str]:
    taken = set(known.values())
    free = (number for number in map(str, count(1)) if number not in taken)
    return [known[label] if label in known else next(free) for label in labels]
