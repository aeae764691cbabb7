"""Hiding: a method proposes edits, and a recount of the result decides whether they suffice."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from patterns_jit.data.database import Database, require_database
from patterns_jit.data.labels import sort_key
from patterns_jit.data.rows import Rows
from patterns_jit.engine.options import one_of, truth
from patterns_jit.engine.runner import Runner
from patterns_jit.errors import listing
from patterns_jit.hiding.audit import Audit
from patterns_jit.hiding.least_damage import LeastDamage
from patterns_jit.hiding.ledger import Ledger
from patterns_jit.hiding.protectors import Protector, Stuck, fmlhprotector, mlhprotector, protect
from patterns_jit.hiding.secrets import Secrets
from patterns_jit.results.itemsets import Itemsets

if TYPE_CHECKING:
    import pandas as pd

METHODS = ("least-damage", "mlhprotector", "fmlhprotector")

# A round takes on only the best supersets of each listed itemset. The rest mostly fall with them.
_SUPERSETS_PER_ROUND, _FEWEST_SUPERSETS = 20_000, 100


def hide(
    database: Database,
    sensitive: Any,
    *,
    min_share: float | None = None,
    min_utility: float | None = None,
    method: str = "least-damage",
    supersets: bool = True,
    margin: float = 0,
    keep_items: bool | None = None,
    threads: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
) -> "Hidden":
    """Lower quantities until no sensitive itemset reaches the threshold.

    The result is mined again before it is returned. This hides patterns from threshold mining;
    it is not anonymisation.

    Parameters
    ----------
    database : Database
        It is not changed.
    sensitive : Itemsets or list of lists of labels
        Members may be groups, of any levels, but none may lie above another.
    min_share, min_utility : number
        The threshold: a fraction of the total utility, or an amount. Give one. A fraction is
        taken of the total that is left, as the recipient would take it.
    method : {"least-damage", "mlhprotector", "fmlhprotector"}
        The default searches for the edits that lose the fewest other high-utility itemsets. The
        others are those of Nguyen, Duong, Mai and Vo (2025): quicker, and far more damaging.
    supersets : bool
        Whether the multi-level itemsets that contain a sensitive one are sensitive too.
    margin : float
        Hide this share further below the threshold, against a recipient who tries a lower one.
    keep_items : bool, optional
        Never remove an item from a transaction. True by default for ``"fmlhprotector"`` alone.
    threads, executor, progress
        As in `high_utility`. Only the mining runs on an executor.

    Raises
    ------
    InputError
        If a label is unknown, or `keep_items` leaves no way to hide an itemset.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> rows = [{"gin": 4, "lime": 1}, {"gin": 5, "lime": 2}, {"gin": 1, "tea": 9}]
    >>> db = pj.Database.from_transactions(rows)
    >>> hidden = pj.hide(db, [["gin", "lime"]], min_utility=10)
    >>> hidden.edits
       transaction  item  old_quantity  new_quantity
    0            0  lime             1             0
    >>> hidden.audit().missing_cost
    0.0
    """
    require_database(database)
    one_of("method", method, METHODS)
    runner = Runner(threads, executor, progress)
    options = {"min_share": min_share, "min_utility": min_utility, "margin": margin}
    secrets = Secrets.checked(database, sensitive, supersets=supersets, **options)
    keep_items = (
        method == "fmlhprotector" if keep_items is None else truth("keep_items", keep_items)
    )
    ledger = Ledger(database, secrets.listed, keep_items)
    protector = fmlhprotector if method == "fmlhprotector" else mlhprotector
    search = LeastDamage(ledger, secrets, runner) if method == "least-damage" else None
    result = database
    if search is None and protect(ledger, secrets, protector, secrets.listed, runner):
        result = ledger.database()
    while (visible := _visible(result, secrets, runner)).n_rows:
        del result  # its memory goes to the next
        searched = search is not None and search.hide(visible)
        if not searched and not protect(ledger, secrets, protector, visible, runner):
            _insist(ledger, secrets, protector, visible, runner)
        result = ledger.database()
    if result is database:  # a copy that knows that it is sanitized
        result = ledger.database()
    return Hidden(database, result, ledger.edits(), secrets, method, runner)


def _visible(database: Database, secrets: Secrets, runner: Runner) -> Rows:
    """The recount. It looks at the database alone, and trusts nothing that a method computed."""
    most = max(_SUPERSETS_PER_ROUND // (1 + secrets.listed.n_rows), _FEWEST_SUPERSETS)
    return secrets.visible(database, secrets.ceiling_in(database), runner, most)


def _insist(
    ledger: Ledger, secrets: Secrets, protector: Protector, visible: Rows, runner: Runner
) -> None:
    """Deal with itemsets that the recount sees, though the method would do nothing about them.

    Either the result rounds its amounts differently, and a little more must go, or nothing can.
    """
    ceiling = secrets.ceiling(ledger.total, ledger.original.pricing.decimals)
    for step in range(ceiling.bit_length() + 1):
        if protector(ledger, visible, max(ceiling - 2**step, 1), runner):
            return
    raise Stuck.naming(ledger, visible)


class Hidden:
    """A sanitized database, and how it came about. Share `database` alone: the rest is secret.

    Attributes
    ----------
    database : Database
        The result, in which no sensitive itemset reaches the threshold.
    original : Database
        What was given.
    method : str
        The method that chose the edits.
    """

    def __init__(
        self,
        original: Database,
        database: Database,
        edits: tuple[np.ndarray, np.ndarray],
        secrets: Secrets,
        method: str,
        runner: Runner,
    ) -> None:
        self.original, self.database, self.method = original, database, method
        self._positions, self._new_quantity = edits
        self._secrets, self._runner = secrets, runner.local
        self._audit: Audit | None = None

    @property
    def edits(self) -> "pd.DataFrame":
        """One row for each edited cell: transaction, item, old_quantity and new_quantity.

        A transaction is named by its id if it came from a table, and else by its position.
        """
        import pandas as pd

        original, table = self.original, self.original.origin.table
        rows = np.searchsorted(original.cells.indptr, self._positions, side="right") - 1
        columns = {
            "transaction": rows if table is None else table.transactions[rows],
            "item": original.items[original.cells.indices[self._positions]],
            "old_quantity": original.quantity[self._positions],
            "new_quantity": self._new_quantity,
        }
        return pd.DataFrame(columns)

    @cached_property
    def already_hidden(self) -> Itemsets:
        """The listed itemsets that were below the threshold, less any margin, from the start."""
        original, listed = self.original, self._secrets.listed
        utility = self._secrets.utility(original, self._runner)
        itemsets = Itemsets(
            listed,
            original.taxonomy.labels,
            {"utility": original.pricing.value(utility)},
            kind="sensitive",
            n_transactions=len(original),
        )
        return itemsets[utility < self._secrets.ceiling_in(original)]

    def audit(self) -> Audit:
        """Mine the database before and after, and measure what was hidden and what was lost."""
        if self._audit is None:
            self._audit = Audit(self.original, self.database, self._secrets, self._runner)
        return self._audit

    def __repr__(self) -> str:
        removed = np.count_nonzero(self._new_quantity == 0)
        also = " and their supersets" if self._secrets.supersets else ""
        lines = [
            f"Hidden by {self.method}: {self._secrets.listed.n_rows:,} sensitive itemsets{also}",
            f"  cells edited: {len(self._positions):,} of {len(self.original.quantity):,}"
            f" ({removed:,} removed)",
            f"  total utility: {self.original.total_utility:,} -> {self.database.total_utility:,}",
        ]
        if below := self.already_hidden:
            names = listing((sorted(itemset, key=sort_key) for itemset in below), 3)
            lines.append(f"  already below the threshold: {len(below):,} ({names})")
        return "\n".join(lines)
