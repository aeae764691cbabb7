"""A query, and the searches that it needs: one for each level of the taxonomy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.roots import Level, prepare
from patterns_jit.utility.search_kernel import Root
from patterns_jit.utility.structures import Goal

MEASURES = ["utility", "count", "level"]

_NO_LIMIT = 2**31


class Query(NamedTuple):
    """The checked options of `high_utility`."""

    threshold: int  # in whole units, at least 1
    containing: Sequence[int] | np.ndarray = ()  # nodes
    min_length: int = 1
    max_length: int | None = None
    levels: Sequence[int] | None = None  # ascending
    same_depth: bool = False
    top_k: int | None = None
    transactions: np.ndarray | None = None  # search only these, which all hold `containing`


def levels_of(database: Database, query: Query) -> Iterator[Level]:
    """The levels that can hold an itemset of the query that no earlier one holds."""
    taxonomy, fixed = database.taxonomy, np.unique(np.array(query.containing, np.int32))
    if len(fixed) > (query.max_length or _NO_LIMIT):
        return
    transactions, covered = query.transactions, 0
    for depth in query.levels or range(1, taxonomy.n_levels + 1):
        fixed_depths = taxonomy.depth[fixed]
        stand_in = (fixed < taxonomy.n_items) & (fixed_depths < depth) & (not query.same_depth)
        if not ((fixed_depths == depth) | stand_in).all():
            continue
        if transactions is None:
            transactions = database.covers.holding(fixed)
        if not len(transactions):
            return
        nodes = taxonomy.level(depth)
        if query.same_depth:
            nodes = np.where(taxonomy.depth[nodes] == depth, nodes, -1)
        yield Level(depth, nodes, fixed, transactions, covered)
        covered = depth


def goal_of(level: Level, query: Query) -> Goal:
    n_fixed = len(level.fixed)
    room = min(query.max_length or _NO_LIMIT, _NO_LIMIT) - n_fixed
    return Goal(query.threshold, max(query.min_length - n_fixed, 1), max(room, 1))


def start(
    database: Database, level: Level, query: Query, runner: Runner
) -> tuple[list[Chunk], Root]:
    """The itemset of just the fixed nodes, if it belongs to the result, and the others' root."""
    n_fixed = len(level.fixed)
    root, utility = prepare(database, level, goal_of(level, query), runner)
    if n_fixed == query.max_length:
        root = root._replace(first_visited=len(root.branches))
    if level.covered or n_fixed < query.min_length or utility < query.threshold:
        return [], root
    values = {"utility": np.array([utility]), "count": np.array([len(level.transactions)])}
    return [Chunk(Rows.from_lengths([n_fixed], level.fixed), values)], root
