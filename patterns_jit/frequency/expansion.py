"""From itemsets with optional items to all the frequent itemsets that they stand for.

The search hands them over folded. They are then written out once, in their final place.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows, offsets
from patterns_jit.engine.runner import Runner, spans
from patterns_jit.frequency.expansion_kernels import Families, expand, expanded_size
from patterns_jit.frequency.lanes import LANES
from patterns_jit.results.collect import Chunk

_STEP_ROWS = 2**17
_STEP_ENTRIES = 2**20


class Folded(NamedTuple):
    """Families, with the size that they have once expanded, which is what a limit counts."""

    families: Families
    n_rows: int
    n_entries: int

    @classmethod
    def of(cls, families: Families) -> "Folded":
        return cls(families, *map(int, expanded_size(families)))

    @property
    def nbytes(self) -> int:
        return 16 * self.n_rows + 4 * self.n_entries


def in_parts(folded: Folded) -> Iterator[Chunk]:
    """The itemsets in chunks of bounded size, however many there are."""
    families, n_rows, n_entries = folded
    place, scratch = _beginning(families)
    room = min(n_entries, max(_STEP_ENTRIES, families.max_length))
    while place[0] < len(families.counts):
        out = _blank(min(n_rows, _STEP_ROWS), room)
        yield out.span(0, expand(families, place, scratch, out.rows, out.values["count"]))


def at_once(found: Iterable[Folded], runner: Runner) -> Iterator[Chunk]:
    """The itemsets as one chunk, written on all cores."""
    waiting = dict(enumerate(found))
    first_rows = offsets([folded.n_rows for folded in waiting.values()])
    first_entries = offsets([folded.n_entries for folded in waiting.values()])
    out = _blank(first_rows[-1], first_entries[-1])
    out.rows.indptr[first_rows] = first_entries

    def write(at: int) -> Iterator[None]:
        families, n_rows, _ = waiting.pop(at)
        place, scratch = _beginning(families)
        indptr, counts = out.rows.indptr[first_rows[at] :], out.values["count"][first_rows[at] :]
        for start, stop in spans(n_rows, _STEP_ROWS):
            rows = Rows(indptr[start:], out.rows.indices[: first_entries[at + 1]])
            expand(families, place, scratch, rows, counts[start:stop])
            yield None

    yield from runner.local.run(lambda: write, list(waiting), label="listing itemsets")
    yield out


def _beginning(families: Families) -> tuple[np.ndarray, np.ndarray]:
    return np.array([0, -1]), np.empty((2, families.max_length + LANES), np.int32)


def _blank(n_rows: int, n_entries: int) -> Chunk:
    rows = Rows(np.zeros(n_rows + 1, np.int64), np.empty(n_entries, np.int32))
    return Chunk(rows, {"count": np.empty(n_rows, np.int64)})
