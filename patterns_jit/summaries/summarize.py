"""The public entry to the summaries."""

from typing import Any

from patterns_jit.data.database import Database, require_database
from patterns_jit.data.thresholds import count_threshold
from patterns_jit.engine.options import fraction, one_of
from patterns_jit.frequency.miners import Query
from patterns_jit.results.collect import join
from patterns_jit.results.itemsets import Itemsets
from patterns_jit.summaries.summary import Summary


def summarize(
    db: Database,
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
) -> Itemsets:
    """Mine the tolerance-closed itemsets."""
    least = count_threshold(len(require_database(db)), min_support, min_count)
    delta = fraction("delta", delta, zero=True)
    one_of("method", method, ["exact"])
    query = Query(
        db,
        None,
        least,
        None,
        min_length,
        max_length,
        containing,
        max_results,
        threads,
        executor,
        progress,
    )
    chunk = join(query.chunks(delta), ["count"])
    if min_length > 1 or max_length is not None or containing is not None:
        return query.result(chunk, "tolerance-closed")
    return Summary.of(
        db, chunk.rows, chunk.values["count"], min_count=least, delta=delta, runner=query.runner
    )
