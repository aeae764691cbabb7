"""Long rows that share few items: there the sets of rows are far fewer than the itemsets.

What some rows' common items earn in them is what those rows earn as an "itemset" of the transposed
matrix. So the same search, run there, finds every set of rows that can be the *cover* of a long
itemset: exactly the rows that hold it. The long itemsets are then subsets of a cover's common
items. The short ones are left to the usual search, whose bounds a limit on length makes tight.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.amounts import Amounts
from patterns_jit.data.covers import Covers
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.cover import Cover
from patterns_jit.utility.leaders import Bar
from patterns_jit.utility.levels import Query, goal_of, levels_of, start
from patterns_jit.utility.long_rows import LONG_ROW
from patterns_jit.utility.roots import Level, promising_nodes
from patterns_jit.utility.search_kernel import Root

_LEAST_SAVING = 2
_STEP = 4  # from one cut to the next


class Transposed:
    """The itemsets of more than `cut` of the `nodes`, in a level with only the rows long enough."""

    def __init__(
        self, database: Database, level: Level, query: Query, nodes: np.ndarray, cut: int
    ) -> None:
        self.cut, self.n_rows = cut, len(level.transactions)
        self._fixed, self._nodes = level.fixed, nodes
        self._goal = goal_of(level, query._replace(min_length=max(query.min_length, cut + 1)))
        self._is_old = database.taxonomy.depth[nodes] <= level.covered
        self._units = units = _by_node(database, level.transactions, nodes)
        gains = Amounts(np.maximum(units.data, 0), 0)
        rows = Taxonomy.flat(np.arange(self.n_rows))
        self._gains = Database(Rows.of(units.indptr, units.indices), None, rows, utilities=gains)

    def root(self, runner: Runner) -> Root:
        """That of a search for the sets of rows where an itemset may qualify. Losses count as 0."""
        query = Query(self._goal.threshold)
        _, root = start(self._gains, next(levels_of(self._gains, query)), query, runner)
        return root._replace(min_count=len(self._fixed) + self._goal.min_length)

    def itemsets(self, sets: Chunk, bar: Bar) -> Iterator[Chunk | None]:
        """Those that reach the bar in the covers of some sets of rows. None is a pause."""
        best_first = np.argsort(-sets.values["utility"], kind="stable")
        commons = (self._gains.covers.holding(sets.rows.row(at)) for at in best_first)
        # A set's cover may have further rows, so two sets may have the same one.
        for common in {common.tobytes(): common for common in commons}.values():
            yield from self._cover(common).itemsets(self._fixed, self._goal, bar)

    def _cover(self, common: np.ndarray) -> Cover:
        """Its rivals are the other rows, and the nodes that an earlier level has too."""
        by_row = self._units[common].T.tocsr()
        holds_all = np.diff(by_row.indptr) == len(common)
        others, old = by_row[~holds_all], np.flatnonzero(self._is_old[common])
        lengths = np.append(np.diff(others.indptr), len(old))
        rivals = Rows.from_lengths(lengths, np.append(others.indices, old))
        units = by_row[holds_all].sum(axis=0)
        return Cover(self._nodes[common], units, int(holds_all.sum()), rivals)


def _by_node(database: Database, rows: np.ndarray, nodes: np.ndarray) -> csr_array:
    """The units of nodes by rows, with the cells that earn 0.

    The rows are sorted by a hash of their cells, so that their order in the data changes nothing.
    """
    cells, (base, prices, _) = database.cells.take(rows), database.pricing
    units = base[database.cells.entries(rows)] * prices.units[cells.indices]
    salts = np.random.default_rng(0).integers(2**63, size=database.n_items)
    order = np.argsort(cells.sums(salts[cells.indices] * (2 * units + 1)))
    chosen = Database(cells, None, database.taxonomy, utilities=Amounts(units, 0))
    by_node = Covers(chosen, nodes, order)
    units = by_node.units  # before the transactions, which then come for free
    return by_node.transactions.to_csr(len(rows), units)[nodes]


def transpositions(
    database: Database, level: Level, query: Query, runner: Runner
) -> Iterator[Transposed]:
    """Those that promise less work than the usual search, with ever fewer and longer rows.

    Work is judged by the pairs of cells that share a row, against those that share a column.
    """
    cells, rows, goal = database.cells, level.transactions, goal_of(level, query)
    lengths = cells.indptr[rows + 1] - cells.indptr[rows] - len(level.fixed)
    if not _cuts(lengths, database.n_items, goal.max_length):
        return
    nodes = np.union1d(promising_nodes(database, level, goal, runner), level.fixed).astype(np.int32)
    is_promising = np.isin(level.nodes, nodes)
    for cut in _cuts(lengths, len(nodes), goal.max_length):
        long = level._replace(transactions=rows[lengths > cut])
        left = cells.take(long.transactions)
        left = left.keep(is_promising[left.indices])
        if _LEAST_SAVING * _pairs(np.bincount(level.nodes[left.indices])) <= _pairs(left.lengths):
            yield Transposed(database, long, query, nodes, cut + len(level.fixed))


def _cuts(lengths: np.ndarray, n_columns: int, max_length: int) -> list[int]:
    """Lengths far below the rows that hold most of the work, unless too few columns are left."""
    longest, all_pairs = min(int(lengths.max()), n_columns, max_length), _pairs(lengths)
    cuts, cut = [], _STEP
    while longest > max(_STEP * cut, LONG_ROW):
        if 2 * _pairs(lengths[lengths > _STEP * cut]) < all_pairs:
            break
        long = lengths[lengths > cut]
        fewest_in_columns = int(long.sum()) ** 2 // n_columns  # if all were equally long
        if _LEAST_SAVING * fewest_in_columns <= _pairs(long):
            cuts.append(cut)
        cut *= _STEP
    return cuts


def _pairs(lengths: np.ndarray) -> int:
    return int(lengths @ lengths)
