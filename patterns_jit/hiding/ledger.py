"""The edits to a database while they are being chosen."""

import numpy as np

from patterns_jit.data.amounts import Amounts
from patterns_jit.data.covers import Covers
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.packed import Packed
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.hiding.blocks import Blocks, Family
from patterns_jit.hiding.ledger_kernels import Cells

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
        base, prices, total = original.pricing
        self.taken = np.zeros(len(base), np.int8 if largest <= 127 else np.int64)
        quantity, taken = Packed.of(original.quantity), Packed.of(self.taken)
        self.cells = Cells(
            *original.cells, Packed.of(base), prices.units, quantity, taken, keep_items
        )
        self.first_total = self.total = total

    def utility(self, itemsets: Rows, runner: Runner) -> np.ndarray:
        """That of each itemset now, by one pass over all the cells."""
        blocks = Blocks(self.cells, self.original.taxonomy, itemsets, runner)
        everything = np.arange(len(self.original), dtype=np.int32)
        return blocks.tally(Family.of(blocks.slots(itemsets)), everything, now=True)[0]

    def edits(self) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the edited cells, and their new quantities."""
        positions = np.flatnonzero(self.taken)
        old = Amounts.of(self.original.quantity[positions])  # so that 2.3 - 1 is 1.3
        left = np.maximum(old.units - self.taken[positions].astype(np.int64) * 10**old.decimals, 0)
        return positions, old.value(left).astype(self.original.quantity.dtype)

    def database(self) -> Database:
        return self.original.lowered(*self.edits())
