"""Itemsets as CSV, JSON Lines and SPMF's result syntax, written a batch at a time."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from patterns_jit.data.escaping import guarded
from patterns_jit.data.labels import check_distinct_texts
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.options import one_of
from patterns_jit.formats.files import RESULT_FORMATS, Target, create, suffix
from patterns_jit.formats.line_kernels import SPARE, Texts, fill_lines
from patterns_jit.formats.lines import batches, glued, number_texts, quoted, unpacked, write_batches

if TYPE_CHECKING:
    from patterns_jit.results.itemsets import Itemsets

_BY_SUFFIX = {".parquet": "parquet", ".txt": "spmf"}
_BY_SUFFIX |= dict.fromkeys([".json", ".jsonl", ".ndjson"], "jsonl")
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
            syntax = _syntax(format, first.measures, separator)
            _write_text(chain([first], rest), first.items, syntax, file)


class _Syntax(NamedTuple):
    """The parts of a line, in their order."""

    start: str
    member: Callable[[Hashable], str]
    between: str
    close: str
    #: What comes before the value of each measure that is written.
    marks: dict[str, str]
    end: str = "\n"
    header: str = ""


def _syntax(format: str, names: Sequence[str], separator: str) -> _Syntax:
    if format == "csv":
        header = f"{separator.join(['itemsets', *names])}\n"
        return _Syntax('"', _csv_member, ", ", '"', dict.fromkeys(names, separator), header=header)
    if format == "jsonl":
        marks = {name: f', "{name}": ' for name in names}
        return _Syntax('{"itemsets": [', _json_member, ", ", "]", marks, "}\n")
    marks = {"utility": " #UTIL: "} if "utility" in names else {"count": " #SUP: "}
    return _Syntax("", _spmf_member, " ", "", marks)


def _write_text(
    results: Iterable["Itemsets"], items: np.ndarray, syntax: _Syntax, file: IO[bytes]
) -> None:
    @cache
    def token(item: int) -> bytes:
        return (syntax.member(items.item(item)) + syntax.between).encode()

    def lines(rows: Rows, measures: dict[str, np.ndarray], start: int, stop: int) -> memoryview:
        batch = rows.span(start, stop)
        values = {name: array[start:stop] for name, array in measures.items()}
        return _lines(batch, _tokens(batch, token, len(items)), values, syntax)

    file.write(syntax.header.encode())
    for result in results:
        measures = {name: getattr(result, name) for name in syntax.marks}
        write_batches(file, partial(lines, result.rows, measures), batches(result.rows))


def _tokens(rows: Rows, token: Callable[[int], bytes], n_items: int) -> Texts:
    """A text for each item. Those that the rows do not use stay empty: there may be millions."""
    lengths = np.zeros(n_items, np.int64)
    lengths[rows.indices] = 1
    used = np.flatnonzero(lengths)
    texts = list(map(token, used.tolist()))
    lengths[used] = list(map(len, texts))
    return _with_spare(offsets(lengths), b"".join(texts))


def _with_spare(ends: np.ndarray, data: Any) -> Texts:
    return Texts(ends.copy(), np.append(np.frombuffer(data, np.uint8), np.zeros(SPARE, np.uint8)))


def _lines(rows: Rows, tokens: Texts, values: dict[str, np.ndarray], syntax: _Syntax) -> memoryview:
    # Each tail also starts the next line, so the first start is added and the last is cut.
    parts = chain(*((mark, number_texts(values[name])) for name, mark in syntax.marks.items()))
    tails = _with_spare(*unpacked(glued(syntax.close, *parts, syntax.end + syntax.start)))
    start, gap = syntax.start.encode(), len(syntax.between)
    n_bytes = int(np.diff(tokens.ends).take(rows.indices).sum()) + len(tails.data)
    out = np.empty(len(start) + n_bytes, np.uint8)
    out[: len(start)] = list(start)
    ordered = np.empty(rows.longest, np.int32)
    return out.data[: fill_lines(rows, tokens, gap, tails, ordered, out[len(start) :])]


def _csv_member(label: Hashable) -> str:
    # The members are a CSV row of their own, inside one quoted cell.
    text = guarded(label)
    return text if _PLAIN_MEMBER.fullmatch(text) else quoted(text).replace('"', '""')


def _spmf_member(label: Hashable) -> str:
    text = guarded(label)
    return text if _PLAIN_WORD.fullmatch(text) else quoted(text)


_json_member = json.JSONEncoder(default=str).encode
