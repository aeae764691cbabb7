"""What a cell is worth once some of its quantity is taken."""

import math
from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined
from patterns_jit.engine.packed import Packed, real, whole


class Cells(NamedTuple):
    """A database as it was, and the whole units of quantity taken from each cell since.

    A cell is gone when nothing of its quantity is left. Only positive cells are ever lowered.
    """

    indptr: np.ndarray
    item: np.ndarray
    base: Packed  # as in `Pricing`
    prices: np.ndarray
    quantity: Packed
    taken: Packed
    keep_items: bool


@inlined
def is_gone(cells: Cells, cell: int, taken: int) -> bool:
    return (taken > 0) & (taken >= real(cells.quantity, cell))


@inlined
def first_worth(cells: Cells, cell: int) -> int:
    return whole(cells.base, cell) * cells.prices[np.uint32(cells.item[np.uint64(cell)])]


@inlined
def worth(cells: Cells, cell: int, taken: int) -> int:
    """The utility that a cell would have left, rounded as `Database.lowered` rounds it."""
    units = first_worth(cells, cell)
    if taken == 0:
        return units
    quantity = real(cells.quantity, cell)
    return 0 if taken >= quantity else units - math.ceil(units / quantity * taken - 0.5)


@inlined
def most_taken(cells: Cells, cell: int, keep: bool) -> int:
    """How much may be taken from a cell in all. With `keep`, it stays."""
    quantity = real(cells.quantity, cell)
    return math.ceil(quantity) - int(keep) if first_worth(cells, cell) > 0 and quantity > 0 else 0
