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


def measured(itemsets):
    """A result in the same form, checked to repeat nothing."""
    measures = itemsets.utility.tolist(), itemsets.count.tolist(), itemsets.level.tolist()
    found = dict(zip(itemsets, zip(*measures, strict=True), strict=True))
    assert len(found) == len(itemsets)
    return found
