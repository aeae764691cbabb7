"""Profit tables and taxonomies from files."""

import re
from collections.abc import Hashable
from functools import cache, partial
from itertools import dropwhile
from operator import itemgetter
from typing import Any
from unicodedata import is_normalized

import numpy as np

from patterns_jit.data.bulk import without_collection
from patterns_jit.data.hierarchy import Path, completed, taxonomy_of_paths
from patterns_jit.data.labels import LooseIndex, Pairs, typed_labels
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError
from patterns_jit.formats.delimited import (
    HEAD_LINES,
    SEPARATORS,
    number_of,
    one_spelling,
    records,
    refuse_thousands,
    separator_of,
)
from patterns_jit.formats.files import PathLike, TextFile

Row = tuple[int, list[str]]

_PLAIN_TEXT = re.compile(r"[!#-&(-~\n]*")  # ASCII without spaces, quotes and apostrophes
_NUMERIC = re.compile(r"\W*\d")


@without_collection()
def read_profits(path: PathLike, items: np.ndarray) -> Pairs:
    """``item, profit`` lines. A header is passed over: no item's profit can go missing unseen."""
    source = TextFile.of(path)
    separator, rows = _rows(source, ["item", "profit"])
    refuse_thousands(source, separator, (row[-1] for _, row in rows))
    rows = list(dropwhile(lambda row: not _NUMERIC.match("".join(row[1][1:2])), rows))
    if not rows:
        raise InputError(f"{source} has no line with an item and its profit")
    number, profits = cache(partial(number_of, decimal=source.decimal)), []
    for line, row in rows:
        try:
            if len(row) != 2:
                raise ValueError(f"expected an item and its profit, found {len(row)} cells")
            profits.append(number(row[1]))
        except ValueError as error:
            raise source.fault(line, str(error)) from None
    return _table(source, rows, _labels(rows, 0, items), profits, "profits")


@without_collection()
def read_taxonomy(path: PathLike, items: np.ndarray) -> Pairs | Taxonomy:
    """``child, parent`` lines, or a header and then each item's groups from narrow to broad."""
    source = TextFile.of(path)
    rows = list(dropwhile(lambda row: len(row[1]) < 2, _rows(source, ["child", "parent"])[1]))
    if not rows:
        raise InputError(f"{source} has no line with a child and its parent")
    if len(rows[0][1]) > 2:
        return _from_columns(source, rows, items)
    # A header needs no care: it reads as one more edge, above none of the items.
    if alone := {row[0] for _, row in rows if len(row) == 1}:  # those that have no parent
        alone &= {*map(str, items.tolist()), *(row[-1] for _, row in rows if row[1:])}
        rows = [(n, row) for n, row in rows if row[1:] or not (row[0] in alone or row[0].isdigit())]
    for line, row in rows:
        if len(row) != 2 or not row[0]:
            raise source.fault(line, f"expected a child and its parent, found {row!r:.80}")
    return _table(source, rows, _labels(rows, 0, items), _labels(rows, 1, items), "parents")


def _labels(rows: list[Row], column: int, items: np.ndarray) -> list[Any]:
    """A column's cells, as labels of the items' kind."""
    cells = [row[column] for _, row in rows]
    return cells if items.dtype == object else typed_labels(cells)


def _table(
    source: TextFile, rows: list[Row], keys: list[Any], values: list[Any], what: str
) -> Pairs:
    """A key may come again, but only with the same value."""
    hashes = np.sort(np.fromiter(map(hash, keys), np.int64, len(keys)))
    if np.diff(hashes).all():  # none does; a set takes far longer to tell
        return Pairs(keys, values)
    firsts: dict[Hashable, Any] = {}
    for (line, _), key, value in zip(rows, keys, values, strict=True):
        if (first := firsts.setdefault(key, value)) != value:
            raise source.fault(line, f"{key!r} has two {what}: {first!r} and {value!r}")
    return Pairs.of(firsts)


def _from_columns(source: TextFile, rows: list[Row], items: np.ndarray) -> Taxonomy:
    (line, header), *body = rows
    index = LooseIndex(items)
    if index.find(header[0]) >= 0:
        raise source.fault(line, "a taxonomy of more than two columns needs a header")
    positions = index.positions(_labels(body, 0, items), strict=False)
    if not len(known := np.flatnonzero(positions >= 0)):
        raise InputError(f"the first column of {source} holds no item of the data")
    if wide := next(((line, row) for line, row in body if len(row) > len(header)), None):
        raise source.fault(wide[0], f"expected {len(header)} cells, found {len(wide[1])}")
    place_of: dict[tuple[str, ...], int] = {(): 0}
    typed = [place_of.setdefault(tuple(row[1:]), len(place_of)) for _, row in body]
    gaps = (None,) * (len(header) - 1)
    paths: list[Path] = [
        (*(cell or None for cell in cells), *gaps[len(cells) :]) for cells in place_of
    ]
    listed = positions[known]
    found, paths = completed(listed, np.array(typed)[known], paths)
    places = np.full(len(items), len(paths))
    places[listed[::-1]] = found[::-1]
    for at in np.flatnonzero(places[listed] != found)[:1]:
        (line, row), first, second = body[known[at]], paths[places[listed[at]]], paths[found[at]]
        raise source.fault(line, f"{row[0]!r} has two parents: {first!r} and {second!r}")
    return taxonomy_of_paths(items.tolist(), places, [*paths, gaps], header[1:])


def _rows(source: TextFile, names: list[str]) -> tuple[str, list[Row]]:
    """The separator, which the last row shows, and the rows without empty cells at their ends.

    Below a header that has both `names`, only those two columns are read.
    """
    with source.open() as file:
        text = "".join(lines := file.readlines())
    last = next((line for line in reversed(lines) if line.strip()), "")
    separator = separator_of(last.strip("\r\n "), SEPARATORS + " ")
    rows = list(records(source, lines, separator))
    if not _PLAIN_TEXT.fullmatch(text):
        label = one_spelling() if "'" in text or not is_normalized("NFC", text) else str.strip
        for _, row in rows:
            row[:] = map(label, row)
    for at, (_, header) in enumerate(rows[:HEAD_LINES]):
        if set(names) <= set(header := list(map(str.casefold, header))):
            rows = rows[at + 1 :]
            _select(source, rows, header, names)
            break
    for _, row in rows:
        while not row[-1] and len(row) > 1:
            row.pop()
    return separator, rows


def _select(source: TextFile, rows: list[Row], header: list[str], names: list[str]) -> None:
    """Leave only two named columns in each row."""
    pick, width = itemgetter(*map(header.index, names)), len(header)
    for line, row in rows:
        if len(row) != width:
            if any(row[width:]):
                raise source.fault(
                    line, f"the header has {width} cells, and this row has {len(row)}"
                )
            row += [""] * width
        row[:] = pick(row)
