"""Exact draws of itemsets in proportion to a measure, without mining."""

from typing import Any

import numpy as np

from patterns_jit.data.catalogue import once_each
from patterns_jit.data.database import Database
from patterns_jit.data.partitioned import AnyDatabase, require_any_database
from patterns_jit.engine.options import one_of, whole_number
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError, listing
from patterns_jit.sampling.drawer import Drawer
from patterns_jit.sampling.partitioned import PartitionedDrawer
from patterns_jit.sampling.sample import Sample
from patterns_jit.sampling.weights import MEASURES, Target

Seed = int | np.random.Generator | np.random.SeedSequence | None

_UNSET: Any = object()


class Sampler:
    """Draws itemsets independently, each with a probability in proportion to its measure.

    Parameters
    ----------
    db : Database or PartitionedDatabase
    max_length : int or None
        The most items in a draw. It must be given, if only as None: without a limit, the longest
        transactions supply nearly every draw.
    measure : {"average_utility", "utility", "frequency", "area"}
        An itemset's utility divided by its length, its utility, its count, or its count times
        its length.
    min_length : int
        The fewest items in a draw.
    containing : label or collection of labels, optional
        Items that every draw holds. They count towards its length.
    level : int, optional
        Draw the groups of this level of the taxonomy, instead of the plain items.
    threads, executor, progress
        As for every task. A database in memory is drawn from in this process, even with an
        executor: a draw costs less than sending it would.

    Attributes
    ----------
    log_total_weight : float
        The natural logarithm of the sum of the measure over all itemsets that can be drawn.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([{"tea": 3, "milk": 1}, {"tea": 4}])
    >>> sampler = pj.Sampler(db, max_length=2)
    >>> sampler.probability([["tea"], ["milk"], ["tea", "milk"]]).round(3).tolist()
    [0.7, 0.1, 0.2]
    >>> sampler.draw(10_000, seed=0).unique()[0]
    frozenset({'tea'})
    """

    def __init__(
        self,
        db: AnyDatabase,
        *,
        max_length: int | None = _UNSET,
        measure: str = "average_utility",
        min_length: int = 1,
        containing: Any = None,
        level: int | None = None,
        threads: int | None = None,
        executor: Any = None,
        progress: bool | None = None,
    ) -> None:
        require_any_database(db)
        if max_length is _UNSET:
            raise InputError(
                "give max_length, such as 5, or None for no limit: without one the longest "
                "transactions supply nearly every draw"
            )
        weighed = MEASURES[one_of("measure", measure, MEASURES)]
        self.database = db if level is None else db.at_level(level)
        fixed = self.database.taxonomy.index.itemset(() if containing is None else containing)
        self._refuse_groups(fixed)
        self._target = Target(weighed, fixed, min_length, max_length)
        self._runner = Runner(threads, executor, progress).local
        self._drawer = (
            Drawer(self.database, self._target, self._runner)
            if isinstance(self.database, Database)
            else PartitionedDrawer(self.database, self._target)
        )
        self.measure, self.log_total_weight = measure, self._drawer.log_total_weight

    def draw(self, n: int, *, seed: Seed = None) -> Sample:
        """Draw `n` itemsets, with replacement.

        Parameters
        ----------
        n : int
        seed : int or numpy.random.Generator, optional
            One seed gives the same draws with any number of threads, and a larger `n` only adds
            to them. A generator moves on, so the next call gives new draws.
        """
        return Sample(
            self._drawer.draw(whole_number("n", n, least=0), _key(seed)),
            self.database.items,
            {},
            kind="sampled",
            n_transactions=len(self.database),
            database=self.database,
        )

    def probability(self, itemsets: Any, *, log: bool = False) -> np.ndarray:
        """The exact chance that one draw gives each itemset.

        Parameters
        ----------
        itemsets : Itemsets or list of lists of labels
        log : bool
            Give natural logarithms. With long transactions the chances are too small for a float.

        Returns
        -------
        ndarray of float
            0 for an itemset outside the length limits, or without the items of `containing`.
        """
        database, (measure, fixed, least, most) = self.database, self._target
        rows = database.taxonomy.index.itemsets(itemsets)
        self._refuse_groups(rows.indices)
        total = database.covers.utility if measure.of_utility else database.covers.count
        amount = once_each(lambda some: total(some, self._runner), rows, database.n_items)
        if measure.of_utility:
            amount = database.pricing.value(amount)
        lengths = rows.lengths
        possible = (amount > 0) & (lengths >= least) & (lengths <= (most or np.inf))
        possible &= rows.sums(np.isin(rows.indices, fixed)) == len(fixed)
        logs = np.full(rows.n_rows, -np.inf)
        logs[possible] = np.log(amount[possible] * lengths[possible] ** float(measure.power))
        logs -= self.log_total_weight
        return logs if log else np.exp(logs)

    def _refuse_groups(self, nodes: np.ndarray) -> None:
        if len(groups := np.unique(nodes[nodes >= self.database.n_items])):
            names = listing(self.database.taxonomy.labels[groups].tolist())
            raise InputError(f"these groups lie above what is drawn: {names}; set level= to theirs")

    def __repr__(self) -> str:
        _, _, least, most = self._target
        return f"Sampler(measure={self.measure!r}, min_length={least}, max_length={most})"


def sample(db: AnyDatabase, n: int, *, seed: Seed = None, **options: Any) -> Sample:
    """Draw `n` itemsets, each with a probability in proportion to its average utility.

    Parameters
    ----------
    db : Database or PartitionedDatabase
    n : int
        The number of draws, with replacement.
    seed : int or numpy.random.Generator, optional
        As in `Sampler.draw`.
    **options
        Those of `Sampler`. `max_length` must be given, if only as None.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> draws = pj.sample(pj.datasets.shop(), 1000, max_length=3, containing="brie", seed=0)
    >>> len(draws), all("brie" in itemset for itemset in draws), int(draws.length.max())
    (1000, True, 3)
    """
    return Sampler(db, **options).draw(n, seed=seed)


def _key(seed: Seed) -> int:
    try:
        return int(np.random.default_rng(seed).integers(2**63))
    except (TypeError, ValueError):
        raise InputError(
            f"seed must be a whole number of at least 0 or a NumPy Generator, not {seed!r}"
        ) from None
