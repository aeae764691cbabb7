"""Databases from FIMI, quantities and SPMF utility files."""

import codecs
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.escaping import unguarded
from patterns_jit.data.labels import in_label_order, typed_labels
from patterns_jit.data.lookups import Lookup, parent_table, profit_table
from patterns_jit.data.origin import Origin
from patterns_jit.data.rows import Rows, offsets, read_only
from patterns_jit.errors import InputError
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.scanning import Block, scan_blocks, whole_lines

_DATA_LINE = re.compile(rb"(?:\A|[\r\n])[ \t]*([^\s#%@][^\r\n]*)")


def read_text(source: TextFile, format: str | None, profits: Lookup, taxonomy: Lookup) -> Database:
    """Read a file. Without a `format`, its first transaction shows which it is."""
    with _texts(source) as texts:
        head, line = _first_line(texts)
        layout = format or _format_of(line)
        blocks = scan_blocks(chain(head, texts), layout, source)
    if not any(len(block.lengths) for block in blocks):
        raise InputError(f"{source} holds no transactions")
    if format is None:
        _refuse_csv(source, blocks)
    names = _names(source, blocks)
    labels, positions = _labels(blocks)
    numbers = None
    if names:
        parents = {} if taxonomy is None else parent_table(taxonomy, labels)
        if not isinstance(parents, Mapping):
            raise InputError("a file with @ITEM lines takes a taxonomy of child, parent lines")
        label_of = _distinct_names(names, [*labels.tolist(), *parents, *parents.values()])
        labels, order = in_label_order([_named(label_of, label) for label in labels.tolist()])
        positions = order[positions]
        taxonomy = {_named(label_of, a): _named(label_of, b) for a, b in parents.items()}
        if profits is not None:
            profits = {_named(label_of, a): b for a, b in profit_table(profits).items()}
        numbers = {label: number for number, label in label_of.items()}
    rows = _rows(blocks, positions)
    values = np.concatenate([block.values for block in blocks])
    times = np.concatenate([block.times for block in blocks])
    if len(times) not in (0, rows.n_rows):
        raise InputError(
            f"{source}: only {len(times):,} of {rows.n_rows:,} lines have a time field"
        )
    del blocks
    return Database.from_entries(
        rows,
        labels,
        quantity=values if layout == "quantities" else None,
        utility=values if layout == "spmf-utility" else None,
        profits=profits,
        taxonomy=taxonomy,
        origin=Origin(
            layout, encoding=source.encoding, times=times if len(times) else None, numbers=numbers
        ),
    )


@contextmanager
def _texts(source: TextFile) -> Iterator[Iterator[bytes]]:
    """A file as blocks of UTF-8."""
    if source.encoding is None:
        with source.open_bytes() as file:
            if file.peek(3).startswith(codecs.BOM_UTF8):
                file.read(3)
            yield whole_lines(file.read, source)
    else:
        with source.open() as text:
            yield whole_lines(lambda size: text.read(size).encode(), source)


def _first_line(texts: Iterator[bytes]) -> tuple[list[bytes], str]:
    """The first line of data, with the blocks that were taken to find it."""
    head = []
    for text in texts:
        head.append(text)
        if line := _DATA_LINE.search(text):
            return head, line[1].decode()
    return head, ""


def _format_of(line: str) -> str:
    if ":" not in line:
        return "fimi"
    return "quantities" if line.split()[0].count(":") == 1 else "spmf-utility"


def _refuse_csv(source: TextFile, blocks: list[Block]) -> None:
    for word in chain.from_iterable(block.words for block in blocks):
        if "," in word or ";" in word:
            raise InputError(
                f"{source} has {word[:40]!r}, which looks like CSV; give format='baskets', or name "
                "a table's columns with transaction= and item=, or give format='fimi' to keep "
                "it as one label"
            )


def _labels(blocks: list[Block]) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels, and the position among them of each key of each block."""
    keys = np.concatenate([block.keys for block in blocks])
    is_word = keys < 0
    integers, integer_codes = np.unique(keys[~is_word], return_inverse=True)
    if not is_word.any():
        return read_only(integers), integer_codes.astype(np.int32)
    code = {str(integer): position for position, integer in enumerate(integers.tolist())}
    keys[~is_word] = integer_codes
    keys[is_word] = [code.setdefault(word, len(code)) for block in blocks for word in block.words]
    labels, positions = in_label_order(typed_labels(list(code)))
    return labels, positions[keys]


def _rows(blocks: list[Block], positions: np.ndarray) -> Rows:
    cells = offsets([len(block.codes) for block in blocks])
    keys = offsets([len(block.keys) for block in blocks])
    indices = np.empty(cells[-1], np.int32)

    for at, block in enumerate(blocks):
        # With any mode but "raise", NumPy writes straight into `out`.
        positions[keys[at] :].take(block.codes, out=indices[cells[at] : cells[at + 1]], mode="wrap")
    return Rows.from_lengths(np.concatenate([block.lengths for block in blocks]), indices)


def _names(source: TextFile, blocks: list[Block]) -> dict[str, str]:
    names: dict[str, str] = {}
    for number, name in chain.from_iterable(block.names for block in blocks):
        if names.setdefault(number, name) != name:
            raise InputError(f"{source}: item {number!r} is named {names[number]!r} and {name!r}")
    return {number: unguarded(name) for number, name in names.items() if name}


def _distinct_names(names: Mapping[str, str], used: list[Any]) -> dict[str, Hashable]:
    """The label of each number in use. A name that two of them share gets the number added."""
    wanted = {number: names.get(number, number) for number in map(str, used)}
    uses = Counter(name for number, name in wanted.items() if number in names)
    uses.update(number for number in wanted if number not in names and number.isdigit())
    return {
        number: f"{name} ({number})" if uses[name] > 1 and number in names else name
        for number, name in wanted.items()
    }


def _named(label_of: Mapping[str, Hashable], label: Any) -> Any:
    return None if label is None else label_of.get(str(label), label)
