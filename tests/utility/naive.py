"""High-utility itemsets by trying every subset. Transactions are {label: utility}."""

from tests import naive


def n_levels(rows, parents):
    return max((len(naive.lineage(item, parents)) for row in rows for item in row), default=1)


def high_utility(
    rows,
    parents,
    min_utility,
    levels=None,
    same_depth=False,
    min_length=1,
    max_length=None,
    containing=(),
):
    """{itemset: (utility, count, level)}."""
    found = {}
    for level in sorted(levels or range(1, n_levels(rows, parents) + 1)):
        rolled = naive.at_level(rows, parents, level)
        nodes = {node for row in rolled for node in row}
        if same_depth:
            nodes = {node for node in nodes if len(naive.lineage(node, parents)) == level}
        for itemset in naive.subsets(nodes):
            holding = [row for row in rolled if itemset <= row.keys()]
            utility = sum(row[node] for row in holding for node in itemset)
            fits = min_length <= len(itemset) <= (max_length or len(itemset))
            if utility >= min_utility and fits and itemset >= set(containing):
                found.setdefault(itemset, (utility, len(holding), level))
    return found


def pruned(rows, min_utility, min_length=1, max_length=None, containing=()):
    """The same for long rows without a taxonomy. It gives up where all gains left fall short."""
    items, found = sorted({item for row in rows for item in row} - set(containing)), {}
    items.sort(key=lambda item: min(row.get(item, 0) for row in rows))  # the doubtful ones first

    def grow(itemset, holding, start):
        earned = [sum(row[item] for item in itemset) for row in holding]
        if sum(earned) >= min_utility and len(itemset) >= min_length:
            found[frozenset(itemset)] = sum(earned), len(holding), 1
        for place in range(start, len(items) if len(itemset) != max_length else 0):
            most = 0
            for row, base in zip(holding, earned, strict=True):
                gains = [max(row[item], 0) for item in items[place:] if item in row]
                most += max(base + sum(gains), 0) * (len(itemset) + len(gains) >= min_length)
            if most < min_utility:
                break
            item = items[place]
            grow([*itemset, item], [row for row in holding if item in row], place + 1)

    grow(containing, [row for row in rows if row.keys() >= set(containing)], 0)
    return found


def measured(itemsets):
    """A result in the same form, checked to repeat nothing."""
    measures = itemsets.utility.tolist(), itemsets.count.tolist(), itemsets.level.tolist()
    found = dict(zip(itemsets, zip(*measures, strict=True), strict=True))
    assert len(found) == len(itemsets)
    return found
