"""Databases from FIMI, quantities and SPMF utility files."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from patterns_jit.data.amounts import Amounts
from patterns_jit.data.database import Database
from patterns_jit.data.lookups import Lookup
from patterns_jit.data.origin import Origin
from patterns_jit.data.rows import Rows, offsets, read_only
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.errors import InputError
from patterns_jit.formats.blocks import whole_lines
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.scanning import Block, scan_blocks

#: A little under a power of two, which the size of the scratch arrays is.
BLOCK_CHARACTERS = 250_000

_DATA_LINE = re.compile(rb"(?>(?:\s*[#%@][^\r\n]*)*)\s*(\S[^\r\n]*)")
_TABBED_LINE = re.compile(rb"(?:\A|[\r\n])[ \t]*([^\s#%@][^\r\n\t]*\t[ \t]*\S+)")
_NUMBERED = re.compile(r"@CONVERTED_FROM_TEXT\n.*|[-+.e0-9: \n]+", re.DOTALL)
_SHOWN_CHARACTERS = 4096
_CSV_MARKS = ",", ";", "|", ' "'
_BLOCKS_IN_A_PIECE = 8


def read_text(source: TextFile, format: str | None, profits: Lookup, taxonomy: Lookup) -> Database:
    """Read a file. Without a `format`, its first transaction shows which it is."""
    with source.open(newline="") as text:  # the scanner is quicker at line ends
        texts = whole_lines(text, BLOCK_CHARACTERS, source)
        head, line = _first_line(texts)
        layout = format or _format_of(line)
        blocks = scan_blocks(chain(head, texts), layout, source)
    if not any(len(block.lengths) for block in blocks):
        raise InputError(f"{source} holds no transactions")
    if format is None:
        _refuse_lookalikes(source, line, head[-1], blocks)
    labels, positions = _labels(blocks)
    numbers = None
    if declared := [block.names for block in blocks if block.names]:
        from patterns_jit.formats.item_names import ItemNames

        names = ItemNames(source, declared, labels, taxonomy)
        labels, positions, numbers = names.items, names.positions[positions], names.numbers
        profits, taxonomy = names.profits(profits), names.taxonomy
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
        utility=Amounts.of(values) if layout == "spmf-utility" else None,
        profits=profits,
        taxonomy=taxonomy,
        origin=Origin(
            layout, encoding=source.encoding, times=times if len(times) else None, numbers=numbers
        ),
    )


def _first_line(texts: Iterator[bytes]) -> tuple[list[bytes], str]:
    """The first line of data, with the blocks that were taken to find it."""
    head = []
    for text in texts:
        head.append(text)
        if line := _DATA_LINE.match(text):
            return head, line[1].decode()
    return head, ""


def _format_of(line: str) -> str:
    if ":" not in line:
        return "fimi"
    return "quantities" if line.split()[0].count(":") == 1 else "spmf-utility"


def _refuse_lookalikes(source: TextFile, first_line: str, head: bytes, blocks: list[Block]) -> None:
    """Other formats scan as FIMI too, and give nonsense."""
    if first_line.split()[-2:] == ["-1", "-2"]:
        raise InputError(f"{source} holds SPMF sequences, not transactions")
    if (words := "".join([" ", *(block.words for block in blocks)])) == " ":
        return
    if " # " in words:
        raise InputError(
            f"{source} has '#' after the start of a line; put comments on lines of their own, or "
            "give the format if it is a label"
        )
    sign = None
    if (at := max(map(words.find, _CSV_MARKS))) >= 0:
        sign = words[words.rfind(" ", 0, at + 1) + 1 : words.find(" ", at + 1)]
    elif b"\t" in head and (tabbed := _TABBED_LINE.search(head)) and words.lower().islower():
        sign = tabbed[1].decode()
    if sign:
        raise InputError(
            f"{source} has {sign[:40]!r}, which looks like CSV; give format='baskets', or name a "
            "table's columns with transaction= and item=, or give format='fimi' if blanks alone "
            "separate the labels"
        )
    top = blocks[0]
    below = top.keys[top.codes[top.lengths[:1].sum() :]]
    if first_line[:1].isalpha() and ":" not in first_line and len(below) and below.min() >= 0:
        raise InputError(
            f"{source} has {first_line[:40]!r} above lines of numbers; start a title with '#', "
            "or give format='fimi' if it is a transaction"
        )


def _labels(blocks: list[Block]) -> tuple[np.ndarray, np.ndarray]:
    """The sorted labels, and the position among them of each key of each block."""
    keys = np.concatenate([block.keys for block in blocks])
    is_word = keys < 0
    integers, integer_codes = _distinct(keys[~is_word])
    if not is_word.any():
        return read_only(integers), integer_codes
    import pyarrow.compute as pc

    from patterns_jit.formats.arrow_labels import in_order, typed
    from patterns_jit.formats.lines import texts

    text = "".join([*map("{} ".format, integers.tolist()), *(block.words for block in blocks)])
    labels, positions = in_order(typed(pc.split_pattern(texts([text[:-1]]), " ").flatten()))
    keys[~is_word] = integer_codes
    keys[is_word] = np.arange(len(integers), len(positions))
    return labels, positions[keys]


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As ``np.unique`` with its inverse. Items are mostly numbered closely, and need no sorting."""
    if (top := int(keys.max(initial=0))) > 8 * len(keys):
        integers, codes = np.unique(keys, return_inverse=True)
        return integers, codes.astype(np.int32)
    seen = np.zeros(top + 1, bool)
    seen[keys] = True
    return np.flatnonzero(seen), np.cumsum(seen, dtype=np.int32)[keys] - 1


def is_numbered_text(source: TextFile) -> bool:
    """Whether a file starts as `write` starts those formats: with item names, or only numbers."""
    with source.open() as text:
        return bool(_NUMBERED.fullmatch(text.read(_SHOWN_CHARACTERS)))


def _rows(blocks: list[Block], positions: np.ndarray) -> Rows:
    cells = offsets([len(block.codes) for block in blocks])
    keys = offsets([len(block.keys) for block in blocks])
    indices = np.empty(cells[-1], np.int32)

    def recode(span: tuple[int, int]) -> None:
        for at in range(*span):
            # With any mode but "raise", NumPy writes straight into `out`.
            out = indices[cells[at] : cells[at + 1]]
            positions[keys[at] :].take(blocks[at].codes, out=out, mode="wrap")

    first, *rest = spans(len(blocks), _BLOCKS_IN_A_PIECE)
    recode(first)
    if rest:  # most files have none, and start no thread
        Runner(progress=False).map(recode, rest, label="reading")
    return Rows.from_lengths(np.concatenate([block.lengths for block in blocks]), indices)
