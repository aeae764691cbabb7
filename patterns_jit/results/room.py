"""Refusing a result whose size is known beforehand, and too large."""

from patterns_jit.engine.memory import free_memory
from patterns_jit.errors import TooManyResults

# Sizes below this are not worth asking the system about.
_ALWAYS_FITS = 2**24


def require_room(n_bytes: int, what: str, advice: str) -> None:
    """Raise unless `n_bytes` leave the user half of the free memory to work with."""
    if n_bytes > _ALWAYS_FITS and n_bytes > free_memory() // 2:
        raise TooManyResults(f"{what} would not fit in the free memory; {advice}")
