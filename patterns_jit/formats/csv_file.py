"""A CSV file: what its first lines show, and its rows in blocks that Arrow can read."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.csv

from patterns_jit.formats.blocks import parsed, whole_lines
from patterns_jit.formats.delimited import HEAD_LINES, OPEN_QUOTE, records, separator_of
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.quotes import end_of_rows, without_space_before_quotes

Parsed = TypeVar("Parsed")

BLOCK_CHARACTERS = 2**20
#: A row whose cells have line breaks. A quote that is still open after this much is a fault.
MAX_WRAPPED_BYTES = 2**22


class Block(NamedTuple):
    """Whole rows, as UTF-8."""

    first_line: int
    n_lines: int
    text: bytes

    def rows(self, source: TextFile, separator: str) -> Iterator[tuple[int, list[str]]]:
        """The rows with their lines, which Arrow does not tell. For wording a fault."""
        return records(
            source, list(map(bytes.decode, io.BytesIO(self.text))), separator, self.first_line
        )


class CsvFile:
    """Its text is gone through once, so it may be a pipe. The first lines are kept, in `head`."""

    def __init__(self, source: TextFile, text: IO[str]) -> None:
        self.source = source
        self.first_line = 1 + sum(1 for _ in islice(text, source.skip_lines or 0))
        self.head: list[str] = []
        self._texts = whole_lines(text, BLOCK_CHARACTERS, source)
        self._below_head = b""
        for block in self._texts:
            if b"\0" in block and block.count(b"\0") > len(block) // 8:
                raise UnicodeError  # UTF-16 without its mark, or no text at all
            lines = io.BytesIO(block)
            self.head += map(bytes.decode, islice(lines, HEAD_LINES - len(self.head)))
            if len(self.head) == HEAD_LINES:
                self._below_head = lines.read()
                break

    def separator(self, line: str) -> str:
        return self.source.separator or separator_of(line)

    @cached_property
    def basket_separator(self) -> str:
        return self.separator(max(self.head, key=len, default=""))

    def first_rows(self, separator: str) -> list[list[str]]:
        """The cells of the first rows that have any text."""
        rows = csv.reader(self.head, delimiter=separator, skipinitialspace=True)
        try:
            return [row for row in rows if any(map(str.strip, row))]
        except csv.Error:  # reading the rows will say where
            return []

    def read(self, at: int, separator: str, parse: Callable[[Block], Parsed]) -> list[Parsed]:
        """`parse` each block of rows, from the line at a position in `head` to the end."""

        def prepared(block: Block) -> Parsed:
            return parse(block._replace(text=without_space_before_quotes(block.text, separator)))

        return list(parsed(self._blocks(at, separator), lambda: prepared))

    def _blocks(self, at: int, separator: str) -> Iterator[Block]:
        line, rest = self.first_line + at, b""
        for more in chain(["".join(self.head[at:]).encode() + self._below_head], self._texts):
            text = rest + more
            end = end_of_rows(text, separator)
            text, rest = text[:end], text[end:]
            if text:
                n_lines = int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
                yield Block(line, n_lines, text)
                line += n_lines
            if len(rest) > MAX_WRAPPED_BYTES:
                break
        if rest:
            raise self.source.fault(line, OPEN_QUOTE)


@contextmanager
def open_csv(source: TextFile) -> Iterator[CsvFile]:
    with source.open() as text:
        yield CsvFile(source, text)


def arrow_cells(
    text: bytes, separator: str, width: int, uneven: Callable[[Any], str] | None = None
) -> pa.Table:
    """Rows of `width` cells, as they were typed. `uneven` says what to do with any other."""
    names = list(map(str, range(width)))
    return pyarrow.csv.read_csv(
        pa.py_buffer(text),
        pyarrow.csv.ReadOptions(column_names=names, block_size=len(text) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=uneven
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )
