"""Bringing raw entries into the form of cells: sorted, merged and with quantities."""

import numpy as np

from patterns_jit.data.amounts import Amounts, numbers
from patterns_jit.data.rows import Rows


def merged(
    rows: Rows, n_items: int, quantity: np.ndarray, units: np.ndarray | None
) -> tuple[Rows, np.ndarray, np.ndarray | None]:
    """Sort each row by item, and add up the entries that repeat an item. Sums of 0 are kept."""
    if rows.to_csr(n_items, quantity).has_canonical_format:
        return rows, quantity, units

    def add_up(values: np.ndarray) -> tuple[Rows, np.ndarray]:
        matrix = rows.to_csr(n_items, values).copy()
        matrix.sum_duplicates()
        return Rows.of(matrix.indptr, matrix.indices), matrix.data

    # As amounts, quantities neither overflow nor leave a rest when 0.3 - 0.1 - 0.2 is summed.
    exact = Amounts.of(quantity)
    cells, totals = add_up(exact.units)
    quantity = numbers(exact.value(totals), "quantities")
    return cells, quantity, None if units is None else add_up(units)[1]


def quantities_from_utilities(rows: Rows, n_items: int, units: np.ndarray) -> np.ndarray:
    """Each utility as a multiple, at least 1, of the greatest common divisor of its item's."""
    step = np.zeros(n_items, np.int64)
    np.gcd.at(step, rows.indices, units)
    return numbers(np.maximum(np.abs(units) // np.maximum(step, 1)[rows.indices], 1), "quantities")
