"""Profit tables and taxonomies, as users give them."""

import os
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from patterns_jit.data.amounts import numbers
from patterns_jit.data.labels import LabelIndex
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError, listing

Lookup = Mapping[Any, Any] | str | os.PathLike[str] | None


def profits_of(items: np.ndarray, profits: Lookup, cells: Rows) -> np.ndarray:
    """The profit of each column. Only an item that is never sold may lack one."""
    table = as_mapping(profits, "profits")
    columns = LabelIndex(items).positions(list(table), strict=False)
    values = [value for value, column in zip(table.values(), columns, strict=True) if column >= 0]
    lacking = np.zeros(len(items), bool)
    lacking[cells.indices] = True
    lacking[columns[columns >= 0]] = False
    if lacking.any():
        raise InputError(f"the profit table has no entry for {listing(items[lacking].tolist())}")
    given = numbers(values, "profits")
    by_column = np.zeros(len(items), given.dtype)
    by_column[columns[columns >= 0]] = given
    return by_column


def taxonomy_of(items: np.ndarray, taxonomy: Lookup | Taxonomy) -> Taxonomy:
    if taxonomy is None:
        return Taxonomy.flat(items)
    if isinstance(taxonomy, Taxonomy):
        return taxonomy
    return Taxonomy.from_parents(items, as_mapping(taxonomy, "taxonomy"))


def as_mapping(source: Any, what: str) -> Mapping[Hashable, Any]:
    if isinstance(source, str | os.PathLike):
        from patterns_jit.formats.lookups import read_lookup

        return read_lookup(source, what)
    if not hasattr(source, "items"):
        raise InputError(f"{what} must be a mapping or a file, not {type(source).__name__}")
    return dict(source.items())
