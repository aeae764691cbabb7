"""The public miners of frequent, closed and maximal itemsets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from patterns_jit.data.database import Database
from patterns_jit.data.partitioned import AnyDatabase, require_any_database
from patterns_jit.data.thresholds import count_threshold
from patterns_jit.engine.options import exactly_one, length_limits, whole_number
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import TooManyResults
from patterns_jit.frequency.search import search
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import ALL, Goal
from patterns_jit.frequency.top import top_itemsets
from patterns_jit.results.collect import Chunk, ResultLimit, batched, join
from patterns_jit.results.itemsets import Itemsets

_DELTAS = {"frequent": ALL, "closed": 0.0, "maximal": 1.0}


def frequent(
    db: AnyDatabase,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    containing: Any = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Itemsets:
    """Mine every itemset that enough transactions hold.

    Parameters
    ----------
    db : Database
        The transactions. Quantities play no part.
    min_support : float, optional
        The least fraction of the transactions. Give this, `min_count` or `top_k`.
    min_count : int, optional
        The least number of transactions.
    top_k : int, optional
        Give the k itemsets with the highest counts, highest first. Ties are cut at k.
    min_length, max_length : int, optional
        Limits on the number of items.
    containing : label or collection of labels, optional
        Items that every itemset must have.
    max_results : int, optional
        Raise `TooManyResults` past this many itemsets. By default, as many as memory can hold.
    threads : int, optional
        By default, one for each usable core.
    executor : concurrent.futures.Executor or distributed.Client, optional
        Where the search runs, if not in this process.
    progress : bool, optional
        Whether to show a bar. By default, for long work in a terminal or a notebook.

    Returns
    -------
    Itemsets
        With ``count`` and ``support``.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk"], ["tea", "milk"], ["tea"]])
    >>> sorted(map(sorted, pj.frequent(db, min_count=2)))
    [['milk'], ['milk', 'tea'], ['tea']]
    """
    return Query(**locals()).itemsets("frequent")


def closed(
    db: AnyDatabase,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    containing: Any = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Itemsets:
    """Mine the frequent itemsets that have no superset with the same count.

    The options are those of `frequent`. Limits select among the closed itemsets, and never change
    which are closed.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk"], ["tea", "milk"], ["tea"]])
    >>> sorted(map(sorted, pj.closed(db, min_count=2)))
    [['milk', 'tea'], ['tea']]
    """
    return Query(**locals()).itemsets("closed")


def maximal(
    db: AnyDatabase,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    containing: Any = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Itemsets:
    """Mine the frequent itemsets that have no frequent superset.

    The options are those of `frequent`, without `top_k`. Limits select among the maximal itemsets,
    and never change which are maximal.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk"], ["tea", "milk"], ["tea"]])
    >>> sorted(map(sorted, pj.maximal(db, min_count=2)))
    [['milk', 'tea']]
    """
    exactly_one(min_support=min_support, min_count=min_count)
    return Query(**locals()).itemsets("maximal")


def iter_frequent(
    db: AnyDatabase, *, batch_size: int = 100_000, **options: Any
) -> Iterator[Itemsets]:
    """Mine as `frequent` does, in batches, so that the result may be larger than memory.

    The itemsets and their order are the same. There is always one batch, which may be empty.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([range(10)])
    >>> [len(batch) for batch in pj.iter_frequent(db, min_count=1, batch_size=500)]
    [500, 500, 23]
    """
    return Query(db, **options).batches("frequent", batch_size)


def iter_closed(
    db: AnyDatabase, *, batch_size: int = 100_000, **options: Any
) -> Iterator[Itemsets]:
    """Mine as `closed` does, in batches. See `iter_frequent`.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([range(10)])
    >>> [len(batch) for batch in pj.iter_closed(db, min_count=1)]
    [1]
    """
    return Query(db, **options).batches("closed", batch_size)


@dataclass(frozen=True)
class Query:
    """The options that the miners share, and the steps from them to a result."""

    db: AnyDatabase
    min_support: float | None = None
    min_count: int | None = None
    top_k: int | None = None
    min_length: int = 1
    max_length: int | None = None
    containing: Any = None
    max_results: int | None = None
    threads: int | None = None
    executor: Any = None
    progress: bool | None = None

    @property
    def runner(self) -> Runner:
        return Runner(self.threads, self.executor, self.progress)

    def chunks(self, delta: float, *, streaming: bool = False) -> Iterator[Chunk]:
        """The itemsets that no frequent superset matches within `delta`, or all for `ALL`."""
        db = require_any_database(self.db)
        exactly_one(min_support=self.min_support, min_count=self.min_count, top_k=self.top_k)
        source = Source(db, self.containing, self.runner)
        goal = Goal(1, delta, *length_limits(self.min_length, self.max_length, source.longest))
        if self.top_k is not None:
            k = whole_number("top_k", self.top_k, least=1)
            return top_itemsets(source, goal, k, ResultLimit(self.max_results, "lower top_k"))
        goal = goal._replace(min_count=count_threshold(len(db), self.min_support, self.min_count))
        advice = "raise the threshold, or set max_length"
        limit = ResultLimit(self.max_results, advice, held=not streaming)
        return _with_suggestion(search(source, goal, limit, streaming=streaming), source, goal)

    def itemsets(self, kind: str) -> Itemsets:
        return self.result(join(self.chunks(_DELTAS[kind]), ["count"]), kind)

    def batches(self, kind: str, size: int) -> Iterator[Itemsets]:
        size = whole_number("batch_size", size, least=1)
        chunks = self.chunks(_DELTAS[kind], streaming=True)
        return (self.result(chunk, kind) for chunk in batched(chunks, size, ["count"]))

    def result(self, chunk: Chunk, kind: str) -> Itemsets:
        db = self.db
        return Itemsets(
            chunk.rows, db.items, chunk.values, kind=kind, n_transactions=len(db), database=db
        )


def _with_suggestion(chunks: Iterator[Chunk], source: Source, goal: Goal) -> Iterator[Chunk]:
    """The same chunks. If they are too many, the error says which options would do."""
    try:
        yield from chunks
    except TooManyResults as error:
        from patterns_jit.frequency.forecast import suggestion

        if isinstance(source.database, Database) and (hint := suggestion(source, goal, error.room)):
            error.args = (f"{error.cause}; {hint}",)
        # The traceback would keep the results found so far alive for as long as the error is.
        raise error.with_traceback(None) from None
