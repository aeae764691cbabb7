"""The k most frequent itemsets, by bisecting the threshold with searches that stop early."""

from collections.abc import Iterator

import numpy as np

from patterns_jit.frequency.search import search
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import Goal
from patterns_jit.results.collect import Chunk, ResultLimit, batched, join


def top_itemsets(source: Source, goal: Goal, k: int, limit: ResultLimit) -> Iterator[Chunk]:
    """The `k` itemsets with the highest counts, highest first, and shorter first among equals."""
    plenty = 4 * k + 10_000
    low, high = 0, source.n_rows + 1  # there are plenty at `low`, and fewer than k at `high`
    at_low = at_high = join([], ["count"])
    while high - low > 1:
        middle = (low + high) // 2
        found = _first(source, goal._replace(min_count=middle), plenty)
        if found.n_rows == plenty:
            low, at_low = middle, found
        elif found.n_rows < k:
            high, at_high = middle, found
        else:
            break
    else:
        # The ties at `low` may be countless, so those that came first must do.
        ties = at_low.take(np.flatnonzero(at_low.values["count"] == low))
        found = join([at_high, ties], ["count"])
    best = found.take(np.lexsort((found.rows.lengths, -found.values["count"]))[:k])
    limit(best)
    yield best


def _first(source: Source, goal: Goal, n: int) -> Chunk:
    """The first `n` results of a search, which goes no further."""
    memory = ResultLimit(None, "lower top_k")

    def held(chunk: Chunk) -> Chunk:
        memory(chunk)
        return chunk

    chunks = search(source, goal, ResultLimit(None, "", held=False), streaming=True)
    return next(batched(map(held, chunks), n, ["count"]))
