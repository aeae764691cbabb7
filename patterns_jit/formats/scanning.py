"""Scanning a FIMI, quantities or SPMF utility file, block by block on all cores."""

import re
import threading
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from patterns_jit.data.amounts import numbers
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.formats import scan_kernels
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.scan_kernels import Scratch, copy_labels, scan

LAYOUTS = {
    "fimi": scan_kernels.FIMI,
    "quantities": scan_kernels.QUANTITIES,
    "spmf-utility": scan_kernels.UTILITIES,
}
BLOCK_BYTES = 2**18
MAX_LINE_BYTES = 2**26

_FEW_BLOCKS = 2
_CAUSES = {
    scan_kernels.STRAY: "{found!r} does not belong in a line of the format {format!r}",
    scan_kernels.NO_QUANTITY: "expected item:quantity, found {found!r}",
    scan_kernels.NO_UTILITIES: "expected items:total:utilities",
    scan_kernels.BAD_NUMBER: "expected a number below 1e18, found {found!r}",
    scan_kernels.UNEVEN: "the line does not have one utility for each item",
}
_FOUND = re.compile(rb"[^ \t\r\n]*")
_NAME = re.compile(r"(?:\A|[\r\n])[ \t]*@ITEM=([^=\r\n]*)=([^\r\n]*)")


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
    #: The (number, name) pairs of @ITEM lines.
    names: list[tuple[str, str]]


class _Fault(NamedTuple):
    line: int
    cause: str


def whole_lines(read: Callable[[int], bytes], source: TextFile) -> Iterator[bytes]:
    """The bytes of a file in blocks of whole lines, each ending in a line feed."""
    rest = b""
    while more := read(max(BLOCK_BYTES, len(rest))):
        # A carriage return at the very end may be half of a line end.
        cut = more.rfind(b"\n") + 1 or more.rfind(b"\r", 0, -1) + 1
        if cut:
            yield b"".join([rest, memoryview(more)[: cut - 1], b"\n"])
        rest = more[cut:] if cut else rest + more
        if len(rest) > MAX_LINE_BYTES:
            raise InputError(
                f"{source} has a line longer than the limit of {MAX_LINE_BYTES:,} bytes"
            )
    if rest:
        yield rest + b"\n"


def scan_blocks(texts: Iterator[bytes], format: str, source: TextFile) -> list[Block]:
    """Scan all `texts`. The first malformed line is an error."""
    head = list(islice(texts, _FEW_BLOCKS + 1))
    numbered, turn = enumerate(chain(head, texts)), threading.Lock()
    scanned: dict[int, Block | _Fault] = {}
    failed = threading.Event()

    def work(_: int) -> Iterator[None]:
        # Threads take turns at the file, so one unpacks while the others scan.
        scratch = _scratch(0)
        while not failed.is_set():
            with turn:
                position, text = next(numbered, (0, b""))
            if not text:
                return
            if len(scratch.slots) <= len(text) // 2:
                scratch = _scratch(len(text))
            scanned[position] = _scan_block(text, format, scratch)
            if isinstance(scanned[position], _Fault):
                failed.set()
            yield None

    runner = Runner(progress=False)
    if len(head) > _FEW_BLOCKS:
        list(runner.run(lambda: work, range(runner.cores), label="reading"))
    else:  # starting a thread would take as long as the scan
        list(work(0))
    blocks: list[Block] = []
    for _, block in sorted(scanned.items()):
        if isinstance(block, _Fault):
            raise source.fault(sum(done.n_lines for done in blocks) + block.line, block.cause)
        blocks.append(block)
    return blocks


def _scratch(n_bytes: int) -> Scratch:
    size = 1 << (n_bytes // 2).bit_length()
    types = np.int32, np.int64, np.int32, np.int32, np.int64, np.int16, np.int32, np.int64
    return Scratch(*(np.empty(size, dtype) for dtype in types))


def _scan_block(text: bytes, format: str, out: Scratch) -> Block | _Fault:
    out.slots.fill(0)
    status, at, n_lines, n_rows, n_cells, n_labels, n_times = scan(
        np.frombuffer(text, np.uint8), LAYOUTS[format], out
    )
    if status != scan_kernels.OK:
        found = _FOUND.findall(text, at, at + 40)[0].decode(errors="replace")
        return _Fault(n_lines + 1, _CAUSES[status].format(found=found, format=format))
    n_values = 0 if format == "fimi" else n_cells
    values, powers = out.digits[:n_values], out.powers[:n_values]
    if powers.any():  # dividing by an exact power of ten rounds as parsing the decimal does
        values = values * 10.0 ** np.maximum(powers, 0) / 10.0 ** np.maximum(-powers, 0)
    keys = out.keys[:n_labels].copy()
    names = _NAME.findall(text.decode()) if b"@" in text and b"@ITEM=" in text else []
    return Block(
        n_lines,
        out.lengths[:n_rows].copy(),
        out.codes[:n_cells].copy(),
        numbers(values, "the numbers in a file").copy(),
        out.times[:n_times].copy(),
        keys,
        _words(text, out.starts[:n_labels][keys < 0]),
        [(number.strip(), name.strip()) for number, name in names],
    )


def _words(text: bytes, starts: np.ndarray) -> str:
    if not len(starts):  # most files have only numbers, and need not compile the kernel
        return ""
    out = np.empty(len(text), np.uint8)
    return str(out.data[: copy_labels(np.frombuffer(text, np.uint8), starts, out)], "utf-8")
