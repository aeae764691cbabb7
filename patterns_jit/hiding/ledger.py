"""The edits to a database while they are being chosen."""

import numpy as np

from patterns_jit.data.amounts import Amounts
from patterns_jit.data.database import Database
from patterns_jit.errors import InputError
from patterns_jit.hiding.ledger_kernels import Cells

#: Kernels hold quantities as floats, which count in ones up to here.
QUANTITY_LIMIT = 2**53


class Ledger:
    """Methods write into ``cells.taken``, and keep `total`, the utility left in all, in step."""

    def __init__(self, original: Database, keep_items: bool) -> None:
        if (largest := original.quantity.max(initial=0)) >= QUANTITY_LIMIT:
            raise InputError(
                f"hiding needs quantities below {QUANTITY_LIMIT:.3g}: {largest:.3g} is too large"
            )
        self.original = original
        units = np.require(original.amounts.units, np.int64, ["C", "W"])
        quantity = np.require(original.quantity, np.float64, ["C", "W"])
        taken = np.zeros(len(units), np.int64)
        self.cells = Cells(*original.cells, units, quantity, taken, keep_items)
        self.first_total = self.total = int(units.sum())

    def edits(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the edited cells, and their new quantities."""
        positions = np.flatnonzero(self.cells.taken)
        old = Amounts.of(self.original.quantity[positions])  # so that 2.3 - 1 is 1.3
        left = np.maximum(old.units - self.cells.taken[positions] * 10**old.decimals, 0)
        return positions, old.value(left).astype(self.original.quantity.dtype)

    def database(self) -> Database:
        return self.original.lowered(*self.edits())
