"""From a database and a measure to the plan of a draw, by the closed form of the weights.

In a pool of n items, C(n, k) subsets have k items, and each item is in C(n - 1, k - 1) of them.
So their utilities sum to C(n - 1, k - 1) times the pool's: draw one item by utility, and the rest
uniformly. What all subsets share (a count of 1, or the utility of the fixed items) weighs C(n, k),
and is drawn uniformly. Weights are kept as logarithms, since C(n, k) soon overflows a float.
"""

import math
from typing import NamedTuple

import numpy as np

from patterns_jit.data.amounts import Amounts
from patterns_jit.data.cells import row_spans
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.options import length_limits
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.sampling.alias_kernels import fill_tables
from patterns_jit.sampling.draw_kernels import Plan

_CELLS_PER_PIECE = 2**17


class NothingToDraw(InputError):
    """No itemset within the limits has any weight.

    Of the errors of several partitions, the one with the greatest `nearness` holds for all.
    """

    def __init__(self, message: str, nearness: float = 0) -> None:
        super().__init__(message)
        self.nearness = nearness


class NegativeCells(InputError):
    """A weight cannot be negative. The one argument is the number of cells that are."""

    def __str__(self) -> str:
        return (
            f"cannot draw by utility, since it is negative in {self.args[0]:,} of the cells; "
            "use database.positive(), which leaves them out, or measure='frequency'"
        )


class Measure(NamedTuple):
    """An itemset weighs its utility or else its count, times its length to a power."""

    of_utility: bool
    power: int


MEASURES = {
    "average_utility": Measure(True, -1),
    "utility": Measure(True, 0),
    "frequency": Measure(False, 0),
    "area": Measure(False, 1),
}


class Target(NamedTuple):
    """The distribution to draw from: a measure, over the supersets of `fixed` within limits."""

    measure: Measure
    fixed: np.ndarray
    min_length: int
    max_length: int | None


def plan_draws(database: Database, target: Target, runner: Runner) -> tuple[Plan, float]:
    """The plan, and the logarithm of the total weight of all itemsets."""
    measure, fixed = target.measure, target.fixed
    units, decimals = _utilities(database) if measure.of_utility else (None, 0)
    log_unit = -decimals * math.log(10)
    if units is not None and len(units) and units.min() == units.max() > 0:
        # Utility is then length times count times a constant, and needs no table for each cell.
        log_unit += math.log(units[0])
        units, measure = None, Measure(False, measure.power + 1)
    pools, units, shared = _pools(database, units, fixed)
    fewest, most = _numbers_to_take(target, pools)

    # Each source has an amount and a menu. Those with a lead come first.
    leads, amounts, menu = np.zeros(0, np.int64), shared, 2 * pools.lengths
    if units is not None:
        leads, pool_utility = _alias_tables(pools.indptr, units, runner)
        amounts = np.concatenate([pool_utility, shared])
        menu = np.concatenate([menu + 1, menu[: len(shared)]])
    menu_indptr, chances, log_scale = _menus(menu, fewest, most, len(fixed), measure.power)
    menus, menu_total = _alias_tables(menu_indptr, chances, runner)
    with np.errstate(divide="ignore"):
        log_weights = np.log(amounts) + (np.log(menu_total) + log_scale)[menu]
    if (heaviest := log_weights.max()) == -np.inf:
        cause = "the total weight is 0: all itemsets within the limits have utility 0"
        raise NothingToDraw(cause, nearness=math.inf)
    weights = np.exp(log_weights - heaviest)
    sources = _alias_tables(offsets([len(weights)]), weights, runner)[0]
    n_led = 0 if units is None else pools.n_rows
    plan = Plan(fixed, pools, n_led, sources, leads, menu_indptr, menus, fewest)
    return plan, float(heaviest) + math.log(weights.sum()) + log_unit


def _utilities(database: Database) -> Amounts:
    units, decimals = database.amounts
    if units.min(initial=0) < 0:
        raise NegativeCells(int((units < 0).sum()))
    return Amounts(units, decimals)


def _pools(
    database: Database, units: np.ndarray | None, fixed: np.ndarray
) -> tuple[Rows, np.ndarray | None, np.ndarray]:
    """What is left of the transactions that hold `fixed`, and its utilities.

    The last array has the weight that all subsets of a pool share. It is empty if there is none.
    """
    cells = database.cells
    if not len(fixed):
        return cells, units, np.ones(cells.n_rows if units is None else 0)
    holding = database.covers.holding(fixed)
    whole = cells.take(holding)
    free = ~np.isin(whole.indices, fixed)
    if units is None:
        return whole.keep(free), None, np.ones(len(holding))
    units = units[cells.entries(holding)]
    return whole.keep(free), units[free], units[~free].reshape(-1, len(fixed)).sum(axis=1)


def _numbers_to_take(target: Target, pools: Rows) -> tuple[int, int]:
    """The fewest and the most items that a draw takes from its pool."""
    n_fixed = len(target.fixed)
    longest = n_fixed + pools.longest
    least, most = length_limits(target.min_length, target.max_length, longest)
    if most < n_fixed:
        raise InputError(f"max_length ({most}) is below the {n_fixed} items of containing")
    if n_fixed and not pools.n_rows:
        raise NothingToDraw("no transaction holds all the items of containing")
    if longest < least:
        which = " with the items of containing" if n_fixed else ""
        cause = f"no transaction{which} is as long as min_length={least}; the longest has {longest}"
        raise NothingToDraw(cause, nearness=longest)
    return max(least - n_fixed, 0), most - n_fixed


def _menus(
    used: np.ndarray, fewest: int, most: int, n_fixed: int, power: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Offsets of the menus, their weights for each number of items, and each menu's log scale.

    Only menus in use have entries, so there are at most two for each cell and pool.
    """
    in_use = np.bincount(used) > 0
    size, led = np.divmod(np.arange(len(in_use)), 2)
    lengths = np.maximum(np.minimum(size, most) - fewest + 1, 0) * (in_use & (size >= led))
    lengths[1::2] *= most > 0  # a lead is one item already
    indptr = offsets(lengths)
    menu = np.repeat(np.arange(len(lengths)), lengths)
    taken = fewest + np.arange(len(menu)) - indptr[menu]
    # The extra last entry stands for (-1)!, which gives no weight to a lead among 0 items.
    log_factorial = np.array([*map(math.lgamma, range(1, size[-1] + 2)), np.inf])
    n, k = size[menu] - led[menu], taken - led[menu]
    logs = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
    logs += power * np.log(n_fixed + taken)
    log_scale = np.full(len(lengths), -np.inf)
    np.maximum.at(log_scale, menu, logs)
    return indptr, np.exp(logs - log_scale[menu]), log_scale


def _alias_tables(
    indptr: np.ndarray, weights: np.ndarray, runner: Runner
) -> tuple[np.ndarray, np.ndarray]:
    """The alias table and the total of each row of `weights`."""
    entries, totals = np.empty(len(weights), np.int64), np.zeros(len(indptr) - 1)

    def fill(span: tuple[int, int]) -> None:
        bounds = indptr[span[0] : span[1] + 1]
        cells = slice(bounds[0], bounds[-1])
        scratch = weights[cells].astype(np.float64), np.empty(bounds[-1] - bounds[0], np.uint32)
        fill_tables(bounds - bounds[0], *scratch, entries[cells], totals[slice(*span)])

    runner.map(fill, row_spans(Rows(indptr, weights), _CELLS_PER_PIECE), label="weighing")
    return entries, totals
