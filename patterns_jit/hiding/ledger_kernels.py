"""What a cell is worth once some of its quantity is taken."""

import math
from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined


class Cells(NamedTuple):
    """A database as it was, and the whole units of quantity taken from each cell since.

    A cell is gone when nothing of its quantity is left. Only positive cells are ever lowered.
    """

    indptr: np.ndarray
    item: np.ndarray
    units: np.ndarray
    quantity: np.ndarray  # float64
    taken: np.ndarray
    keep_items: bool


@inlined
def is_gone(cells: Cells, cell: int, taken: int) -> bool:
    return taken > 0 and taken >= cells.quantity[cell]


@inlined
def worth(cells: Cells, cell: int, taken: int) -> int:
    """The utility that a cell would have left, rounded as `Database.lowered` rounds it."""
    units = cells.units[cell]
    if taken == 0:
        return units
    if taken >= cells.quantity[cell]:
        return 0
    return units - math.ceil(units / cells.quantity[cell] * taken - 0.5)


@inlined
def most_taken(cells: Cells, cell: int, keep: bool) -> int:
    """How much may be taken from a cell in all. With `keep`, it stays."""
    if cells.units[cell] <= 0 or cells.quantity[cell] <= 0:
        return 0
    return math.ceil(cells.quantity[cell]) - int(keep)
