"""The search for the edits that lose the fewest harmless itemsets.

Losing an itemset is a step in the cost, which gives no direction. So the step starts as a wide
slope, and narrows from epoch to epoch: far-lost itemsets are given up, and near ones defended.
Each sensitive itemset has a price, which rises while it is above its cap and falls while it is
below (an augmented Lagrangian). Under these costs, sweeps replan one transaction at a time.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.progress import Progress
from patterns_jit.hiding import watching
from patterns_jit.hiding.desk_kernels import ROOM, Desk, Penalties, Visit
from patterns_jit.hiding.ledger import Ledger
from patterns_jit.hiding.move_kernels import N_PLANS
from patterns_jit.hiding.pool import Pool
from patterns_jit.hiding.secrets import Secrets
from patterns_jit.hiding.sweep_kernels import Sweep, visit_all

_EPOCHS, _SWEEPS = 20, 2
_EPOCHS_PER_RECOUNT = 4  # of all itemsets; in between, only of those that may be watched
# From the first epoch to the last: the slope's width, as a share of the threshold; how many widths
# above the threshold it starts; and the violation that doubles a price, as a share of the excess.
_WIDTH, _LEAD, _SPAN = (0.2, 0.0007), (1.0, 0.6), (0.5, 0.006)
# The work of one sweep, and the limits to that of one visit.
_SWEEP_WORK, _VISIT_WORK = 1.5e6, (50, 1000)
# Where a visit is more work than this, a sweep makes fewer in proportion, down to so many.
_CHEAP_VISIT, _FEWEST_VISITS = 64, 1700
# Taking the greatest excess costs as much as losing this share of an itemset: it only breaks ties.
_TIE_BREAK = 0.02
_FINISHING_ROUNDS, _FINISHING_SWEEPS = 4, 30

Runs = Iterable[tuple[np.ndarray, Rows]]


class _Watch(NamedTuple):
    sensitive: np.ndarray  # positions in the pool
    all: np.ndarray  # those, then the harmless
    itemsets: Rows
    weight: np.ndarray  # the harmless itemsets that each stands for


class Annealing:
    """One search. It writes into the ledger, and gives the same edits for the same seed."""

    def __init__(self, ledger: Ledger, secrets: Secrets, pool: Pool, seed: int) -> None:
        self.ledger, self.secrets, self.pool = ledger, secrets, pool
        self.rng = np.random.default_rng(seed)
        self.sizes = pool.sample_sizes(_EPOCHS)
        self.size = self.sizes[0]
        self.utility = pool.first_utility.astype(np.float64)
        self.n = n = pool.n_sensitive
        self._set_bars()
        self.excess = np.maximum(self.utility[:n] - self.cap, 1)
        self.unit_cost = _TIE_BREAK / self.excess.max()
        self.edit_cost = self.unit_cost * abs(ledger.first_total) / len(ledger.taken) / 2
        # A price can fall to 0, so its recent size is kept too, to set how fast it moves.
        guess = 0.3 * (len(self.utility) - n) / min(n, 500) / self.threshold
        self.price, self.usual = np.zeros(n), np.full(n, max(guess, self.unit_cost))
        self.desk = Desk.of(len(pool.blocks.forest.parent), len(self.utility))
        self.idle = np.zeros(len(ledger.original), np.int32)

    def run(self, show_progress: bool | None) -> np.ndarray:
        """Search, and return the positions of the sensitive itemsets that are left above."""
        first = _EPOCHS * 2 // 3 if self.pool.is_edited else 0  # earlier edits are mostly right
        with closing(Progress("hiding", _EPOCHS, show_progress)) as progress:
            for epoch in range(first, _EPOCHS):
                progress.update(epoch)
                self._narrow(epoch / (_EPOCHS - 1))
                self._choose(recount=(epoch - first) % _EPOCHS_PER_RECOUNT == 0)
                if epoch == first:
                    self.price[self.watch.sensitive] = self.usual[self.watch.sensitive]
                self._epoch(self.sizes[epoch])
            for _ in range(_FINISHING_ROUNDS):
                self._finish()
                self.utility[: self.n] = self._sensitive_utility()
                if self.utility[: self.n].max() <= self.cap:
                    break
                self._choose(recount=False)
        return np.flatnonzero(self.utility[: self.n] > self.cap)

    def give_back(self) -> None:
        """Restore whatever can be restored with no sensitive itemset passing its cap."""
        self._set_bars()
        itemsets, over = self.pool.itemsets.span(0, self.n), self._sensitive_utility() - self.cap
        walls = np.full(self.n, 1e3)
        costs = Penalties(
            itemsets, self.n, over, walls, 1.0, self.unit_cost, self.edit_cost, 1.0, True
        )
        runs = self.pool.blocks.held(itemsets, self.pool.rows)
        self._visit(costs, runs, np.inf, walls * np.inf, giving_back=True)

    def outcome(self) -> tuple[int, int]:
        """The numbers of sensitive itemsets left visible and of harmless ones lost."""
        utility = self.pool.utility(self.size, np.ones(len(self.utility), bool))
        visible, lost = utility[: self.n] > self.cap, utility[self.n :] < self.threshold
        return int(visible.sum()), int(lost.sum())

    def _set_bars(self) -> None:
        """The threshold, and the most that a sensitive itemset may keep, for the edits so far."""
        ledger, scale = self.ledger, len(self.pool.rows) / self.size
        total = ledger.first_total - round(scale * (ledger.first_total - ledger.total))
        self.threshold = self.secrets.threshold(total, ledger.original.pricing.decimals)
        self.cap = self.secrets.ceiling(total, ledger.original.pricing.decimals) - 1

    def _narrow(self, done: float) -> None:
        width, lead, span = (a * (b / a) ** done for a, b in (_WIDTH, _LEAD, _SPAN))
        self.width = width * self.threshold
        self.lead = lead * self.width
        self.span = span * (self.excess + 0.2 * self.threshold)

    def _choose(self, recount: bool) -> None:
        """Draw the itemsets to watch anew, so that edits do not suit one draw alone."""
        pool, n = self.pool, self.n
        budget = float(np.clip(_SWEEP_WORK / min(self.size, pool.enough), *_VISIT_WORK))

        def chances(width: float, budget: float) -> np.ndarray:
            distance = (self.threshold + self.lead - self.utility[n:]) / width
            return watching.chances(distance, pool.work[n:], budget)

        lots, near = watching.lots(pool, self.rng), np.ones(len(self.utility), bool)
        if not recount:
            near[n:] = lots < chances(3 * self.width, 4 * budget)
        self.utility[near] = pool.utility(self.size, near)
        chance = chances(self.width, budget)
        urgency = (self.utility[:n] - self.cap) / self.span + self.price / self.usual
        sensitive = pool.by_length(watching.most_urgent(urgency, pool.work, budget))
        harmless = pool.by_length(n + np.flatnonzero((lots < chance) & near[n:]))
        both = np.concatenate([sensitive, harmless])
        self.watch = _Watch(sensitive, both, pool.itemsets.take(both), 1 / chance[harmless - n])
        self._runs: Runs | None = None

    def _epoch(self, size: int) -> None:
        if size > self.size:
            self._grow(size)
        sensitive, work = self.watch.sensitive, self.pool.work[self.watch.all].sum()
        visits = max(self.pool.enough * min(_CHEAP_VISIT / work, 1), _FEWEST_VISITS)
        for _ in range(_SWEEPS):
            due = (1 / (1 + self.idle[self.pool.rows[:size]])).sum()
            self._sweep(self._penalties(), self._held(), min(visits / due, 1.0))
            usual = self.usual[sensitive]
            rise = usual / self.span[sensitive] * (self.utility[sensitive] - self.cap)
            self.price[sensitive] = price = (self.price[sensitive] + rise).clip(0, 2.5 * usual)
            self.usual[sensitive] = np.maximum(price, 0.7 * usual).clip(min=self.unit_cost)

    def _grow(self, size: int) -> None:
        """Take more transactions into the sample, and give each its first plan.

        Until its turn, each counts as if it had been edited like the average one so far.
        """
        new, watched = self.pool.rows[self.size : size], self.watch.all
        expected = (self.utility[watched] - self.pool.first_utility[watched]) / size
        self.size = size
        penalties = self._penalties()

        def runs() -> Iterator[tuple[np.ndarray, Rows]]:
            most = max(len(new) // 1024, 16)
            for run, held in self.pool.blocks.held(self.watch.itemsets, new, most):
                penalties.over[:] -= expected * len(run)
                yield run, held

        self._sweep(penalties, runs(), 1.0)

    def _finish(self) -> None:
        """Raise the prices of the itemsets that are still above. Undoing edits would never end."""
        sensitive = self.watch.sensitive
        for _ in range(_FINISHING_SWEEPS):
            late = sensitive[self.utility[sensitive] > self.cap + 0.5]
            if not len(late):
                return
            self.price[late] = self.usual[late] = 1.5 * np.maximum(self.price, self.usual)[late]
            self._sweep(self._penalties()._replace(may_raise=False), self._held(), 0.0)
            self.span[late] = np.maximum(self.span[late] / 3, 0.1)

    def _held(self) -> Runs:
        """The watched itemsets of each transaction. They are kept, unless there are too many."""
        runs = self.pool.blocks.held(self.watch.itemsets, self.pool.rows[: self.size])
        if self._runs is None and self.size <= self.pool.enough:
            self._runs = list(runs)
        return self._runs or runs

    def _edges(self) -> np.ndarray:
        """Where each penalty starts. That of a sensitive itemset reaches its price at the cap."""
        slack = (self.price / self.usual * self.span)[self.watch.sensitive]
        harmless = np.full(len(self.watch.weight), self.threshold + self.lead)
        return np.append(self.cap - slack, harmless)

    def _penalties(self) -> Penalties:
        watch = self.watch
        return Penalties(
            watch.itemsets,
            len(watch.sensitive),
            over=self.utility[watch.all] - self._edges(),
            weight=np.append((self.usual / self.span)[watch.sensitive], watch.weight),
            width=self.width,
            unit_cost=self.unit_cost,
            edit_cost=self.edit_cost,
            scale=len(self.pool.rows) / self.size,
            may_raise=True,
        )

    def _sweep(self, penalties: Penalties, runs: Runs, eagerness: float) -> None:
        edges = self._edges()
        alarm = self.cap - edges[: penalties.n_sensitive] + (np.inf if eagerness else 0.5)
        self._visit(penalties, runs, eagerness, alarm, giving_back=False)
        self.utility[self.watch.all] = penalties.over + edges

    def _visit(
        self, costs: Penalties, runs: Runs, eagerness: float, alarm: np.ndarray, giving_back: bool
    ) -> None:
        visit = Visit(self.ledger.cells, self.pool.blocks.forest, costs, self.desk)
        seed, plans = int(self.rng.integers(2**62)), np.zeros((N_PLANS, ROOM), np.int64)
        sweep = Sweep(float(eagerness), self.idle, alarm, giving_back, seed, plans)
        for run, held in runs:
            done = 0
            while done < len(run):
                done, lost = visit_all(visit, sweep, run, held, done)
                self.ledger.total -= lost
        self._set_bars()

    def _sensitive_utility(self) -> np.ndarray:
        return self.pool.utility(self.size, np.arange(len(self.utility)) < self.n)
