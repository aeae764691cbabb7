"""Tolerance-closed itemsets that answer for all frequent itemsets, without the database."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from patterns_jit.data.labels import LabelIndex, label_array
from patterns_jit.data.partitioned import AnyDatabase, PartitionedDatabase, require_any_database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.options import fraction, length_limits, whole_number
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError, listing
from patterns_jit.frequency.search import search
from patterns_jit.frequency.source import Source
from patterns_jit.frequency.state import ALL, Goal
from patterns_jit.results.collect import ResultLimit, join
from patterns_jit.results.itemsets import Itemsets
from patterns_jit.summaries.estimate_kernels import Answers, Evidence, answer_queries
from patterns_jit.summaries.near_miss_kernels import NearMisses
from patterns_jit.summaries.near_misses import near_misses
from patterns_jit.summaries.partitioned import summed_near_misses
from patterns_jit.summaries.supersets import SupersetIndex, as_transactions
from patterns_jit.summaries.tolerance import least_ratios

KIND = "tolerance-closed"

# What a summary records for each member of each itemset. These names are in saved files.
_RECORD_TYPES = {
    "item_count": np.int64,
    "alone": np.int32,
    "groups": np.int32,
    "together": np.int32,
    "extension": np.float64,
    "ceiling": np.int64,
}
#: The methods, and what each records beside ``item_count``.
METHOD_RECORDS = {
    "exact": NearMisses._fields,
    "cfi2tcfi": ("extension",),
    "minetcfi": ("extension", "ceiling"),
}


class Summary(Itemsets):
    """Tolerance-closed itemsets, which stand for all frequent ones. `summarize` makes them.

    It answers without the database, also once it is written and loaded, or pickled. A selection
    from it is plain `Itemsets`, since a part cannot answer for the whole.

    Attributes
    ----------
    min_count : int
        The least count of a frequent itemset.
    delta : float
        The tolerance.
    method : str
        The method that found the itemsets.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk"]] * 49 + [["tea"], ["jam"]])
    >>> summary = pj.summarize(db, min_count=2, delta=0.05)
    >>> [sorted(itemset) for itemset in summary]
    [['milk', 'tea']]
    >>> summary.estimate([["tea"], ["milk"], ["jam"]]).tolist()
    [50.0, 49.0, nan]
    """

    def __init__(
        self,
        itemsets: Itemsets,
        settings: Mapping[str, Any],
        records: Mapping[str, np.ndarray],
        runner: Runner,
    ) -> None:
        super().__init__(
            itemsets.rows,
            itemsets.items,
            {"count": itemsets.count},
            kind=KIND,
            n_transactions=itemsets.n_transactions,
            database=itemsets.database,
        )
        self.min_count: int = settings["min_count"]
        self.delta: float = settings["delta"]
        self.method: str = settings["method"]
        self._settings, self._records, self._runner = dict(settings), dict(records), runner.local

    @classmethod
    def of(
        cls,
        database: AnyDatabase,
        rows: Rows,
        count: np.ndarray,
        *,
        min_count: int,
        delta: float,
        runner: Runner,
        method: str = "exact",
        **records: np.ndarray,
    ) -> "Summary":
        """The summary made of `rows`, which hold columns of the database.

        :meta private:
        """
        found = Itemsets(
            rows,
            database.items,
            {"count": count},
            kind=KIND,
            n_transactions=len(database),
            database=database,
        )
        taxonomy = database.taxonomy
        settings = {
            "min_count": min_count,
            "delta": delta,
            "method": method,
            "n_itemsets": rows.n_rows,
            "groups": [str(label) for label in taxonomy.labels[taxonomy.n_items :].tolist()],
            "aliases": {text: [*map(int, nodes)] for text, nodes in taxonomy.aliases.items()},
        }
        return cls(found, settings, records, runner)

    @classmethod
    def from_saved(
        cls, itemsets: Itemsets, settings: Mapping[str, Any], records: Mapping[str, np.ndarray]
    ) -> "Summary":
        """The summary whose `saved_parts` these were.

        :meta private:
        """
        # Kernels trust their arrays, and a part of a summary would give wrong answers.
        rows, expected = itemsets.rows, {"item_count", *METHOD_RECORDS[settings["method"]]}
        if rows.n_rows != settings["n_itemsets"] or records.keys() != expected:
            raise InputError("rows or columns of the summary are missing")
        whole_number("min_count", settings["min_count"], least=1)
        fraction("delta", settings["delta"], zero=True)
        return cls(itemsets, settings, records, Runner())

    def saved_parts(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """What a file needs beside the itemsets: settings, and arrays that run along the members.

        :meta private:
        """
        # Counting waits until here, so those who only want the itemsets never pay for it.
        if "item_count" not in self._records:
            database = require_any_database(self.database)
            records = {"item_count": Source(database, None, self._runner).counts[self.rows.indices]}
            if isinstance(database, PartitionedDatabase):
                misses = summed_near_misses(database, self.rows, self.count, self.delta)
                records.update(misses._asdict())
            elif self.method == "exact":
                misses = near_misses(database, self.rows, self.count, self.delta, self._runner)
                records.update(misses._asdict())
            self._records = {**self._records, **records}
        return self._settings, self._records

    def estimate(self, itemsets: Any) -> np.ndarray:
        """Estimate the number of transactions that hold each itemset.

        Parameters
        ----------
        itemsets : Itemsets or list of lists of labels

        Returns
        -------
        ndarray of float
            Within the `bounds`, and NaN exactly where the itemset is not frequent. So it is NaN
            with a label that the data never had.
        """
        return self._answer(self._queries(itemsets), self._runner).estimate

    def bounds(self, itemsets: Any) -> tuple[np.ndarray, np.ndarray]:
        """Whole numbers between which each itemset's count surely lies, both included.

        Parameters
        ----------
        itemsets : Itemsets or list of lists of labels

        Returns
        -------
        lower, upper : ndarray of int
            0 and ``min_count - 1`` where the itemset is not frequent.
        """
        answers = self._answer(self._queries(itemsets), self._runner)
        return answers.lower, answers.upper

    def recover(
        self,
        *,
        min_length: int = 1,
        max_length: int | None = None,
        containing: Any = None,
        max_results: int | None = None,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Itemsets:
        """All frequent itemsets, each once, with an estimate as their ``count``.

        Parameters
        ----------
        min_length, max_length, containing, max_results, threads, progress
            As in `frequent`.
        """
        # The frequent itemsets are the subsets of these, so they are what occurs here even once.
        runner = Runner(threads, None, progress)
        source = Source(as_transactions(self.rows, self.items), containing, runner)
        goal = Goal(1, ALL, *length_limits(min_length, max_length, source.longest))
        limit = ResultLimit(max_results, "set max_length or containing, or use estimate")
        rows = join(search(source, goal, limit), ["count"]).rows
        return Itemsets(
            rows,
            self.items,
            {"count": self._answer(rows, runner).estimate},
            kind="estimated frequent",
            n_transactions=self.n_transactions,
            database=self.database,
        )

    def _queries(self, itemsets: Any) -> Rows:
        """Rows of positions in `items`, with -1 for other labels."""
        rows = self._labels.itemsets(itemsets, strict=False)
        if len(groups := rows.indices[rows.indices >= len(self.items)]):
            raise InputError(
                f"a summary knows items, not groups like {listing(self._labels.labels[groups[:1]])}"
                "; summarize database.at_level(...) instead"
            )
        return rows

    @cached_property
    def _labels(self) -> LabelIndex:
        """The items, and then the groups: calling one of those infrequent would be wrong."""
        labels = label_array([*self.items.tolist(), *self._settings["groups"]])
        return LabelIndex(labels, self._settings["aliases"])

    def _answer(self, queries: Rows, runner: Runner) -> Answers:
        n_queries, most = queries.n_rows, min(self.min_count - 1, self.n_transactions)
        answers = Answers(
            np.full(n_queries, np.nan), np.zeros(n_queries, np.int64), np.full(n_queries, most)
        )
        visit = partial(answer_queries, self._index.columns, self._evidence, answers)
        self._index.search(queries, visit, runner, "estimating")
        return answers

    @cached_property
    def _index(self) -> SupersetIndex:
        return SupersetIndex(self.rows, self.count, len(self.items))

    @cached_property
    def _evidence(self) -> Evidence:
        index, saved = self._index, self.saved_parts()[1]
        entries = self.rows.entries(index.order)
        records = {
            name: saved[name][entries].astype(dtype) if name in saved else np.zeros(0, dtype)
            for name, dtype in _RECORD_TYPES.items()
        }
        item_count = np.zeros(len(index.items), np.int64)
        item_count[index.rows.indices] = records["item_count"]
        # Rounding must never lower a bound, and no count grows beyond the number of transactions.
        ratios = least_ratios(self.delta, self.rows.longest)
        growth = (1 + 1e-12) / np.maximum(ratios, 1 / max(self.n_transactions, 1))
        words = np.arange(0, len(self), 64)
        misses = NearMisses(*(records[name] for name in NearMisses._fields))
        return Evidence(
            index.rows,
            index.count,
            item_count,
            growth,
            np.maximum.reduceat(index.count, words),
            np.maximum.reduceat(index.rows.lengths, words),
            misses,
            records["extension"],
            records["ceiling"],
        )

    def __getstate__(self) -> dict[str, Any]:
        self.saved_parts()  # the last chance to ask the database
        state = super().__getstate__()
        return {name: state[name] for name in state.keys() - {"_index", "_evidence", "_labels"}}
