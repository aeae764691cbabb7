"""How far the tolerance lets a count fall over several added items."""

from fractions import Fraction

import numpy as np

# Past this power, a fraction's terms are larger than any count, so no ratio of counts equals it.
_LAST_TIE = 32


def least_ratios(delta: float, longest: int) -> np.ndarray:
    """``(1 - delta) ** k`` for k up to `longest`.

    `delta` is taken as the simple fraction that it stands for, such as 7/100 or 1/3. Each power is
    rounded once, so a ratio of counts that equals one also compares equal.
    """
    simple = Fraction(delta).limit_denominator(10**7)
    kept = 1 - (simple if float(simple) == delta else Fraction(delta))
    ratios = float(kept) ** np.arange(longest + 1)
    ratios[:_LAST_TIE] = [float(kept**k) for k in range(len(ratios[:_LAST_TIE]))]
    return ratios
