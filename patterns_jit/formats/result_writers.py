"""Itemsets as CSV, JSON Lines and SPMF's result syntax, written a batch at a time."""

import json
import re
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from patterns_jit.data.escaping import guarded
from patterns_jit.data.labels import check_distinct_texts
from patterns_jit.data.rows import Rows
from patterns_jit.engine.options import one_of
from patterns_jit.formats.files import RESULT_FORMATS, Target, create, suffix
from patterns_jit.formats.lines import (
    batches,
    joined,
    number_texts,
    picked,
    quoted,
    texts,
    write_lines,
)

if TYPE_CHECKING:
    from patterns_jit.results.itemsets import Itemsets

_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".txt": "spmf"}
_PLAIN_MEMBER = re.compile(r'[^-",;\t][^",;\t]*')
_PLAIN_WORD = re.compile(r'[^\s"#%@\[{][^\s"#,;]*')


def write_itemsets(results: Iterable["Itemsets"], target: Target, format: str | None) -> None:
    """Write one or more batches of the same search as one result."""
    if format is None:
        format = _BY_SUFFIX.get(suffix(target), "csv")
    one_of("format", format, RESULT_FORMATS)
    with create(target) as file:
        rest = iter(results)
        first = next(rest)
        check_distinct_texts(first.items)
        if format == "parquet":
            from patterns_jit.formats.saved import save

            save(first, rest, file)
        else:
            separator = "\t" if suffix(target) == ".tsv" else ","
            _write_text(first, rest, file, format, separator)


def _write_text(
    first: "Itemsets", rest: Iterable["Itemsets"], file: IO[bytes], format: str, separator: str
) -> None:
    token: Callable[[Hashable], str]
    names = first.measures
    if format == "csv":
        file.write(f"{separator.join(['itemsets', *names])}\n".encode())
        token, (start, between, close, end) = _csv_member, ('"', ", ", '"', "")
        before = dict.fromkeys(names, separator)
    elif format == "jsonl":
        token, (start, between, close, end) = _json_member, ('{"itemsets": [', ", ", "]", "}")
        before = {name: f', "{name}": ' for name in names}
    else:
        token, (start, between, close, end) = _spmf_member, ("", " ", "", "")
        marks = {"utility": " #UTIL: "} if "utility" in names else {"count": " #SUP: "}
        before = {name: mark for name, mark in marks.items() if name in names}
    tokens = texts(map(token, first.items.tolist()))
    for result in chain([first], rest):
        measures = [(mark, getattr(result, name)) for name, mark in before.items()]
        for span in batches(result.rows):
            rows = _sorted(result.rows.span(*span), len(tokens))
            parts: list[Any] = [start, joined(rows, picked(tokens, rows.indices), between), close]
            for mark, values in measures:
                parts += [mark, number_texts(values[slice(*span)])]
            write_lines(file, *parts, end)


def _sorted(rows: Rows, n_items: int) -> Rows:
    matrix = rows.to_csr(n_items, np.empty(len(rows.indices), bool)).sorted_indices()
    return Rows(rows.indptr, matrix.indices)


def _csv_member(label: Hashable) -> str:
    # The members are a CSV row of their own, inside one quoted cell.
    text = guarded(label)
    return text if _PLAIN_MEMBER.fullmatch(text) else quoted(text).replace('"', '""')


def _spmf_member(label: Hashable) -> str:
    text = guarded(label)
    return text if _PLAIN_WORD.fullmatch(text) else quoted(text)


_json_member = partial(json.dumps, default=str)
