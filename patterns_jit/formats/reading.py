"""Reading a database from a file of any format."""

import os
from collections.abc import Hashable, Sequence
from typing import Any

from patterns_jit.data.database import Database
from patterns_jit.data.lookups import Lookup
from patterns_jit.engine.options import one_of, whole_number
from patterns_jit.errors import InputError
from patterns_jit.formats.files import READ_FORMATS, TABLE_SUFFIXES, PathLike, TextFile, suffix


def read(
    path: PathLike,
    *,
    format: str | None = None,
    profits: Lookup = None,
    taxonomy: Lookup | Sequence[Hashable] = None,
    transaction: str | None = None,
    item: str | None = None,
    quantity: str | None = None,
    profit: str | None = None,
    utility: str | None = None,
    keep: Sequence[str] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    skip_lines: int | None = None,
) -> Database:
    """Read a database from a file, plain or gzipped.

    Parameters
    ----------
    path : path
        The file.
    format : {"fimi", "spmf-utility", "quantities", "baskets", "table", "categorical"}, optional
        By default it follows from the named columns, the file's name and its first lines.
    profits : mapping or path, optional
        The utility of one unit of each item. A file has ``item, profit`` lines.
    taxonomy : mapping, path or list of str, optional
        ``{child: parent}``, a file of ``child, parent`` lines, or a table's columns of groups
        from narrow to broad.
    transaction, item, quantity, profit, utility, keep : optional
        The columns of a CSV or Parquet table, as in `Database.from_table`.
    separator : str, optional
        The character between the cells of a CSV file, where that is not clear.
    decimal : {".", ","}, optional
        The decimal mark of the numbers in CSV files; a point by default.
    encoding : str, optional
        The encoding of all the files; UTF-8 by default.
    skip_lines : int, optional
        The lines of a heading above CSV baskets. A table's header is found without it.

    Returns
    -------
    Database
        Its labels are integers if all are plainly written so, and else text as it was typed.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import patterns_jit as pj
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "sales.csv")
    ...     _ = path.write_text("Receipt;Product\\n1;tea\\n1;milk\\n2;tea\\n")
    ...     db = pj.read(path, transaction="receipt", item="product")
    >>> db.count([["tea"], ["tea", "milk"]]).tolist()
    [2, 1]
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read takes the path of a file, not {type(path).__name__}")
    if format is not None:
        one_of("format", format, READ_FORMATS)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise InputError(f"separator must be one plain character, such as ';', not {separator!r}")
    if skip_lines is not None:
        skip_lines = whole_number("skip_lines", skip_lines, least=0)
    if decimal is not None:
        one_of("decimal", decimal, [".", ","])
    source = TextFile(path, encoding, separator, decimal, skip_lines)

    def alike(lookup: Any) -> Any:
        is_file = isinstance(lookup, str | os.PathLike)
        return TextFile(lookup, encoding, decimal=decimal) if is_file else lookup

    named: dict[str, Any] = {"transaction": transaction, "item": item, "keep": keep}
    named |= {"quantity": quantity, "profit": profit, "utility": utility}
    named = {role: name for role, name in named.items() if name is not None}
    if format not in (None, "table") and (named or isinstance(taxonomy, list | tuple)):
        raise InputError(f"the format {format!r} has no columns to name; they are for 'table'")
    tabular = named or separator or suffix(path) in TABLE_SUFFIXES
    if format in ("baskets", "table", "categorical") or (format is None and tabular):
        from patterns_jit.formats.table_reader import read_csv, read_parquet

        reader = read_parquet if suffix(path) == ".parquet" else read_csv
        return reader(source, format, named, alike(profits), alike(taxonomy))
    if separator or skip_lines:
        raise InputError("separator= and skip_lines= are for CSV files")
    from patterns_jit.formats.text_reader import read_text

    return read_text(source, format, alike(profits), alike(taxonomy))
