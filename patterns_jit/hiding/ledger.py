"""The edits to a database while they are being chosen."""

import numpy as np

from patterns_jit.data.amounts import Amounts
from patterns_jit.data.covers import Covers
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.hiding.counting import cells_of, utility_in

#: Kernels hold quantities as floats, which count in ones up to here.
QUANTITY_LIMIT = 2**53


class Ledger:
    """Methods write into `taken`, and keep `total`, the utility left in all, in step.

    Beside the original, it holds only a byte for each cell if quantities are small.
    """

    def __init__(self, original: Database, listed: Rows, keep_items: bool) -> None:
        if (largest := original.quantity.max(initial=0)) >= QUANTITY_LIMIT:
            raise InputError(
                f"hiding needs quantities below {QUANTITY_LIMIT:.3g}: {largest:.3g} is too large"
            )
        self.original, self.covers = original, Covers(original, listed.indices)
        self.taken = np.zeros(len(original.quantity), np.int8 if largest <= 127 else np.int64)
        self.cells = cells_of(original, self.taken, keep_items)
        self.first_total = self.total = original.pricing.total

    def utility(self, itemsets: Rows, runner: Runner) -> np.ndarray:
        """That of each itemset now."""
        return utility_in(self.original, itemsets, runner, self.taken)

    def edits(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the edited cells, and their new quantities."""
        positions = np.flatnonzero(self.taken)
        old = Amounts.of(self.original.quantity[positions])  # so that 2.3 - 1 is 1.3
        left = np.maximum(old.units - self.taken[positions].astype(np.int64) * 10**old.decimals, 0)
        return positions, old.value(left).astype(self.original.quantity.dtype)

    def database(self) -> Database:
        return self.original.lowered(*self.edits())
