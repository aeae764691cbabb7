"""Which transactions hold which itemsets, as a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.cover_kernels import Columns, list_holders
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.jit import kernel
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.results.collect import require_room

_STEPS_PER_PIECE = 4_000_000


def feature_matrix(database: Database, itemsets: Rows) -> csr_array:
    """Transactions by itemsets. These are rows of the taxonomy's nodes, or of -1."""
    covers, longest = database.covers.about(itemsets.indices), itemsets.longest
    indptr = offsets(covers.count(itemsets))
    require_room(10 * int(indptr[-1]), f"{indptr[-1]:,} true cells", "select fewer itemsets")
    holders, columns = Rows(indptr, np.empty(indptr[-1], np.int32)), covers.columns

    def fill(span: tuple[int, int]) -> None:
        _fill(columns, itemsets, *span, *covers.scratch(longest), holders)

    size = 1 + _STEPS_PER_PIECE // max(covers.transactions.longest * longest, 1)
    Runner().map(fill, spans(itemsets.n_rows, size), label="transforming")
    return holders.to_csr(len(database)).T.tocsr()


@kernel
def _fill(
    columns: Columns,
    itemsets: Rows,
    start: int,
    stop: int,
    shared: np.ndarray,
    cursors: np.ndarray,
    holders: Rows,
) -> None:
    """Fill rows of `holders`, whose lengths are the itemsets' counts."""
    for itemset in range(start, stop):
        members = itemsets.indices[itemsets.indptr[itemset] : itemsets.indptr[itemset + 1]]
        out = holders.indices[holders.indptr[itemset] : holders.indptr[itemset + 1]]
        if len(out):
            list_holders(columns, members, shared, cursors, out)
