"""The paper's frequency extensions (Definition 4)."""

import numpy as np

from patterns_jit.data.rows import Rows


def extensions(rows: Rows, count: np.ndarray, total: np.ndarray, number: np.ndarray) -> np.ndarray:
    """For each itemset and k, the mean count of the subsets with k items fewer, over its own.

    `total` and `number` are the sum of those subsets' counts, and how many there were. They and
    the result have k at member k - 1. Without such subsets the extension is 1.
    """
    return np.where(number > 0, total / np.maximum(number, 1) / count[rows.owners()], 1.0)
