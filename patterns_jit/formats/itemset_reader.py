"""Itemsets from a file that a miner wrote or that a person typed."""

import csv
import json
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

from patterns_jit.data.labels import LabelIndex
from patterns_jit.errors import InputError
from patterns_jit.formats.delimited import label_of, records, separator_of
from patterns_jit.formats.files import TextFile, suffix

_SPMF_MEASURES = re.compile(r" #(?:SUP|UTIL): *[-+.\deE]+(?= #[A-Z]+:|\s*\Z).*")


def read_itemsets(source: TextFile, index: LabelIndex) -> list[list[Hashable]]:
    """The itemsets of a file, in the labels that `index` knows. There must be at least one."""
    if suffix(source) == ".parquet":
        from patterns_jit.formats.saved import load

        saved = load(source)
        labels = index.labels[index.itemsets(saved).indices].tolist()
        ends = saved.rows.indptr.tolist()
        itemsets = [labels[ends[row] : ends[row + 1]] for row in range(len(saved))]
    else:
        itemsets = []
        for line, entry in _entries(source):
            try:
                typed = isinstance(entry, str)
                itemsets.append(typed_itemset(entry, index) if typed else _known(entry, index))
            except InputError as error:
                raise source.fault(line, str(error)) from None
    if not itemsets:
        raise InputError(f"{source} holds no itemsets")
    return itemsets


def typed_itemset(text: str, index: LabelIndex) -> list[Hashable]:
    """Labels between commas, or else between spaces. A line that reads both ways is an error."""
    text = text.strip()
    separator = separator_of(text)
    readings = [_split(text, separator), _split(text, " "), [label_of(text)]]
    fitting = {
        frozenset(labels): labels
        for labels in readings
        if labels and all(index.find(label) >= 0 for label in labels)
    }
    if len(fitting) > 1:
        first, second, *_ = fitting.values()
        raise InputError(f"{text!r} may mean {first} or {second}; put each label in double quotes")
    if fitting:
        return _known(fitting.popitem()[1], index)
    spaced = len(readings[0]) == 1 and any(index.find(label) >= 0 for label in readings[1])
    return _known(readings[1] if spaced else readings[0], index)


def _entries(source: TextFile) -> Iterator[tuple[int, Any]]:
    """Each itemset's line number, and its labels or, if it was typed, its text."""
    with source.open() as file:
        lines = file.readlines()
    header = lines[0] if lines else ""
    names = [name.strip().casefold() for name in _cells(header, separator_of(header))]
    if "itemsets" in names:
        for number, row in records(source, lines[1:], separator_of(header), first=2):
            if any(map(str.strip, row[len(names) :])):
                raise source.fault(number, "the row is wider than the header; quote the itemset")
            yield number, _split("".join(row[names.index("itemsets") :][:1]), ",")
        return
    with suppress(ValueError, RecursionError):
        whole = json.loads("".join(lines))
        if isinstance(whole, list) and all(isinstance(entry, list) for entry in whole):
            yield from ((1, entry) for entry in whole)
            return
    for number, line in enumerate(map(str.strip, lines), start=1):
        if measures := _SPMF_MEASURES.search(line):
            yield number, _split(line[: measures.start()], " ")
        elif line.strip(",; \t") and not line.startswith("# "):
            yield number, _from_json(line)


def _from_json(line: str) -> Any:
    """The labels of a line of JSON. Any other line stays text."""
    with suppress(ValueError, RecursionError):
        entry = json.loads(line)
        labels = entry.get("itemsets") if isinstance(entry, dict) else entry
        if isinstance(labels, list):
            return labels
    return line


def _split(text: str, separator: str) -> list[str]:
    return [label_of(cell) for cell in _cells(text, separator) if cell.strip()]


def _cells(text: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"{text[:40]!r} is not a list of labels: {error}") from None


def _known(labels: list[Any], index: LabelIndex) -> list[Hashable]:
    if not labels:
        raise InputError("an itemset must have at least one item")
    return list(dict.fromkeys(index.labels[index.positions(labels)].tolist()))
