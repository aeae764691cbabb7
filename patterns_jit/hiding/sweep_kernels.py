"""The kernel that improves the edits of one transaction after another."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.engine.packed import whole
from patterns_jit.engine.scramble import scrambled
from patterns_jit.hiding.desk_kernels import N_CELLS, Visit, adopt, lay_cells, lay_itemsets
from patterns_jit.hiding.move_kernels import BEST, chance, improve, raise_cells

_STEPS_PER_CALL = 2**19


class Sweep(NamedTuple):
    """Which transactions are visited, and for what.

    Most have one plan that is clearly best, so the longer a plan has stood, the rarer the visits.
    """

    eagerness: float  # the chance of a visit is this over ``1 + idle``
    idle: np.ndarray  # for each transaction, its visits since the last change
    alarm: np.ndarray  # a sensitive itemset with more `over` has all its transactions visited
    giving_back: bool  # only raise cells
    seed: int
    plans: np.ndarray  # scratch


@kernel
def visit_all(
    visit: Visit, sweep: Sweep, transactions: np.ndarray, held: Rows, start: int
) -> tuple[int, int]:
    """Visit the transactions from `start` on. Returns where to resume, and the utility taken."""
    lost = steps = 0
    for row in range(start, len(transactions)):
        if steps > _STEPS_PER_CALL:
            return row, lost
        transaction = np.int64(transactions[row])
        itemsets = held.indices[held.indptr[row] : held.indptr[row + 1]]
        luck = scrambled(sweep.seed, transaction)
        if not _is_due(visit, sweep, transaction, itemsets, luck):
            continue
        lay_cells(visit, transaction, itemsets, luck)
        steps += len(itemsets) + 16 * (
            visit.cells.indptr[transaction + 1] - visit.cells.indptr[transaction]
        )
        plan = sweep.plans[BEST, : visit.desk.size[N_CELLS]]
        if len(plan) == 0:
            continue
        lay_itemsets(visit, itemsets, plan)
        if sweep.giving_back:
            raise_cells(visit, plan)
        else:
            improve(visit, sweep.plans, len(plan), luck)
        changed, units = adopt(visit, itemsets, plan)
        sweep.idle[transaction] = 0 if changed else sweep.idle[transaction] + 1
        lost += units
    return len(transactions), lost


@inlined
def _is_due(visit: Visit, sweep: Sweep, transaction: int, held: np.ndarray, luck: int) -> bool:
    cells, penalties, pressed = visit.cells, visit.penalties, False
    for itemset in held:
        if itemset >= penalties.n_sensitive:
            break
        if penalties.over[itemset] > sweep.alarm[itemset]:
            return True
        pressed |= penalties.over[itemset] > 0
    if chance(luck, -1) * (1 + sweep.idle[transaction]) >= sweep.eagerness:
        return False
    for cell in range(cells.indptr[transaction], cells.indptr[transaction + 1]):
        pressed |= whole(cells.taken, cell) > 0
    return pressed
