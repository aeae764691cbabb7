"""Profit tables and taxonomies, as users give them."""

import os
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from patterns_jit.data.amounts import numbers
from patterns_jit.data.labels import LooseIndex
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError, listing

Lookup = Mapping[Any, Any] | str | os.PathLike[str] | None


def profits_of(items: np.ndarray, profits: Lookup, cells: Rows) -> np.ndarray:
    """The profit of each column. Only an item that is never sold may lack one."""
    table = profit_table(profits)
    labels, found = items.tolist(), {}
    columns = LooseIndex(items).positions(list(table), strict=False).tolist()
    for column, (label, profit) in zip(columns, table.items(), strict=True):
        if column >= 0 and (column not in found or label == labels[column]):
            found[column] = profit
    lacking = np.zeros(len(items), bool)
    lacking[cells.indices] = True
    lacking[list(found)] = False
    if lacking.any():
        raise InputError(f"the profit table has no entry for {listing(items[lacking].tolist())}")
    given = numbers(list(found.values()), "profits")
    by_column = np.zeros(len(items), given.dtype)
    by_column[list(found)] = given
    return by_column


def taxonomy_of(items: np.ndarray, taxonomy: Lookup | Taxonomy) -> Taxonomy:
    if taxonomy is None:
        return Taxonomy.flat(items)
    if isinstance(taxonomy, Taxonomy):
        return taxonomy
    parents = parent_table(taxonomy, items)
    return parents if isinstance(parents, Taxonomy) else Taxonomy.from_parents(items, parents)


def profit_table(profits: Lookup) -> Mapping[Hashable, Any]:
    if not isinstance(profits, str | os.PathLike):
        return _mapping(profits, "profits")
    from patterns_jit.formats.lookups import read_profits

    return read_profits(profits)


def parent_table(taxonomy: Lookup, items: np.ndarray) -> Mapping[Hashable, Any] | Taxonomy:
    if not isinstance(taxonomy, str | os.PathLike):
        return _mapping(taxonomy, "taxonomy")
    from patterns_jit.formats.lookups import read_taxonomy

    return read_taxonomy(taxonomy, items)


def _mapping(source: Any, what: str) -> Mapping[Hashable, Any]:
    if not hasattr(source, "items") or hasattr(source, "columns"):
        raise InputError(f"{what} must be a mapping or a file, not {type(source).__name__}")
    table: dict[Hashable, Any] = {}
    for key, value in source.items():  # a pandas Series can repeat a key
        if (other := table.setdefault(key, value)) is not value and other != value:
            raise InputError(f"{key!r} has two entries in {what}: {other!r} and {value!r}")
    return table
