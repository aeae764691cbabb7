"""Checks that the tasks' options share."""

import math
from collections.abc import Collection
from decimal import Decimal
from numbers import Real
from typing import Any

from patterns_jit.errors import InputError, listing


def is_number(value: Any) -> bool:
    """Whether `value` is a finite number, and not a truth value."""
    real = isinstance(value, Real | Decimal) and not isinstance(value, bool)
    return real and math.isfinite(value)


def whole_number(name: str, value: Any, *, least: int, hint: str = "") -> int:
    if not is_number(value) or value != int(value) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}{hint}")
    return int(value)


def fraction(name: str, value: Any, *, zero: bool = False, hint: str = "") -> float:
    """`value`, checked to lie in (0, 1], or in [0, 1] with `zero`."""
    if not is_number(value) or not 0 <= value <= 1 or (value == 0 and not zero):
        span = "from 0 to 1" if zero else "above 0 and at most 1"
        raise InputError(f"{name} must be a fraction {span}, not {value!r}{hint}")
    return float(value)


def truth(name: str, value: Any) -> bool:
    """`value`, checked to be True or False. None or "no" would pass for the wrong one."""
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices)}, not {value!r}")
    return value


def exactly_one(**options: Any) -> str:
    """The name of the only option that is not None."""
    given = [name for name, value in options.items() if value is not None]
    if len(given) != 1:
        got = " and ".join(given) or "none"
        raise InputError(f"give exactly one of {', '.join(options)}; got {got}")
    return given[0]


def length_limits(min_length: Any, max_length: Any, longest: int) -> tuple[int, int]:
    """Checked limits. The upper one is cut to `longest`, and may then lie below the lower."""
    least = whole_number("min_length", min_length, least=1)
    if max_length is None:
        return least, longest
    most = whole_number("max_length", max_length, least=1)
    if most < least:
        raise InputError(f"max_length ({most}) is below min_length ({least})")
    return least, min(most, longest)
