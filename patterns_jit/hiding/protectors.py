"""MLHProtector and FMLHProtector (Nguyen, Duong, Mai and Vo, 2025).

Each lowers itemsets, one after another, until they are below a ceiling or have nothing left to
give, and says whether it changed anything.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import count
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.progress import Progress
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.errors import InputError, listing
from patterns_jit.hiding.ledger import Ledger
from patterns_jit.hiding.protector_kernels import (
    Leaves,
    measure_spare,
    sort_by_leaf,
    survey,
    take_in_proportion,
    take_largest,
)
from patterns_jit.hiding.secrets import Secrets

_CELLS_PER_STEP = 2**21
# A relative threshold falls with every edit. After this many tries, aim ever further below it.
_PATIENCE = 40
# Overheads, as rows read: that of a look at one itemset, and of one more in a joint count.
_ROWS_PER_LOOK, _ROWS_PER_ITEMSET = 500, 31
# A joint count also reads all rows, and takes as long again for each so many itemsets.
_ITEMSETS_PER_PASS = 256


class Stuck(InputError):
    """Sensitive itemsets stay visible, however far their quantities fall."""

    @classmethod
    def naming(cls, ledger: Ledger, itemsets: Rows) -> "Stuck":
        labels = ledger.original.taxonomy.labels
        names = listing(labels[itemsets.row(at)].tolist() for at in range(itemsets.n_rows))
        hint = "returns and other cells that are not positive are left alone"
        if ledger.cells.keep_items:
            hint = "use keep_items=False to let items be removed"
        return cls(
            f"{itemsets.n_rows:,} sensitive itemsets cannot be brought below the threshold by "
            f"lowering quantities: {names}; {hint}"
        )


class _Stock(NamedTuple):
    """The cells under an itemset that can still be lowered, leaf by leaf."""

    utility: int  # of the itemset
    found: np.ndarray
    bounds: np.ndarray  # where those of each leaf start


class _Outcome(NamedTuple):
    """What a run did. The lists hold the positions of the itemsets that are still visible."""

    changed: bool
    unfinished: list[int]  # those that may have more to give
    spent: list[int]  # those that have not


Protector = Callable[[Ledger, Rows, int, Runner], bool]
_Take = Callable[[Ledger, _Stock, int], None]


def protect(
    ledger: Ledger, secrets: Secrets, protector: Protector, itemsets: Rows, runner: Runner
) -> bool:
    """Lower the itemsets until the ceiling stops falling. Says whether anything changed.

    Raises `Stuck` as soon as one has nothing left to give, since the ceiling never rises.
    """
    decimals = ledger.original.pricing.decimals
    for attempt in count():
        ceiling = secrets.ceiling(ledger.total, decimals)
        aim = max(ceiling - (1 << attempt >> _PATIENCE), 1)
        changed = protector(ledger, itemsets, aim, runner)
        if ledger.cells.keep_items and (left := ledger.utility(itemsets, runner) >= ceiling).any():
            raise Stuck.naming(ledger, itemsets.take(np.flatnonzero(left)))
        if secrets.ceiling(ledger.total, decimals) == ceiling:
            break
    return changed or attempt > 0


def mlhprotector(ledger: Ledger, itemsets: Rows, ceiling: int, runner: Runner) -> bool:
    """Each leaf gives its share of the excess, from the cells where it is worth most."""
    protector = _Protector(ledger, ceiling, ledger.cells.keep_items, _take_largest, once=False)
    return protector.run(itemsets, range(itemsets.n_rows), runner).changed


def fmlhprotector(ledger: Ledger, itemsets: Rows, ceiling: int, runner: Runner) -> bool:
    """Each cell gives the same share of its quantity, and stays. MLHProtector does the rest."""
    n_leaves = itemsets.sums(ledger.original.taxonomy.leaves.lengths[itemsets.indices])
    order = np.argsort(-n_leaves, kind="stable").tolist()
    protector = _Protector(ledger, ceiling, True, _take_in_proportion, once=True)
    changed, spent = False, []
    # Cells at their floor fall short of their share, so the paper's one pass may not be enough.
    while order:
        outcome = protector.run(itemsets, order, runner)
        changed, order = changed or outcome.changed, outcome.unfinished
        spent += outcome.spent
    if ledger.cells.keep_items or not spent:
        return changed
    return mlhprotector(ledger, itemsets.take(np.sort(spent)), ceiling, runner) or changed


def _take_largest(ledger: Ledger, stock: _Stock, excess: int) -> None:
    spare = np.empty_like(stock.found)
    measure_spare(ledger.cells, stock.found, spare)
    # Shares are of what can be taken: the paper's u(i) / u(S), unless some cells must stay.
    shares = np.diff(offsets(spare)[stock.bounds]).astype(np.float64)
    owed = excess * shares / shares.sum() if shares.any() else np.ones(len(shares))
    steps = np.flatnonzero(np.diff(stock.bounds[:-1] // _CELLS_PER_STEP, prepend=-1)).tolist()
    for start, stop in zip(steps, [*steps[1:], len(owed)], strict=True):
        bounds = stock.bounds[start : stop + 1]
        ledger.total -= take_largest(ledger.cells, stock.found, spare, bounds, owed[start:stop])


def _take_in_proportion(ledger: Ledger, stock: _Stock, excess: int) -> None:
    lost = 0
    for start, stop in spans(len(stock.found), _CELLS_PER_STEP):
        if lost <= excess:
            found = stock.found[start:stop]
            loss = take_in_proportion(ledger.cells, found, excess, stock.utility, excess - lost)
            ledger.total -= loss
            lost += loss


class _Protector:
    """The loop over itemsets and their transactions that both methods share."""

    def __init__(
        self, ledger: Ledger, ceiling: int, keep: bool, take: _Take, *, once: bool
    ) -> None:
        self.ledger, self.ceiling, self.keep = ledger, ceiling, keep
        self.take, self.once = take, once
        original = ledger.original
        self.number = np.full(original.n_items, -1, np.int32)
        self.step = 1 + _CELLS_PER_STEP * len(original) // max(len(original.quantity), 1)

    def run(self, itemsets: Rows, order: Sequence[int], runner: Runner) -> _Outcome:
        """Take from each itemset `once`, or until it is hidden."""
        unfinished: list[int] = []
        spent: list[int] = []
        waiting, in_vain, changed = deque(order), 0, False
        original = self.ledger.original
        with closing(Progress("hiding", len(order), runner.progress)) as progress:
            while waiting:
                progress.update(len(order) - len(waiting))
                itemset = itemsets.row(position := waiting.popleft())
                holders = self.ledger.covers.holding(itemset)
                gave, is_visible = self._lower(itemset, holders)
                if is_visible:
                    (unfinished if gave and self.once else spent).append(position)
                if gave:
                    changed = True
                    continue
                # Most fall with the first few. Once looking at each in vain has cost as much as
                # one count of them all, that count drops those that are done.
                in_vain += len(holders) + _ROWS_PER_LOOK
                if in_vain > len(original) and len(waiting) > 2:
                    left = np.array(waiting)
                    in_vain = -len(left) * (len(original) // _ITEMSETS_PER_PASS + _ROWS_PER_ITEMSET)
                    utility = self.ledger.utility(itemsets.take(left), runner)
                    waiting = deque(left[utility >= self.ceiling].tolist())
        return _Outcome(changed, unfinished, spent)

    def _lower(self, itemset: np.ndarray, holders: np.ndarray) -> tuple[bool, bool]:
        """Whether the itemset gave anything, and whether it is still visible."""
        ledger, gave = self.ledger, False
        under = ledger.original.taxonomy.leaves.take(itemset)
        self.number[under.indices] = np.arange(len(under.indices))
        while not (gave and self.once):
            leaves = Leaves(self.number, under.owners(), np.full(len(itemset), -1))
            utility, listed = self._survey(leaves, holders)
            if utility < self.ceiling or not any(map(len, listed)):
                break
            before, holders = ledger.total, holders[holders >= 0]
            # The paper stops at the threshold itself, where a miner still finds the itemset.
            self.take(ledger, self._stock(leaves, listed, utility), max(utility - self.ceiling, 1))
            gave, utility = True, utility - (before - ledger.total)  # exact if all cells stay
        self.number[under.indices] = -1
        return gave, utility >= self.ceiling

    def _survey(self, leaves: Leaves, holders: np.ndarray) -> tuple[int, list[np.ndarray]]:
        """The itemset's utility, and lists of its cells that can be lowered."""
        cells, utility, listed = self.ledger.cells, 0, []
        for start, stop in spans(len(holders), self.step):
            part = holders[start:stop]
            out = np.empty((cells.indptr[part + 1] - cells.indptr[part]).sum() + 1, np.int64)
            amount, n_listed = survey(cells, leaves, part, self.keep, out)
            utility += amount
            listed.append(out[:n_listed].copy())
        return utility, listed

    def _stock(self, leaves: Leaves, listed: list[np.ndarray], utility: int) -> _Stock:
        """Sorts the listed cells by leaf. The list is emptied on the way, to free its memory."""
        cells, sizes = self.ledger.cells, np.zeros(len(leaves.member), np.int64)
        for part in listed:
            sort_by_leaf(cells, leaves, part, sizes, part[:0])
        bounds = offsets(sizes)
        found, cursors = np.empty(bounds[-1], np.int64), bounds.copy()
        while listed:
            sort_by_leaf(cells, leaves, listed.pop(0), cursors, found)
        return _Stock(utility, found, bounds)
