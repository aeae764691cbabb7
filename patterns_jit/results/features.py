"""Which transactions hold which itemsets, as a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.cover_kernels import Columns, intersect, locate
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.bits import lowest_bit
from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.results.collect import require_room

_STEPS_PER_PIECE = 4_000_000


def feature_matrix(database: Database, itemsets: Rows) -> csr_array:
    """Transactions by itemsets. These are rows of the taxonomy's nodes, or of -1."""
    indptr = offsets(database.covers.count(itemsets))
    require_room(10 * int(indptr[-1]), f"{indptr[-1]:,} true cells", "select fewer itemsets")
    holders = Rows(indptr, np.empty(indptr[-1], np.int32))
    columns, longest = database.covers.columns, itemsets.longest

    def fill(span: tuple[int, int]) -> None:
        scratch = np.empty(columns.words.shape[1], np.int64), np.empty(longest, np.int64)
        _list_holders(columns, itemsets, *span, *scratch, holders)

    size = 1 + _STEPS_PER_PIECE // max(database.covers.transactions.longest * longest, 1)
    Runner().map(fill, spans(itemsets.n_rows, size), label="transforming")
    return holders.to_csr(len(database)).T.tocsr()


@kernel
def _list_holders(
    columns: Columns,
    itemsets: Rows,
    start: int,
    stop: int,
    shared: np.ndarray,
    cursors: np.ndarray,
    holders: Rows,
) -> None:
    """Fill rows of `holders`, whose lengths are the itemsets' counts."""
    indptr = columns.indptr
    for itemset in range(start, stop):
        filled, end = holders.indptr[itemset], holders.indptr[itemset + 1]
        if filled == end:
            continue
        members = itemsets.indices[itemsets.indptr[itemset] : itemsets.indptr[itemset + 1]]
        rarest = members[0]
        for member, node in enumerate(members):
            cursors[member] = indptr[node]
            if indptr[node + 1] - indptr[node] < indptr[rarest + 1] - indptr[rarest]:
                rarest = node
        if columns.slot[rarest] >= 0:  # and so all the members have bits
            _list_by_words(columns, members, shared, holders.indices[filled:end])
            continue
        for transaction in columns.transactions[indptr[rarest] : indptr[rarest + 1]]:
            for member, node in enumerate(members):
                if locate(columns, node, transaction, cursors, member) < 0:
                    break
            else:
                holders.indices[filled] = transaction
                filled += 1


@inlined
def _list_by_words(
    columns: Columns, members: np.ndarray, shared: np.ndarray, out: np.ndarray
) -> None:
    intersect(columns, members, shared)
    filled = 0
    for at, word in enumerate(shared):
        while word:
            out[filled] = 64 * at + lowest_bit(word)
            word, filled = word & (word - 1), filled + 1
