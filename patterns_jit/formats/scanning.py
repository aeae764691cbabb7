"""Scanning a FIMI, quantities or SPMF utility file, block by block on all cores."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from patterns_jit.data.amounts import numbers
from patterns_jit.errors import InputError
from patterns_jit.formats import scan_kernels
from patterns_jit.formats.blocks import parsed
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.scan_kernels import Scratch, copy_labels, scan

LAYOUTS = {
    "fimi": scan_kernels.FIMI,
    "quantities": scan_kernels.QUANTITIES,
    "spmf-utility": scan_kernels.UTILITIES,
}

_CAUSES = {
    scan_kernels.STRAY: "{found!r} does not belong in a line of the format {format!r}",
    scan_kernels.NO_QUANTITY: "expected item:quantity, found {found!r}",
    scan_kernels.NO_UTILITIES: "expected items:total:utilities",
    scan_kernels.BAD_NUMBER: "expected a number below 1e18, found {found!r}",
    scan_kernels.UNEVEN: "the line does not have one utility for each item",
}
_FOUND = re.compile(rb"[^ \t\r\n]*")
_NAME = re.compile(r"\n[ \t]*@ITEM=([^=\n]*=.*)")


class Block(NamedTuple):
    """Some lines of a file. `codes` are positions in `keys`."""

    n_lines: int
    lengths: np.ndarray
    codes: np.ndarray
    values: np.ndarray
    times: np.ndarray
    #: The value of each label that is a plain integer. The others are negative, and in `words`.
    keys: np.ndarray
    #: Each of those labels, followed by a space.
    words: str
    #: The ``number=name`` of each @ITEM line, on a line of its own.
    names: str


class _Fault(InputError):
    """Its arguments are a line, counted from the start of its block, and the cause."""


def scan_blocks(texts: Iterator[bytes], format: str, source: TextFile) -> list[Block]:
    """Scan all `texts`. The first malformed line is an error."""
    blocks: list[Block] = []
    try:
        blocks.extend(parsed(texts, partial(_Scanner, format)))
    except _Fault as fault:
        line, cause = fault.args
        raise source.fault(sum(block.n_lines for block in blocks) + line, cause) from None
    return blocks


class _Scanner:
    """Scans one block after another in the same scratch arrays."""

    def __init__(self, format: str) -> None:
        self._format, self._scratch = format, _scratch(0)

    def __call__(self, text: bytes) -> Block:
        if len(self._scratch.slots) <= len(text) // 2:
            self._scratch = _scratch(len(text))
        return _scan_block(text, self._format, self._scratch)


def _scratch(n_bytes: int) -> Scratch:
    size = 1 << (n_bytes // 2).bit_length()
    types = np.int32, np.int64, np.int32, np.int32, np.int64, np.int16, np.int32, np.int64
    return Scratch(*(np.empty(size, dtype) for dtype in types))


def _scan_block(text: bytes, format: str, out: Scratch) -> Block:
    out.slots.fill(0)
    status, at, n_lines, n_rows, n_cells, n_labels, n_times = scan(
        np.frombuffer(text, np.uint8), LAYOUTS[format], out
    )
    if status != scan_kernels.OK:
        found = _FOUND.findall(text, at, at + 40)[0].decode(errors="replace")
        raise _Fault(n_lines + 1, _CAUSES[status].format(found=found, format=format))
    n_values = 0 if format == "fimi" else n_cells
    values, powers = out.digits[:n_values], out.powers[:n_values]
    if powers.any():  # dividing by an exact power of ten rounds as parsing the decimal does
        values = values * 10.0 ** np.maximum(powers, 0) / 10.0 ** np.maximum(-powers, 0)
    keys = out.keys[:n_labels].copy()
    return Block(
        n_lines,
        out.lengths[:n_rows].copy(),
        out.codes[:n_cells].astype(np.min_scalar_type(n_labels)),
        numbers(values, "the numbers in a file").copy(),
        out.times[:n_times].copy(),
        keys,
        _words(text, out.starts[:n_labels][keys < 0]),
        _names(text),
    )


def _names(text: bytes) -> str:
    if b"@" not in text:
        return ""
    return "\n".join(_NAME.findall("\n" + text.decode().replace("\r", "\n")))


def _words(text: bytes, starts: np.ndarray) -> str:
    if not len(starts):  # most files have only numbers, and need not compile the kernel
        return ""
    out = np.empty(len(text), np.uint8)
    return str(out.data[: copy_labels(np.frombuffer(text, np.uint8), starts, out)], "utf-8")
