"""Choosing a format that holds a database, and writing it."""

import warnings

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.labels import check_distinct
from patterns_jit.engine.options import one_of
from patterns_jit.errors import InputError
from patterns_jit.formats.files import FORMATS, TABLE_SUFFIXES, Target, create, suffix
from patterns_jit.formats.text_writer import write_text

_ITEMS_ONLY = ("fimi", "baskets")


def write_database(database: Database, target: Target, format: str | None) -> None:
    format = _default_format(database, suffix(target)) if format is None else format
    one_of("format", format, FORMATS)
    if database.items.dtype == object:  # 7 and "7" would become one item
        check_distinct(np.array([str(label) for label in database.items], object))
    if not _holds(format, database):
        if format not in _ITEMS_ONLY:
            raise InputError(
                f"the format {format!r} cannot hold the utilities of this database; "
                "use 'spmf-utility' or 'table'"
            )
        warnings.warn(
            f"the format {format!r} holds items only: quantities and utilities are left out",
            stacklevel=3,
        )
        database = Database(database.cells, np.ones_like(database.cells.indices), database.taxonomy)
    with create(target) as file:
        write_text(database, file, format)


def _default_format(database: Database, ending: str) -> str:
    own = database.origin.format
    if ending in TABLE_SUFFIXES:
        return own if own == "baskets" and ending == ".csv" and _holds(own, database) else "table"
    if own is not None and _holds(own, database):
        return own
    if database.profits is not None or database.given_utilities is not None:
        return "spmf-utility"
    return "fimi" if _holds("fimi", database) else "quantities"


def _holds(format: str, database: Database) -> bool:
    """Whether a file gives the same utilities again, when read with the same profit table."""
    if format in ("spmf-utility", "table"):
        return True
    quantity, given = database.quantity, database.given_utilities
    if given is not None and (given.value(given.units) != quantity).any():
        return False
    # Quantities that were read as repeated items go back as such.
    return format == "quantities" or database.origin.format in _ITEMS_ONLY or (quantity == 1).all()
