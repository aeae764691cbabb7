"""A forest of groups over the items, and its levels."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from patterns_jit.data.bulk import without_collection
from patterns_jit.data.labels import (
    LabelIndex,
    LooseIndex,
    Pairs,
    check_distinct,
    is_missing,
    label_array,
    plain,
    sort_key,
)
from patterns_jit.data.rows import Rows
from patterns_jit.engine.options import whole_number
from patterns_jit.errors import InputError, listing

MAX_DEPTH = 1000


class Taxonomy:
    """Nodes are the items, numbered as the database's columns, followed by the groups.

    Items are leaves, and every group has an item below it. Without groups there is one level.

    Attributes
    ----------
    labels : ndarray
        The label of each node.
    parent : ndarray
        The parent of each node, or -1.
    depth : ndarray
        The depth of each node; 1 for those without a parent.
    """

    def __init__(
        self,
        labels: np.ndarray,
        parent: np.ndarray,
        n_items: int,
        aliases: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        self.labels, self.parent, self.n_items = labels, parent.astype(np.int32), n_items
        self.aliases = aliases or {}
        self.index = LabelIndex(labels, aliases)
        self.depth = _depths(self.parent)
        self.n_levels = int(self.depth.max(initial=1))

    @classmethod
    def flat(cls, items: np.ndarray) -> "Taxonomy":
        return cls(items, np.full(len(items), -1), len(items))

    @classmethod
    @without_collection()
    def from_parents(cls, items: np.ndarray, parents: Pairs) -> "Taxonomy":
        """The part of a ``{child: parent}`` mapping that lies above `items`.

        An item that is also a parent keeps its label, and joins its children in ``group=label``.
        """
        index, n_items = LooseIndex(items), len(items)
        names, above = _numbered_edges(index, parents)
        inner = np.unique(above[above >= 0]).tolist()
        _check_acyclic({names[at]: names[above[at]] for at in inner if above[at] >= 0})
        if inner and n_items and above[:n_items].max() < 0:
            raise InputError(
                "no item of the data has a parent in the taxonomy, which must map child to parent: "
                f"its children are {listing(parents.keys, 3)}, "
                f"the items {listing(names[:n_items], 3)}"
            )
        used = {-1}
        for at in np.unique(above[:n_items]).tolist():
            while at not in used:
                used.add(at)
                at = int(above[at])
        groups = sorted(used - {-1}, key=lambda at: sort_key(names[at]))
        node = np.full(len(names) + 1, -1)  # the extra entry keeps -1 as -1
        node[groups] = n_items + np.arange(len(groups))
        own_group = node[:n_items]
        of_items = np.where(own_group >= 0, own_group, node[above[:n_items]])
        group_labels = [f"group={names[at]}" if at < n_items else names[at] for at in groups]
        labels = label_array([*names[:n_items], *group_labels])
        if own_group.max(initial=-1) >= 0:
            check_distinct(labels)
        return cls(labels, np.concatenate([of_items, node[above[groups]]]), n_items)

    def level(self, depth: int) -> np.ndarray:
        """The node that stands for each item at a level: its ancestor there, or itself."""
        if whole_number("a level", depth, least=1) > self.n_levels:
            raise InputError(f"there is no level {depth}: levels run from 1 to {self.n_levels}")
        nodes = np.arange(len(self.labels), dtype=np.int32)
        nodes = np.where(self.depth > depth, self.parent, nodes)
        for _ in range((self.n_levels - int(depth)).bit_length()):  # each step is twice as long
            nodes = nodes[nodes]
        return nodes[: self.n_items]

    def cut(self, depth: int) -> "Taxonomy":
        """The taxonomy whose items are the nodes of a level, in the order of their numbers."""
        leaves = np.unique(self.level(depth))
        groups = self.n_items + np.flatnonzero(self.depth[self.n_items :] < depth)
        kept = np.concatenate([leaves, groups])
        renumbered = np.full(len(self.labels) + 1, -1)  # the extra entry keeps -1 as -1
        renumbered[kept] = np.arange(len(kept))
        aliases = {
            text: new
            for text, old in self.aliases.items()
            if (new := [int(renumbered[node]) for node in old if renumbered[node] >= 0])
        }
        labels = label_array(self.labels[kept].tolist())
        return Taxonomy(labels, renumbered[self.parent[kept]], len(leaves), aliases)

    @cached_property
    def leaves(self) -> Rows:
        """The items at or below each node, in the order of the columns."""
        items = nodes = np.arange(self.n_items, dtype=np.int64)
        pairs = [nodes * self.n_items + items]
        while (inner := self.parent[nodes] >= 0).any():
            items, nodes = items[inner], self.parent[nodes[inner]].astype(np.int64)
            pairs.append(nodes * self.n_items + items)
        nodes, items = np.divmod(np.sort(np.concatenate(pairs)), max(self.n_items, 1))
        return Rows.from_lengths(np.bincount(nodes, minlength=len(self.labels)), items)

    def check_disjoint(self, itemsets: Rows) -> None:
        """Refuse an itemset that holds a node and its ancestor, since their cells overlap."""
        if itemsets.indices.max(initial=-1) < self.n_items:
            return
        known = itemsets.keep(itemsets.indices >= 0)
        starts, nodes = known.owners() * len(self.labels), known.indices
        members, above = starts + nodes, nodes
        while (inner := self.parent[above] >= 0).any():
            starts, nodes, above = starts[inner], nodes[inner], self.parent[above[inner]]
            if len(clashes := np.flatnonzero(np.isin(starts + above, members))):
                child, ancestor = self.labels[[nodes[clashes[0]], above[clashes[0]]]].tolist()
                raise InputError(
                    f"an itemset cannot hold both {child!r} and its group {ancestor!r}"
                )


def _depths(parent: np.ndarray) -> np.ndarray:
    """Each round doubles how far a node has looked up, so a long chain takes few."""
    depth, above = np.ones(len(parent), np.int32), parent.copy()
    while len(below := np.flatnonzero(above >= 0)):
        depth[below] += depth[above[below]]
        above[below] = above[above[below]]
        if depth.max() > MAX_DEPTH:
            raise InputError(f"the taxonomy is more than {MAX_DEPTH} levels deep")
    return depth


def _numbered_edges(items: LabelIndex, parents: Pairs) -> tuple[list[Hashable], np.ndarray]:
    """The items followed by all other names, and the position of each one's parent, or -1."""
    others: dict[Hashable, int] = {}

    def numbers(labels: list[Hashable]) -> np.ndarray:
        positions = items.positions(labels, strict=False)
        for at in np.flatnonzero(positions < 0).tolist():
            positions[at] = len(items.labels) + others.setdefault(plain(labels[at]), len(others))
        return positions

    try:  # a frame marks a root by a missing parent
        distinct = [name for name in dict.fromkeys(parents.values) if not is_missing(name)]
    except TypeError:
        raise InputError("a taxonomy maps each child to one parent, not to a collection") from None
    number = dict(zip(distinct, numbers(distinct).tolist(), strict=True))
    tops = np.fromiter(map(number.get, parents.values, repeat(-1)), np.int32, len(parents.keys))
    children, tops = numbers(parents.keys)[tops >= 0], tops[tops >= 0]
    names = [*items.labels.tolist(), *others]
    above = np.full(len(names), -1)
    above[children] = tops
    for at in np.flatnonzero(above[children] != tops)[:1]:
        child, first, second = (names[n] for n in (children[at], tops[at], above[children[at]]))
        raise InputError(f"{child!r} has two parents: {first!r} and {second!r}")
    return names, above


def _check_acyclic(parents: Mapping[Hashable, Hashable]) -> None:
    rooted: set[Hashable] = set()
    for node in parents:
        path: dict[Hashable, int] = {}
        while node in parents and node not in rooted:
            if node in path:
                cycle = [*list(path)[path[node] :], node]
                raise InputError(
                    f"the taxonomy has a cycle, from child to parent: {listing(cycle)}"
                )
            path[node] = len(path)
            node = parents[node]
        rooted.update(path)
