"""Numbers for distinct itemsets, so that they can be compared and looked up as integers."""

from collections.abc import Callable

import numpy as np

from patterns_jit.data.catalogue_kernels import Table, fill_slots, number_neighbours, number_rows
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import spans

_ITEMS_PER_STEP = 2**18
_ROWS_IN_PROBE = 2**12


class Catalogue:
    """Numbers itemsets from 0, in the order in which it first meets them."""

    def __init__(self, n_items: int) -> None:
        sets = Rows(np.zeros(1, np.int64), np.zeros(0, np.int32))
        hashes, slots, size = (np.zeros(length, np.int64) for length in (0, 0, 1))
        self._table = Table(sets, hashes, slots, size, np.zeros(n_items, bool))

    def __len__(self) -> int:
        return int(self._table.size[0])

    @property
    def rows(self) -> Rows:
        """The itemsets, by number."""
        indptr, indices = self._table.sets
        return Rows(indptr[: len(self) + 1], indices[: indptr[len(self)]])

    def numbers(self, rows: Rows) -> np.ndarray:
        """The number of each row."""
        numbers = np.empty(rows.n_rows, np.int64)
        for start, stop in _steps(rows.n_rows, len(rows.indices)):
            part = rows.span(start, stop)
            self._reserve(part.n_rows, len(part.indices))
            number_rows(self._table, part, numbers[start:stop])
        return numbers

    def toggled(self, numbers: np.ndarray, items: np.ndarray, longest: int) -> np.ndarray:
        """The number of each itemset without its item in `items`, or with it if it lacked it.

        No itemset, before or after, may have more than `longest` items.
        """
        numbers = numbers.copy()
        for start, stop in _steps(len(numbers), len(numbers) * longest):
            self._reserve(stop - start, (stop - start) * longest)
            number_neighbours(self._table, numbers[start:stop], items[start:stop])
        return numbers

    def _reserve(self, n_sets: int, n_entries: int) -> None:
        table, n_sets = self._table, len(self) + n_sets
        indices = grown(table.sets.indices, len(self.rows.indices) + n_entries)
        sets = Rows(grown(table.sets.indptr, n_sets + 1), indices)
        self._table = table._replace(sets=sets, hashes=grown(table.hashes, n_sets))
        if len(table.slots) < 2 * n_sets:
            slots = np.zeros(2 << n_sets.bit_length(), np.int64)
            self._table = self._table._replace(slots=slots)
            fill_slots(self._table)


def distinct(rows: Rows, n_items: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct itemset first occurs, and for each row which of those it equals."""
    numbers = Catalogue(n_items).numbers(rows)
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1)), numbers


def once_each(measure: Callable[[Rows], np.ndarray], rows: Rows, n_items: int) -> np.ndarray:
    """`measure(rows)`, sparing repeats if the first rows have any, as those of a sample do."""
    probe = rows.span(0, min(rows.n_rows, _ROWS_IN_PROBE))
    if probe.n_rows < 2 or len(distinct(probe, n_items)[0]) == probe.n_rows:
        return measure(rows)
    firsts, which = distinct(rows, n_items)
    return measure(rows.take(firsts))[which]


def _steps(n_rows: int, n_entries: int) -> list[tuple[int, int]]:
    """Spans short enough for Ctrl-C, and for reserving the most that they can add."""
    return spans(n_rows, 1 + _ITEMS_PER_STEP * n_rows // max(n_entries, n_rows, 1))


def grown(array: np.ndarray, length: int) -> np.ndarray:
    """`array` if it is long enough, and else a copy with room to spare."""
    if len(array) >= length:
        return array
    larger = np.empty(2 * length, array.dtype)
    larger[: len(array)] = array
    return larger
