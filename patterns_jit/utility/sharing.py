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
#: Rows count as no longer than this, so that the number of their subsets fits a float.
LONGEST_GUESSED = 500


@kernel
def deal_pieces(branches: np.ndarray, first: int, last: int, threshold: int) -> None:
    """Deal out the pieces `first` to `last`, both included."""
    all_none = all_few = all_many = 0.0
    for branch in branches:
        none, few, many = _likely_work(branch, threshold)
        all_none, all_few, all_many = all_none + none, all_few + few, all_many + many
    done, piece = 0.0, first
    for branch in branches:
        none, few, many = _likely_work(branch, threshold)
        done += (none / all_none + few / all_few + many / all_many) / 3  # a third by each guess
        following = first + int(done * (last - first + 1))
        branch.first_piece = min(piece, last)
        branch.last_piece = min(max(piece, following - 1), last)
        piece = following


@inlined
def _likely_work(branch: Any, threshold: int) -> tuple[float, float, float]:
    """Three guesses: for rows that part at once, after a few more nodes, or never.

    They use only operations that IEEE 754 fixes to the last bit, so that all machines agree.
    """
    if branch.bound < threshold:
        return 1.0, 1.0, 1.0
    n_rows = branch.stop - branch.start
    slack = branch.bound / threshold
    steps = many = float(branch.cells + STEPS_IN_ROW * n_rows)
    length = min(branch.cells // n_rows, LONGEST_GUESSED)
    for _ in range(length):
        many *= min(slack, 2.0)
    return steps, steps * min(slack * slack * slack, 2.0**length), many
