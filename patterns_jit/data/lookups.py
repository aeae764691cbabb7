"""Profit tables and taxonomies, as users give them."""

import os
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from patterns_jit.data.amounts import numbers
from patterns_jit.data.labels import LooseIndex, Pairs
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError, listing

Lookup = Mapping[Any, Any] | Pairs | str | os.PathLike[str] | None


def profits_of(items: np.ndarray, profits: Lookup, cells: Rows) -> np.ndarray:
    """The profit of each column. Only an item that is never sold may lack one."""
    table = profit_table(profits, items)
    labels = table.keys
    columns = LooseIndex(items).positions(labels, strict=False)
    known = np.flatnonzero(columns >= 0)
    entry = np.full(len(items), -1)
    entry[columns[known[::-1]]] = known[::-1]
    for at in known[entry[columns[known]] != known].tolist():
        if labels[at] == items[columns[at]]:  # of two spellings, the exact one wins
            entry[columns[at]] = at
    lacking = np.zeros(len(items), bool)
    lacking[cells.indices] = True
    lacking[entry >= 0] = False
    if lacking.any():
        raise InputError(f"the profit table has no entry for {listing(items[lacking].tolist())}")
    values = np.fromiter(table.values, object, len(labels))
    given = numbers(values[entry[entry >= 0]].tolist(), "profits")
    by_column = np.zeros(len(items), given.dtype)
    by_column[entry >= 0] = given
    return by_column


def taxonomy_of(items: np.ndarray, taxonomy: Lookup | Taxonomy) -> Taxonomy:
    if taxonomy is None:
        return Taxonomy.flat(items)
    if isinstance(taxonomy, Taxonomy):
        return taxonomy
    if isinstance(parents := parent_table(taxonomy, items), Taxonomy):
        return parents
    return Taxonomy.from_parents(items, parents) if parents.keys else Taxonomy.flat(items)


def profit_table(profits: Lookup, items: np.ndarray) -> Pairs:
    if not isinstance(profits, str | os.PathLike):
        return _pairs(profits, "profits")
    from patterns_jit.formats.lookups import read_profits

    return read_profits(profits, items)


def parent_table(taxonomy: Lookup, items: np.ndarray) -> Pairs | Taxonomy:
    if not isinstance(taxonomy, str | os.PathLike):
        return _pairs(taxonomy, "taxonomy")
    from patterns_jit.formats.lookups import read_taxonomy

    try:
        return read_taxonomy(taxonomy, items)
    except FileNotFoundError:
        raise InputError(
            f"{taxonomy}: No such file; a table's columns of groups go in a list"
        ) from None


def _pairs(source: Any, what: str) -> Pairs:
    if isinstance(source, Pairs):
        return source
    if not hasattr(source, "items") or hasattr(source, "columns"):
        raise InputError(f"{what} must be a mapping or a file, not {type(source).__name__}")
    if isinstance(source, dict):
        return Pairs.of(source)
    table: dict[Hashable, Any] = {}
    for key, value in source.items():  # a pandas Series can repeat a key
        if (other := table.setdefault(key, value)) is not value and other != value:
            raise InputError(f"{key!r} has two entries in {what}: {other!r} and {value!r}")
    return Pairs.of(table)
