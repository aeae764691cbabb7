"""Choosing the few itemsets that a sweep can afford to watch."""

import numpy as np

from patterns_jit.hiding.pool import Pool

_GOLDEN = (5**0.5 - 1) / 2
# Sensitive itemsets this many spans below their cap get only a tenth of the budget.
_FAR = 5


def lots(pool: Pool, rng: np.random.Generator) -> np.ndarray:
    """A number from [0, 1) for each harmless itemset, spread evenly among similar itemsets."""
    drawn = np.empty(len(pool.work))
    drawn[pool.family.order] = (np.arange(len(drawn)) * _GOLDEN + rng.random()) % 1
    return drawn[pool.n_sensitive :]


def chances(distance: np.ndarray, work: np.ndarray, budget: float) -> np.ndarray:
    """Chances to be watched whose expected work is the budget. They favour the near and cheap."""
    priority = 1 / (1 + distance**2) / np.sqrt(work)
    low, high = 1e-9, 1e15
    for _ in range(14):
        middle = (low * high) ** 0.5
        fits = (np.minimum(priority * middle, 1) * work).sum() <= budget
        low, high = (middle, high) if fits else (low, middle)
    return np.minimum(priority * low, 1)


def most_urgent(urgency: np.ndarray, work: np.ndarray, budget: float) -> np.ndarray:
    """The sensitive itemsets to watch: at least one."""
    order = np.argsort(-urgency, kind="stable")
    spent = np.cumsum(work[order]) / budget
    return order[: 1 + np.count_nonzero((spent < 0.1) | (spent < 1) & (urgency[order] > -_FAR))]
