"""Itemsets and their measures, held in arrays."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.database import Database, PathLike, require_database
from patterns_jit.data.labels import LabelIndex
from patterns_jit.data.partitioned import AnyDatabase
from patterns_jit.data.rows import Rows, read_only
from patterns_jit.engine.options import length_limits, one_of
from patterns_jit.engine.runner import spans
from patterns_jit.errors import InputError
from patterns_jit.results.display import preview
from patterns_jit.results.objects import frozensets, label_lists

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Itemsets:
    """Itemsets with their measures. Python objects are made only when asked for.

    Indexing by a slice, a mask or positions gives `Itemsets`. Indexing by one position, and
    iterating, give frozensets of labels. ``in`` takes any collection of labels.

    Attributes
    ----------
    items : ndarray
        The label of each column of `matrix`.
    kind : str
        What the itemsets are, such as ``"closed"``.
    n_transactions : int
        The size of the database that they came from.
    database : Database or None
        That database, unless the itemsets were loaded or unpickled.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk"], ["tea", "milk"], ["tea"], ["jam"]])
    >>> pj.closed(db, min_count=2).sort()
    2 closed itemsets from 4 transactions
       support  count  itemset
    0     0.75      3  {tea}
    1     0.50      2  {milk, tea}
    """

    def __init__(
        self,
        rows: Rows,
        items: np.ndarray,
        values: Mapping[str, np.ndarray],
        *,
        kind: str,
        n_transactions: int,
        database: AnyDatabase | None = None,
    ) -> None:
        # A row holds positions in `items`, in no particular order.
        self.rows, self.items, self._values = rows, items, dict(values)
        self.kind, self.n_transactions, self.database = kind, n_transactions, database

    def __len__(self) -> int:
        return self.rows.n_rows

    @property
    def measures(self) -> list[str]:
        """The names of the arrays that these itemsets have."""
        return [*(["support"] if "count" in self._values else []), *self._values]

    def _measure(self, name: str) -> np.ndarray:
        if name not in self._values:
            has = ", ".join(self.measures)
            raise AttributeError(f"{self.kind} itemsets have no {name}; they have {has}")
        return read_only(self._values[name])

    @property
    def count(self) -> np.ndarray:
        """The number of transactions that hold each itemset."""
        return self._measure("count")

    @property
    def support(self) -> np.ndarray:
        """The share of the transactions that hold each itemset."""
        return self.count / max(self.n_transactions, 1)

    @property
    def utility(self) -> np.ndarray:
        """The utility of each itemset in the whole database."""
        return self._measure("utility")

    @property
    def average_utility(self) -> np.ndarray:
        """The utility of each itemset, divided by its length."""
        return self.utility / self.length

    @property
    def times(self) -> np.ndarray:
        """How often each itemset occurred before `unique`."""
        return self._measure("times")

    @property
    def level(self) -> np.ndarray:
        """The level of the taxonomy at which each itemset was found."""
        return self._measure("level")

    @property
    def length(self) -> np.ndarray:
        """The number of items in each itemset."""
        return self.rows.lengths

    @cached_property
    def matrix(self) -> csr_array:
        """A boolean matrix, itemsets by items."""
        matrix = self.rows.to_csr(len(self.items)).copy()
        matrix.sort_indices()
        return matrix

    @property
    def label_index(self) -> LabelIndex:
        """Finds labels among `items`.

        :meta private:
        """
        aliases = {} if self.database is None else self.database.taxonomy.aliases
        within = {
            text: [n for n in nodes if n < len(self.items)] for text, nodes in aliases.items()
        }
        return LabelIndex(self.items, {text: nodes for text, nodes in within.items() if nodes})

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            raise TypeError(f"itemsets have no columns; use .{key}, or to_pandas()[{key!r}]")
        if isinstance(key, slice):
            return self._take(np.arange(*key.indices(len(self))))
        if isinstance(key, int | np.integer):
            return frozenset(self.items[self._members(key)].tolist())
        key = np.asarray(key)
        return self._take(np.arange(len(self))[key if key.size else key.astype(int)])

    def _members(self, position: Any) -> np.ndarray:
        if not -len(self) <= position < len(self):
            raise IndexError(f"there is no position {position} among {len(self):,} itemsets")
        return self.rows.row(position % len(self))

    def _take(self, positions: np.ndarray) -> "Itemsets":
        return self._selection_type()(
            self.rows.take(positions),
            self.items,
            {name: array[positions] for name, array in self._values.items()},
            kind=self.kind,
            n_transactions=self.n_transactions,
            database=self.database,
        )

    def _selection_type(self) -> type["Itemsets"]:
        return Itemsets

    def __iter__(self) -> Iterator[frozenset[Hashable]]:
        labels = self.items.astype(object)
        for start, stop in spans(len(self), 10_000):
            yield from frozensets(self.rows.span(start, stop), labels)

    def __contains__(self, itemset: Any) -> bool:
        members = self.label_index.itemset(itemset, strict=False)
        alike = self.rows.take(np.flatnonzero(self.length == len(members)))
        return bool((alike.sums(np.isin(alike.indices, members)) == len(members)).any())

    @property
    def main_measure(self) -> str:
        """What `sort` and the plots rank by: the times drawn, else utility, else count."""
        return next(name for name in ("times", "utility", "count") if name in self.measures)

    def sort(self, by: str | None = None, *, ascending: bool = False) -> "Itemsets":
        """The same itemsets with the largest values first. Ties keep their order.

        Parameters
        ----------
        by : str, optional
            One of `measures`, or ``"length"``; by default `main_measure`.
        ascending : bool
            Put the smallest first instead.
        """
        values = getattr(self, one_of("by", by or self.main_measure, [*self.measures, "length"]))
        return self._take(np.argsort(values if ascending else -values, kind="stable"))

    def filter(
        self,
        *,
        min_length: int = 1,
        max_length: int | None = None,
        containing: Any = None,
        excluding: Any = None,
    ) -> "Itemsets":
        """The itemsets that meet all conditions. To filter by a measure, index with a mask.

        Parameters
        ----------
        min_length, max_length : int, optional
            Limits on the number of items.
        containing, excluding : label or collection of labels, optional
            Itemsets must hold all of the first, and none of the second.

        Examples
        --------
        >>> import patterns_jit as pj
        >>> found = pj.frequent(pj.datasets.shop(), min_support=0.05)
        >>> found.filter(min_length=2, containing="steak", excluding="beer").sort()[0] - {"steak"}
        frozenset({'charcoal'})
        """
        lengths = self.length
        least, most = length_limits(min_length, max_length, len(self.items))
        kept = (lengths >= least) & (lengths <= most)
        for labels, wanted in (containing, True), (excluding, False):
            if labels is not None:
                members = self.label_index.itemset(labels)
                held = self.rows.sums(np.isin(self.rows.indices, members))
                kept &= held == (len(members) if wanted else 0)
        return self._take(np.flatnonzero(kept))

    def unique(self) -> "Itemsets":
        """Each itemset once, with the `times` that it occurs, the most repeated first."""
        from patterns_jit.data.catalogue import distinct

        firsts, which = distinct(self.rows, len(self.items))
        times = np.bincount(which, self._values.get("times")).astype(np.int64)
        order = np.argsort(-times, kind="stable")
        unique = self._take(firsts[order])
        unique._values["times"] = times[order]
        return unique

    def transactions(self, itemset: Any) -> np.ndarray:
        """The transactions that hold one itemset.

        Parameters
        ----------
        itemset : int or collection of labels
            A position among these itemsets, or any itemset.

        Returns
        -------
        ndarray
            Their ids if the database was made from a table, and else their row numbers.
        """
        if self.database is None:
            raise InputError("loaded or unpickled itemsets have no transactions; use transform(db)")
        labels = self[itemset] if isinstance(itemset, int | np.integer) else itemset
        database = require_database(self.database)
        holding = database.covers.holding(database.taxonomy.index.itemset(labels))
        table = database.origin.table
        return holding if table is None else np.asarray(table.transactions[holding])

    def transform(self, db: Database) -> csr_array:
        """A boolean matrix, transactions by itemsets, of which holds which: features for a model.

        Parameters
        ----------
        db : Database
            Any database. Items are matched by label, and one that it lacks is in no transaction.

        Examples
        --------
        >>> import patterns_jit as pj
        >>> found = pj.maximal(pj.Database.from_transactions([["tea", "milk"]]), min_count=1)
        >>> new = pj.Database.from_transactions([["tea"], ["jam", "milk", "tea"]])
        >>> found.transform(new).toarray().tolist()
        [[False], [True]]
        """
        from patterns_jit.results.features import feature_matrix

        nodes = require_database(db).taxonomy.index.itemsets(self, strict=False)
        return feature_matrix(db, nodes)

    def to_pandas(self) -> "pd.DataFrame":
        """A frame with the column ``itemsets``, of frozensets, and one for each measure."""
        import pandas as pd

        measures = {name: np.array(getattr(self, name)) for name in self.measures}
        itemsets = pd.Series(frozensets(self.rows, self.items), dtype=object, copy=False)
        return pd.DataFrame({"itemsets": itemsets, **measures}, copy=False)

    def to_polars(self) -> "pl.DataFrame":
        """A Polars frame with the column ``itemsets``, of lists, and one for each measure."""
        import polars as pl

        measures = {name: getattr(self, name) for name in self.measures}
        return pl.DataFrame(
            {"itemsets": pl.Series(label_lists(self.matrix, self.items)), **measures}
        )

    def write(self, path: PathLike, *, format: str | None = None) -> None:
        """Save the itemsets. `load` reopens a Parquet file.

        Parameters
        ----------
        path : path
            A name that ends in ``.gz`` is compressed.
        format : {"parquet", "csv", "jsonl", "spmf"}, optional
            By default it follows from the name.
        """
        from patterns_jit.formats.result_writers import write_itemsets

        write_itemsets([self], path, format)

    def __repr__(self) -> str:
        return preview(self).text()

    def _repr_html_(self) -> str:
        return preview(self).html()

    def __getstate__(self) -> dict[str, Any]:
        # The transactions stay behind: a result that is passed on must not give them away.
        state = {**self.__dict__, "database": None}
        state.pop("matrix", None)
        return state
