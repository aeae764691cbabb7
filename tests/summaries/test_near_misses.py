import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.engine.runner import Runner
from patterns_jit.summaries.near_misses import near_misses
from tests.strategies import baskets
from tests.summaries import naive


def found_misses(rows, itemsets, delta):
    """For each itemset, {what transactions lack: how many}."""
    db = pj.Database.from_transactions(rows)
    members = db.taxonomy.index.itemsets(itemsets)
    alone, groups, together = near_misses(db, members, db.count(itemsets), delta, Runner())
    for position in range(members.n_rows):
        span = slice(*members.indptr[position : position + 2])
        labels = db.items[members.row(position)]
        found = {frozenset([label]): n for label, n in zip(labels, alone[span], strict=True)}
        for group, n in enumerate(together[span]):
            found[frozenset(labels[groups[span] >> group & 1 > 0])] = n
        yield {part: n for part, n in found.items() if n}


@given(baskets(max_rows=25), st.integers(1, 8), st.sampled_from([0, 0.2, 0.5]))
def test_keeps_single_misses_and_the_best_groups_of_loose_members(rows, copies, delta):
    rows *= copies
    itemsets = list(naive.tolerance_closed(rows, 1, delta))
    for itemset, found in zip(itemsets, found_misses(rows, itemsets, delta), strict=True):
        lacking = naive.lacking(rows, itemset)
        slack = lacking[frozenset()] * delta / (1 - delta)
        loose = {item for item in itemset if lacking[frozenset([item])] <= slack}
        assert all(lacking[part] == n for part, n in found.items())
        assert {p for p in found if len(p) == 1} == {p for p in lacking if len(p) == 1}
        worth = [n / 2 ** len(p) for p, n in lacking.items() if len(p) > 1 and p <= loose]
        kept = [n / 2 ** len(p) for p, n in found.items() if len(p) > 1]
        assert sorted(kept) == sorted(worth)[-len(itemset) :]


def test_members_too_rare_for_bits_are_counted():
    rng = np.random.default_rng(0)
    rows = [[*np.flatnonzero(rng.random(4) < 0.7).tolist()] for _ in range(30_000)]
    for row in rows[:110]:
        row += (4 + np.flatnonzero(rng.random(3) < 0.8)).tolist()
    itemsets = [frozenset(items) for items in ([0, 4], [4, 5, 6], [0, 1, 2, 5, 6], [0, 1, 2])]
    results = list(found_misses(rows, itemsets, 0.9))
    for itemset, found in zip(itemsets, results, strict=True):
        lacking = naive.lacking(rows, itemset)
        assert all(lacking[part] == n for part, n in found.items())
        assert {part for part in found if len(part) == 1} == {frozenset([i]) for i in itemset}
    assert frozenset([1, 2]) in results[2] or frozenset([0, 1]) in results[2]
