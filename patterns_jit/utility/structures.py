"""The arrays of the search.

The search grows a *prefix* one node at a time. Each prefix on the current path has a *table*: its
transactions, cut down to the nodes that may still join it, with equal ones merged. Those nodes are
its *branches*, ranked from the most promising. A branch may only go on with branches of lower rank,
so each itemset is met once.

The first table is never built: its rows are read from the database, through a `Source`.
"""

from typing import NamedTuple

import numpy as np

from patterns_jit.engine.packed import Packed

#: Ranks for the items that are part of every prefix, and for those that are part of none.
FIXED, DROPPED = 2**31 - 2, 2**31 - 1


def _record(*names: str) -> np.dtype:
    return np.dtype([(name, np.int64) for name in names], align=True)


#: A prefix with one more node.
BRANCH = _record(
    "node",
    "utility",
    "support",
    "bound",  # no itemset further down has more utility; 0 if none of them qualifies
    "start",  # its occurrences in rows with cells before it are `start` to `stop`
    "stop",
    "cells",  # the number of cells of lower rank in those rows
    "first_piece",  # the pieces that work on it; the first one reports it
    "last_piece",
)

#: A row of a table. Its cells are in the order of their ranks.
ROW = _record(
    "start",
    "length",
    "base",  # the utility of the prefix
    "support",  # the number of transactions merged in it
    "key",  # its ranks as bits; negative if they do not fit
)

#: A row that holds a branch, and the number of cells before the branch's own.
OCCURRENCE = np.dtype([("row", np.uint32), ("length", np.uint32)], align=True)

#: A table: its prefix's length, its branches, the next to visit, and where its other parts end.
TABLE = _record(
    "length", "first_branch", "next_branch", "end_branch", "end_row", "end_cell", "end_occurrence"
)


class Source(NamedTuple):
    """The database, seen at one level."""

    indptr: np.ndarray
    items: np.ndarray
    base: Packed  # as in `Pricing`
    prices: np.ndarray
    rank: np.ndarray  # of the node that stands for each item
    grouped: bool  # whether items may share a rank


class Goal(NamedTuple):
    """What an itemset needs. The lengths count the nodes that join the fixed ones."""

    threshold: int
    min_length: int
    max_length: int


class Stack(NamedTuple):
    """The tables on the current path, one after another. The first cells hold a source row."""

    path: np.ndarray  # the nodes of the prefix, from the fixed ones on
    tables: np.ndarray
    branches: np.ndarray
    rows: np.ndarray
    ranks: np.ndarray  # of each cell
    units: np.ndarray  # of each cell
    occurrences: np.ndarray  # of the branches that the search descends into
    buckets: np.ndarray  # a hash table of the rows being merged


class Scratch(NamedTuple):
    """Arrays with one entry for each rank, and a spare one."""

    reach: np.ndarray  # a bound on the itemsets that hold the rank; all 0 between uses
    order: np.ndarray
    places: np.ndarray
    new_rank: np.ndarray
    units: np.ndarray

    @classmethod
    def of(cls, n_ranks: int) -> "Scratch":
        types = np.int64, np.uint32, np.uint32, np.uint32, np.int64
        return cls(*(np.zeros(n_ranks + 1, kind) for kind in types))
