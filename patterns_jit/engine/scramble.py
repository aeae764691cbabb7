"""Well-mixed words from small numbers, for hashes and for random streams."""

import numpy as np

from patterns_jit.engine.jit import inlined


@inlined
def scrambled(seed: int, position: int) -> int:
    """The word at `position` in the SplitMix64 stream of `seed`."""
    # Unsigned throughout, since the compiler assumes that signed products never overflow.
    word = np.uint64(seed) + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(word ^ (word >> np.uint64(31)))  # type: ignore[return-value]
