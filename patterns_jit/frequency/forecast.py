"""Estimates of how many itemsets a threshold would yield, without mining them.

A frequent itemset of l + 1 items extends exactly l + 1 frequent itemsets of l items. So a weighted
sample of one length, extended in every frequent way, is a weighted sample of the next. A length
with few itemsets is not sampled, so small counts are exact.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, count, islice
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import coo_array, csr_array

from patterns_jit.data.database import Database, require_database
from patterns_jit.data.rows import Rows
from patterns_jit.data.thresholds import count_threshold
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import Goal

if TYPE_CHECKING:
    import pandas as pd

_SAMPLED_ITEMSETS = 200
# Transactions are thinned until the threshold is this count, where few itemsets change sides.
_THINNED_COUNT = 1000
_MOST_DENSE_ROWS = 50_000
# A suggestion aims this far below the limit, since estimates can be low.
_SAFETY = 4
# More itemsets than this fit in no memory, and their estimates are slow and low.
_COUNTLESS = 1e8
# Long rows would go on through hundreds of lengths.
_MOST_COUNTED = 1e18


def estimate_counts(
    db: Database,
    supports: Sequence[float] | None = None,
    *,
    threads: int | None = None,
    progress: bool | None = None,
) -> "pd.DataFrame":
    """Estimate how many frequent itemsets each of several thresholds would yield.

    Estimates are usually within a factor of two. Closed itemsets and summaries are never more.
    An estimate of 1e18 stands for that many or more.

    Parameters
    ----------
    db : Database
    supports : sequence of float, optional
        By default, from that of the commonest item down to where the itemsets pass 100 million.
    threads, progress : optional
        As in `frequent`.

    Returns
    -------
    pandas.DataFrame
        With the columns ``min_support``, ``min_count`` and ``itemsets``.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk", "jam"], ["tea", "milk"]])
    >>> pj.estimate_counts(db, [1, 0.5])
       min_support  min_count  itemsets
    0          1.0          2       3.0
    1          0.5          1       7.0
    """
    import pandas as pd

    runner = Runner(threads, None, progress)
    source = Source(require_database(db), None, runner)

    def estimate(support: float) -> tuple[float, int, float]:
        least = count_threshold(len(db), support, None)
        total = 0.0
        for total in accumulate(itemsets_by_length(source, least)):
            if total > _MOST_COUNTED:
                break
        return float(support), least, float(np.rint(min(total, _MOST_COUNTED)))

    rows: list[tuple[float, int, float]] = []
    ladder = _ladder(source) if supports is None else list(supports)
    for start, stop in spans(len(ladder), runner.cores):
        rows += runner.map(estimate, ladder[start:stop], label="estimating")
        past = [at for at, row in enumerate(rows) if row[2] > _COUNTLESS]
        if supports is None and past:
            del rows[past[0] + 1 :]
            break
    frame = pd.DataFrame(rows, columns=["min_support", "min_count", "itemsets"])
    # Far into an explosion the sample runs low, but a lower threshold never yields fewer.
    return frame.assign(itemsets=frame.sort_values("min_count")["itemsets"][::-1].cummax())


def _ladder(source: Source) -> list[float]:
    """Round supports, from the highest that yields anything to a single transaction."""
    n_rows = max(source.n_rows, 1)
    small = (round(step * 10.0**-power, power) for power in range(2, 12) for step in (5, 2, 1))
    supports = [*(tenths / 10 for tenths in range(9, 0, -1)), *small]
    highest = source.counts.max(initial=0) / n_rows
    return [support for support in supports if 1 / n_rows <= support <= highest] or [1 / n_rows]


def itemsets_by_length(source: Source, min_count: int) -> Iterator[float]:
    """The estimated number of frequent itemsets that add 1, 2, 3... items to the required ones."""
    columns = np.setdiff1d(np.flatnonzero(source.counts >= min_count), source.required)
    if not len(columns):
        return
    yield float(len(columns))
    rng = np.random.default_rng(0)
    matrix, least = _thinned(source.cells, len(source.counts), columns, min_count, rng)
    if matrix.shape[0] <= _MOST_DENSE_ROWS and 10 * matrix.nnz >= np.prod(matrix.shape):
        matrix = matrix.astype(np.float32).toarray()  # its products are ten times as fast
    by_item = matrix.T.copy() if isinstance(matrix, np.ndarray) else matrix.T.tocsr()
    # Equal itemsets are known by equal sums of their items' random marks.
    marks = rng.integers(2**63, size=len(columns), dtype=np.uint64)
    items, weights = _resampled(np.ones(len(columns)), source.counts[columns], rng)
    itemsets, covers = items[:, None], by_item[items]
    for length in count(2):
        counts = coo_array(covers @ matrix)
        held = itemsets + len(columns) * np.arange(len(itemsets))[:, None]
        is_held = np.isin(counts.col + len(columns) * counts.row.astype(np.int64), held)
        is_new = (counts.data >= least) & ~is_held
        parents, items = counts.row[is_new], counts.col[is_new]
        if not len(items):
            return
        keys = marks[itemsets].sum(axis=1)[parents] + marks[items]
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.bincount(which, weights[parents]) / length
        yield float(weights.sum())
        if weights.sum() > 1e300:
            return
        # An itemset with many frequent siblings probably has many descendants too.
        kept, weights = _resampled(weights, np.bincount(parents)[parents[first]] ** 2, rng)
        parents, items = parents[first[kept]], items[first[kept]]
        itemsets = np.column_stack([itemsets[parents], items])
        covers = covers[parents] * by_item[items]


def _thinned(
    cells: Rows, n_columns: int, columns: np.ndarray, min_count: int, rng: np.random.Generator
) -> tuple[csr_array, float]:
    """A sample of the transactions over `columns`, and the threshold there."""
    n_rows = cells.n_rows
    if min_count > _THINNED_COUNT:
        size = round(n_rows * _THINNED_COUNT / min_count)
        cells = cells.take(np.sort(rng.choice(n_rows, size, replace=False, shuffle=False)))
    matrix = cells.to_csr(n_columns)[:, columns].astype(np.int32)
    return matrix, min_count * cells.n_rows / n_rows


def _resampled(
    weights: np.ndarray, promise: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A priority sample: positions, and new weights under which every sum stays unbiased."""
    if len(weights) <= _SAMPLED_ITEMSETS:
        return np.arange(len(weights)), weights
    shares = weights / weights.sum() * promise
    priority = shares / (1 - rng.random(len(weights)))
    order = np.argsort(-priority)
    kept, bar = order[:_SAMPLED_ITEMSETS], priority[order[_SAMPLED_ITEMSETS]]
    return kept, weights[kept] * np.maximum(bar / shares[kept], 1)


def suggestion(source: Source, goal: Goal, room: int) -> str | None:
    """A threshold and a length with which the frequent itemsets, and so any kind, fit in `room`."""
    n_required, target = len(source.required), room / _SAFETY

    def longest_fitting(min_count: int) -> int:
        total = float(n_required >= goal.min_length)
        by_length = islice(itemsets_by_length(source, min_count), goal.max_length - n_required)
        for length, n_itemsets in enumerate(by_length, n_required + 1):
            total += n_itemsets * (length >= goal.min_length)
            if total > (room if length == n_required + 1 else target):  # the first is exact
                return length - 1
        return goal.max_length

    low, high = goal.min_count, source.n_rows + 1
    while high > max(low * 1.1, low + 1):
        middle = max(round((low * high) ** 0.5), low + 1)
        low, high = (low, middle) if longest_fitting(middle) == goal.max_length else (middle, high)
    options = []
    if high <= source.counts.max(initial=0):
        options.append(f"min_count={high} (a support of {high / len(source.database):.3g})")
    if goal.min_length <= (length := longest_fitting(goal.min_count)) < goal.max_length:
        options.append(f"max_length={length}")
    return f"{' or '.join(options)} should fit" if options else None
