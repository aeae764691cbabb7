"""The definitions, applied to every itemset."""

from collections import Counter

from tests.naive import subsets


def frequent(rows, min_count):
    counts = Counter(itemset for row in rows for itemset in subsets(set(row)))
    return {itemset: count for itemset, count in counts.items() if count >= min_count}


def tolerance_closed(rows, min_count, delta):
    counts = frequent(rows, min_count)
    absorbed = {
        smaller
        for itemset, count in counts.items()
        for smaller in (itemset - {item} for item in itemset)
        if smaller and (counts[smaller] - count) / counts[smaller] <= delta
    }
    return {itemset: count for itemset, count in counts.items() if itemset not in absorbed}


def tolerance_closed_when_wide(rows, min_count, delta):
    """The same from the intersections of the rows, for few rows of any length."""
    rows, closed = [frozenset(row) for row in rows], set()
    for row in rows:
        closed |= {row} | {row & other for other in closed}
    found = {}
    for itemset in filter(None, closed):
        cover = [row for row in rows if itemset <= row]
        best = max(Counter(item for row in cover for item in row - itemset).values(), default=0)
        absorbed = best >= min_count and (len(cover) - best) / len(cover) <= delta
        if len(cover) >= min_count and not absorbed:
            found[itemset] = len(cover)
    return found


def limited(found, min_length=1, max_length=None, containing=()):
    return {
        itemset: count
        for itemset, count in found.items()
        if min_length <= len(itemset) <= (max_length or len(itemset)) and set(containing) <= itemset
    }
