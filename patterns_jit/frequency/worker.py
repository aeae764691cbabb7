"""One thread's share of the search: its arrays, and the loop that resumes the kernel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.arenas import enlarged
from patterns_jit.frequency.expansion import Folded
from patterns_jit.frequency.expansion_kernels import Families
from patterns_jit.frequency.forest import check_size
from patterns_jit.frequency.lanes import LANES
from patterns_jit.frequency.mask_search import MAX_CANDIDATES, MAX_WIDTH
from patterns_jit.frequency.state import (
    ALL,
    COUNTERS,
    CURSOR,
    MASK_FRAME,
    MASKS,
    NODES,
    TREE_FRAME,
    Control,
    Found,
    Goal,
    Masks,
    Stack,
)
from patterns_jit.frequency.tree import WEIGHT, Tree
from patterns_jit.frequency.tree_search import Root, advance
from patterns_jit.results.collect import Chunk

_BUDGET = 8_000_000  # about the rows read in a few hundredths of a second
_FOUND_ROWS = 2**16
_FOUND_ENTRIES = 2**20
_FIRST_ARENA_ROWS = 2**10


class Start(NamedTuple):
    """What all pieces begin with: the tree, and the items that are in all its transactions."""

    root: Root
    weight: int
    prefix: np.ndarray
    optional: np.ndarray
    longest: int  # no itemset has more items
    is_result: bool  # whether those items are a result themselves


class Piece(NamedTuple):
    """The itemsets whose rarest item has a rank from `low` to below `high`, or a part of them."""

    low: int
    high: int
    part: int = 0
    n_parts: int = 1


#: The piece that holds only the itemset at the start.
OPENING = Piece(0, 0)


class Worker:
    def __init__(self, start: Start, goal: Goal) -> None:
        self._start, self._goal = start, goal
        size = start.longest + 2 * LANES
        self._control = Control(np.zeros(1, CURSOR), np.zeros((3, 2), np.int64))
        self._stack = Stack.over(start.root.tree, np.zeros(size, TREE_FRAME), _FIRST_ARENA_ROWS)
        self._masks = Masks(
            keys=np.empty(_FIRST_ARENA_ROWS, np.int64),
            weights=np.empty(_FIRST_ARENA_ROWS, np.int64),
            places=np.empty(_FIRST_ARENA_ROWS, np.int64),
            table=np.zeros(4 * _FIRST_ARENA_ROWS, np.uint32),
            counters=enlarged(np.zeros(MAX_WIDTH, np.int32), MAX_WIDTH, 2 * MAX_WIDTH),
            columns=np.empty(MAX_CANDIDATES + 1, np.int32),
            frames=np.zeros(MAX_CANDIDATES + 1, MASK_FRAME),
        )
        self._found = Found(
            prefix=np.zeros(size, np.int32),
            optional=np.zeros(size, np.int32),
            indptr=np.zeros(_FOUND_ROWS + 1, np.int64),
            indices=np.empty(_FOUND_ENTRIES + size, np.int32),
            counts=np.empty(_FOUND_ROWS, np.int64),
            n_optional=np.empty(_FOUND_ROWS, np.int64),
        )
        self._found.prefix[: len(start.prefix)] = start.prefix
        self._found.optional[: len(start.optional)] = start.optional

    def __call__(self, piece: Piece) -> Iterator[Chunk | Folded | None]:
        if piece == OPENING:
            yield self._opening()
            return
        self._enter(piece)
        cursor, finished = self._control.cursor[0], False
        while not finished:
            cursor["budget"], cursor["n_found"] = _BUDGET, 0
            finished = advance(
                self._goal, self._start.root, self._control, self._stack, self._masks, self._found
            )
            self._make_room()
            yield self._copied(int(cursor["n_found"])) if cursor["n_found"] else None

    def _opening(self) -> Chunk | Folded:
        start, found = self._start, self._found
        itemset = np.concatenate([start.prefix, start.optional])
        found.indices[: len(itemset)], found.indptr[1] = itemset, len(itemset)
        found.counts[0], found.n_optional[0] = start.weight, len(start.optional)
        return self._copied(1)

    def _enter(self, piece: Piece) -> None:
        start, frame = self._start, self._stack.frames[0]
        self._control.cursor[0] = (0, -1, piece.part, piece.n_parts, 0, 0)
        frame["weight"], frame["length"] = start.weight, len(start.prefix)
        frame["n_optional"], frame["end_node"] = len(start.optional), 0
        frame["next"], frame["stop"], frame["best_passed"] = piece.high, piece.low, 0
        frame["least_candidate"] = start.root.tree.header[piece.high - 1, WEIGHT]

    def _copied(self, n_found: int) -> Chunk | Folded:
        """What was found, out of the buffers that are about to be reused."""
        found, goal = self._found, self._goal
        indptr, counts = found.indptr[: n_found + 1].copy(), found.counts[:n_found].copy()
        if goal.delta != ALL:
            return Chunk(Rows(indptr, found.indices[: indptr[-1]].copy()), {"count": counts})
        indices, n_optional = found.indices[: indptr[-1] + LANES], found.n_optional[:n_found]
        lengths = goal.min_length, goal.max_length
        return Folded.of(Families(indptr, indices.copy(), counts, n_optional.copy(), *lengths))

    def _make_room(self) -> None:
        """Enlarge the arenas that the kernel found too small."""
        wanted, masks = self._control.wanted.tolist(), self._masks
        if wanted[NODES][1]:
            check_size(wanted[NODES][1])
            trees = Tree(*(enlarged(array, *wanted[NODES]) for array in self._stack.trees))
            self._stack = self._stack._replace(trees=trees)
        if wanted[MASKS][1]:
            keys, weights, places = (enlarged(array, *wanted[MASKS]) for array in masks[:3])
            table = np.zeros(4 * len(keys), np.uint32)
            masks = masks._replace(keys=keys, weights=weights, places=places, table=table)
        if wanted[COUNTERS][1]:
            masks = masks._replace(counters=enlarged(masks.counters, *wanted[COUNTERS]))
        self._masks = masks
        self._control.wanted[:] = 0
