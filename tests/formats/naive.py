"""Slow, obvious readers, and databases as plain Python."""

import csv
import io
import re
from collections import Counter
from itertools import pairwise

NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class Malformed(Exception):
    """Holds the number of the line."""


def parse(data, format):
    """For each transaction, {label text: the sum of its numbers}."""
    rows = []
    for number, line in enumerate(re.split(rb"\r\n|\r|\n", data), start=1):
        line = line.replace(b"\t", b" ").strip(b" ")
        if line and line[:1] not in b"#%@":
            try:
                row = Counter()
                for label, value in _pairs(line, format):
                    row[label.decode()] += value
            except ValueError:
                raise Malformed(number) from None
            rows.append(dict(row))
    return rows


def _pairs(line, format):
    if min(line) < 32:
        raise ValueError
    if format == "quantities":
        pairs = [word.split(b":") for word in line.split()]
        return [(_label(label), _number(value)) for label, value in pairs]
    if format == "fimi":
        return [(_label(word), 1) for word in line.split()]
    items, total, utilities, *time = line.split(b":")
    if time and not re.fullmatch(rb" *(0|[1-9]\d*) *", b":".join(time)):
        raise ValueError
    _number(total.strip())
    _label(items.replace(b" ", b""))
    return list(zip(items.split(), map(_number, utilities.split()), strict=True))


def _label(word):
    if not word or b":" in word:
        raise ValueError
    return word


def _number(word):
    if not NUMBER.fullmatch(word) or abs(float(word)) >= 1e18:
        raise ValueError
    return float(word)


def _by_row(db, values):
    labels = db.items[db.cells.indices].tolist()
    spans = pairwise(db.cells.indptr.tolist())
    return [dict(zip(labels[a:b], values[a:b].tolist(), strict=True)) for a, b in spans]


def quantities(db):
    return _by_row(db, db.quantity)


def utilities(db):
    return _by_row(db, db.amounts.value(db.amounts.units))


def csv_rows(text):
    """The line and the stripped cells of each row that is not blank."""
    lines = io.StringIO(text + "\n", newline=None).readlines()
    rows, start = csv.reader([*lines, "\n"], skipinitialspace=True), 0
    for row in rows:
        if rows.line_num > start + 1:
            try:
                list(csv.reader(lines[start : rows.line_num], skipinitialspace=True, strict=True))
            except csv.Error:
                raise Malformed(start + 1) from None
        if any(cells := [cell.strip() for cell in row]):
            yield start + 1, cells
        start = rows.line_num
