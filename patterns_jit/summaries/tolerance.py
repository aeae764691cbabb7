"""How far the tolerance lets a count fall over several added items."""

import numpy as np

from patterns_jit.data.amounts import as_typed

# Beyond this power, the fraction's terms pass any count, so no ratio of counts equals it.
_LAST_TIE = 64


def least_ratios(delta: float, longest: int) -> np.ndarray:
    """``(1 - delta) ** k`` for k up to `longest`.

    Each is rounded once, so a ratio of counts that equals one of them also compares equal.
    """
    kept = 1 - as_typed(delta)
    return np.array(
        [float(kept**k) if k <= _LAST_TIE else float(kept) ** k for k in range(longest + 1)]
    )
