"""Profit tables and taxonomies from files."""

from collections.abc import Hashable
from itertools import dropwhile
from typing import Any

import numpy as np

from patterns_jit.data.hierarchy import completed, taxonomy_of_paths
from patterns_jit.data.labels import LooseIndex, typed_label
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError
from patterns_jit.formats.delimited import (
    SEPARATORS,
    number_of,
    one_spelling,
    records,
    separator_of,
)
from patterns_jit.formats.files import PathLike, TextFile

Row = tuple[int, list[str]]


def read_profits(path: PathLike) -> dict[Hashable, Any]:
    """``item, profit`` lines. A header is passed over: no item's profit can go missing unseen."""
    source = TextFile.of(path)
    profits: dict[Hashable, Any] = {}
    for line, (item, *rest) in _rows(source, ["item", "profit"]):
        if not profits and not any(cell.strip("+-.,")[:1].isdigit() for cell in rest[:1]):
            continue
        try:
            if len(rest) != 1:
                raise ValueError(f"expected an item and its profit, found {len(rest) + 1} cells")
            profit = number_of(rest[0], source.decimal)
            if (other := profits.setdefault(item, profit)) != profit:
                raise ValueError(f"{item!r} has two profits: {other} and {profit}")
        except ValueError as error:
            raise source.fault(line, str(error)) from None
    if not profits:
        raise InputError(f"{source} has no line with an item and its profit")
    return profits


def read_taxonomy(path: PathLike, items: np.ndarray) -> dict[Hashable, Any] | Taxonomy:
    """``child, parent`` lines, or a header and then each item's groups from narrow to broad."""
    source = TextFile.of(path)
    rows = list(dropwhile(lambda row: len(row[1]) < 2, _rows(source, ["child", "parent"])))
    if not rows:
        raise InputError(f"{source} has no line with a child and its parent")
    if len(rows[0][1]) > 2:
        return _from_columns(source, rows, items)
    # A header needs no care: it reads as one more edge, above none of the items.
    parents: dict[Hashable, Any] = {}
    known = {str(label) for label in [*items.tolist(), *(row[-1] for _, row in rows if row[1:])]}
    for line, row in rows:
        if len(row) == 1 and (row[0] in known or row[0].isdigit()):
            continue  # it has no parent
        if len(row) != 2 or not row[0]:
            raise source.fault(line, f"expected a child and its parent, found {row!r:.80}")
        child, parent = row if items.dtype == object else map(typed_label, row)
        if (other := parents.setdefault(child, parent)) != parent:
            raise source.fault(line, f"{child!r} has two parents: {other!r} and {parent!r}")
    return parents


def _from_columns(source: TextFile, rows: list[Row], items: np.ndarray) -> Taxonomy:
    (line, header), *body = rows
    index = LooseIndex(items)
    if index.find(header[0]) >= 0:
        raise source.fault(line, "a taxonomy of more than two columns needs a header")
    paths, lines = [], []
    for line, row in body:
        if len(row) > len(header):
            raise source.fault(line, f"expected {len(header)} cells, found {len(row)}")
        if (item := index.find(row[0])) >= 0:
            gaps = [None] * (len(header) - len(row))
            paths.append((item, *(cell or None for cell in row[1:]), *gaps))
            lines.append(line)
    if not paths:
        raise InputError(f"the first column of {source} holds no item of the data")
    groups: dict[Hashable, tuple[Hashable, ...]] = {}
    for line, path in zip(lines, completed(paths), strict=True):
        if (other := groups.setdefault(path[0], path[1:])) != path[1:]:
            label = items.tolist()[path[0]]
            raise source.fault(line, f"{label!r} has two parents: {other!r} and {path[1:]!r}")
    none = (None,) * (len(header) - 1)
    leaves = [(label, *groups.get(at, none)) for at, label in enumerate(items.tolist())]
    return taxonomy_of_paths(leaves, header[1:])


def _rows(source: TextFile, names: list[str]) -> list[Row]:
    """The rows without the empty cells at their ends. The last one shows the separator.

    Below a header that has both `names`, only those two columns are read.
    """
    with source.open() as text:
        lines = text.readlines()
    last = next((line for line in reversed(lines) if line.strip()), "")
    separator = separator_of(last.strip("\r\n "), SEPARATORS + " ")
    rows: list[Row] = []
    label, columns, width = one_spelling(), None, 0
    for line, row in records(source, lines, separator):
        if columns:
            if any(map(str.strip, row[width:])):
                raise source.fault(
                    line, f"the header has {width} cells, and this row has {len(row)}"
                )
            row = [row[at] if at < len(row) else "" for at in columns]
        elif set(names) <= set(header := [cell.strip().casefold() for cell in row]):
            rows, columns, width = [], [header.index(name) for name in names], len(row)
            continue
        while len(row) > 1 and not row[-1].strip():
            row.pop()
        rows.append((line, list(map(label, row))))
    return rows
