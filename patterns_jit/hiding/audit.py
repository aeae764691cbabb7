"""Measuring what sanitizing a database hid, and what else it changed."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from patterns_jit.data.catalogue import Catalogue
from patterns_jit.data.database import Database, require_database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.hiding.alignment import aligned
from patterns_jit.hiding.secrets import Secrets
from patterns_jit.results.itemsets import Itemsets
from patterns_jit.utility.mining import Query, mine

if TYPE_CHECKING:
    import pandas as pd


def audit(
    original: Database,
    sanitized: Database,
    sensitive: Any,
    *,
    min_share: float | None = None,
    min_utility: float | None = None,
    supersets: bool = True,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> "Audit":
    """Mine two databases at every level, and compare them.

    Parameters
    ----------
    original, sanitized : Database
        Any two. Items are matched by label. The original's taxonomy holds for both, and so do
        its profits if the other has no utilities.
    sensitive, min_share, min_utility, supersets
        As in `hide`. A share is taken of each database's own total.
    threads, executor, progress
        As in `high_utility`.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> before = pj.Database.from_transactions([{"gin": 6, "lime": 1}, {"tea": 5}])
    >>> after = pj.Database.from_transactions([{"gin": 3, "lime": 1}, {"tea": 5}])
    >>> report = pj.audit(before, after, [["gin", "lime"]], min_utility=5)
    >>> report.hiding_failure, report.missing_cost, list(report.missing)
    (0.0, 0.5, [frozenset({'gin'})])
    """
    options = {"min_share": min_share, "min_utility": min_utility, "supersets": supersets}
    secrets = Secrets.checked(require_database(original), sensitive, **options)
    n_items = original.n_items
    original, sanitized = aligned(original, require_database(sanitized))
    indptr, nodes = secrets.listed  # new items come before the groups
    listed = Rows.of(indptr, np.where(nodes < n_items, nodes, nodes + original.n_items - n_items))
    runner = Runner(threads, executor, progress)
    return Audit(original, sanitized, replace(secrets, listed=listed), runner)


class _Side:
    """One of the two databases, with its high-utility itemsets numbered by a catalogue."""

    def __init__(
        self, database: Database, secrets: Secrets, catalogue: Catalogue, runner: Runner
    ) -> None:
        self.database, self.value = database, database.pricing.value
        self.least = secrets.threshold(database.pricing.total, database.pricing.decimals)
        rows, values = mine(database, Query(self.least), runner)
        self.numbers, self.level = catalogue.numbers(rows), values["level"]
        self.units = values["utility"]
        self.listed_units = secrets.utility(database, runner)
        self.sum = float(self.value(self.units.sum(dtype=np.float64)))

    def reaches(self, n_itemsets: int) -> np.ndarray:
        """Which itemsets reach the threshold here. The listed ones come first."""
        high = np.zeros(n_itemsets, bool)
        high[: len(self.listed_units)] = self.listed_units >= self.least
        high[self.numbers] = True
        return high

    def utilities(self, rows: Rows, positions: np.ndarray, runner: Runner) -> np.ndarray:
        """The utility of some of the catalogue's `rows`. Only what was not mined is counted."""
        units, mined = np.zeros(rows.n_rows, np.int64), np.zeros(rows.n_rows, bool)
        units[self.numbers], mined[self.numbers] = self.units, True
        rest = positions[~mined[positions]]
        units[rest] = self.database.covers.utility(rows.take(rest), runner)
        return self.value(units[positions])


class Audit:
    """How well the sensitive itemsets are hidden, and at what cost.

    Attributes
    ----------
    hiding_failure : float
        The share of the sensitive itemsets that still reach the threshold. See `exposed`.
    missing_cost : float
        The share of the other high-utility itemsets that no longer do. See `missing`.
    missing_cost_by_level : dict
        The same for each level that had any.
    artificial_cost : float
        The share of the high-utility itemsets afterwards that are new. See `artificial`.
    structure_similarity : float
        The cosine between the two histograms of distinct transactions, quantities ignored.
    utility_similarity : float
        The total utility after, over that before.
    itemset_utility_similarity : float
        The summed utility of the high-utility itemsets after, over that before.
    threshold, threshold_after : number
        The least utility of a high-utility itemset in each database.
    reappears_at : number
        The greatest utility of a sensitive itemset afterwards, or 0 if none has any.
    headroom : float
        The share by which the threshold must fall to reach that; 0 if it need not.
    """

    def __init__(
        self, original: Database, sanitized: Database, secrets: Secrets, runner: Runner
    ) -> None:
        catalogue = Catalogue(len(original.taxonomy.labels))
        catalogue.numbers(secrets.listed)
        self._old = old = _Side(original, secrets, catalogue, runner)
        self._new = new = _Side(sanitized, secrets, catalogue, runner)
        self._rows, self._runner = catalogue.rows, runner.local
        self._level = np.zeros(len(catalogue), np.int64)
        self._level[old.numbers], self._level[new.numbers] = old.level, new.level
        was, self._is = old.reaches(len(catalogue)), new.reaches(len(catalogue))
        self._sensitive = secrets.among(self._rows)
        harmless = was & ~self._sensitive
        self._missing = harmless & ~self._is
        self._artificial = self._is & ~was & (self._level > 0)

        self.hiding_failure = _share(self._is, self._sensitive & (was | self._is))
        self.missing_cost = _share(self._missing, harmless)
        self.missing_cost_by_level = {
            level: _share(self._missing, harmless & (self._level == level))
            for level in np.unique(self._level[harmless]).tolist()
        }
        self.artificial_cost = _share(self._artificial, self._is & (self._level > 0))
        self.structure_similarity = _structure_similarity(original, sanitized)
        self.utility_similarity = _ratio(sanitized.total_utility, original.total_utility)
        self.itemset_utility_similarity = _ratio(new.sum, old.sum)
        self.threshold, self.threshold_after = old.value(old.least), new.value(new.least)
        best = secrets.highest(sanitized, int(new.listed_units.max(initial=0)), runner)
        self.reappears_at, self.headroom = new.value(best), max(1 - best / new.least, 0.0)

    @cached_property
    def exposed(self) -> Itemsets:
        """The sensitive itemsets that reach the threshold afterwards, with their utility then."""
        return self._itemsets(self._sensitive & self._is, self._new, "exposed")

    @cached_property
    def missing(self) -> Itemsets:
        """The harmless high-utility itemsets that were lost, with the utility that they had."""
        return self._itemsets(self._missing, self._old, "missing")

    @cached_property
    def artificial(self) -> Itemsets:
        """The itemsets that reach the threshold only afterwards, with their utility then."""
        return self._itemsets(self._artificial, self._new, "artificial")

    @cached_property
    def itemsets(self) -> Itemsets:
        """All that are listed, or high-utility before or after, with the utility that they had.

        `before`, `after` and `status` run along them. One that is neither has level 0.
        """
        return self._itemsets(np.ones(len(self._level), bool), self._old, "audited")

    @property
    def before(self) -> np.ndarray:
        """The utility of each of `itemsets` in the original."""
        return self.itemsets.utility

    @cached_property
    def after(self) -> np.ndarray:
        """The utility of each of `itemsets` in the sanitized database."""
        return self._new.utilities(self._rows, np.arange(len(self._level)), self._runner)

    @cached_property
    def status(self) -> np.ndarray:
        """For each of `itemsets`: exposed or hidden if sensitive, else lost, artificial or kept."""
        cases = [self._sensitive & self._is, self._sensitive, self._missing, self._artificial]
        names = np.array(["exposed", "hidden", "lost", "artificial", "kept"], object)
        return names[np.select(cases, range(4), 4)]

    def to_pandas(self) -> "pd.DataFrame":
        """A frame of `itemsets`, with the columns level, status, before and after."""
        frame = self.itemsets.to_pandas()[["itemsets", "level"]]
        return frame.assign(status=self.status, before=self.before, after=self.after)

    def _itemsets(self, chosen: np.ndarray, side: _Side, kind: str) -> Itemsets:
        positions, database = np.flatnonzero(chosen), side.database
        utility = side.utilities(self._rows, positions, self._runner)
        return Itemsets(
            self._rows.take(positions),
            database.taxonomy.labels,
            {"utility": utility, "level": self._level[positions]},
            kind=kind,
            n_transactions=len(database),
            database=database,
        )

    def __repr__(self) -> str:
        by_level = ", ".join(f"{d}: {cost:.1%}" for d, cost in self.missing_cost_by_level.items())
        levels = f"; by level {by_level}" if len(self.missing_cost_by_level) > 1 else ""
        rows = [
            ("hiding failure", self.hiding_failure, f"{len(self.exposed):,} exposed"),
            ("missing cost", self.missing_cost, f"{self._missing.sum():,} lost{levels}"),
            ("artificial cost", self.artificial_cost, f"{self._artificial.sum():,} new"),
            ("structure similarity", self.structure_similarity, ""),
            ("utility similarity", self.utility_similarity, ""),
            ("itemset utility similarity", self.itemset_utility_similarity, ""),
            ("headroom", self.headroom, f"a sensitive itemset shows at {self.reappears_at:,}"),
        ]
        title = f"Audit at a threshold of {self.threshold:,}"
        if self.threshold_after != self.threshold:
            title += f" before and {self.threshold_after:,} after"
        lines = (f"  {name:<27}{share:>8.2%}  {note}".rstrip() for name, share, note in rows)
        return "\n".join([title, *lines])


def _share(part: np.ndarray, whole: np.ndarray) -> float:
    return int(np.count_nonzero(part & whole)) / max(int(np.count_nonzero(whole)), 1)


def _ratio(after: float, before: float) -> float:
    if before == 0:
        return 1.0 if after == 0 else math.nan
    return after / before


def _structure_similarity(original: Database, sanitized: Database) -> float:
    catalogue = Catalogue(original.n_items)
    numbers = [catalogue.numbers(database.cells) for database in (original, sanitized)]
    old, new = (np.bincount(seen, minlength=len(catalogue)) for seen in numbers)
    if not (old.any() and new.any()):
        return float(len(original) == len(sanitized))
    return int(old @ new) / math.sqrt(int(old @ old) * int(new @ new))
