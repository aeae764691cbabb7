"""A taxonomy from paths: an item, followed by its group in each column from narrow to broad."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from patterns_jit.data.labels import check_distinct, label_array, sort_key
from patterns_jit.data.taxonomy import Taxonomy

#: None is a gap, which the path steps over.
Path = tuple[Hashable, ...]


def completed(paths: Sequence[Path]) -> list[Path]:
    """Each path, with the gaps filled that other paths through the same name leave no doubt of."""
    paths = list(paths)
    for depth in reversed(range(len(paths[0]) - 1 if paths else 0)):
        tails: dict[Hashable, set[Path]] = {}
        for path in paths:
            tails.setdefault(path[depth], set()).add(path[depth + 1 :])
        agreed = {}
        for name, found in tails.items():
            if name is not None and len(found) > 1:
                columns = [set(column) - {None} for column in zip(*found, strict=True)]
                if all(len(column) <= 1 for column in columns):
                    agreed[name] = tuple(next(iter(column), None) for column in columns)
        paths = [path[: depth + 1] + agreed.get(path[depth], path[depth + 1 :]) for path in paths]
    return paths


def taxonomy_of_paths(paths: Sequence[Path], columns: Sequence[Hashable]) -> Taxonomy:
    """The taxonomy with one item for each of some distinct paths. `columns` name the groups.

    A node is the rest of a path from its own name on, so one name under two parents is two nodes.
    Their labels then say which parents.
    """

    def above(node: Path) -> Path:
        return next((node[at:] for at in range(1, len(node)) if node[at] is not None), ())

    def name(node: Path) -> Hashable:
        return node[0] if len(node) > len(columns) else f"{columns[-len(node)]}={node[0]}"

    def lineage(node: Path) -> list[str]:
        return [str(name(parent)), *lineage(parent)] if (parent := above(node)) else []

    groups = {path[at:] for path in paths for at in range(1, len(path)) if path[at] is not None}
    nodes = [*paths, *sorted(groups, key=path_order)]
    names = list(map(name, nodes))
    uses = Counter(names)
    labels = label_array(
        short if uses[short] == 1 else f"{short} ({', '.join(lineage(node)) or 'no group'})"
        for node, short in zip(nodes, names, strict=True)
    )
    check_distinct(labels)
    aliases: dict[str, list[int]] = {}
    for position, (node, short) in enumerate(zip(nodes, names, strict=True)):
        if position >= len(paths) or uses[short] > 1:
            for alias in {str(short), str(node[0])}:
                aliases.setdefault(alias, []).append(position)
    number = {node: position for position, node in enumerate(nodes)}
    parent = np.array([number.get(above(node), -1) for node in nodes], np.int32)
    return Taxonomy(labels, parent, len(paths), aliases)


def path_order(path: Path) -> tuple[int, list[tuple[int, object]]]:
    return -len(path), list(map(sort_key, path))
