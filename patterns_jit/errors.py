"""The errors that users can act on."""

from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """Data or options that cannot be used. The message names the cause."""


class TooManyResults(ValueError):
    """A result passed ``max_results``, or would not fit in memory."""

    #: What was passed, and about how many results would have fitted.
    cause: str = ""
    room: int = 0


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few of `values`, quoted for a message."""
    shown = [repr(value) for value in islice(values, most + 1)]
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "..."])
