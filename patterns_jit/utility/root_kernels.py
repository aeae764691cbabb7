"""The three passes over some transactions that prepare a search."""

from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import kernel
from patterns_jit.utility.row_kernels import (
    key_bit,
    measure_row,
    read_transaction,
    sort_cells,
    weigh_row,
)
from patterns_jit.utility.structures import Goal, Scratch, Source


class Block(NamedTuple):
    """Some transactions, with room to read one."""

    transactions: np.ndarray
    n_ranks: int
    ranks: np.ndarray
    units: np.ndarray
    scratch: Scratch


@kernel
def weigh_block(source: Source, block: Block, goal: Goal) -> int:
    """Fill ``scratch.reach``. Gives the utility of the fixed nodes."""
    transactions, n_ranks, ranks, units, scratch = block
    n_met, fixed_utility = np.int64(0), 0
    for transaction in transactions:
        length, base = read_transaction(source, transaction, n_ranks, ranks, units, scratch.places)
        fixed_utility += base
        if length >= goal.min_length:
            n_met = weigh_row(ranks[:length], units[:length], base, goal.max_length, scratch, n_met)
    return fixed_utility


@kernel
def measure_block(source: Source, block: Block, goal: Goal, branches: np.ndarray) -> None:
    """Add to the sums of each branch."""
    transactions, n_ranks, ranks, units, scratch = block
    for transaction in transactions:
        length, base = read_transaction(source, transaction, n_ranks, ranks, units, scratch.places)
        key = 0
        for cell in range(length):
            scratch.units[ranks[cell]] = units[cell]
            key |= key_bit(ranks[cell])
        sort_cells(ranks[:length], units, np.int64(key), scratch)
        measure_row(ranks[:length], units[:length], base, np.int64(1), goal, branches, scratch)


@kernel
def list_block(source: Source, block: Block, cursors: np.ndarray, listed: np.ndarray) -> None:
    """List the rows that `measure_block` counted, for each rank whose cursor is not negative."""
    transactions, n_ranks, ranks, units, scratch = block
    for transaction in transactions:
        length, _ = read_transaction(source, transaction, n_ranks, ranks, units, scratch.places)
        lowest = n_ranks
        for cell in range(length):
            lowest = min(lowest, ranks[cell])
        for rank in ranks[:length]:
            if cursors[rank] >= 0 and rank != lowest:
                listed[cursors[rank]] = transaction
                cursors[rank] += 1
