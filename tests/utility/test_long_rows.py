"""Rows too long for brute force, and the k best where the threshold has far to rise."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from numba import njit

import patterns_jit as pj
from patterns_jit.utility import top
from patterns_jit.utility.long_rows import same_ranks
from tests.utility import naive


def long_rows(seed):
    """A few rows that share most of their heavy items, with some light ones that may lose."""
    rng = np.random.default_rng(seed)
    n_rows, n_heavy = rng.integers(1, 5), rng.integers(42, 80)
    heavy = rng.integers(20, 200, (n_rows, n_heavy)) * (rng.random((n_rows, n_heavy)) > 0.005)
    light = rng.integers(-9, 12, (n_rows, 7)) * (rng.random((n_rows, 7)) > 0.1)
    matrix = np.hstack([heavy, light])
    if seed % 3 == 0:
        matrix[0, 0] = -3000
    matrix = np.repeat(matrix, rng.integers(1, 3, n_rows), axis=0)
    return matrix, [{item: u for item, u in enumerate(row) if u} for row in matrix.tolist()]


@pytest.mark.parametrize("seed", range(24))
def test_long_rows_match_the_plain_search(seed):
    matrix, rows = long_rows(seed)
    db, n_items = pj.Database.from_matrix(matrix), matrix.shape[1]
    limits = [{}, {"max_length": n_items - 6}, {"min_length": n_items - 3}, {}][seed % 4]
    fixed = [5, 6] * (seed % 8 == 3)
    best = pj.high_utility(db, top_k=40, containing=fixed, **limits)
    least = int(best.utility.min()) if len(best) else 1
    expected = naive.pruned(rows, least, containing=fixed, **limits)
    found = pj.high_utility(db, min_utility=least, containing=fixed, **limits)
    assert naive.measured(found) == expected
    assert naive.measured(best).items() <= expected.items()
    assert best.utility.tolist() == sorted(found.utility.tolist(), reverse=True)[:40]


@pytest.mark.parametrize("seed", range(6))
def test_short_itemsets_of_long_rows(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-40, 100, (12, 50)) * (rng.random((12, 50)) < 0.95)
    utilities = []
    for length in range(1, 3 + seed % 2):
        cells = matrix[:, np.array(list(combinations(range(50), length)))]
        utilities += (cells.sum(axis=2) * cells.all(axis=2)).sum(axis=0).tolist()
    best = sorted(utilities, reverse=True)[:30]
    db = pj.Database.from_matrix(matrix)
    assert pj.high_utility(db, top_k=30, max_length=length).utility.tolist() == best
    found = pj.high_utility(db, min_utility=best[-1], max_length=length)
    assert len(found) == sum(utility >= best[-1] for utility in utilities)


def test_rows_that_share_a_fingerprint_are_still_compared():
    same = njit(lambda one, other, places: same_ranks(one, other, places))
    row, places = np.array([3, 1, 2], np.uint32), np.zeros(5, np.uint32)
    for other in [2, 3, 1], [2, 3, 4], [0, 1, 2], [1, 2], [1, 2, 3, 4]:
        assert same(row, np.array(other, np.uint32), places) == (sorted(other) == [1, 2, 3])


def test_the_best_of_a_thousand_equal_items():
    db = pj.Database.from_matrix(np.ones((3, 1000), int))
    assert pj.high_utility(db, top_k=10).utility.tolist() == [3000] + [2997] * 9


def test_one_itemset_of_fifty_thousand_items():
    db = pj.Database.from_matrix(np.ones((2, 50_000), int))
    assert pj.high_utility(db, min_utility=100_000).length.tolist() == [50_000]


def test_the_best_is_found_behind_countless_ties():
    # The pairs of the long row come first in the search, and there are 200 million of them.
    rows = [dict.fromkeys(range(20_000), 2), {20_000: 1, 20_001: 4}]
    found = pj.high_utility(pj.Database.from_transactions(rows), top_k=3, max_length=2)
    assert found.utility.tolist() == [5, 4, 4]


@pytest.mark.parametrize("many", [16, 10**9])
@pytest.mark.parametrize("k", [5, 61, 100, 1831, 2000])
def test_ties_are_cut_the_same_way_on_any_schedule(k, many, monkeypatch):
    db = pj.Database.from_matrix(np.ones((2, 60), int))
    expected = pj.high_utility(db, top_k=k, threads=1)
    assert expected.utility.tolist() == ([120] + [118] * 60 + [116] * 1770 + [114] * 200)[:k]
    monkeypatch.setattr(top, "_PAUSES_IN_PROBE", 1)
    monkeypatch.setattr(top, "_many", lambda _: many)
    with ThreadPoolExecutor(3) as pool:
        for where in {"threads": 3}, {"executor": pool}:
            found = pj.high_utility(db, top_k=k, **where)
            assert len(set(found)) == k
            assert np.array_equal(found.rows.indices, expected.rows.indices)
