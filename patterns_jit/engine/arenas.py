"""Growing the arrays that kernels work in. They cannot allocate, so they pause and ask."""

import numpy as np

_CACHE_LINE = 64


def enlarged(array: np.ndarray, used: int, needed: int) -> np.ndarray:
    """An array of at least `needed` rows that begins with the `used` ones.

    Room that is never written takes no memory, so there is plenty of it, on a cache line's edge.
    """
    if needed <= len(array):
        return array
    shape = (needed + needed // 2 + 2**10, *array.shape[1:])
    n_bytes = array.itemsize * int(np.prod(shape))
    raw = np.empty(n_bytes + _CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % _CACHE_LINE
    larger = raw[skip : skip + n_bytes].view(array.dtype).reshape(shape)
    larger[:used] = array[:used]
    return larger
