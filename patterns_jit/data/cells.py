"""Bringing raw entries into the form of cells: sorted, merged, with quantities and utilities."""

from itertools import pairwise

import numpy as np

from patterns_jit.data.amounts import Amounts, magnitude, numbers
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner

_BLOCK_ENTRIES = 2**17


def merged(
    rows: Rows, n_items: int, quantity: np.ndarray, units: np.ndarray | None
) -> tuple[Rows, np.ndarray, np.ndarray | None]:
    """Sort each row by item, and add up the entries that repeat an item. Sums of 0 are kept."""
    units = None if units is None else units.astype(np.int64, copy=False)
    if rows.to_csr(n_items, quantity).has_canonical_format:
        return rows, quantity, units

    # As amounts, quantities neither overflow nor leave a rest when 0.3 - 0.1 - 0.2 is summed.
    small = quantity.dtype.kind == "i" and magnitude(quantity) * rows.longest < 2**31
    exact = Amounts(quantity, 0) if small else Amounts.of(quantity)
    cells, totals = _added_up(rows, n_items, [exact.units, *([] if units is None else [units])])
    return (
        cells,
        numbers(exact.value(totals[0]), "quantities"),
        None if units is None else totals[1],
    )


def _added_up(rows: Rows, n_items: int, columns: list[np.ndarray]) -> tuple[Rows, list[np.ndarray]]:
    """Blocks are merged on all cores, each into its own place, and then moved together."""
    outputs = [np.empty_like(array) for array in (rows.indices, *columns)]

    def merge(span: tuple[int, int]) -> tuple[int, np.ndarray]:
        block, start = rows.span(*span), rows.indptr[span[0]]
        entries = slice(start, start + len(block.indices))
        matrix = block.to_csr(n_items, np.arange(len(block.indices)))
        # Transposing sorts by counting, which is quicker unless the items outnumber the entries.
        matrix = matrix.tocsc().tocsr() if n_items < _BLOCK_ENTRIES else matrix.sorted_indices()
        fresh = np.ones(len(block.indices) + 1, bool)  # where a cell starts, and the end
        np.not_equal(matrix.indices[1:], matrix.indices[:-1], out=fresh[1:-1])
        fresh[block.indptr] = True
        firsts, repeats = np.flatnonzero(fresh[:-1]), np.flatnonzero(~fresh)
        cells = slice(start, start + len(firsts))
        outputs[0][cells] = matrix.indices.take(firsts)
        for output, column in zip(outputs[1:], columns, strict=True):
            values = column[entries].take(matrix.data)
            output[cells] = values.take(firsts)
            np.add.at(output[cells], repeats - np.arange(len(repeats)) - 1, values.take(repeats))
        return start, np.diff(block.indptr - repeats.searchsorted(block.indptr))

    blocks = Runner(progress=False).map(merge, row_spans(rows, _BLOCK_ENTRIES), label="sorting")
    end = 0
    for start, lengths in blocks:
        size = lengths.sum()
        for output in outputs if end < start else ():
            output[end : end + size] = output[start : start + size]
        end += size
    # A view would hold on to the room that was not needed.
    indices, *totals = (
        out[:end] if 8 * end > 7 * len(out) else out[:end].copy() for out in outputs
    )
    return Rows.from_lengths(np.concatenate([lengths for _, lengths in blocks]), indices), totals


def row_spans(rows: Rows, size: int) -> list[tuple[int, int]]:
    """Cut the rows into (start, stop) spans of about `size` rows and entries."""
    work = rows.indptr + np.arange(rows.n_rows + 1)
    cuts = np.searchsorted(work, np.arange(0, work[-1], size))
    return list(pairwise(np.unique(np.append(cuts, rows.n_rows)).tolist()))


def quantities_from_utilities(rows: Rows, n_items: int, units: np.ndarray) -> np.ndarray:
    """Each utility as a multiple, at least 1, of the greatest common divisor of its item's."""
    step = np.zeros(n_items, np.int64)
    np.gcd.at(step, rows.indices, units)
    return numbers(np.maximum(np.abs(units) // np.maximum(step, 1)[rows.indices], 1), "quantities")


def in_proportion(
    utilities: Amounts, positions: np.ndarray, before: np.ndarray, after: np.ndarray
) -> Amounts:
    """The utilities once the quantities at `positions` change, to the nearest unit, halves up."""
    both = Amounts.of(np.stack([before, after]))
    old, new = both.units.astype(object)  # the products can pass 64 bits
    units = utilities.units.copy()
    units[positions] = (2 * units[positions].astype(object) * new + old) // (2 * old)
    return utilities._replace(units=units)


def follow_quantities(given: Amounts | None, quantity: np.ndarray) -> bool:
    """Whether the quantities, and the profits if there are any, tell every cell's utility."""
    return given is None or bool((given.value(given.units) == quantity).all())
