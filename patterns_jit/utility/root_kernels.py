"""The three passes over some transactions that prepare a search."""

from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import kernel
from patterns_jit.utility.row_kernels import best_gains, read_transaction, sort_by_reach, weigh_row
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
    n_met = fixed_utility = 0
    for transaction in transactions:
        length, base = read_transaction(source, transaction, n_ranks, ranks, units, scratch.places)
        fixed_utility += base
        if length >= goal.min_length:
            n_met = weigh_row(ranks[:length], units[:length], base, goal.max_length, scratch, n_met)
    return fixed_utility


@kernel
def measure_block(source: Source, block: Block, goal: Goal, branches: np.ndarray) -> None:
    """Add to the sums of each branch, and count in `stop` its rows that have cells before it."""
    transactions, n_ranks, ranks, units, scratch = block
    fewest = max(goal.min_length - 1, 1)
    for transaction in transactions:
        length, base = read_transaction(source, transaction, n_ranks, ranks, units, scratch.places)
        most = best_gains(units[:length], goal.max_length, scratch.units)[1]
        for cell in range(length):
            scratch.units[ranks[cell]] = units[cell]
        sort_by_reach(ranks[:length], scratch.reach)  # all 0, so by rank
        gain = 0
        for cell in range(length):
            branch, amount = branches[ranks[cell]], scratch.units[ranks[cell]]
            branch.utility += base + amount
            branch.support += 1
            branch.bound += max(base + amount + min(gain, most), 0) * (cell >= fewest)
            branch.cells += cell
            branch.stop += cell > 0
            gain += max(amount, 0)


@kernel
def list_block(source: Source, block: Block, cursors: np.ndarray, listed: np.ndarray) -> None:
    """List the rows that `measure_block` counted, for each rank whose cursor is not negative."""
    transactions, n_ranks, ranks, units, scratch = block
    for transaction in transactions:
        length, _ = read_transaction(source, transaction, n_ranks, ranks, units, scratch.places)
        lowest = n_ranks
        for cell in range(length):
            lowest = min(lowest, np.int64(ranks[cell]))
        for rank in ranks[:length]:
            if cursors[rank] >= 0 and rank != lowest:
                listed[cursors[rank]] = transaction
                cursors[rank] += 1
