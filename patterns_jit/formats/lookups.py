"""Profit tables and taxonomies from files."""

import csv
from typing import Any

from patterns_jit.data.labels import typed_labels
from patterns_jit.formats.files import PathLike, open_text


def read_lookup(path: PathLike, what: str) -> dict[Any, Any]:
    with open_text(path, None) as text:
        rows = [[cell.strip() for cell in row] for row in csv.reader(text) if row]
    if what == "profits":
        return {key: float(value) for key, value in rows}
    labels = typed_labels([cell for row in rows for cell in row])
    return dict(zip(labels[::2], labels[1::2], strict=True))
