"""The public face of high-utility mining."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from patterns_jit.data.database import Database, require_database
from patterns_jit.data.rows import Rows
from patterns_jit.data.thresholds import utility_threshold
from patterns_jit.engine.options import exactly_one, length_limits, truth, whole_number
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.results.collect import Chunk, ResultLimit, batched
from patterns_jit.results.itemsets import Itemsets
from patterns_jit.utility.levels import MEASURES, Query
from patterns_jit.utility.mining import ADVICE, mine, stream


def high_utility(
    db: Database,
    *,
    min_share: float | None = None,
    min_utility: float | None = None,
    top_k: int | None = None,
    levels: int | Iterable[int] | None = None,
    same_depth: bool = False,
    min_length: int = 1,
    max_length: int | None = None,
    containing: Hashable | Iterable[Hashable] | None = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Itemsets:
    """Find the itemsets that earn the most, at every level of the taxonomy.

    The utility of an itemset is the sum of its members' utilities, over the transactions that hold
    them all. The result is exact, also with negative utilities. Give one of `min_share`,
    `min_utility` and `top_k`.

    Parameters
    ----------
    db : Database
        The transactions.
    min_share : float, optional
        The least utility, as a fraction of ``db.total_utility``.
    min_utility : float, optional
        The least utility, above 0.
    top_k : int, optional
        Give this many itemsets, the best first, or fewer if no more have a utility above 0.
        Ties for the last place are cut, the same way in every run.
    levels : int or iterable of int, optional
        The levels to mine, where 1 is the broadest; all by default. An itemset that lies in several
        of them is reported once, at the first.
    same_depth : bool
        Only combine nodes of equal depth, as SPMF does. By default an item that lies above a level
        stands for itself there.
    min_length, max_length : int, optional
        Limits on the number of members.
    containing : label or iterable of labels, optional
        Items or groups that every itemset must hold.
    max_results : int, optional
        Raise `TooManyResults` past this many itemsets. By default the free memory sets the limit.
    threads : int, optional
        All usable cores by default.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Where to run the search, instead of on this process's threads.
    progress : bool, optional
        Whether to show a progress bar; by default for long work in a terminal or notebook.

    Returns
    -------
    Itemsets
        With `utility`, `count`, `support` and `level`. Its `items` are the items, then the groups.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions(
    ...     [{"tea": 2, "milk": 1}, {"coffee": 1, "milk": 2}],
    ...     profits={"tea": 2, "coffee": 5, "milk": 1},
    ...     taxonomy={"tea": "drinks", "coffee": "drinks"},
    ... )
    >>> found = pj.high_utility(db, top_k=3)
    >>> [sorted(itemset) for itemset in found]
    [['drinks', 'milk'], ['drinks'], ['coffee', 'milk']]
    >>> found.utility.tolist(), found.level.tolist()
    ([12, 9, 7], [1, 1, 2])
    """
    runner = Runner(threads, executor, progress)
    query = _query(
        db, min_share, min_utility, top_k, levels, same_depth, min_length, max_length, containing
    )
    return _itemsets(db, mine(db, query, runner, max_results))


def iter_high_utility(
    db: Database,
    *,
    batch_size: int = 100_000,
    min_share: float | None = None,
    min_utility: float | None = None,
    top_k: int | None = None,
    levels: int | Iterable[int] | None = None,
    same_depth: bool = False,
    min_length: int = 1,
    max_length: int | None = None,
    containing: Hashable | Iterable[Hashable] | None = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Iterator[Itemsets]:
    """Give the result of `high_utility` in batches, so that it need not fit in memory.

    The search waits for the reader, and stops when the iterator is closed or dropped. The other
    parameters are those of `high_utility`, but `max_results` has no default limit. With `top_k`,
    all k itemsets are held at once.

    Parameters
    ----------
    db : Database
        The transactions.
    batch_size : int
        The number of itemsets in each batch but the last.

    Yields
    ------
    Itemsets
        At least one batch, which may be empty. The order is that of `high_utility`.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([{"tea": 2, "milk": 1, "jam": 3}])
    >>> [len(batch) for batch in pj.iter_high_utility(db, min_utility=3, batch_size=2)]
    [2, 2, 1]
    """
    size = whole_number("batch_size", batch_size, least=1)
    runner = Runner(threads, executor, progress)
    limit = ResultLimit(max_results, ADVICE, held=False)
    query = _query(
        db, min_share, min_utility, top_k, levels, same_depth, min_length, max_length, containing
    )

    def batches() -> Iterator[Itemsets]:
        if top_k is None:
            chunks: Iterable[Chunk] = stream(db, query, runner, limit)
        else:
            chunks = [mine(db, query, runner, max_results)]
        for batch in batched(chunks, size, MEASURES):
            yield _itemsets(db, batch)

    return batches()


def _query(
    db: Database,
    min_share: Any,
    min_utility: Any,
    top_k: Any,
    levels: Any,
    same_depth: Any,
    min_length: Any,
    max_length: Any,
    containing: Any,
) -> Query:
    taxonomy = require_database(db).taxonomy
    if exactly_one(min_share=min_share, min_utility=min_utility, top_k=top_k) == "top_k":
        threshold, top_k = 1, whole_number("top_k", top_k, least=1)
    else:
        threshold = utility_threshold(db, min_share, min_utility)
    least, most = length_limits(min_length, max_length, db.n_items + 1)
    nodes = np.zeros(0, np.int32)
    if containing is not None:  # with a million items, the index of the labels takes a while
        nodes = taxonomy.index.itemset(containing)
        taxonomy.check_disjoint(Rows.from_lengths([len(nodes)], nodes))
    least = min(least, db.n_items + 1)
    same_depth = truth("same_depth", same_depth)
    return Query(threshold, nodes, least, most, _levels(db, levels), same_depth, top_k)


def _levels(db: Database, levels: Any) -> list[int] | None:
    if levels is None:
        return None
    listed = (
        list(levels) if isinstance(levels, Iterable) and not isinstance(levels, str) else [levels]
    )
    if not listed:
        raise InputError("levels is empty; leave it out to mine all levels")
    for depth in listed:
        db.taxonomy.level(depth)  # refuses one that does not exist
    return sorted(set(map(int, listed)))


def _itemsets(db: Database, chunk: Chunk) -> Itemsets:
    values = {**chunk.values, "utility": db.pricing.value(chunk.values["utility"])}
    return Itemsets(
        chunk.rows,
        db.taxonomy.labels,
        values,
        kind="high-utility",
        n_transactions=len(db),
        database=db,
    )
