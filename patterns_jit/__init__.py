"""Summarise, sample and hide itemsets in large, dense data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that a task pays only for its own imports and kernels.
_HOMES = {
    "data.database": ["Database"],
    "data.partitioned": ["PartitionedDatabase"],
    "frequency.forecast": ["estimate_counts"],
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
    from patterns_jit import datasets as datasets
    from patterns_jit import plot as plot
    from patterns_jit.association.rules import rules as rules
    from patterns_jit.data.database import Database as Database
    from patterns_jit.data.partitioned import PartitionedDatabase as PartitionedDatabase
    from patterns_jit.errors import InputError as InputError
    from patterns_jit.errors import TooManyResults as TooManyResults
    from patterns_jit.formats.reading import read as read
    from patterns_jit.formats.saved import load as load
    from patterns_jit.frequency.forecast import estimate_counts as estimate_counts
    from patterns_jit.frequency.miners import closed as closed
    from patterns_jit.frequency.miners import frequent as frequent
    from patterns_jit.frequency.miners import iter_closed as iter_closed
    from patterns_jit.frequency.miners import iter_frequent as iter_frequent
    from patterns_jit.frequency.miners import maximal as maximal
    from patterns_jit.hiding.audit import Audit as Audit
    from patterns_jit.hiding.audit import audit as audit
    from patterns_jit.hiding.hide import Hidden as Hidden
    from patterns_jit.hiding.hide import hide as hide
    from patterns_jit.results.itemsets import Itemsets as Itemsets
    from patterns_jit.sampling.sampler import Sampler as Sampler
    from patterns_jit.sampling.sampler import sample as sample
    from patterns_jit.summaries.summarize import summarize as summarize
    from patterns_jit.summaries.summary import Summary as Summary
    from patterns_jit.utility.miner import high_utility as high_utility
    from patterns_jit.utility.miner import iter_high_utility as iter_high_utility


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, "__version__"]
