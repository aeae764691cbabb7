"""The transactions that hiding may edit, met with many itemsets at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.hiding.block_kernels import LANES, Block, Forest, list_held, tally
from patterns_jit.hiding.ledger_kernels import Cells

_STEPS_PER_CALL = 2**27  # of one itemset against one transaction
_PAIRS_PER_LISTING = 2**19
_SORTED_MEMBERS = 24


class Family(NamedTuple):
    """Itemsets as rows of slots, sorted so that neighbours share a prefix."""

    rows: Rows
    shared: np.ndarray  # the length of that prefix
    order: np.ndarray  # where each was given

    @classmethod
    def of(cls, rows: Rows) -> "Family":
        owners = rows.owners()
        rows = Rows(rows.indptr, rows.indices[np.lexsort((rows.indices, owners))])
        place = np.arange(len(owners)) - rows.indptr[owners]
        early = place < _SORTED_MEMBERS
        keys = np.full((min(rows.longest, _SORTED_MEMBERS) + 1, rows.n_rows), -1, np.int32)
        keys[place[early], owners[early]] = rows.indices[early]
        order = np.lexsort(keys[::-1])
        keys = keys[:, order]
        shared = np.zeros(rows.n_rows, np.int64)
        shared[1:] = ((keys[:, 1:] != keys[:, :-1]) | (keys[:, 1:] < 0)).argmax(axis=0)
        return cls(rows.take(order), shared, order)

    def only(self, chosen: np.ndarray) -> "Family":
        """The itemsets that a mask in the given order picks."""
        kept = np.flatnonzero(chosen[self.order])
        starts = np.append(0, kept[:-1] + 1)[: len(kept)]
        shared = np.minimum.reduceat(self.shared[: kept.max(initial=-1) + 1], starts)
        return Family(self.rows.take(kept), shared, (np.cumsum(chosen) - 1)[self.order[kept]])


class Blocks:
    """A ledger's cells, seen through the nodes that some itemsets use."""

    def __init__(self, cells: Cells, taxonomy: Taxonomy, itemsets: Rows, runner: Runner) -> None:
        self.cells, self._runner, self._longest = cells, runner.local, itemsets.longest
        uses = np.bincount(itemsets.indices, minlength=len(taxonomy.labels))
        members = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
        under = np.setdiff1d(taxonomy.leaves.take(members).indices, members)
        nodes = np.concatenate([members, under])
        self._slot = np.full(len(uses) + 1, -1, np.int32)  # the extra entry keeps -1 as -1
        self._slot[nodes] = np.arange(len(nodes))
        above = taxonomy.parent[nodes]
        while (unused := (above >= 0) & (uses[above] == 0)).any():
            above[unused] = taxonomy.parent[above[unused]]
        self.forest = Forest(self._slot[: taxonomy.n_items], self._slot[above], len(members))
        self._row_steps = 64 * len(cells.item) // max(len(cells.indptr) - 1, 1)

    def slots(self, itemsets: Rows) -> Rows:
        return Rows(itemsets.indptr, self._slot[itemsets.indices])

    def tally(self, family: Family, transactions: np.ndarray, *, now: bool) -> np.ndarray:
        """The utility and count of each itemset in the transactions, `now` or before any edit."""

        def count(span: tuple[int, int]) -> np.ndarray:
            totals, part = np.zeros((2, len(family.order)), np.int64), transactions[slice(*span)]
            block = self._block()
            tally(self.cells, self.forest, part, family.rows, family.shared, block, now, totals)
            return totals

        pieces = spans(len(transactions), self._step(4 * len(family.order)))
        totals = np.zeros((2, len(family.order)), np.int64)
        if len(pieces) == 1:  # not worth a thread
            totals[:, family.order] = count(pieces[0])
        else:
            found = self._runner.run(lambda: lambda span: [count(span)], pieces, label="counting")
            totals[:, family.order] = sum(found)
        return totals

    def held(
        self, itemsets: Rows, transactions: np.ndarray, most: int = 2**31
    ) -> Iterator[tuple[np.ndarray, Rows]]:
        """Runs of at `most` so many transactions, with the itemsets that each held at first."""
        block, words = self._block(), np.empty(itemsets.n_rows, np.int64)
        room = np.empty(LANES * itemsets.n_rows + _PAIRS_PER_LISTING, np.int32)
        while len(part := transactions[: min(self._step(itemsets.n_rows), most)]):
            held = Rows(np.empty(len(part) + 1, np.int64), room)
            done = list_held(self.cells, self.forest, part, itemsets, block, words, held)
            yield part[:done], Rows(held.indptr[: done + 1], room[: held.indptr[done]].copy())
            transactions = transactions[done:]

    def _step(self, n_itemsets: int) -> int:
        return LANES * (1 + _STEPS_PER_CALL // (n_itemsets + self._row_steps + 1) // LANES)

    def _block(self) -> Block:
        n_members, depth = self.forest.n_members, self._longest + 1
        shapes = n_members, (n_members, LANES), depth, (depth, LANES)
        return Block(*(np.zeros(shape, np.int64) for shape in shapes))
