"""Results in Parquet files that any tool can read, and that `load` opens whole."""

import json
from collections.abc import Hashable, Iterable
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patterns_jit.data.labels import label_array
from patterns_jit.data.rows import Rows
from patterns_jit.errors import InputError
from patterns_jit.formats.files import PathLike, TextFile
from patterns_jit.formats.lines import batches
from patterns_jit.formats.parquet import parquet_file
from patterns_jit.results.itemsets import Itemsets

FORMAT_VERSION = 1

_KEY = b"patterns_jit"


def save(first: Itemsets, rest: Iterable[Itemsets], file: IO[bytes]) -> None:
    """Write the batches of one result. A summary comes as one batch."""
    settings, per_member = first.saved_parts() if hasattr(first, "saved_parts") else (None, {})
    about = {
        "format_version": FORMAT_VERSION,
        "kind": first.kind,
        "n_transactions": first.n_transactions,
        "items": first.items.tolist(),
        "summary": settings,
    }
    metadata = {_KEY: json.dumps(about, default=_refuse)}
    labels = _label_column(first.items)

    def tables(result: Itemsets) -> Iterable[pa.Table]:
        measures = {name: getattr(result, name) for name in result.measures}
        for start, stop in batches(result.rows) or [(0, 0)]:
            rows, members = result.rows.span(start, stop), slice(*result.rows.indptr[[start, stop]])
            lists = {name: values[members] for name, values in per_member.items()}
            yield pa.table(
                {"itemsets": _lists(rows, labels.take(rows.indices))}
                | {name: values[start:stop] for name, values in measures.items()}
                | {name: _lists(rows, values) for name, values in lists.items()}
            )

    parts = chain.from_iterable(map(tables, chain([first], rest)))
    head = next(parts)
    with pq.ParquetWriter(file, head.schema) as writer:
        for part in chain([head], parts):
            writer.write_table(part)
        writer.add_key_value_metadata(metadata)


def load(path: PathLike) -> Itemsets:
    """Open itemsets or a summary that ``write`` saved as Parquet.

    Parameters
    ----------
    path : path
        The file. It holds data only, so opening one from elsewhere runs no code.

    Returns
    -------
    Itemsets or Summary
        What was saved, without its database.

    Examples
    --------
    >>> import tempfile
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["a", "b"], ["a"]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pj.closed(db, min_count=2).write(f"{folder}/closed.parquet")
    ...     list(pj.load(f"{folder}/closed.parquet"))
    [frozenset({'a'})]
    """
    with parquet_file(TextFile(path)) as file:
        text = (file.metadata.metadata or {}).get(_KEY)
        if text is None:
            raise InputError(f"{path} is not a saved result; for a table of data, use pj.read")
        table = file.read()
    try:
        about = json.loads(text)
        if (version := about["format_version"]) == FORMAT_VERSION:
            return _result(table, about)
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is a damaged result: {error}") from None
    raise InputError(
        f"{path} has format version {version!r}, and this release reads version {FORMAT_VERSION}"
    )


def _result(table: pa.Table, about: dict[str, Any]) -> Itemsets:
    items = label_array(map(_hashable, about["items"]))
    itemsets = table["itemsets"]
    members = pc.index_in(pc.list_flatten(itemsets), _label_column(items))
    if members.null_count or any(column.null_count for column in table.columns):
        raise ValueError("it has unknown labels or missing values")
    rows = Rows.from_lengths(pc.list_value_length(itemsets).to_numpy(), members.to_numpy())
    matrix = rows.to_csr(len(items)).sorted_indices()
    if not rows.lengths.all() or not matrix.has_canonical_format:
        raise ValueError("an itemset is empty or repeats a label")
    values, per_member = {}, {}
    for name in table.column_names:
        if name not in ("itemsets", "support"):
            if pa.types.is_list(table[name].type):
                per_member[name] = np.array(pc.list_flatten(table[name]))
            else:
                values[name] = np.array(table[name])
    result = Itemsets(
        rows, items, values, kind=str(about["kind"]), n_transactions=int(about["n_transactions"])
    )
    if about["summary"] is None:
        return result
    if any(len(array) != len(members) for array in per_member.values()):
        raise ValueError("its columns of lists differ in length")
    from patterns_jit.summaries.summary import Summary

    return Summary.from_saved(result, about["summary"], per_member)


def _label_column(items: np.ndarray) -> pa.Array:
    return pa.array(map(str, items), pa.string()) if items.dtype == object else pa.array(items)


def _lists(rows: Rows, values: Any) -> pa.Array:
    return pa.ListArray.from_arrays(rows.indptr.astype(np.int32), pa.array(values))


def _hashable(label: Any) -> Hashable:
    return tuple(map(_hashable, label)) if isinstance(label, list) else label


def _refuse(label: Any) -> None:
    raise InputError(
        f"the label {label!r} would not load as it is: Parquet results hold text, numbers and "
        "tuples of them; write CSV, or turn the labels into text"
    )
