"""Sorting inside kernels, where Numba's own sort would allocate."""

import numpy as np

from patterns_jit.engine.jit import subkernel


@subkernel
def sort(values: np.ndarray) -> None:
    """Shell sort: the arrays are nearly always short."""
    gap = 1
    while gap * 9 < len(values):
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, len(values)):
            value, at = values[end], end
            while at >= gap and values[np.uint64(at - gap)] > value:
                values[np.uint64(at)] = values[np.uint64(at - gap)]
                at -= gap
            values[np.uint64(at)] = value
        gap //= 3
