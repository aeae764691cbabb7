"""Bringing two databases under one taxonomy, so that a node means the same in both."""

import numpy as np

from patterns_jit.data.cells import merged
from patterns_jit.data.database import Database
from patterns_jit.data.labels import LabelIndex, label_array
from patterns_jit.data.rows import Rows
from patterns_jit.data.taxonomy import Taxonomy
from patterns_jit.errors import InputError, listing


def aligned(original: Database, other: Database) -> tuple[Database, Database]:
    """Both databases, with the items of both and the original's groups.

    A copy that was read without the original's taxonomy or profits gets them: else it would
    seem to hide whatever depends on them.
    """
    if other.taxonomy is original.taxonomy:
        return original, other
    columns = _columns(original, other)
    new = np.flatnonzero(columns < 0)
    columns[new] = original.n_items + np.arange(len(new))
    taxonomy = _extended(original.taxonomy, other.taxonomy, new) if len(new) else original.taxonomy
    if other.profits is None and other.given_utilities is None and original.profits is not None:
        if len(new):
            names = listing(other.items[new].tolist())
            raise InputError(f"the sanitized database has items without a profit: {names}")
        profits = original.profits[columns]
        other = Database(other.cells, other.quantity, other.taxonomy, profits=profits)
    if len(new):
        original = _moved(original, np.arange(original.n_items, dtype=np.int32), taxonomy)
    return original, _moved(other, columns, taxonomy)


def _columns(original: Database, other: Database) -> np.ndarray:
    """The original's column for each of the other's items, or -1.

    A name under two groups has those groups in its label, and loses them where its twin is gone.
    """
    index = LabelIndex(original.items)
    columns = index.positions(other.items.tolist(), strict=False)
    old, new = _Names(original.taxonomy), _Names(other.taxonomy)
    for item in np.flatnonzero(columns < 0).tolist() if old.short or new.short else ():
        name, *groups = new.path(item)
        twins = [
            node for node in original.taxonomy.aliases.get(name, ()) if node < original.n_items
        ]
        candidates = twins or [node for node in [index.find(name)] if node >= 0]
        if same := [node for node in candidates if old.path(node)[1:] == groups]:
            columns[item] = same[0]
        elif twins:
            names = listing(original.items[twins].tolist())
            raise InputError(f"the sanitized database's {name!r} may be any of {names}")
    return columns


class _Names:
    """Nodes as a table calls them, without what was added to tell them apart."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        aliases = sorted(taxonomy.aliases.items(), key=lambda alias: -len(alias[0]))
        self.short = {node: name for name, nodes in aliases for node in nodes}

    def path(self, node: int) -> list[str]:
        above = int(self.taxonomy.parent[node])
        name = self.short.get(node, str(self.taxonomy.labels[node]))
        return [name, *(self.path(above) if above >= 0 else ())]


def _extended(taxonomy: Taxonomy, other: Taxonomy, new: np.ndarray) -> Taxonomy:
    """A taxonomy with some items of another, each under its nearest group that both have."""
    n_items = taxonomy.n_items
    groups = LabelIndex(taxonomy.labels[n_items:])
    parents = np.full(len(new), -1)
    for at, node in enumerate(other.parent[new].tolist()):
        while node >= 0 and (group := groups.find(other.labels[node])) < 0:
            node = other.parent[node]
        if node >= 0:
            parents[at] = n_items + group
    parent = np.insert(taxonomy.parent, n_items, parents)
    labels = taxonomy.labels.tolist()
    labels[n_items:n_items] = other.labels[new].tolist()
    parent[parent >= 0] += len(new)
    return Taxonomy(label_array(labels), parent, n_items + len(new))


def _moved(database: Database, columns: np.ndarray, taxonomy: Taxonomy) -> Database:
    rows = Rows(database.cells.indptr, columns[database.cells.indices])
    cells, quantity, units = merged(
        rows, taxonomy.n_items, database.quantity, database.amounts.units
    )
    assert units is not None
    return Database(cells, quantity, taxonomy, utilities=database.amounts._replace(units=units))
