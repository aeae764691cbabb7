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
    gather,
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
    spare: np.ndarray  # the utility that each can lose
    bounds: np.ndarray  # where those of each leaf start


Protector = Callable[[Ledger, Rows, int, Runner], bool]
_Take = Callable[[Ledger, _Stock, int], None]


def protect(
    ledger: Ledger, secrets: Secrets, protector: Protector, itemsets: Rows, runner: Runner
) -> bool:
    """Lower the itemsets until the ceiling stops falling. Says whether anything changed.

    Raises `Stuck` as soon as one has nothing left to give, since the ceiling never rises.
    """
    decimals = ledger.original.amounts.decimals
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
    order, keep = range(itemsets.n_rows), ledger.cells.keep_items
    protector = _Protector(ledger, ceiling, keep, _take_largest, once=False)
    return bool(protector.run(itemsets, order, runner))


def fmlhprotector(ledger: Ledger, itemsets: Rows, ceiling: int, runner: Runner) -> bool:
    """Each cell gives the same share of its quantity, and stays. MLHProtector does the rest."""
    n_leaves = itemsets.sums(ledger.original.taxonomy.leaves.lengths[itemsets.indices])
    order = np.argsort(-n_leaves, kind="stable").tolist()
    protector, changed = _Protector(ledger, ceiling, True, _take_in_proportion, once=True), False
    # Cells at their floor fall short of their share, so the paper's one pass may not be enough.
    while order := protector.run(itemsets, order, runner):
        changed = True
    if not ledger.cells.keep_items:
        changed |= mlhprotector(ledger, itemsets, ceiling, runner)
    return changed


def _take_largest(ledger: Ledger, stock: _Stock, excess: int) -> None:
    # Shares are of what can be taken: the paper's u(i) / u(S), unless some cells must stay.
    shares = np.diff(offsets(stock.spare)[stock.bounds]).astype(np.float64)
    owed = excess * shares / shares.sum() if shares.any() else np.ones(len(shares))
    steps = np.flatnonzero(np.diff(stock.bounds[:-1] // _CELLS_PER_STEP, prepend=-1)).tolist()
    for start, stop in zip(steps, [*steps[1:], len(owed)], strict=True):
        bounds = stock.bounds[start : stop + 1]
        ledger.total -= take_largest(
            ledger.cells, stock.found, stock.spare, bounds, owed[start:stop]
        )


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

    def run(self, itemsets: Rows, order: Sequence[int], runner: Runner) -> list[int]:
        """Take from each itemset `once`, or until it is hidden. Returns those that gave."""
        lowered, waiting, in_vain = [], deque(order), 0
        original = self.ledger.original
        with closing(Progress("hiding", len(order), runner.progress)) as progress:
            while waiting:
                progress.update(len(order) - len(waiting))
                itemset = itemsets.row(position := waiting.popleft())
                holders = self.ledger.covers.holding(itemset)
                if self._lower(itemset, holders):
                    lowered.append(position)
                    continue
                # Most fall with the first few. Once looking at each in vain has cost as much as
                # one count of them all, that count drops those that are done.
                in_vain += len(holders) + _ROWS_PER_LOOK
                if in_vain > len(original) and len(waiting) > 2:
                    left = np.array(waiting)
                    in_vain = -len(left) * (len(original) // _ITEMSETS_PER_PASS + _ROWS_PER_ITEMSET)
                    utility = self.ledger.utility(itemsets.take(left), runner)
                    waiting = deque(left[utility >= self.ceiling].tolist())
        return lowered

    def _lower(self, itemset: np.ndarray, holders: np.ndarray) -> bool:
        original, changed = self.ledger.original, False
        under = original.taxonomy.leaves.take(itemset)
        self.number[under.indices] = np.arange(len(under.indices))
        while not (changed and self.once):
            leaves = Leaves(self.number, under.owners(), np.full(len(itemset), -1))
            utility = sum(survey(self.ledger.cells, leaves, part) for part in self._parts(holders))
            if utility < self.ceiling:
                break
            holders = holders[holders >= 0]
            stock = self._stock(leaves, holders, utility)
            if not len(stock.found):
                break
            # The paper stops at the threshold itself, where a miner still finds the itemset.
            self.take(self.ledger, stock, max(utility - self.ceiling, 1))
            changed = True
        self.number[under.indices] = -1
        return changed

    def _stock(self, leaves: Leaves, holders: np.ndarray, utility: int) -> _Stock:
        def run(cursors: np.ndarray, found: np.ndarray, spare: np.ndarray) -> np.ndarray:
            for part in self._parts(holders):
                gather(self.ledger.cells, leaves, part, self.keep, cursors, found, spare)
            return cursors

        nothing = np.zeros(0, np.int64)
        bounds = offsets(run(np.zeros(len(leaves.member), np.int64), nothing, nothing))
        found, spare = np.empty((2, bounds[-1]), np.int64)
        run(bounds.copy(), found, spare)
        return _Stock(utility, found, spare, bounds)

    def _parts(self, transactions: np.ndarray) -> list[np.ndarray]:
        return [transactions[start:stop] for start, stop in spans(len(transactions), self.step)]
