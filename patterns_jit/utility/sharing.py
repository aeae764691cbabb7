"""Splitting a search into pieces without exploring it first.

The pieces are numbered. A table that several pieces share deals their numbers out to its branches,
in order and by the work that each is likely to need, so a heavy branch is split again further
down. Every worker arrives at the same deal, and the pieces in turn are the whole search in order.
"""

from typing import Any

import numpy as np

from patterns_jit.engine.jit import inlined, kernel

#: What reading a row costs besides its cells, in cells.
STEPS_IN_ROW = 6


@kernel
def deal_pieces(branches: np.ndarray, first: int, last: int, threshold: int) -> None:
    """Deal out the pieces `first` to `last`, both included."""
    total = 0.0
    for branch in branches:
        total += _likely_work(branch, threshold)
    done, piece = 0.0, first
    for branch in branches:
        done += _likely_work(branch, threshold)
        following = first + int(done / total * (last - first + 1))
        branch.first_piece = min(piece, last)
        branch.last_piece = min(max(piece, following - 1), last)
        piece = following


@inlined
def _likely_work(branch: Any, threshold: int) -> float:
    # Only operations that IEEE 754 fixes to the last bit, so that all machines agree.
    if branch.bound < threshold:
        return 1.0
    slack = branch.bound / threshold
    n_rows = branch.stop - branch.start
    subsets = float(1 << min(branch.cells // n_rows, 60))
    return (branch.cells + STEPS_IN_ROW * n_rows) * min(slack * slack * slack, subsets)
