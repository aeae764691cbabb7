"""Slow, obvious versions of hiding. Transactions are {label: quantity} or {label: utility}."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

from tests import naive


def utilities(database):
    """A database's transactions as {label: exact utility}."""
    units, decimals = database.amounts
    return _rows(database, [Fraction(amount, 10**decimals) for amount in units.tolist()])


def quantities(database):
    return _rows(database, database.quantity.tolist())


def _rows(database, values):
    cells = list(zip(database.items[database.cells.indices].tolist(), values, strict=True))
    indptr = database.cells.indptr.tolist()
    return [dict(cells[indptr[row] : indptr[row + 1]]) for row in range(len(database))]


def priced(rows, profits):
    return [{item: q * profits[item] for item, q in row.items() if q} for row in rows]


def total(rows):
    return sum(sum(row.values()) for row in rows)


def high(rows, parents, threshold):
    """The multi-level itemsets that reach a positive threshold, with their utilities."""
    found = {}
    depth = max((len(naive.lineage(item, parents)) for row in rows for item in row), default=1)
    for level in range(1, depth + 1):
        sums = Counter()
        for row in naive.at_level(rows, parents, level):
            for itemset in naive.subsets(row):
                sums[itemset] += sum(row[node] for node in itemset)
        found |= {itemset: utility for itemset, utility in sums.items() if utility >= threshold}
    return found


def visible(rows, parents, listed, threshold, supersets):
    """The sensitive itemsets that reach a positive threshold, with their utilities."""
    found = {frozenset(s): naive.utility(rows, parents, s) for s in listed}
    if supersets:
        mined = high(rows, parents, threshold).items()
        found |= {x: u for x, u in mined if any(x >= frozenset(s) for s in listed)}
    return {itemset: utility for itemset, utility in found.items() if utility >= threshold}


def cosine(rows, others):
    a, b = Counter(map(frozenset, rows)), Counter(map(frozenset, others))
    norms = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(a[row] * b[row] for row in a) / norms


def mlhprotector(rows, profits, parents, listed, threshold):
    """The paper's method on positive quantities, continued until each itemset is strictly below."""
    rows = [dict(row) for row in rows]
    for itemset in listed:
        items = sorted(profits)
        leaves = [i for node in itemset for i in items if node in naive.lineage(i, parents)]
        while (utility := naive.utility(priced(rows, profits), parents, itemset)) >= threshold:
            holders = [row for row in rows if naive.count([row], parents, itemset)]
            for leaf in leaves:
                share = Fraction(sum(row.get(leaf, 0) for row in holders) * profits[leaf], utility)
                owed = max(utility - threshold, 1) * share
                while owed > 0:
                    row = max(holders, key=lambda row, leaf=leaf: row.get(leaf, 0))
                    taken = min(row[leaf], math.ceil(owed / profits[leaf]))
                    owed -= taken * profits[leaf]
                    row[leaf] -= taken
                    if not row[leaf]:
                        del row[leaf]
    return rows


def fewest_lost(rows, profits, listed, threshold):
    """The fewest harmless itemsets that any lowering of a flat database loses, by trying all."""
    itemsets = list(high(priced(rows, profits), {}, threshold))
    secret = [itemset in set(map(frozenset, listed)) for itemset in itemsets]
    reachable = {(0,) * len(itemsets)}
    for row in rows:
        plans = product(*(range(quantity + 1) for quantity in row.values()))
        options = priced((dict(zip(row, plan, strict=True)) for plan in plans), profits)
        shares = {
            tuple(sum(map(option.get, x)) if x <= option.keys() else 0 for x in itemsets)
            for option in options
        }
        sums = (zip(old, share, strict=True) for old in reachable for share in shares)
        reachable = {tuple(min(a + b, threshold) for a, b in pairs) for pairs in sums}
        reachable = {
            sums
            for sums in reachable
            if all(u < threshold for u, hide in zip(sums, secret, strict=True) if hide)
        }
    return min(sum(u < threshold for u in sums) for sums in reachable) - sum(secret)


def tiny_problem(rng):
    """Arguments for `fewest_lost`: four transactions of three items, and two itemsets to hide."""
    profits = {item: int(rng.integers(1, 6)) for item in "abcd"}
    baskets = (rng.permutation(list(profits))[:3].tolist() for _ in range(4))
    rows = [{item: int(rng.integers(1, 4)) for item in basket} for basket in baskets]
    found = high(priced(rows, profits), {}, 1)
    threshold = sorted(found.values())[len(found) // 3]
    itemsets = sorted(sorted(x) for x, utility in found.items() if utility >= threshold)
    return rows, profits, [itemsets[at] for at in rng.permutation(len(itemsets))[:2]], threshold
