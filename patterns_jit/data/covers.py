"""Counts and utilities of given itemsets, from the transactions of each item and group."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from patterns_jit.data.cover_kernels import Columns, index_columns, list_holders, measure_itemsets
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.data.transposing import Cursors, count_items, transpose, transpose_units
from patterns_jit.engine.packed import Packed
from patterns_jit.engine.runner import Runner

if TYPE_CHECKING:
    from patterns_jit.data.database import Database

_STEPS_PER_PIECE = 4_000_000
_NO_UNITS = np.zeros(0, np.int64)


class Covers:
    """A database by columns, for items and groups alike.

    Itemsets are rows of the taxonomy's nodes. A node of -1 is in no transaction.
    If only some `nodes` will be asked about, naming them saves the time and memory of the rest.
    Otherwise it knows the items, and hands questions about groups on: see `about`.
    With an `order` of the transactions, they are numbered by their places in it.
    """

    def __init__(
        self, database: "Database", nodes: np.ndarray | None = None, order: np.ndarray | None = None
    ) -> None:
        self._database, self._takes_any, self._order = database, nodes is None, order
        self._known = np.zeros(len(database.taxonomy.labels), bool)
        if nodes is None:
            self._known[: database.n_items] = True
        else:
            self._known[nodes] = self._known[database.taxonomy.leaves.take(nodes).indices] = True

    def about(self, nodes: np.ndarray) -> "Covers":
        """The covers that have these nodes. Each level of groups costs as much as the items."""
        has_groups = self._takes_any and nodes.max(initial=-1) >= self._database.n_items
        return self._of_all if has_groups else self

    @cached_property
    def _of_all(self) -> "Covers":
        return Covers(self._database, np.arange(len(self._known)), self._order)

    @cached_property
    def transactions(self) -> Rows:
        """The transactions of each node, in ascending order."""
        items = self._of_items()
        return self._with_groups(items, np.broadcast_to(True, len(items.indices)))[0]

    @cached_property
    def units(self) -> np.ndarray:
        """The utility of each node in each of its `transactions`."""
        base, prices, _ = self._database.pricing
        # Items come first among the nodes, so their rows need not be listed twice.
        listed = vars(self).get("transactions")
        items = self._of_items() if listed is None else listed.span(0, self._database.n_items)
        units, cursors = np.empty(len(items.indices) + 1, np.int64), self._cursors(items.indptr)
        transpose_units(
            self._database.cells, self._rows(), (Packed.of(base), prices.units), cursors, units
        )
        transactions, units = self._with_groups(items, units[:-1])
        vars(self).setdefault("transactions", transactions)  # they came for free
        return units

    def count(self, itemsets: Rows, runner: Runner | None = None) -> np.ndarray:
        return self.about(itemsets.indices)._measure(itemsets, _NO_UNITS, runner)

    def utility(self, itemsets: Rows, runner: Runner | None = None) -> np.ndarray:
        """In whole units."""
        if self._only_unit is not None and itemsets.indices.max(initial=0) < self._database.n_items:
            return self.count(itemsets, runner) * itemsets.lengths * self._only_unit
        covers = self.about(itemsets.indices)
        return covers._measure(itemsets, covers.units, runner)

    @cached_property
    def _only_unit(self) -> int | None:
        """The utility that all cells have, as in data without quantities, or else None."""
        base, (prices, _), _ = self._database.pricing
        alike = len(base) and base.min() == base.max() and prices.min() == prices.max()
        return int(base[0]) * int(prices[0]) if alike else None

    def holding(self, itemset: np.ndarray) -> np.ndarray:
        """The transactions that hold every known node of one itemset, in ascending order."""
        if not len(itemset):
            return np.arange(len(self._database), dtype=np.int32)
        covers = self.about(itemset)
        members = itemset[covers._known[itemset]].astype(np.int32)
        found = np.empty(len(covers.transactions.row(members[0])), np.int32)
        n_found = list_holders(covers.columns, members, *covers.scratch(len(members)), found)
        return found[:n_found].copy()

    def scratch(self, longest: int) -> tuple[np.ndarray, np.ndarray]:
        """What a kernel needs to intersect itemsets of up to so many members."""
        return np.empty(self.columns.words.shape[1], np.int64), np.empty(longest, np.int64)

    def _of_items(self) -> Rows:
        cells, counts = self._database.cells, np.zeros(self._database.n_items, np.int64)
        count_items(cells.indices, counts)
        starts = offsets(counts * self._known[: len(counts)])
        holders = np.empty(starts[-1] + 1, np.uint32)
        transpose(cells, self._rows(), self._cursors(starts), holders)
        return Rows(starts, holders[:-1].view(np.int32))

    def _rows(self) -> np.ndarray:
        return np.arange(len(self._database)) if self._order is None else self._order

    def _cursors(self, starts: np.ndarray) -> Cursors:
        columns = np.flatnonzero(self._known[: self._database.n_items])
        return Cursors.of(columns, np.append(starts[columns], starts[-1]), len(starts) - 1)

    def _with_groups(self, items: Rows, values: np.ndarray) -> tuple[Rows, np.ndarray]:
        """The items' transactions and values, and then the groups', with their values summed."""
        database, taxonomy, known = self._database, self._database.taxonomy, self._known
        if not known[taxonomy.n_items :].any():
            return items, values
        groups = taxonomy.leaves.span(taxonomy.n_items, len(taxonomy.labels))
        groups = groups.keep(np.repeat(known[taxonomy.n_items :], groups.lengths))
        entries = items.entries(groups.indices)
        rows = Rows.from_lengths(groups.sums(items.lengths[groups.indices]), items.indices[entries])
        # Unlike a matrix product, this keeps sums of 0. Transposing sorts in linear time.
        by_group = rows.to_csr(len(database), values[entries]).tocsc()
        by_group.sum_duplicates()
        by_group = by_group.tocsr()
        lengths = np.concatenate([items.lengths, np.diff(by_group.indptr)])
        nodes = Rows.from_lengths(lengths, np.concatenate([items.indices, by_group.indices]))
        return nodes, np.concatenate([values, by_group.data])

    @cached_property
    def columns(self) -> Columns:
        lengths = self.transactions.lengths
        n_words = (len(self._database) + 63) // 64
        common = 4 * (lengths + 1) >= n_words
        slot = np.where(common, np.cumsum(common) - 1, -1)
        words = np.zeros((int(common.sum()), n_words), np.int64)
        columns = Columns(*self.transactions, slot, words, np.zeros(words.shape, np.int32))
        index_columns(columns)
        return columns

    def _measure(self, itemsets: Rows, units: np.ndarray, runner: Runner | None) -> np.ndarray:
        totals = np.zeros(itemsets.n_rows, np.int64)
        if not len(itemsets.indices):
            return totals
        columns, longest = self.columns, itemsets.longest

        def measure(span: tuple[int, int]) -> None:
            measure_itemsets(columns, units, itemsets, *span, *self.scratch(longest), totals)

        sizes = np.append(self.transactions.lengths, 0)[itemsets.indices]
        steps = np.minimum.reduceat(sizes, itemsets.indptr[:-1])
        if not len(units):
            steps = np.minimum(steps, columns.words.shape[1])
        piece = offsets((steps + 8) * itemsets.lengths)[:-1] // _STEPS_PER_PIECE
        starts = np.flatnonzero(np.diff(piece, prepend=-1)).tolist()
        pieces = list(zip(starts, [*starts[1:], itemsets.n_rows], strict=True))
        (runner or Runner()).local.map(measure, pieces, label="counting")
        return totals
