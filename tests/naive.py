"""Slow, obvious versions of what the data model computes. Transactions are {label: utility}."""

from itertools import combinations


def subsets(items):
    items = list(items)
    return (frozenset(c) for n in range(1, len(items) + 1) for c in combinations(items, n))


def lineage(node, parents):
    """A node's ancestors from the top, then the node."""
    return [*lineage(parents[node], parents), node] if node in parents else [node]


def at_level(rows, parents, depth):
    rolled = [{} for _ in rows]
    for row, new in zip(rows, rolled, strict=True):
        for item, amount in row.items():
            node = lineage(item, parents)[:depth][-1]
            new[node] = new.get(node, 0) + amount
    return rolled


def covers(rows, parents, itemset):
    """For each transaction that holds the itemset, the utilities of the cells under it."""
    for row in rows:
        under = [[u for i, u in row.items() if node in lineage(i, parents)] for node in itemset]
        if all(under):
            yield [amount for amounts in under for amount in amounts]


def count(rows, parents, itemset):
    return sum(1 for _ in covers(rows, parents, itemset))


def utility(rows, parents, itemset):
    return sum(map(sum, covers(rows, parents, itemset)))


def as_dict(itemsets, measure):
    """A result as {itemset: value}, checked to repeat nothing."""
    found = dict(zip(itemsets, getattr(itemsets, measure).tolist(), strict=True))
    assert len(found) == len(itemsets)
    return found
