"""Slow, obvious versions of the summaries. Results are {frozenset: count}."""

from collections import Counter, defaultdict
from fractions import Fraction
from statistics import mean

from tests.naive import subsets


def counts(rows):
    return Counter(itemset for row in rows for itemset in subsets(row))


def frequent(rows, min_count):
    return {itemset: count for itemset, count in counts(rows).items() if count >= min_count}


def covers(superset, itemset, count, delta):
    least = (1 - Fraction(str(delta))) ** len(superset - itemset) * count[itemset]
    return superset > itemset and count[superset] >= least


def tolerance_closed(rows, min_count, delta):
    """Definition 1."""
    count = frequent(rows, min_count)
    items = set().union(*count)
    return {
        itemset: count[itemset]
        for itemset in count
        if not any(
            itemset | {item} in count and covers(itemset | {item}, itemset, count, delta)
            for item in items
        )
    }


def closeness(count):
    return lambda itemset: (len(itemset), -count[itemset], sorted(itemset))


def cfi2tcfi(rows, min_count, delta):
    """Algorithm 1. Gives the itemsets, and for each its {items fewer: extension}."""
    closed = tolerance_closed(rows, min_count, 0)
    kept, taken_in = {}, defaultdict(list)
    for itemset in sorted(closed, key=len):
        closest = min((c for c in closed if c > itemset), key=closeness(closed), default=None)
        if closest and covers(closest, itemset, closed, delta):
            taken_in[closest] += [itemset, *taken_in[itemset]]
        else:
            kept[itemset] = closed[itemset]
    return kept, {itemset: extension(itemset, taken_in[itemset], closed) for itemset in kept}


def extension(itemset, taken_in, count):
    """Definition 4."""
    return {
        gap: mean(count[s] / count[itemset] for s in taken_in if len(itemset - s) == gap)
        for gap in {len(itemset - subset) for subset in taken_in}
    }


def lacking(rows, itemset):
    """The number of transactions by the part of the itemset that they lack."""
    return Counter(itemset - set(row) for row in rows)


class MineTcfi:
    """Algorithm 2, recursively. A TCFI tree is {path: the closest itemset with that path}."""

    def __init__(self, rows, min_count, delta):
        self.count, self.delta = frequent(rows, min_count), delta
        self.rows, self.kept, self.taken_in = [set(row) for row in rows], [], defaultdict(list)
        self.generate(frozenset(), self.header(frozenset(), sorted(set().union(*rows))), {}, None)

    def header(self, itemset, items):
        items = [item for item in items if itemset | {item} in self.count]
        return sorted(items, key=lambda item: -self.count[itemset | {item}])

    def closest(self, found):
        return min(found, key=lambda z: (len(z), -self.count[z], self.kept.index(z)), default=None)

    def cover(self, itemset, found):
        return self.closest(z for z in found if covers(z, itemset, self.count, self.delta))

    def insert(self, tree, header, items, found):
        path = tuple(item for item in header if item in items)
        for start in (path[: end + 1] for end in range(len(path))):
            tree[start] = self.closest([found, tree.get(start, found)])

    def settle(self, itemset, cover):
        (self.taken_in[cover] if cover else self.kept).append(itemset)
        return cover or itemset

    def generate(self, base, header, tree, cover):
        paths = [row.intersection(header) for row in self.rows if row >= base]
        if all(path == set(header[: len(path)]) for path in paths):
            return self.single_path(base, header, tree, cover)
        first = len(self.kept)
        for place, item in reversed(list(enumerate(header))):
            itemset, known = base | {item}, len(self.kept)
            nodes = {path: found for path, found in tree.items() if path[-1] == item}
            items = self.header(itemset, header[:place])
            covering = self.cover(itemset, nodes.values())
            if covering and any(
                set(items) <= set(path) and self.reach(z) >= len(z - itemset) - 1
                for path, z in nodes.items()
            ):
                self.settle(itemset, covering)
                continue
            conditional = {}
            for path, found in nodes.items():
                self.insert(conditional, items, path, found)
            self.generate(itemset, items, conditional, covering)
            for found in self.kept[known:]:
                self.insert(tree, header[:place], found, found)
        if base:
            self.settle(base, self.cover(base, [*self.kept[first:], *[cover] * bool(cover)]))

    def single_path(self, base, header, tree, cover):
        longer = owner = None
        for end in range(len(header), -1 if base else 0, -1):
            itemset = base.union(header[:end])
            if not (longer and covers(longer, itemset, self.count, self.delta)):
                linked = [found for path, found in tree.items() if list(path) == header[:end]]
                owner = self.cover(itemset, linked) if end else cover
            longer, owner = itemset, self.settle(itemset, owner)

    def reach(self, found):
        return max((len(found - subset) for subset in self.taken_in[found]), default=0)


def minetcfi(rows, min_count, delta):
    """Gives what `cfi2tcfi` gives."""
    run = MineTcfi(rows, min_count, delta)
    kept = {itemset: run.count[itemset] for itemset in run.kept}
    return kept, {z: extension(z, run.taken_in[z], run.count) for z in kept}
