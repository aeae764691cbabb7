"""Association rules, as the frame that mlxtend gives."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from patterns_jit.association.counts import Counts
from patterns_jit.association.splits import BYTES_PER_MEMBER, Side, advice_for, confident_splits
from patterns_jit.data.partitioned import AnyDatabase, require_any_database
from patterns_jit.data.rows import Rows
from patterns_jit.engine.options import fraction, is_number, whole_number
from patterns_jit.engine.progress import Progress
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.results.collect import ResultLimit
from patterns_jit.results.itemsets import Itemsets
from patterns_jit.results.objects import frozensets

_BYTES_PER_RULE = 120  # a row of the frame


def rules(
    itemsets: Any,
    *,
    min_confidence: float = 0.8,
    min_lift: float = 0,
    antecedents: Any = None,
    consequents: Any = None,
    max_antecedent_length: int | None = None,
    max_consequent_length: int | None = None,
    database: AnyDatabase | None = None,
    max_results: int | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Split each itemset into the rules *antecedent -> consequent* that hold often enough.

    Frequent itemsets give all rules. Closed or maximal ones, or a summary, give those whose two
    sides together are one of them: far fewer.

    Parameters
    ----------
    itemsets : Itemsets or list of lists of labels
    min_confidence : float
        The least share of the antecedent's transactions that also hold the consequent.
    min_lift : float
        The least ratio of that share to the consequent's share of all transactions.
    antecedents, consequents : label or collection of labels, optional
        The only items that a side may have.
    max_antecedent_length, max_consequent_length : int, optional
        The most items on a side.
    database : Database or PartitionedDatabase, optional
        Where to count; by default the one that the itemsets came from. Without any, frequent
        itemsets give their own counts and a summary gives estimates.
    max_results : int, optional
        Raise `TooManyResults` past this many rules; by default, past what memory holds.
    threads, executor, progress
        As for every task. The work stays in this process.

    Returns
    -------
    pandas.DataFrame
        The columns of mlxtend's ``association_rules``. Rules from estimates also have the column
        ``estimated``, which is true throughout.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> db = pj.Database.from_transactions([["tea", "milk"], ["tea", "milk"], ["tea"]])
    >>> found = pj.rules(pj.maximal(db, min_count=1), min_confidence=0.9)
    >>> found[["antecedents", "consequents", "confidence"]].values.tolist()
    [[frozenset({'milk'}), frozenset({'tea'}), 1.0]]
    """
    min_confidence = fraction("min_confidence", min_confidence, zero=True)
    if not is_number(min_lift) or min_lift < 0:
        raise InputError(f"min_lift must be a number of at least 0, not {min_lift!r}")
    runner = Runner(threads, executor, False).local
    itemsets = _counted(itemsets, database, runner)
    antecedent = _side(itemsets, antecedents, "max_antecedent_length", max_antecedent_length)
    consequent = _side(itemsets, consequents, "max_consequent_length", max_consequent_length)
    limit = ResultLimit(max_results, advice_for(consequent), noun="rules")
    rows, count, n = itemsets.rows, itemsets.count, itemsets.n_transactions
    if not count.all():
        rows, count = rows.take(np.flatnonzero(count)), count[count > 0]
    counts = Counts(rows, count, len(itemsets.items), _counter(itemsets, runner))

    batches, n_rules = [], 0
    with closing(Progress("finding rules", None, progress)) as bar:
        for batch in confident_splits(counts, antecedent, consequent, min_confidence):
            if min_lift:
                both, first, second = (counts[numbers] for numbers in batch)
                lifted = both * n / (first * second) >= min_lift
                batch = batch[0][lifted], batch[1][lifted], batch[2][lifted]
            batches.append(batch)
            n_rules += len(batch[0])
            n_members = len(counts.catalogue.rows.indices) - len(counts.wholes.indices)
            limit.check(n_rules, n_rules * _BYTES_PER_RULE + n_members * BYTES_PER_MEMBER)
            bar.update(n_rules)
    whole, left, right = map(np.concatenate, zip(*batches, strict=True))
    sides = _frozensets(counts.catalogue.rows, itemsets.items, left, right)
    columns = {"antecedents": sides[left], "consequents": sides[right]}
    columns = {name: pd.Series(sets, dtype=object, copy=False) for name, sets in columns.items()}
    columns |= _metrics(counts[whole], counts[left], counts[right], n)
    if itemsets.database is None and (hasattr(itemsets, "estimate") or count.dtype.kind == "f"):
        columns["estimated"] = np.ones(n_rules, bool)
    return pd.DataFrame(columns, copy=False)


def _counted(itemsets: Any, database: AnyDatabase | None, runner: Runner) -> Itemsets:
    """Itemsets whose counts are those of the database, if there is one."""
    if database is None:
        if not isinstance(itemsets, Itemsets):
            raise InputError(
                "rules takes a result such as pj.frequent(...), or lists of labels with "
                f"database=, not {type(itemsets).__name__} alone"
            )
        database = itemsets.database
        # Counts that are floats are estimates, which a database makes exact.
        if "count" in itemsets.measures and (database is None or itemsets.count.dtype.kind != "f"):
            return itemsets
        if database is None:
            raise InputError(f"these {itemsets.kind} itemsets have no counts; give database=")
    taxonomy = require_any_database(database).taxonomy
    rows = taxonomy.index.itemsets(itemsets)
    count = {"count": database.covers.count(rows, runner)}
    return Itemsets(
        rows, taxonomy.labels, count, kind="given", n_transactions=len(database), database=database
    )


def _side(itemsets: Itemsets, labels: Any, name: str, max_length: int | None) -> Side:
    allowed = np.full(len(itemsets.items), labels is None)
    if labels is not None:
        allowed[itemsets.label_index.itemset(labels)] = True
    most = len(allowed) if max_length is None else whole_number(name, max_length, least=1)
    return Side(allowed, min(most, len(allowed)))


def _counter(itemsets: Itemsets, runner: Runner) -> Callable[[Rows], np.ndarray]:
    """What counts the sides that are not among the itemsets."""
    if (database := itemsets.database) is not None:
        nodes = database.taxonomy.index.positions(itemsets.items.tolist())
        return lambda rows: database.covers.count(Rows(rows.indptr, nodes[rows.indices]), runner)
    if hasattr(itemsets, "estimate"):
        sides = partial(Itemsets, items=itemsets.items, values={}, kind="", n_transactions=0)
        return lambda rows: itemsets.estimate(sides(rows))

    def refuse(rows: Rows) -> np.ndarray:
        raise InputError(
            f"these {itemsets.kind} itemsets lack the count of "
            f"{itemsets.items[rows.row(0)].tolist()}, and have no database; give database="
        )

    return refuse


def _frozensets(rows: Rows, labels: np.ndarray, *sides: np.ndarray) -> np.ndarray:
    """The frozenset of each row that is a side. Rules with the same side share the object."""
    used, sets = np.zeros(rows.n_rows, bool), np.empty(rows.n_rows, object)
    for numbers in sides:
        used[numbers] = True
    sets[used] = frozensets(rows.take(np.flatnonzero(used)), labels)
    return sets


def _metrics(both: np.ndarray, left: np.ndarray, right: np.ndarray, n: int) -> dict[str, Any]:
    """mlxtend's measures, from the counts of rules and of their sides."""
    # Differences of counts are exact, where those of supports would leave rounding noise.
    expected, confidence = left * right, both / left
    excess, failing, lacking = both * n - expected, left - both, n - right
    return {
        "antecedent support": left / n,
        "consequent support": right / n,
        "support": both / n,
        "confidence": confidence,
        "lift": both * n / expected,
        "representativity": np.ones(len(both)),
        "leverage": excess / float(n) ** 2,
        "conviction": _ratio(lacking * left, failing * n, np.inf),
        "zhangs_metric": _ratio(excess, np.maximum(both * (n - left), left * (right - both)), 0),
        "jaccard": both / (failing + right),
        "certainty": _ratio(excess, lacking * left, 0),
        "kulczynski": (confidence + both / right) / 2,
    }


def _ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(len(top), float(otherwise)), where=bottom > 0)
