"""The worker that runs pieces of a search."""

from collections.abc import Iterator

import numpy as np

from patterns_jit.engine.arenas import enlarged
from patterns_jit.results.collect import Chunk
from patterns_jit.utility.found import ROWS_IN_CHUNK, Found
from patterns_jit.utility.search_kernel import CRAMPED, DONE, Root, room_needed, search
from patterns_jit.utility.sharing import LONGEST_GUESSED, STEPS_IN_ROW, deal_pieces
from patterns_jit.utility.structures import OCCURRENCE, ROW, TABLE, Scratch, Stack

# More would balance better, but workers that share a table each build it.
_PIECES_FOR_EACH_WORKER = 16
_LEAST_STEPS_IN_PIECE = 200_000


def split(root: Root, width: int) -> tuple[Root, range]:
    """A root whose branches know their pieces, and those pieces, for `width` workers."""
    branches = root.branches.copy()
    n_rows = branches["stop"] - branches["start"]
    subsets = 2.0 ** np.minimum(branches["cells"] / np.maximum(n_rows, 1), LONGEST_GUESSED)
    most_steps = float(((branches["cells"] + STEPS_IN_ROW * n_rows) * subsets)[n_rows > 0].sum())
    n_pieces = int(min(_PIECES_FOR_EACH_WORKER * width, most_steps / _LEAST_STEPS_IN_PIECE + 1))
    deal_pieces(branches[root.first_visited :], 0, n_pieces - 1, root.goal.threshold)
    return root._replace(branches=branches), range(n_pieces)


class Search:
    """Keeps its tables between pieces, so one that takes them in order builds none twice.

    Its `threshold` may be raised at any pause.
    """

    def __init__(self, root: Root, rows_in_chunk: int = ROWS_IN_CHUNK) -> None:
        self._root, n_ranks = root, len(root.branches)
        self._scratch, self.cells_read = Scratch.of(n_ranks), 0
        self._found = Found.of(rows_in_chunk, len(root.fixed) + n_ranks)
        self._restart()

    def _restart(self) -> None:
        root, n_ranks = self._root, len(self._root.branches)
        tables = np.empty(n_ranks + 1, TABLE)
        source_row = len(root.source.rank) + 1
        tables[0] = len(root.fixed), 0, root.first_visited, n_ranks, 1, source_row, 0
        self._stack = Stack(
            np.concatenate([root.fixed, np.zeros(n_ranks, np.int32)]),
            tables,
            root.branches.copy(),
            np.empty(1, ROW),
            np.empty(source_row, np.uint32),
            np.empty(source_row, np.int64),
            np.empty(0, OCCURRENCE),
            np.empty(0, np.uint32),
        )
        self.depth, self.last_piece, self.threshold = 0, -1, root.goal.threshold

    @property
    def first_unfinished(self) -> int:
        """The root's branch that the search is in or comes to next; their number at the end."""
        return int(self._stack.tables[0]["next_branch"]) - (self.depth > 0)

    def __call__(self, piece: int) -> Iterator[Chunk | None]:
        if piece <= self.last_piece:
            self._restart()
        self.last_piece, reason = piece, None
        while reason != DONE:
            arrays = self._stack, self._scratch, self._found
            reason, self.depth, n_found, n_cells = search(
                self._root, *arrays, self.depth, piece, self.threshold
            )
            self.cells_read += n_cells
            if reason == CRAMPED:
                self._grow()
            yield self._found.chunk(n_found) if n_found else None

    def _grow(self) -> None:
        stack = self._stack
        table = stack.tables[self.depth]
        branch = stack.branches[table["next_branch"]]
        branches, rows, cells, occurrences, buckets = room_needed(table, branch)
        self._stack = Stack(
            stack.path,
            stack.tables,
            enlarged(stack.branches, table["end_branch"], branches),
            enlarged(stack.rows, table["end_row"], rows),
            enlarged(stack.ranks, table["end_cell"], cells),
            enlarged(stack.units, table["end_cell"], cells),
            enlarged(stack.occurrences, table["end_occurrence"], occurrences),
            enlarged(stack.buckets, 0, buckets),
        )
