"""Summarise, sample and hide itemsets in large, dense data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that a task pays only for its own imports and kernels.
_HOMES = {
    "data.database": ["Database"],
    "errors": ["InputError", "TooManyResults"],
    "results.itemsets": ["Itemsets"],
    "formats.reading": ["read"],
    "formats.saved": ["load"],
    "frequency.miners": ["frequent", "closed", "maximal", "iter_frequent", "iter_closed"],
    "summaries.summarize": ["summarize"],
    "summaries.summary": ["Summary"],
    "sampling.sampler": ["Sampler", "sample"],
    "utility.miner": ["high_utility", "iter_high_utility"],
    "hiding.hide": ["hide", "Hidden"],
    "hiding.audit": ["audit", "Audit"],
    "association.rules": ["rules"],
}
_MODULES = ["datasets", "plot"]
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = sorted(_HOME_OF)

if TYPE_CHECKING:
    from patterns_jit.data.database import Database as Database


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, "__version__"]
