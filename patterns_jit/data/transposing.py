"""From rows to some of their columns, with no copy in between."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.engine.packed import Packed, whole


class Cursors(NamedTuple):
    """Where the next cell of each column goes, and how far that moves it on.

    A column that is left out stays on a spare slot behind the others, which saves a branch.
    """

    places: np.ndarray
    steps: np.ndarray

    @classmethod
    def of(cls, columns: np.ndarray, starts: np.ndarray, n_columns: int) -> "Cursors":
        """For some `columns`, whose cells go between consecutive `starts`."""
        places, steps = np.full(n_columns, starts[-1], np.uint64), np.zeros(n_columns, np.uint8)
        places[columns], steps[columns] = starts[:-1], 1
        return cls(places, steps)


@kernel
def count_items(indices: np.ndarray, counts: np.ndarray) -> None:
    for at in range(len(indices)):
        counts[np.uint32(indices[at])] += 1


@kernel
def transpose(rows: Rows, order: np.ndarray, cursors: Cursors, holders: np.ndarray) -> None:
    """List the rows of each column in `holders`, by their places in `order`, ascending."""
    for place, row in enumerate(order):
        columns = rows.indices[rows.indptr[row] : rows.indptr[row + 1]]
        for at in range(len(columns)):
            holders[_advance(cursors, np.uint32(columns[at]))] = place


@kernel
def transpose_units(
    rows: Rows,
    order: np.ndarray,
    pricing: tuple[Packed, np.ndarray],
    cursors: Cursors,
    units: np.ndarray,
) -> None:
    """List what each cell is worth, its base times its price, as `transpose` lists its row."""
    base, prices = pricing
    for row in order:
        for cell in range(rows.indptr[row], rows.indptr[row + 1]):
            column = np.uint32(rows.indices[np.uint64(cell)])
            units[_advance(cursors, column)] = whole(base, cell) * prices[column]


@inlined
def _advance(cursors: Cursors, column: int) -> int:
    place: int = cursors.places[column]
    cursors.places[column] = place + cursors.steps[column]
    return place
