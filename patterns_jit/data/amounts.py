"""Utilities as whole numbers of a smallest unit, so that money adds up exactly."""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from patterns_jit.errors import InputError

#: The sum of all magnitudes stays below this, so a kernel can add any two sums of cells.
SUM_LIMIT = 2**62
#: Amounts with more decimals are rounded to this many.
MOST_DECIMALS = 9
#: To make a sum fit, rounded amounts give up decimals, but keep at least this many.
FEWEST_DECIMALS = 4

_FLOAT_NOISE = 2 * np.finfo(np.float64).eps
_BLOCK = 2**14

#: Gives a slice of some numbers.
Part = Callable[[slice], np.ndarray]


class Amounts(NamedTuple):
    """The amounts ``units / 10**decimals``.

    `units` is int64, but a database may keep them as int32, so widen them before multiplying.
    """

    units: np.ndarray
    decimals: int

    @classmethod
    def of(
        cls, values: np.ndarray, times: np.ndarray | None = None, *, wanted: int = 0
    ) -> "Amounts":
        """Finite numbers as amounts. Each will be added up at most `times` times, or once.

        They get the `wanted` decimals even if they need fewer, as far as their sum still fits.
        """
        flat = values.ravel()
        total = None if times is None else float((np.abs(values, dtype=np.float64) * times).sum())
        decimals, largest, total = _scale(flat.__getitem__, len(flat), total)
        if values.dtype.kind == "f":
            values = np.rint(values * 10.0**decimals)
        units = values.astype(np.int64)
        while decimals < wanted and max(total, largest) * 10.0 ** (decimals + 1) < SUM_LIMIT:
            units *= 10
            decimals += 1
        return cls(units, decimals)

    @classmethod
    def compact(cls, part: Part, size: int) -> "Amounts":
        """The same for floats that are too many to copy. The units are int32 where they fit."""
        decimals, largest, _ = _scale(part, size)
        units = np.empty(size, np.int32 if largest * 10.0**decimals < 2**31 - 1 else np.int64)
        for block in _blocks(size):
            units[block] = np.rint(part(block) * 10.0**decimals)
        return cls(units, decimals)

    def value(self, units: Any) -> Any:
        """Units as users see them: integers without decimals, and floats otherwise."""
        return units / 10.0**self.decimals if self.decimals else units

    def exact(self, amount: Any) -> Fraction:
        """An amount, as it was typed, in units."""
        return as_typed(amount) * 10**self.decimals


def magnitude(values: np.ndarray) -> int:
    """The largest absolute value among whole numbers, without a copy of them."""
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def sum_fits(units: np.ndarray) -> bool:
    """Whether whole numbers surely add up to less than the limit."""
    return magnitude(units) * len(units) < SUM_LIMIT


def as_typed(number: Any) -> Fraction:
    """The decimal that a number prints as: 0.1 is one tenth, not the float next to it."""
    return number if isinstance(number, Fraction) else Fraction(Decimal(str(number)))


def _scale(part: Part, size: int, total: float | None = None) -> tuple[int, float, float]:
    """The decimals that some numbers get, their largest magnitude, and the sum of them all."""
    largest = summed = 0.0
    for block in _blocks(size):
        magnitudes = np.abs(part(block), dtype=np.float64)
        largest, summed = max(largest, float(magnitudes.max())), summed + float(magnitudes.sum())
    total = summed if total is None else total
    decimals = _decimals(part, size, largest, total) if part(slice(0)).dtype.kind == "f" else 0
    if max(total, largest) * 10.0**decimals >= SUM_LIMIT:
        raise InputError(
            f"the utilities are too large to add up exactly: they sum to {total:.3g}, and the "
            f"limit with {decimals} decimals is {SUM_LIMIT / 10**decimals:.3g}; "
            "use a larger unit, or round them"
        )
    return decimals, largest, total


def _decimals(part: Part, size: int, largest: float, total: float) -> int:
    """The fewest decimals that hold the numbers exactly, or else as many as are kept."""
    # Where all amounts are tiny, leading zeros do not count.
    most = MOST_DECIMALS + (
        min(-math.floor(math.log10(largest)) - 1, 200) if 0 < largest < 1 else 0
    )
    for decimals in range(most + 1):
        # The first block rules most candidates out, and none needs a large temporary.
        if all(_whole(part(block) * 10.0**decimals) for block in _blocks(size)):
            return decimals
    fitting = math.ceil(math.log10(SUM_LIMIT / total)) - 1 if math.isfinite(total) else 0
    return max(min(most, fitting), FEWEST_DECIMALS)


def _blocks(size: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, size, _BLOCK))


def _whole(values: np.ndarray) -> bool:
    return bool((np.abs(values - np.rint(values)) <= _FLOAT_NOISE * np.abs(values)).all())


def numbers(values: Any, what: str) -> np.ndarray:
    """Finite numbers of any type, as integers where all are whole and as float64 otherwise."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        array = _from_objects(np.asarray(values, dtype=object), what)
    if array.dtype.kind == "f":
        if not np.isfinite(array).all():
            raise InputError(f"{what} must be finite, not {array[~np.isfinite(array)][0]}")
        if (array != np.rint(array)).any():
            return _widened(array)
    largest = magnitude(array)
    if largest >= SUM_LIMIT:
        raise InputError(f"{what} must be below {SUM_LIMIT:.3g}: {largest:.3g} is too large")
    return np.require(array, np.int32 if largest < 2**31 else np.int64, ["C", "W"])


def _from_objects(array: np.ndarray, what: str) -> np.ndarray:
    for value in array.flat:
        if not isinstance(value, int | float | Decimal | Fraction | np.number | np.bool_):
            raise InputError(f"{what} must be numbers, not {value!r}")
    whole = all(isinstance(value, int) and abs(value) < SUM_LIMIT for value in array.flat)
    return array.astype(np.int64 if whole else np.float64)


def _widened(floats: np.ndarray) -> np.ndarray:
    """Floats as float64. Short ones stay the decimals they print as: float32 0.1 becomes 0.1."""
    if floats.dtype.itemsize < 8:
        for decimals in range(1, np.finfo(floats.dtype).precision + 1):
            rounded = floats.astype(np.float64).round(decimals)
            if (rounded.astype(floats.dtype) == floats).all():
                return rounded
    return np.require(floats, np.float64, ["C", "W"])
