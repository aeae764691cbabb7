"""The text of a CSV file, and what its first lines show."""

import csv
import io
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.errors import InputError
from patterns_jit.formats.arrow_labels import mended, typed
from patterns_jit.formats.delimited import HEAD_LINES, one_spelling, records, separator_of
from patterns_jit.formats.files import TextFile

_BLOCK_CHARACTERS = 2**22
_PLAIN_CELL = "[!-&(-~]([ -~]*[!-~])?"  # ASCII, with no outer space and no apostrophe first


class CsvFile:
    """A file's text, held as UTF-8 so that even a pipe can be gone through twice."""

    def __init__(self, source: TextFile) -> None:
        self.source = source
        buffer = io.BytesIO()
        with source.open() as text:
            for _ in range(source.skip_lines or 0):  # they stay as blanks, to keep line numbers
                if not text.readline():
                    break
                buffer.write(b"\n")
            while block := text.read(_BLOCK_CHARACTERS):
                if block.count("\0") > len(block) // 8:  # UTF-16 without its mark, or no text
                    raise UnicodeError
                buffer.write(block.encode())
        buffer.write(b"\n")
        self.data = buffer.getvalue()
        self.head = list(islice(self.lines(), HEAD_LINES))

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="")

    def rows_from(self, at: int, separator: str) -> Iterator[tuple[int, list[str]]]:
        return records(self.source, islice(self.lines(), at, None), separator, at + 1)

    def separator(self, line: str) -> str:
        return self.source.separator or separator_of(line)

    @cached_property
    def basket_separator(self) -> str:
        return self.separator(max(self.head, key=len))

    def first_rows(self, separator: str) -> list[list[str]]:
        """The cells of the first rows that have any text."""
        rows = csv.reader(self.head, delimiter=separator, skipinitialspace=True)
        try:
            return [row for row in rows if any(map(str.strip, row))]
        except csv.Error:  # reading the rows will say where
            return []


def labels_in(cells: pa.Array) -> pa.Array:
    """The label in each cell, or null where it is blank."""
    if (labels := typed(cells)).type == pa.int64():  # ids are many, and mostly plain integers
        return labels
    try:
        labels = mended(cells, _PLAIN_CELL, one_spelling())
    except UnicodeEncodeError as error:
        raise InputError(f"the label {error.object!r} is not valid Unicode") from None
    return typed(pc.if_else(pc.equal(pc.utf8_trim_whitespace(cells), ""), None, labels))
