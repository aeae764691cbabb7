"""Databases from CSV and Parquet files."""

from typing import Any

import pandas as pd

from patterns_jit.data.database import Database
from patterns_jit.data.frames import matching_columns
from patterns_jit.data.lookups import Lookup
from patterns_jit.data.origin import Origin
from patterns_jit.data.tables import Columns, categorical_database, table_database
from patterns_jit.errors import InputError
from patterns_jit.formats.csv_reader import CsvFile, CsvTable, basket_entries, header_of
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.parquet import parquet_file

_PLAIN_NAMES = ("transaction", "item", "quantity", "utility")


def read_csv(
    source: TextFile, format: str | None, named: dict[str, Any], profits: Lookup, taxonomy: Any
) -> Database:
    """Read baskets, or a table by its `named` columns."""
    file = CsvFile(source)
    if format in (None, "table") and not named:
        named = _plainly_named(header_of(file, _PLAIN_NAMES[:2])[2])
    if format is None and not named:
        format = _baskets_if_ragged(file)
    if format == "baskets":
        origin = Origin(format, encoding=source.encoding, separator=file.basket_separator)
        rows, labels = basket_entries(file)
        return Database.from_entries(
            rows, labels, profits=profits, taxonomy=taxonomy, origin=origin
        )
    if format == "categorical":
        table = CsvTable(file, [])
        names = table.names
        frame = pd.DataFrame(dict(enumerate(map(table.labels, names)))).set_axis(names, axis=1)
        return categorical_database(frame, profits, taxonomy)
    columns, taxonomy = Columns.of(taxonomy, **named)
    table = CsvTable(file, columns.names)
    columns = columns.among(table.names)
    numeric = columns.quantity, columns.profit, columns.utility
    read = [name for name in table.names if name in columns.names]
    frame = pd.DataFrame(
        {name: (table.numbers if name in numeric else table.labels)(name) for name in read},
        copy=False,
    )
    database = table_database(
        frame, columns, profits, taxonomy, lambda row: f"{source}, line {table.line(row)}"
    )
    database.origin = database.origin._replace(
        encoding=source.encoding, separator=table.separator, decimal=source.decimal
    )
    return database


def read_parquet(
    source: TextFile, format: str | None, named: dict[str, Any], profits: Lookup, taxonomy: Any
) -> Database:
    with parquet_file(source) as file:
        if format == "categorical":
            return categorical_database(file.read(), profits, taxonomy)
        names = file.schema_arrow.names
        columns, taxonomy = Columns.of(taxonomy, **(named or _plainly_named(names)))
        columns = columns.among(names)
        frame = file.read([name for name in names if name in columns.names])
    return table_database(
        frame.to_pandas(ignore_metadata=True),
        columns,
        profits,
        taxonomy,
        lambda row: f"{source}, row {row}",
    )


def _plainly_named(header: list[Any]) -> dict[str, Any]:
    """The columns that are called what they are, as in the tables that `write` makes."""
    named = {role: role for role in _PLAIN_NAMES if matching_columns(role, header)}
    return named if {"transaction", "item"} <= named.keys() else {}


def _baskets_if_ragged(file: CsvFile) -> str:
    """Rows of even width may be a table or padded baskets, and only the user knows which."""
    widths = file.widths(file.basket_separator)
    body = widths[len(widths) // 2 :]  # below any title
    if body and body.count(body[0]) > 0.9 * len(body):
        raise InputError(
            f"{file.source} has rows of even length, as a table has. Name its columns with "
            "transaction= and item=, or give format='baskets' if each line is a basket, or "
            "format='categorical' if each row is a record"
        )
    return "baskets"
