"""A taxonomy from paths: an item's group in each column, from narrow to broad.

There may be millions of items and few paths, so an item only has the position of its path.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from patterns_jit.data.labels import check_distinct, label_array, sort_key
from patterns_jit.data.taxonomy import Taxonomy

#: None is a gap, which the path steps over.
Path = tuple[Hashable, ...]


def completed(
    items: np.ndarray, places: np.ndarray, paths: list[Path]
) -> tuple[np.ndarray, list[Path]]:
    """Fill the gaps that other paths through the same item or group leave no doubt of.

    Each of the numbers in `items` has its path at the same position in `places`. Gives the new
    places and paths, which are distinct, in use and sorted.
    """
    for depth in reversed(range(len(paths[0]) - 1 if paths else 0)):
        paths = _filled_above(paths, depth)
    repeated = np.flatnonzero(np.bincount(items)[items] > 1)
    pairs = zip(items[repeated].tolist(), places[repeated].tolist(), strict=True)
    settled = _filled_above([(item, *paths[place]) for item, place in pairs], 0)
    places = places.copy()
    places[repeated] = len(paths) + np.arange(len(repeated))
    paths = [*paths, *(path[1:] for path in settled)]
    used = sorted({paths[place] for place in np.unique(places).tolist()}, key=path_order)
    number = {path: place for place, path in enumerate(used)}
    return np.array([number.get(path, -1) for path in paths], np.int64)[places], used


def _filled_above(paths: list[Path], depth: int) -> list[Path]:
    tails: dict[Hashable, set[Path]] = {}
    for path in paths:
        tails.setdefault(path[depth], set()).add(path[depth + 1 :])
    agreed = {}
    for name, found in tails.items():
        if name is not None and len(found) > 1:
            columns = [set(column) - {None} for column in zip(*found, strict=True)]
            if all(len(column) <= 1 for column in columns):
                agreed[name] = tuple(next(iter(column), None) for column in columns)
    return [path[: depth + 1] + agreed.get(path[depth], path[depth + 1 :]) for path in paths]


def taxonomy_of_paths(
    items: list[Hashable], places: np.ndarray, paths: list[Path], columns: Sequence[Hashable]
) -> Taxonomy:
    """The taxonomy with each item below the path at its place. `columns` name the groups.

    A group is the rest of a path from its own name on, so one name under two parents is two nodes.
    Their labels then say which parents. So do those of `items` that repeat.
    """
    found = {path[at:] for path in paths for at, name in enumerate(path) if name is not None}
    groups = sorted(found, key=path_order)
    node_of = {group: node for node, group in enumerate(groups, start=len(items))}

    def first(path: Path) -> int:
        return next((node_of[path[at:]] for at, name in enumerate(path) if name is not None), -1)

    firsts = np.array([*map(first, paths), *(first(group[1:]) for group in groups)], np.int32)
    parent = np.concatenate([firsts[places], firsts[len(paths) :]])
    names = [*items, *(f"{columns[-len(group)]}={group[0]}" for group in groups)]

    def lineage(node: int) -> list[str]:
        return [str(names[above]), *lineage(above)] if (above := parent[node]) >= 0 else []

    labels, uses = names.copy(), Counter(names)
    shared = (
        [at for at, name in enumerate(names) if uses[name] > 1] if len(uses) < len(names) else []
    )
    for node in shared:
        labels[node] = f"{names[node]} ({', '.join(lineage(node)) or 'no group'})"
    if shared:
        check_distinct(label_array(labels))
    aliases: dict[str, list[int]] = {}
    for node in sorted({*shared, *node_of.values()}):
        short = names[node] if node < len(items) else groups[node - len(items)][0]
        for alias in {str(names[node]), str(short)}:
            aliases.setdefault(alias, []).append(node)
    return Taxonomy(label_array(labels), parent, len(items), aliases)


def path_order(path: Path) -> tuple[int, list[tuple[int, object]]]:
    return -len(path), list(map(sort_key, path))
