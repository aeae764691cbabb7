"""Databases from CSV and Parquet files. Baskets do not wait for pandas to load."""

from typing import Any

from patterns_jit.data.columns import Columns, loosely, matching_columns
from patterns_jit.data.database import Database
from patterns_jit.data.lookups import Lookup
from patterns_jit.data.origin import Origin
from patterns_jit.errors import InputError
from patterns_jit.formats.csv_baskets import basket_entries
from patterns_jit.formats.csv_file import CsvFile, open_csv
from patterns_jit.formats.csv_header import header_of
from patterns_jit.formats.files import TextFile

_KEYS = {"transaction", "item"}
_FEW_ROWS = 3


def read_csv(
    source: TextFile, format: str | None, named: dict[str, Any], profits: Lookup, taxonomy: Any
) -> Database:
    """Read baskets, or a table by its `named` columns."""
    with open_csv(source) as file:
        unnamed, top = _KEYS - named.keys(), loosely("".join(file.head))
        if format in (None, "table") and unnamed and all(key in top for key in unnamed):
            named = _with_plain_names(named, header_of(file, sorted(_KEYS)).cells, profits)
        if format is None and not named:
            _refuse_table(file)
            format = "baskets"
        if format == "baskets":
            return _baskets(file, profits, taxonomy)
        if format == "categorical":
            return _records(file, profits, taxonomy)
        return _lines(file, named, profits, taxonomy)


def _baskets(file: CsvFile, profits: Lookup, taxonomy: Lookup) -> Database:
    origin = Origin("baskets", encoding=file.source.encoding, separator=file.basket_separator)
    rows, labels = basket_entries(file)
    return Database.from_entries(rows, labels, profits=profits, taxonomy=taxonomy, origin=origin)


def _records(file: CsvFile, profits: Lookup, taxonomy: Lookup) -> Database:
    from patterns_jit.data.tables import records_database
    from patterns_jit.formats.csv_table import CsvTable

    table = CsvTable(file, [])
    database = records_database(table, profits, taxonomy)
    header = None if any("=" in str(name) for name in table.names) else table.names
    database.origin = Origin("table", None, file.source.encoding, table.separator, columns=header)
    return database


def _lines(file: CsvFile, named: dict[str, Any], profits: Lookup, taxonomy: Any) -> Database:
    from patterns_jit.data.tables import lines_database
    from patterns_jit.formats.csv_table import CsvTable

    columns, taxonomy = Columns.of(taxonomy, **named)
    table = CsvTable(file, columns.names)
    database = lines_database(table, columns.among(table.names), profits, taxonomy)
    database.origin = database.origin._replace(
        encoding=file.source.encoding, separator=table.separator, decimal=file.source.decimal or "."
    )
    return database


def read_parquet(
    source: TextFile, format: str | None, named: dict[str, Any], profits: Lookup, taxonomy: Any
) -> Database:
    from patterns_jit.data.tables import categorical_database, table_database
    from patterns_jit.formats.parquet import parquet_file

    with parquet_file(source) as file:
        if format == "categorical":
            return categorical_database(file.read(), profits, taxonomy)
        names = file.schema_arrow.names
        columns, taxonomy = Columns.of(taxonomy, **_with_plain_names(named, names, profits))
        columns = columns.among(names)
        frame = file.read([name for name in names if name in columns.names])
    return table_database(
        frame.to_pandas(ignore_metadata=True),
        columns,
        profits,
        taxonomy,
        lambda row: f"{source}, row {row}",
    )


def _with_plain_names(named: dict[str, Any], header: list[Any], profits: Lookup) -> dict[str, Any]:
    """Add the columns that are called what they are, unless the user named both key columns."""
    priced = profits is not None or bool(named.keys() & {"profit", "utility"})
    roles = [*_KEYS, "quantity", *([] if priced else ["utility", "profit"])]
    taken = [name for role, name in named.items() if role != "keep"] + list(named.get("keep", ()))
    found = {r: r for r in roles if matching_columns(r, header) and not matching_columns(r, taken)}
    if named.keys() >= _KEYS or not found.keys() | named.keys() >= _KEYS:
        return named
    if found.pop("profit", None) and "utility" not in found:
        raise InputError(
            "the column 'profit' is ambiguous: give profit='profit' if it holds unit values, or "
            "utility='profit' if it holds line totals"
        )
    return found | named


def _refuse_table(file: CsvFile) -> None:
    """Only the user knows whether rows are baskets if they are of even width, or are numbered."""
    rows = file.first_rows(file.basket_separator)
    body = rows[min(len(rows) // 2, max(len(rows) - _FEW_ROWS, 0)) :]  # below any title
    widths = list(map(len, body))
    if body and widths.count(max(widths, key=widths.count)) > 0.9 * len(body):
        sign = "has rows of even length"
    elif len(body) >= _FEW_ROWS and all(map(_is_numbered, body)):
        sign = "has a number at the start of its rows"
    else:
        return
    raise InputError(
        f"{file.source} {sign}, as a table has. Name its columns with transaction= and item=, or "
        "give format='baskets' if each line is a basket and each cell an item, or "
        "format='categorical' if each row is a record"
    )


def _is_numbered(row: list[str]) -> bool:
    return row[0].strip().isdigit() and any(map(str.isalpha, "".join(row[1:])))
