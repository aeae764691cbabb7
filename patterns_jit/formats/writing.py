"""Choosing a format that holds a database, and writing it."""

import codecs
import warnings
from typing import IO, Any

import numpy as np

from patterns_jit.data.cells import follow_quantities
from patterns_jit.data.database import Database
from patterns_jit.data.labels import check_distinct_texts
from patterns_jit.engine.options import one_of
from patterns_jit.errors import InputError
from patterns_jit.formats.files import FORMATS, TABLE_SUFFIXES, Target, create, suffix
from patterns_jit.formats.text_writer import write_text

_ITEMS_ONLY = ("fimi", "baskets")


def write_database(database: Database, target: Target, format: str | None) -> None:
    format = _default_format(database, suffix(target)) if format is None else format
    one_of("format", format, FORMATS)
    check_distinct_texts(database.items)
    if not _holds(format, database):
        if format not in _ITEMS_ONLY or database.origin.sanitized:
            kind = "sanitized " * database.origin.sanitized
            raise InputError(
                f"the format {format!r} cannot hold the utilities of this {kind}database; "
                "use 'spmf-utility' or 'table'"
            )
        warnings.warn(
            f"the format {format!r} holds items only: quantities and utilities are left out",
            stacklevel=3,
        )
        database = Database(database.cells, np.ones_like(database.cells.indices), database.taxonomy)
    separator = "\t" if suffix(target) == ".tsv" else database.origin.separator
    with create(target) as file:
        encoding = database.origin.encoding
        text: Any = file if encoding is None else _Encoded(file, encoding)
        if format != "table":
            return write_text(database, text, format, separator)
        from patterns_jit.formats.table_writer import write_csv_table, write_parquet_table

        if suffix(target) == ".parquet":
            return write_parquet_table(database, file)
        return write_csv_table(database, text, separator)


class _Encoded:
    """Takes whole lines of UTF-8, and writes them in another encoding."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._writer = codecs.getwriter(encoding)(file)

    def write(self, lines: bytes) -> None:
        self._writer.write(str(lines, "utf-8"))


def _default_format(database: Database, ending: str) -> str:
    own = database.origin.format
    if ending in TABLE_SUFFIXES:
        baskets = own == "baskets" and ending != ".parquet" and _holds(own, database)
        return "baskets" if baskets else "table"
    if own is not None and _holds(own, database):
        return own
    if database.profits is not None or database.given_utilities is not None:
        return "spmf-utility"
    return "fimi" if _holds("fimi", database) else "quantities"


def _holds(format: str, database: Database) -> bool:
    """Whether a file gives the same utilities again, when read with the same profit table."""
    if format in ("spmf-utility", "table"):
        return True
    if not follow_quantities(database.given_utilities, database.quantity):
        return False
    # Quantities that were read as repeated items go back as such.
    repeats = database.origin.format in _ITEMS_ONLY
    return format == "quantities" or repeats or bool((database.quantity == 1).all())
