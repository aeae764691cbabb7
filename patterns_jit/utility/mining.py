"""High-utility itemsets as rows of taxonomy nodes, with utilities in whole units."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from itertools import chain, islice

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import Chunk, ResultLimit, batched, join
from patterns_jit.utility.levels import Query, levels_of, start
from patterns_jit.utility.search import Search, split
from patterns_jit.utility.top import Leaders, leaders_of

MEASURES = ["utility", "count", "level"]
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
    guard: Callable[[Chunk], None] | None = None,
    *,
    streaming: bool = True,
) -> Generator[Chunk, None, None]:
    """The itemsets that reach the query's threshold, in the order of the search."""
    for level in levels_of(database, query):
        chunks, root = start(database, level, query, runner)
        if guard is not None and chunks:
            guard(*chunks)
        root, pieces = split(root, runner.width)
        label = f"mining level {level.depth}" if database.taxonomy.n_levels > 1 else "mining"
        found = runner.run(
            partial(Search, root), pieces, label=label, guard=guard, streaming=streaming
        )
        with closing(found):
            for chunk in chain(chunks, found):
                yield Chunk(
                    chunk.rows, {**chunk.values, "level": np.full(chunk.n_rows, level.depth)}
                )


def best_at_a_glance(database: Database, query: Query, k: int, pauses: int) -> Chunk:
    """The k best itemsets that one thread meets in so many steps at each level, with their
    utility and count. Proving that none is better could take for ever.
    """
    leaders = Leaders(k, query.threshold - 1)
    kept: list[Chunk] = []
    for level in levels_of(database, query):
        raised = query._replace(threshold=leaders.floor + 1)
        search = Search(start(database, level, raised, Runner(1))[1])
        for chunk in filter(None, islice(search(0), pauses)):
            leaders.add(chunk.values["utility"])
            search.threshold = leaders.floor + 1
            kept = [part for part in kept if part.values["utility"].max() >= leaders.floor]
            kept.append(chunk)
    return best_of(join(kept, ["utility", "count"]), k)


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
    """The k best, best first. Ties go in the order of the search, which is fixed."""
    leaders = leaders_of(database, query, k, runner, limit)
    floor, n_above = leaders.floor, leaders.n_above
    n_tied = k - n_above if floor >= query.threshold else 0
    kept = []
    query = query._replace(threshold=max(floor, query.threshold))
    with closing(stream(database, query, runner)) as chunks:
        for chunk in chunks:
            above = np.flatnonzero(chunk.values["utility"] > floor)
            tied = np.flatnonzero(chunk.values["utility"] == floor)[:n_tied]
            kept.append(chunk.take(np.concatenate([above, tied])))
            limit(kept[-1])
            n_above, n_tied = n_above - len(above), n_tied - len(tied)
            if not n_above and not n_tied:
                break
    return best_of(join(kept, MEASURES), k)
