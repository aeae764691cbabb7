"""Itemsets and their measures, held in arrays."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.database import Database
from patterns_jit.data.rows import Rows, read_only
from patterns_jit.engine.runner import spans

if TYPE_CHECKING:
    import pandas as pd


class Itemsets:
    """Itemsets with their measures. Python objects are made only when asked for.

    Indexing by a slice, a mask or positions gives `Itemsets`. Indexing by one position, and
    iterating, give frozensets of labels.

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
    """

    def __init__(
        self,
        rows: Rows,
        items: np.ndarray,
        values: Mapping[str, np.ndarray],
        *,
        kind: str,
        n_transactions: int,
        database: Database | None = None,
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

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return self._take(np.arange(*key.indices(len(self))))
        if isinstance(key, int | np.integer):
            return frozenset(self.items[self.rows.row(range(len(self))[key])].tolist())
        key = np.asarray(key)
        return self._take(np.arange(len(self))[key if key.size else key.astype(int)])

    def _take(self, positions: np.ndarray) -> "Itemsets":
        return Itemsets(
            self.rows.take(positions),
            self.items,
            {name: array[positions] for name, array in self._values.items()},
            kind=self.kind,
            n_transactions=self.n_transactions,
            database=self.database,
        )

    def __iter__(self) -> Iterator[frozenset[Hashable]]:
        labels = self.items.astype(object)
        for start, stop in spans(len(self), 10_000):
            rows = self.rows.span(start, stop)
            members = labels[rows.indices].tolist()
            yield from [frozenset(members[a:b]) for a, b in pairwise(rows.indptr.tolist())]

    def to_pandas(self) -> "pd.DataFrame":
        """A frame with the column ``itemsets``, of frozensets, and one for each measure."""
        import pandas as pd

        itemsets = np.fromiter(self, object, len(self))
        measures = {name: getattr(self, name) for name in self.measures}
        return pd.DataFrame({"itemsets": itemsets, **measures})

    def __getstate__(self) -> dict[str, Any]:
        # The transactions stay behind: a result that is passed on must not give them away.
        state = {**self.__dict__, "database": None}
        state.pop("matrix", None)
        return state
