"""The utility of some itemsets by one pass over the rows, with no copy of them by columns."""

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.packed import Packed
from patterns_jit.engine.runner import Runner
from patterns_jit.hiding.blocks import Blocks, Family
from patterns_jit.hiding.ledger_kernels import Cells

_NO_EDITS = np.zeros(0, np.int8)


def cells_of(database: Database, taken: np.ndarray, keep_items: bool = False) -> Cells:
    """A database as kernels see it. They share `taken` with the caller."""
    base, prices = Packed.of(database.pricing.base), database.pricing.prices.units
    quantity = Packed.of(database.quantity)
    return Cells(*database.cells, base, prices, quantity, Packed.of(taken), keep_items)


def utility_in(
    database: Database, itemsets: Rows, runner: Runner, taken: np.ndarray = _NO_EDITS
) -> np.ndarray:
    """That of each itemset in whole units, once any quantities are `taken` from the cells."""
    blocks = Blocks(cells_of(database, taken), database.taxonomy, itemsets, runner)
    everything = np.arange(len(database), dtype=np.int32)
    return blocks.tally(Family.of(blocks.slots(itemsets)), everything, now=len(taken) > 0)[0]
