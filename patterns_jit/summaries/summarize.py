"""The public entry to the summaries."""

from typing import Any

from patterns_jit.data.database import require_database
from patterns_jit.data.partitioned import AnyDatabase, require_any_database
from patterns_jit.data.thresholds import count_threshold
from patterns_jit.engine.options import fraction, length_limits, one_of
from patterns_jit.engine.runner import Runner
from patterns_jit.frequency.miners import Query
from patterns_jit.frequency.source import required_columns
from patterns_jit.results.collect import ResultLimit, join
from patterns_jit.results.itemsets import Itemsets
from patterns_jit.summaries.summary import KIND, METHOD_RECORDS, Summary


def summarize(
    db: AnyDatabase,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    delta: float = 0.05,
    method: str = "exact",
    min_length: int = 1,
    max_length: int | None = None,
    containing: Any = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> Any:
    """Mine the tolerance-closed itemsets: a small set that answers for all frequent ones.

    A frequent itemset is left out if one more item gives a frequent itemset with at least
    ``1 - delta`` times its count.

    Parameters
    ----------
    db : Database
        The transactions. Quantities play no part.
    min_support, min_count : float or int
        The least fraction or number of the transactions. Give one.
    delta : float
        The tolerance: 0 gives the closed itemsets, and 1 the maximal ones.
    method : {"exact", "cfi2tcfi", "minetcfi"}
        The default gives exactly that set, and the best estimates. The others are the algorithms
        of Cheng, Ke and Ng (2006), which come close to it.
    min_length, max_length, containing : optional
        As in `frequent`. They select among the itemsets, and never change which belong.
    max_results, threads, executor, progress : optional
        As in `frequent`.

    Returns
    -------
    Summary
        Or plain `Itemsets` under a limit on lengths or items: a part cannot answer for the whole.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.datasets.census()
    >>> summary = pj.summarize(db, min_support=0.3, delta=0.05)
    >>> len(summary) < len(summary.recover()) == len(pj.frequent(db, min_support=0.3))
    True
    """
    least = count_threshold(len(require_any_database(db)), min_support, min_count)
    delta = fraction("delta", delta, zero=True)
    limits = {"min_length": min_length, "max_length": max_length, "containing": containing}
    is_whole = min_length == 1 and max_length is None and containing is None
    runner = Runner(threads, executor, progress)
    if one_of("method", method, METHOD_RECORDS) == "exact":
        query = Query(db, min_count=least, max_results=max_results, **limits, **vars(runner))
        chunk = join(query.chunks(delta), ["count"])
        if not is_whole:
            return query.result(chunk, KIND)
        count = chunk.values["count"]
        return Summary.of(db, chunk.rows, count, min_count=least, delta=delta, runner=runner)

    # What these methods keep depends on all that they have met, so limits can only filter. They
    # are checked before the work starts.
    db = require_database(db)
    length_limits(min_length, max_length, db.n_items)
    required_columns(db, containing)
    advice = "raise the threshold or delta"
    limit = ResultLimit(max_results, advice)
    found: Itemsets
    if method == "cfi2tcfi":
        from patterns_jit.summaries.cfi2tcfi import cfi2tcfi

        found = cfi2tcfi(db, least, delta, runner)
    else:
        from patterns_jit.summaries.minetcfi import minetcfi

        found = minetcfi(db, least, delta, runner, limit if is_whole else ResultLimit(None, advice))
    found = found if is_whole else found.filter(**limits)
    limit.check(len(found), 0)
    return found
