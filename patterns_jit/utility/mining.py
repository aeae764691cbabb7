"""High-utility itemsets as rows of taxonomy nodes, with utilities in whole units."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import TooManyResults
from patterns_jit.results.collect import Chunk, ResultLimit, join
from patterns_jit.utility.leaders import Bar, Leaders, RisingSearch
from patterns_jit.utility.levels import MEASURES, Query, levels_of, start
from patterns_jit.utility.race import divided
from patterns_jit.utility.search import Search, split
from patterns_jit.utility.top import top_itemsets

ADVICE = "raise the threshold, or use top_k or max_length"

_FEW, _SHORT_GLANCE = 50_000, 50
_DEEPEST_GLANCE = 256  # each step down holds a table, as large as its rows are long
_MEAN_LENGTH = 64  # longer itemsets count for more than one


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
        worker = RisingSearch(root, leaders.bar)
        for chunk in islice(worker(0), pauses):
            if chunk is not None:
                leaders.add(chunk)
            if worker.search.depth > _DEEPEST_GLANCE:
                break
    return best_of(join(leaders.take_out(leaders.bar.threshold - 1), ["utility", "count"]), k)


def unless_too_many(database: Database, query: Query, runner: Runner, most: int) -> Chunk | None:
    """The itemsets that reach the threshold, if they are at `most` so many of a usual length."""
    # This ends the search early. Sizes in bytes vary a little by the run, so they do not decide.
    limit = ResultLimit(most, ADVICE, max_bytes=6 * _MEAN_LENGTH * most)
    with suppress(TooManyResults):
        found = join(stream(database, query, runner, limit, streaming=False), MEASURES)
        return found if len(found.rows.indices) <= _MEAN_LENGTH * most else None
    return None


def some_of_the_best(database: Database, query: Query, k: int, runner: Runner) -> Chunk:
    """The k best, unless there are very many. Then good ones, but never none if there are any."""
    with closing(stream(database, query, runner)) as chunks:
        first, are_all = _first(chunks, 4 * k + _FEW)
    if are_all:
        return best_of(first, k)
    seen = best_at_a_glance(database, query, k, _SHORT_GLANCE)
    return max(best_of(first, k), seen, key=lambda found: found.values["utility"].max(initial=0))


def _first(chunks: Iterable[Chunk], most: int) -> tuple[Chunk, bool]:
    """At `most` so many itemsets, or fewer if they are long, and whether no more follow."""
    taken, n_rows, n_entries = [], 0, 0
    for chunk in chunks:
        taken.append(chunk)
        n_rows, n_entries = n_rows + chunk.n_rows, n_entries + len(chunk.rows.indices)
        if n_rows >= most or n_entries >= _MEAN_LENGTH * most:
            first = join(taken, MEASURES)
            fitting = int(first.rows.indptr.searchsorted(_MEAN_LENGTH * most))
            return first.span(0, min(most, fitting, n_rows)), False
    return join(taken, MEASURES), True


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
