"""High-utility itemsets as rows of taxonomy nodes, with utilities in whole units."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import Chunk, ResultLimit, batched, join
from patterns_jit.utility.leaders import Bar, Leaders, RisingSearch
from patterns_jit.utility.levels import MEASURES, Query, levels_of, start
from patterns_jit.utility.race import divided
from patterns_jit.utility.search import Search, split
from patterns_jit.utility.top import top_itemsets

ADVICE = "raise the threshold, or use top_k or max_length"

_FEW, _SHORT_GLANCE = 50_000, 50


def mine(database: Database, query: Query, runner: Runner, max_results: int | None = None) -> Chunk:
    """All the itemsets of a query, each at the first level that holds it."""
    limit = ResultLimit(max_results, ADVICE)
    if query.top_k is not None:
        return _top(database, query, query.top_k, runner, limit)
    return join(stream(database, query, runner, limit, streaming=False), MEASURES)


def stream(
    database: Database,
    query: Query,
    runner: Runner,
    guard: ResultLimit | None = None,
    *,
    streaming: bool = True,
) -> Generator[Chunk, None, None]:
    """The itemsets that reach the query's threshold, in the order of the search."""
    for level in levels_of(database, query):
        rest: Query | None = query
        if division := divided(database, level, query, runner, Bar.fixed(query.threshold)):
            rest = division.short
            yield from map(level.marked, _guarded(division.long_itemsets, guard))
        if rest is None:
            continue
        chunks, root = start(database, level, rest, runner)
        root, pieces = split(root, runner.width)
        label = f"mining level {level.depth}" if database.taxonomy.n_levels > 1 else "mining"
        found = runner.run(
            partial(Search, root), pieces, label=label, guard=guard, streaming=streaming
        )
        with closing(found):
            yield from map(level.marked, chain(_guarded(chunks, guard), found))


def _guarded(chunks: Iterable[Chunk], guard: ResultLimit | None) -> Iterator[Chunk]:
    for chunk in chunks:
        if guard is not None:
            guard(chunk)
        yield chunk


def best_at_a_glance(database: Database, query: Query, k: int, pauses: int) -> Chunk:
    """The k best itemsets that one thread meets in so many steps at each level, with their
    utility and count. Proving that none is better could take for ever.
    """
    leaders = Leaders(Bar(k, k, query.threshold))
    for level in levels_of(database, query):
        _, root = start(database, level, query._replace(threshold=leaders.bar.threshold), Runner(1))
        for chunk in filter(None, islice(RisingSearch(root, leaders.bar)(0), pauses)):
            leaders.add(chunk)
    return best_of(join(leaders.take_out(leaders.bar.threshold - 1), ["utility", "count"]), k)


def some_of_the_best(database: Database, query: Query, k: int, runner: Runner) -> Chunk:
    """The k best, unless there are very many. Then good ones, but never none if there are any."""
    plenty = 4 * k + _FEW
    with closing(stream(database, query, runner)) as chunks:
        first = next(batched(chunks, plenty, MEASURES))
    if first.n_rows < plenty:
        return best_of(first, k)
    seen = best_at_a_glance(database, query, k, _SHORT_GLANCE)
    return max(best_of(first, k), seen, key=lambda found: found.values["utility"].max(initial=0))


def best_of(found: Chunk, k: int) -> Chunk:
    """The k with most utility, best first. Ties keep their order."""
    return found.take(np.argsort(-found.values["utility"], kind="stable")[:k])


def _top(database: Database, query: Query, k: int, runner: Runner, limit: ResultLimit) -> Chunk:
    """The k best, best first. From a crowd of ties come the first in the order of the search."""
    best, threshold = top_itemsets(database, query, k, runner, limit)
    limit(best)
    kept, n_missing = [best], k - best.n_rows
    if n_missing and threshold > query.threshold:
        with closing(stream(database, query._replace(threshold=threshold - 1), runner)) as chunks:
            while n_missing:
                chunk = next(chunks)
                tied = chunk.take(np.flatnonzero(chunk.values["utility"] < threshold)[:n_missing])
                limit(tied)
                kept.append(tied)
                n_missing -= tied.n_rows
    return join(kept, MEASURES)
