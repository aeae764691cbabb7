"""The transactions that just miss each itemset of a summary: what its estimates rest on."""

from collections.abc import Iterator

import numpy as np

from patterns_jit.data.cells import row_spans
from patterns_jit.data.covers import Covers
from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner, Worker
from patterns_jit.summaries.near_miss_kernels import (
    MAX_GROUPS,
    MAX_LOOSE,
    NearMisses,
    Scratch,
    count_near_misses,
)

_WORDS_PER_PIECE = 4_000_000
_CELLS_PER_PIECE = 2**18


def near_misses(
    database: Database, rows: Rows, count: np.ndarray, delta: float, runner: Runner
) -> NearMisses:
    """Count the near misses of itemsets whose `rows` hold columns of the database."""
    misses = NearMisses(*(np.zeros(len(rows.indices), np.int32) for _ in NearMisses._fields))
    if not rows.n_rows or not len(database):
        return misses
    uses = np.bincount(rows.indices, minlength=database.n_items)
    covers = Covers(database, np.flatnonzero(uses), _alike_together(database.cells, uses, runner))
    columns, longest = covers.columns, rows.longest
    n_words = columns.words.shape[1]
    longest_list = np.diff(columns.indptr)[columns.slot < 0].max(initial=0)
    slack = loose_limit(count, delta, len(database))
    n_buckets = 2 << min((len(database) + 1).bit_length(), longest)

    def counter() -> Worker[tuple[int, int], None]:
        scratch = Scratch(
            full=np.empty(n_words, np.int64),
            near=np.empty(n_words, np.int64),
            gathered=np.empty((longest, longest_list // 64 + 1), np.int64),
            slots=np.empty(longest, np.int64),
            cursors=np.empty(longest, np.int64),
            loose=np.empty(MAX_LOOSE, np.int64),
            lacking=np.empty(MAX_LOOSE, np.int64),
            masks=np.zeros(n_buckets, np.int64),
            tally=np.zeros(n_buckets, np.int32),
            seen=np.empty(len(database), np.int64),
            best=np.empty(MAX_GROUPS, np.int64),
        )

        def count_span(span: tuple[int, int]) -> Iterator[None]:
            yield count_near_misses(columns, len(database), rows, slack, *span, scratch, misses)

        return count_span

    pieces = row_spans(rows, _WORDS_PER_PIECE // (n_words + 8) + 1)
    list(runner.local.run(counter, pieces, label="preparing estimates"))
    _count_without_rarest(covers, rows, count, misses.alone, runner)
    return misses


def _alike_together(cells: Rows, uses: np.ndarray, runner: Runner) -> np.ndarray:
    """The transactions, sorted by which of the most used items they hold.

    Those in one word of bits then lack much the same members, and are tallied together.
    """
    leading, bits = np.argsort(-uses)[: min(np.count_nonzero(uses), 62)], np.zeros_like(uses)
    bits[leading[::-1]] = 1 << np.arange(len(leading))

    def keys(span: tuple[int, int]) -> np.ndarray:
        block = cells.span(*span)
        return block.sums(bits[block.indices])

    pieces = row_spans(cells, _CELLS_PER_PIECE)
    return np.argsort(np.concatenate(runner.local.map(keys, pieces, label="sorting")))


def loose_limit(count: np.ndarray, delta: float, n_transactions: int) -> np.ndarray:
    """The most transactions that lack only a loose member.

    An itemset stands for the subsets that lack its loose members. The others have better supersets.
    """
    return (count * delta / max(1 - delta, 1 / n_transactions)).astype(np.int64)


def _count_without_rarest(
    covers: Covers, rows: Rows, count: np.ndarray, alone: np.ndarray, runner: Runner
) -> None:
    """Add what the kernel does not see: the transactions that lack only a member without bits."""
    is_rare = (covers.columns.slot < 0)[rows.indices]
    if not is_rare.any():
        return
    unseen = np.flatnonzero((rows.sums(is_rare) > 0) & (rows.lengths > 1))
    entries, part = rows.entries(unseen), rows.take(unseen)
    # The least key of an itemset is that of its first rarest member, which the kernel took.
    keys = covers.transactions.lengths[part.indices] * len(entries) + np.arange(len(entries))
    rarest = np.minimum.reduceat(keys, part.indptr[:-1]) % len(entries)
    others = np.ones(len(entries), bool)
    others[rarest] = False
    alone[entries[rarest]] = covers.count(part.keep(others), runner) - count[unseen]
