"""From an itemset with optional items to all the frequent itemsets that it stands for."""

from collections.abc import Iterator
from math import comb

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import kernel
from patterns_jit.frequency.lanes import LANES, load, store
from patterns_jit.frequency.state import Found, Goal
from patterns_jit.results.collect import Chunk, ResultLimit

_CHUNK_ROWS = 2**17
_CHUNK_ENTRIES = 2**20


class Expander:
    """Turns what the search found into chunks of bounded size, however many there are."""

    def __init__(self, goal: Goal, longest: int, limit: ResultLimit) -> None:
        self._goal, self._limit = goal, limit
        self._out = Rows(
            np.zeros(_CHUNK_ROWS + 1, np.int64), np.empty(_CHUNK_ENTRIES + longest, np.int32)
        )
        self._counts = np.empty(_CHUNK_ROWS, np.int64)
        self._scratch = np.empty((2, longest), np.int32)

    def __call__(self, found: Found, n_found: int) -> Iterator[Chunk]:
        self._refuse_early(found, int(found.n_optional[:n_found].argmax()))
        place = np.array([0, -1, n_found])
        while place[0] < n_found:
            n_rows = _expand(self._goal, found, place, self._scratch, self._out, self._counts)
            yield copied_chunk(self._out, self._counts, n_rows)

    def _refuse_early(self, found: Found, row: int) -> None:
        """Sixty optional items are 2**60 itemsets: say so before memory fills."""
        n_optional = int(found.n_optional[row])
        length = int(found.indptr[row + 1] - found.indptr[row]) - n_optional
        least = max(self._goal.min_length - length, 0)
        most = min(self._goal.max_length - length, n_optional)
        added = min(max(n_optional // 2, least), most)  # the commonest length is proof enough
        n_rows = comb(n_optional, added)
        self._limit.check(n_rows, n_rows * (16 + 4 * (length + added)))


def copied_chunk(rows: Rows, counts: np.ndarray, n_rows: int) -> Chunk:
    """The first itemsets of a buffer that is about to be reused."""
    indptr = rows.indptr[: n_rows + 1].copy()
    return Chunk(Rows(indptr, rows.indices[: indptr[-1]].copy()), {"count": counts[:n_rows].copy()})


@kernel
def _expand(
    goal: Goal, found: Found, place: np.ndarray, scratch: np.ndarray, out: Rows, counts: np.ndarray
) -> int:
    """Fill `out` with subsets in lexicographic order, and give their number.

    `place` is the row of `found` to go on with, the number of its optional items in the next subset
    (-1 before its first), and the row to stop at. `scratch` holds that itemset and those positions.
    """
    itemset, picks = scratch[0], scratch[1]
    row, depth, n_rows, end = place[0], place[1], 0, 0
    while row < place[2]:
        start, n_optional = found.indptr[row], found.n_optional[row]
        length = found.indptr[row + 1] - start - n_optional
        least, most = goal.min_length - length, goal.max_length - length
        if depth < 0:
            depth = 0
            for at in range(0, length, LANES):
                store(itemset, at, load(found.indices, start + at))
        while depth >= 0:
            if n_rows == len(counts) or end + len(itemset) > len(out.indices):
                place[0], place[1] = row, depth
                return n_rows
            if depth >= least:
                for at in range(0, length + depth, LANES):
                    store(out.indices, end + at, load(itemset, at))
                end += length + depth
                counts[np.uint64(n_rows)], out.indptr[np.uint64(n_rows + 1)] = (
                    found.counts[row],
                    end,
                )
                n_rows += 1
            # Add the next item, or else give up the last ones until one can move on.
            pick = picks[np.uint64(depth - 1)] + 1 if depth else 0
            while depth >= most or pick + max(least - depth, 1) > n_optional:
                depth -= 1
                if depth < 0:
                    break
                pick = picks[np.uint64(depth)] + 1
            if depth >= 0:
                picks[np.uint64(depth)] = pick
                itemset[np.uint64(length + depth)] = found.indices[np.uint64(start + length + pick)]
                depth += 1
        row += 1
    place[0] = row
    return n_rows
