"""The itemsets that least-damage hiding looks after, and the transactions that it may edit."""

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.hiding.blocks import Blocks, Family
from patterns_jit.hiding.ledger import Ledger
from patterns_jit.results.collect import Chunk, join

# The transactions that the coarse start of the search needs, and its fine end: in all, and of the
# typical harmless itemset.
_COARSE, _FINE = (700, 400), (20_000, 2000)
# Harmless itemsets are thinned out to fit: their number times the transactions in one recount, and
# the number of all their members.
_RECOUNT_STEPS, _MOST_MEMBERS, _FEWEST_HARMLESS = 2**31, 2**20, 2000


class Pool:
    """Itemsets, the sensitive ones first, with their utilities as a sample of transactions tells.

    A sample is the first of the shuffled `rows`, and its edits stand for those of all.

    Attributes
    ----------
    rows : ndarray
        The transactions that hold a sensitive itemset.
    enough : int
        The size beyond which a sample tells nothing new.
    work : ndarray
        The effort that watching each itemset adds to one visit, on average.
    """

    def __init__(self, ledger: Ledger, sensitive: Rows, harmless: Chunk, runner: Runner) -> None:
        original, rng = ledger.original, np.random.default_rng(0)
        blocks = Blocks(ledger.cells, original.taxonomy, sensitive, runner)
        runs = blocks.held(blocks.slots(sensitive), np.arange(len(original), dtype=np.int32))
        holders = np.concatenate([run[held.lengths > 0] for run, held in runs])
        utility = blocks.tally(Family.of(blocks.slots(sensitive)), holders, now=False)[0]
        self.rows = rng.permutation(holders)
        counts = harmless.values["count"]
        harmless = Chunk(harmless.rows, {"utility": harmless.values["utility"]})
        self._rows_per_holder = len(self.rows) / (np.median(counts) if len(counts) else np.inf)
        self.enough = self._size_for(*_FINE)
        self.is_edited = bool(ledger.taken.any())
        counted = self.rows if self.is_edited else self.rows[: self.enough]
        length = 1 + len(harmless.rows.indices) // max(harmless.n_rows, 1)
        room = max(min(_RECOUNT_STEPS // len(counted), _MOST_MEMBERS // length), _FEWEST_HARMLESS)
        if harmless.n_rows > room:
            harmless = harmless.take(np.sort(rng.choice(harmless.n_rows, room, replace=False)))
        both = join([Chunk(sensitive, {"utility": utility}), harmless], [])

        self.n_sensitive = sensitive.n_rows
        self.blocks = Blocks(ledger.cells, original.taxonomy, both.rows, runner)
        slots = self.blocks.slots(both.rows)
        family = Family.of(slots)
        inside, count = self.blocks.tally(family, np.sort(counted), now=False)
        matters = count > 0
        matters[: self.n_sensitive] = True
        kept = np.flatnonzero(matters)
        self.itemsets, self.family = slots.take(kept), family.only(matters)
        self.first_utility = both.values["utility"][kept]
        self.work = count[kept] / len(counted) * (self.itemsets.lengths + 4) / 12 + 1 / 200
        self._inside = {len(counted): inside[kept]}

    @property
    def effort(self) -> int:
        """That of visiting every transaction with every itemset watched."""
        return int(len(self.rows) * (self.work.sum() + 50))

    def cells(self) -> np.ndarray:
        """The positions of the cells in `rows`."""
        return Rows(self.blocks.cells.indptr, self.blocks.cells.item).entries(self.rows)

    def by_length(self, positions: np.ndarray) -> np.ndarray:
        """Itemsets in an order in which the processor can foresee the ends of their loops."""
        return positions[np.argsort(self.itemsets.lengths[positions], kind="stable")]

    def sample_sizes(self, n_epochs: int) -> list[int]:
        """The sample of each epoch. It doubles up to `enough`, and is all rows in the last."""
        if self.is_edited:
            return [len(self.rows)] * n_epochs
        first = min(self._size_for(*_COARSE), self.enough)
        doublings = round(np.log2(self.enough / first))
        left = np.ceil(doublings * (1 - np.arange(n_epochs - 1) / (0.6 * n_epochs))).clip(min=0)
        return [*(self.enough >> int(times) for times in left), len(self.rows)]

    def _size_for(self, rows: int, holders: int) -> int:
        """A sample with at least so many rows, and so many for the typical harmless itemset."""
        size = max(rows, int(holders * self._rows_per_holder))
        return size if 3 * size < 2 * len(self.rows) else len(self.rows)

    def utility(self, size: int, chosen: np.ndarray) -> np.ndarray:
        """The present utility of the itemsets that a mask picks, by a sample of this size."""
        rows, scale = np.sort(self.rows[:size]), len(self.rows) / size
        family = self.family.only(chosen)
        if size not in self._inside and size <= self.enough:
            self._inside[size] = self.blocks.tally(self.family, rows, now=False)[0]
        if size in self._inside:
            before = self._inside[size][chosen]
        else:
            before = self.blocks.tally(family, rows, now=False)[0]
        change = self.blocks.tally(family, rows, now=True)[0] - before
        return self.first_utility[chosen] + scale * change
