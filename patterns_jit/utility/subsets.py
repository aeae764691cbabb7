"""The subsets of one row that reach a threshold. They need no tables, and the best comes first."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.rows import offsets
from patterns_jit.engine.jit import kernel
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.found import Found, is_full, report
from patterns_jit.utility.leaders import Bar
from patterns_jit.utility.structures import Goal

_NODES_IN_CHUNK = 2**18  # room for many long subsets, since each chunk costs Python's time


class Row(NamedTuple):
    """Nodes that lie in the same transactions. The fixed ones lead, and then utility falls."""

    nodes: np.ndarray
    sums: np.ndarray  # the utility of the nodes before each place
    n_fixed: int
    first_loss: int  # the place of the first free node that earns nothing
    support: int

    @classmethod
    def of(cls, nodes: np.ndarray, units: np.ndarray, n_fixed: int, support: int) -> "Row":
        first_loss = n_fixed + int(np.count_nonzero(units[n_fixed:] > 0))
        return cls(nodes, offsets(units), n_fixed, first_loss, support)


class Walk(NamedTuple):
    """The subset at hand, by length: `path` has its nodes, and the others an entry more."""

    path: np.ndarray
    utility: np.ndarray
    next_place: np.ndarray
    reported: np.ndarray


def subsets(row: Row, goal: Goal, bar: Bar) -> Iterator[Chunk]:
    """Those that reach the bar, with the fixed nodes and as many more as the goal asks."""
    size, length = len(row.nodes), row.n_fixed
    walk = Walk(row.nodes.copy(), row.sums.copy(), np.arange(size + 1), np.zeros(size + 1, bool))
    found = Found.of(bar.rows_in_chunk, max(size, _NODES_IN_CHUNK))
    while length >= row.n_fixed:
        length, n_found = _go_on(row, goal._replace(threshold=bar.threshold), walk, length, found)
        if n_found:
            yield found.chunk(n_found)


@kernel
def _go_on(row: Row, goal: Goal, walk: Walk, length: int, found: Found) -> tuple[int, int]:
    """Walk until `found` is full, or the end. Gives the length to go on from, and how many it has.

    A subset grows only by later places. The most that it can become is a run of consecutive ones,
    so no step is taken in vain. It is reported after its gains are tried, and before its losses.
    """
    n_found: Any = np.int64(0)  # a literal would compile `report` twice
    while length >= row.n_fixed and not is_full(found, n_found, length):
        place, utility = walk.next_place[length], walk.utility[length]
        n_joined = length - row.n_fixed
        soonest = place + max(goal.min_length - n_joined, 1)
        latest = min(place + goal.max_length - n_joined, len(row.nodes))
        end = min(max(row.first_loss, soonest), latest)
        grows = soonest <= latest and utility + row.sums[end] - row.sums[place] >= goal.threshold
        if not walk.reported[length] and not (grows and place < row.first_loss):
            walk.reported[length] = True
            if n_joined >= goal.min_length and utility >= goal.threshold:
                report(walk.path[:length], utility, row.support, found, n_found)
                n_found += 1
        elif grows:
            walk.path[length] = row.nodes[place]
            walk.next_place[length] = walk.next_place[length + 1] = place + 1
            length += 1
            walk.utility[length] = utility + row.sums[place + 1] - row.sums[place]
            walk.reported[length] = False
        else:
            length -= 1
    return length, n_found
