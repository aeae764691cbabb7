"""The search by sets of rows, for long rows that share few items."""

from contextlib import contextmanager
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import join
from patterns_jit.utility import race, top, transposed
from patterns_jit.utility.cover import Cover
from patterns_jit.utility.leaders import Bar
from patterns_jit.utility.levels import Query, levels_of
from patterns_jit.utility.structures import Goal
from tests.utility import naive
from tests.utility.problems import problems


@contextmanager
def cut_at(cuts):
    """Rows get their chance however short they are, and win a draw."""

    def allowed(lengths, n_columns, max_length):
        return [cut for cut in cuts if cut < min(lengths.max(), n_columns, max_length)]

    with (
        patch.multiple(transposed, _cuts=allowed, _LEAST_SAVING=0),
        patch.object(top, "_PAUSES_IN_PROBE", 0),
    ):
        yield


def scattered(n_rows, n_items, share, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 50, (n_rows, n_items)) * (rng.random((n_rows, n_items)) < share)


def division(db, threshold):
    query = Query(threshold)
    return race.divided(db, next(levels_of(db, query)), query, Runner(), Bar.fixed(threshold))


@settings(max_examples=400)
@given(st.lists(st.integers(-6, 9), min_size=1, max_size=8), st.integers(1, 25), st.data())
def test_the_itemsets_of_a_cover(units, threshold, data):
    nodes = np.arange(len(units), dtype=np.int32)
    fixed = data.draw(st.sets(st.sampled_from(nodes.tolist()), max_size=2))
    rivals = data.draw(st.lists(st.sets(st.sampled_from(nodes.tolist())), max_size=4))
    least, most = sorted(data.draw(st.lists(st.integers(1, 8), min_size=2, max_size=2)))
    expected = {
        frozenset({*fixed, *joined}): utility
        for length in range(least, most + 1)
        for joined in combinations(set(nodes.tolist()) - fixed, length)
        if (utility := sum(units[node] for node in (*fixed, *joined))) >= threshold
        and not any(rival >= {*fixed, *joined} for rival in rivals)
    }
    places = np.array([place for rival in rivals for place in rival], int)
    cover = Cover(nodes, np.array(units), 1, Rows.from_lengths(list(map(len, rivals)), places))
    goal = Goal(threshold, least, most)
    chunks = cover.itemsets(np.array(sorted(fixed), np.int32), goal, Bar(3, 3, threshold))
    rows, values = join(filter(None, chunks), ["utility"])
    found = [frozenset(rows.row(at).tolist()) for at in range(rows.n_rows)]
    assert dict(zip(found, values["utility"].tolist(), strict=True)) == expected
    assert len(found) == len(expected)
    assert rivals or not expected or values["utility"][0] == max(expected.values())


@settings(max_examples=400)
@given(problems(), st.integers(1, 10) | st.integers(1, 120), st.integers(1, 2))
def test_matches_brute_force(problem, threshold, cut):
    db, rows, parents, options = problem
    with cut_at([cut]):
        found = pj.high_utility(db, min_utility=threshold, **options)
    assert naive.measured(found) == naive.high_utility(rows, parents, threshold, **options)


@settings(max_examples=200)
@given(problems(), st.integers(1, 40), st.sampled_from([0, 64]))
def test_top_k_is_the_start_of_the_ranking(problem, k, few_ties):
    db, rows, parents, options = problem
    expected = naive.high_utility(rows, parents, 1, **options)
    with cut_at([1]), patch.object(top, "_FEW_TIES", few_ties):
        found = pj.high_utility(db, top_k=k, **options)
    assert naive.measured(found).items() <= expected.items()
    assert found.utility.tolist() == sorted((u for u, _, _ in expected.values()), reverse=True)[:k]


@pytest.mark.parametrize("seed", range(6))
def test_both_searches_agree_where_rows_win(seed):
    matrix = scattered(12, 110, 0.55, seed) - 60 * scattered(12, 110, 0.01, seed + 9).astype(bool)
    db = pj.Database.from_matrix(np.vstack([matrix, matrix[:2] * (np.arange(110) > 1)]))
    best = pj.high_utility(db, top_k=300)
    least = int(best.utility[-1])
    assert division(db, least)
    found = pj.high_utility(db, min_utility=least)
    with cut_at([]):
        assert naive.measured(found) == naive.measured(pj.high_utility(db, min_utility=least))
    assert best.utility.tolist() == sorted(found.utility.tolist(), reverse=True)[:300]


def test_too_many_sets_of_rows_lead_to_a_higher_cut_or_to_the_usual_search():
    matrix = np.hstack([np.full((14, 2), 300), scattered(14, 12, 0.2)])
    db, rows = pj.Database.from_matrix(matrix), [dict(enumerate(row)) for row in matrix.tolist()]
    expected = naive.pruned([{item: u for item, u in row.items() if u} for row in rows], 1300)
    head_start = property(lambda racer: 0 if isinstance(racer, race._ByRows) else 10**8)
    with patch.object(race._Racer, "cells", head_start):
        for cuts, winner in ([1], None), ([1, 2], 2):
            with cut_at(cuts):
                found = division(db, 1300)
                assert (found and found.short.max_length) == winner
                assert naive.measured(pj.high_utility(db, min_utility=1300)) == expected


def test_the_race_is_given_up_in_time():
    db = pj.Database.from_matrix(scattered(60, 400, 0.7))
    with patch.object(race, "_MOST_CELLS", 10**6):
        assert division(db, 30_000) is None


def test_the_best_of_three_overlapping_rows():
    db = pj.Database.from_transactions([range(50_001), range(30_000, 75_000), range(0, 75_000, 2)])
    found = pj.high_utility(db, top_k=4)
    assert found.utility.tolist() == [50_002, 50_001, 50_000, 50_000]
    assert found.count.tolist()[:2] == [2, 1]
    assert (db.utility(found) == found.utility).all()


def test_countless_itemsets_that_another_row_holds_are_never_listed():
    order = np.arange(1, 101)
    repeated = pj.Database.from_matrix(np.array([[*order, -3000], [*order, 0]]))
    assert pj.high_utility(repeated, top_k=2).utility.tolist() == [10_100, 10_098]
    returned = pj.Database.from_matrix(np.array([[*order, -3000], [*-order, 0]]))
    assert sorted(pj.high_utility(returned, min_utility=2049).utility) == [2049, 2050]


def test_a_few_long_rows_among_many_short_ones():
    long, short = scattered(20, 3000, 0.2), np.zeros((2000, 3000), int)
    short[:, :2] = 5
    found = pj.high_utility(pj.Database.from_matrix(np.vstack([short, long])), top_k=2)
    in_long = long[:, :2].sum(axis=1) @ long[:, :2].all(axis=1)
    assert found.utility.tolist() == [20_000 + in_long, long.sum(axis=1).max()]


@pytest.mark.parametrize("options", [{"min_utility": 99}, {"top_k": 200}])
def test_threads_and_row_order_change_nothing(options):
    rng = np.random.default_rng(0)
    matrix = rng.permuted(np.tile(np.arange(900) < 100, (30, 1)), axis=1)  # all rows tie
    assert division(pj.Database.from_matrix(matrix), 99)
    one = pj.high_utility(pj.Database.from_matrix(matrix), threads=1, **options)
    other = pj.high_utility(pj.Database.from_matrix(matrix[::-1]), threads=3, **options)
    assert len(one) == options.get("top_k", 30 * 101)
    assert np.array_equal(one.rows.indices, other.rows.indices)


@pytest.mark.parametrize("options", [{"min_utility": 2000}, {"top_k": 10**30}])
def test_an_endless_result_is_refused(options):
    db = pj.Database.from_matrix(scattered(5, 500, 0.3))
    with pytest.raises(pj.TooManyResults):
        pj.high_utility(db, max_results=1000, **options)
