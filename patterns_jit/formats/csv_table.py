"""CSV files with a header."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.amounts import numbers
from patterns_jit.data.columns import find_column
from patterns_jit.data.frames import Coded
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.formats.arrow_labels import is_blank, labels_in, united
from patterns_jit.formats.csv_file import Block, CsvFile, arrow_cells
from patterns_jit.formats.csv_header import header_of
from patterns_jit.formats.delimited import number_of, refuse_thousands

_PLAIN_NUMBER = r"\A *-?(?:[0-9]{1,15}|[0-9]{0,15}[%s][0-9]+)(?:[eE][-+]?[0-9]{1,2})? *\z"
_FEW_CELLS = 32


class _Part(NamedTuple):
    #: Without its text, if each line is a row.
    block: Block
    n_rows: int
    columns: dict[Hashable, pa.DictionaryArray]


class CsvTable:
    """The rows below the first line that has all the `wanted` names. Blank rows are passed over.

    Of each wanted column it holds the distinct cells and each row's position among them.
    """

    library = "pandas"

    def __init__(self, file: CsvFile, wanted: Sequence[Hashable]) -> None:
        self.source = file.source
        start, self.separator, self._header = header_of(file, wanted)
        self._all = [name or f"column {at}" for at, name in enumerate(self._header, start=1)]
        used = {find_column(name, self._all, str(self.source)) for name in wanted}
        self._used = sorted(used) or range(len(self._all))
        self.names = [self._all[at] for at in self._used]
        self.types: dict[Hashable, Any] = dict.fromkeys(self.names)
        self._parts = file.read(start, self.separator, self._parse)
        if not len(self):
            raise InputError(f"{self.source} has no rows below its header")

        def column(name: Hashable) -> tuple[np.ndarray, pa.Array]:
            return united([part.columns.pop(name) for part in self._parts])

        names = list(self.types)
        coded = Runner(progress=False).map(column, names, label="coding")
        self._cells = dict(zip(names, coded, strict=True))
        self._labels: dict[Hashable, tuple[np.ndarray | None, pd.Index]] = {}

    def __len__(self) -> int:
        return sum(part.n_rows for part in self._parts)

    def place(self, row: int) -> str:
        return f"{self.source}, line {self._line(row)}"

    def coded(self, name: Hashable) -> Coded:
        """A column of labels: integers if all are, and missing where a cell is empty."""
        codes, cells = self._cells[name]
        # The thousands of columns of a wide table mostly have the same few cells.
        key = tuple(cells.to_pylist()) if len(cells) <= _FEW_CELLS else name
        if key not in self._labels:
            self._labels[key] = _labelled(cells)
        merged, labels = self._labels[key]
        return Coded(codes if merged is None else merged[codes], labels)

    def column(self, name: Hashable) -> pd.Series:
        return pd.Series(self.coded(name).expanded())

    def numbers(self, name: Hashable) -> np.ndarray:
        """Arrow reads the plain ones. Python keeps all digits of an integer, and words faults."""
        (codes, cells), decimal = self._cells[name], self.source.decimal or "."
        dotted = cells.filter(pc.match_substring(cells, "."))
        refuse_thousands(self.source, self.separator, map(str, dotted))
        plain = np.asarray(pc.match_substring_regex(cells, _PLAIN_NUMBER % decimal))
        pointed = pc.replace_substring(pc.ascii_trim(cells.filter(plain), " "), ",", ".")
        others = []
        for code in np.flatnonzero(~plain).tolist():
            try:
                others.append(number_of(cells[code].as_py(), decimal))
            except ValueError as error:
                line = self._line(int((codes == code).argmax()))
                raise self.source.fault(line, f"in column {name!r}, {error}") from None
        what = f"the values of column {name!r}"
        read = numbers(pointed.cast(pa.float64()), what), numbers(others, what)
        values = np.empty(len(cells), np.result_type(*read))
        values[plain], values[~plain] = read
        self.types[name] = np.result_type(values, np.int64)
        return values[codes]

    def _line(self, row: int) -> int:
        """The line of the file on which a row starts."""
        for part in self._parts:
            if row < part.n_rows:
                break
            row -= part.n_rows
        return self._line_in(part.block, row)

    def _line_in(self, block: Block, row: int) -> int:
        if not block.text:
            return block.first_line + row
        return next(islice(block.rows(self.source, self.separator), row, None))[0]

    def _parse(self, block: Block) -> _Part:
        try:
            cells = arrow_cells(block.text, self.separator, len(self._all), self._if_blank)
        except pa.ArrowInvalid as error:
            raise self._uneven_row(block, str(error)) from None
        if (blank := _in_all(is_blank, cells.columns)) is not None:
            cells = cells.filter(pc.invert(blank))
        coded = {at: cells.column(at).combine_chunks().dictionary_encode() for at in self._used}
        self._refuse_second_header(block, coded)
        kept = block._replace(text=b"") if len(cells) == block.n_lines else block
        return _Part(kept, len(cells), {self._all[at]: column for at, column in coded.items()})

    def _if_blank(self, row: Any) -> str:
        cells = set(map(str.strip, row.text.split(self.separator)))
        return "skip" if cells <= {"", '""'} else "error"

    def _uneven_row(self, block: Block, otherwise: str) -> InputError:
        for line, row in block.rows(self.source, self.separator):
            if len(row) != len(self._all):
                cause = f"the header has {len(self._all)} cells, and this row has {len(row)}"
                return self.source.fault(line, cause)
        return InputError(f"{self.source}: {otherwise}")

    def _refuse_second_header(self, block: Block, columns: dict[int, pa.DictionaryArray]) -> None:
        """Files that were joined end to end have one, which would pass for a transaction."""

        def is_name(at: int) -> pa.Array:
            cells = pc.utf8_trim(columns[at].dictionary, '\ufeff" ')
            return pc.equal(cells, self._header[at]).take(columns[at].indices)

        if len(columns) > 1 and (same := _in_all(is_name, list(columns))) is not None:
            line = self._line_in(block, pc.indices_nonzero(same)[0].as_py())
            raise self.source.fault(line, "the header comes again; remove this line")


def _labelled(cells: pa.Array) -> tuple[np.ndarray | None, pd.Index]:
    """The position of each distinct cell's label, unless that is its own, and the labels."""
    labels, positions = labels_in(cells), None
    kind = "string" if labels.type != pa.int64() else "Int64" if labels.null_count else "int64"
    if not labels.cast(cells.type).equals(cells):  # two cells may now be one label
        merged = labels.dictionary_encode()
        positions, labels = merged.indices.fill_null(-1).to_numpy(), merged.dictionary
    return positions, pd.Index(pd.array(labels, kind))


def _in_all(test: Callable[[Any], pa.Array], columns: Sequence[Any]) -> pa.Array | None:
    """The rows that pass a test in all columns, or None once it is clear that there are none."""
    passed: Any = True
    for column in columns:
        if not pc.any(passed := pc.and_(passed, test(column))).as_py():
            return None
    return passed
