from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import patterns_jit as pj
from tests import strategies
from tests.naive import at_level
from tests.utility import naive
from tests.utility.problems import priced, problems

PAPER_ROWS = [
    {pair[0]: int(pair[1]) for pair in row.split()}
    for row in [
        *["A3 C7", "A7 C2 D3 E5", "A8 B3 C6 D8 E9", "B4 C5 D3 E7", "A9 D9"],
        *["A3 C4 E4", "B7 C7 E8", "C2 D4", "C8 D3 E7", "A4 C7 D9"],
    ]
]
PAPER = pj.Database.from_transactions(
    PAPER_ROWS,
    profits={"A": 2, "B": 1, "C": 2, "D": 1, "E": 2},
    taxonomy={"A": "X", "B": "X", "X": "Y", "C": "Y", "D": "Z", "E": "Z"},
)


def utilities(found):
    return {itemset: measures[0] for itemset, measures in naive.measured(found).items()}


def table(text):
    return {frozenset(name): int(value) for name, value in map(str.split, text.split(","))}


def test_the_papers_table_4():
    same_depth = table(
        "Z 119, Y 178, ZY 277, C 96, DC 90, EC 144, EDC 115, XC 140, XD 95, XE 116, XDC 108, "
        "XEC 164, XED 93, XEDC 119"
    )
    assert utilities(pj.high_utility(PAPER, min_utility=88, same_depth=True)) == same_depth
    mixed = table("AC 102, ACD 88, ACE 96, BCE 98")
    assert utilities(pj.high_utility(PAPER, min_utility=88)) == same_depth | mixed


@settings(max_examples=400)
@given(problems(), st.integers(1, 10) | st.integers(1, 120))
def test_matches_brute_force(problem, threshold):
    db, rows, parents, options = problem
    found = pj.high_utility(db, min_utility=threshold, **options)
    assert naive.measured(found) == naive.high_utility(rows, parents, threshold, **options)


@settings(max_examples=150)
@given(problems(), st.integers(1, 40))
def test_top_k_is_the_start_of_the_ranking(problem, k):
    db, rows, parents, options = problem
    expected = naive.high_utility(rows, parents, 1, **options)
    found = pj.high_utility(db, top_k=k, **options)
    assert naive.measured(found).items() <= expected.items()
    assert found.utility.tolist() == sorted((u for u, _, _ in expected.values()), reverse=True)[:k]


@given(problems(), st.integers(1, 40), st.data())
def test_a_rolled_up_database_is_mined_like_its_level(problem, threshold, data):
    db, rows, parents, _ = problem
    depth = data.draw(st.integers(1, naive.n_levels(rows, parents)))
    expected = naive.high_utility(at_level(rows, parents, depth), {}, threshold)
    found = pj.high_utility(db.at_level(depth), min_utility=threshold, levels=depth)
    assert utilities(found) == {itemset: measures[0] for itemset, measures in expected.items()}


@given(
    strategies.quantity_rows(), st.lists(st.integers(-99, 999), min_size=7, max_size=7), st.data()
)
def test_money_is_exact_at_the_threshold(rows, cents, data):
    profits = dict(zip(strategies.ITEMS, cents, strict=True))
    everything = naive.high_utility(priced(rows, profits), {}, 1)
    threshold = data.draw(st.sampled_from([1, *sorted(u for u, _, _ in everything.values())]))
    db = pj.Database.from_transactions(rows, profits={i: c / 100 for i, c in profits.items()})
    expected = {s: u / 100 for s, (u, _, _) in everything.items() if u >= threshold}
    assert utilities(pj.high_utility(db, min_utility=threshold / 100)) == expected


def test_a_tenth_and_two_tenths_reach_three_tenths():
    db = pj.Database.from_transactions([["a", "b"]], profits={"a": 0.1, "b": 0.2})
    assert utilities(pj.high_utility(db, min_utility=0.3)) == {frozenset("ab"): 0.3}
    assert len(pj.high_utility(db, min_utility=0.3000001)) == 0


@pytest.mark.parametrize("scale", [1e-12, 1, 1e6])
def test_weights_with_many_digits_keep_nine(scale):
    weights = np.random.default_rng(0).random((30, 6)) * scale
    found = pj.high_utility(pj.Database.from_matrix(weights), min_utility=1e-3 * scale)
    assert len(found) == 63
    for itemset, utility in zip(found, found.utility, strict=True):
        exact = sum(map(Fraction, weights[:, list(itemset)].flat))
        assert abs(utility - exact) <= 30 * len(itemset) * 0.5e-9 * scale


@given(strategies.quantity_rows(least=-9, max_rows=4), st.sampled_from([None, 2, 3]))
def test_sums_near_the_limit_do_not_wrap(rows, max_length):
    unit = (2**62 - 2**12) // sum(abs(quantity) for row in rows for quantity in row.values())
    profits = dict.fromkeys(strategies.ITEMS, unit)
    db = pj.Database.from_transactions(rows, profits=profits)
    expected = naive.high_utility(priced(rows, profits), {}, unit, max_length=max_length)
    assert naive.measured(pj.high_utility(db, min_utility=unit, max_length=max_length)) == expected


def test_sums_past_the_limit_are_refused():
    with pytest.raises(pj.InputError, match="too large"):
        db = pj.Database.from_transactions([{"a": 3}, {"a": 3}], profits={"a": 2**61})
        pj.high_utility(db, min_utility=1)


def test_an_item_that_is_also_a_parent_loses_no_cell():
    db = pj.Database.from_transactions([{"a": 1, "b": 2}, {"a": 4}], taxonomy={"b": "a"})
    expected = {("group=a",): 7, ("a",): 5, ("b",): 2, ("a", "b"): 3}
    found = utilities(pj.high_utility(db, min_utility=1))
    assert found == {frozenset(members): utility for members, utility in expected.items()}


@pytest.mark.parametrize("rows", [[], [[]], [["a"], []]])
@pytest.mark.parametrize("options", [{"min_utility": 5}, {"top_k": 1, "min_length": 10**30}])
def test_an_empty_result_has_the_usual_columns(rows, options):
    db = pj.Database.from_transactions(rows)
    for found in [pj.high_utility(db, **options), *pj.iter_high_utility(db, **options)]:
        assert len(found) == 0
        assert set(found.to_pandas()) == {"itemsets", "support", "utility", "count", "level"}
    assert len(list(pj.iter_high_utility(db, **options))) == 1


def test_rows_wider_than_a_word():
    rng = np.random.default_rng(1)
    matrix = np.repeat(rng.integers(-2, 9, (4, 80)) * (rng.random((4, 80)) < 0.9), 2, axis=0)
    expected = {}
    for length in (1, 2, 3):
        members = np.array(list(combinations(range(80), length)))
        cells = matrix[:, members]
        totals = (cells.sum(axis=2) * cells.all(axis=2)).sum(axis=0)
        high = totals >= 60
        expected |= dict(zip(map(frozenset, members[high].tolist()), totals[high], strict=True))
    found = pj.high_utility(pj.Database.from_matrix(matrix), min_utility=60, max_length=3)
    assert utilities(found) == expected


def test_long_baskets_cost_what_their_results_cost():
    db = pj.Database.from_transactions([range(100)] * 2)
    assert len(pj.high_utility(db, min_utility=2 * 98)) == 1 + 100 + comb(100, 2)
    assert len(pj.high_utility(db, min_utility=1, min_length=99)) == 101
    assert len(pj.high_utility(db, min_utility=21, max_length=10)) == 0
    assert len(pj.high_utility(db, min_utility=1, containing=range(95))) == 32
    assert pj.high_utility(db, top_k=3).utility.tolist() == [200, 198, 198]
    assert pj.high_utility(db, top_k=3, max_length=10).utility.tolist() == [20, 20, 20]


def test_max_results_raises_and_never_truncates():
    assert len(pj.high_utility(PAPER, min_utility=88, max_results=18)) == 18
    for options in [{"min_utility": 88}, {"top_k": 18}]:
        with pytest.raises(pj.TooManyResults, match="max_results=17"):
            pj.high_utility(PAPER, max_results=17, **options)
        with pytest.raises(pj.TooManyResults, match="max_results=17"):
            list(pj.iter_high_utility(PAPER, max_results=17, **options))


@pytest.mark.parametrize("miner", ["high_utility", "iter_high_utility"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"top_k": 3, "min_share": 0.1}, "exactly one"),
        ({"top_k": 0}, "top_k"),
        ({"min_share": 5}, "min_utility"),
        ({"min_utility": 0}, "above 0"),
        ({"top_k": 3, "levels": [1, 4]}, "no level 4"),
        ({"top_k": 3, "levels": []}, "levels"),
        ({"top_k": 3, "levels": "all"}, "level"),
        ({"top_k": 3, "min_length": 3, "max_length": 2}, "max_length"),
        ({"top_k": 3, "containing": "Q"}, "unknown label"),
        ({"top_k": 3, "containing": ["A", "Y"]}, "its group"),
        ({"top_k": 3, "max_results": -1}, "max_results"),
        ({"top_k": 3, "threads": 0}, "threads"),
    ],
)
def test_bad_options_are_refused_at_the_call(miner, options, message):
    with pytest.raises(pj.InputError, match=message):
        getattr(pj, miner)(PAPER, **options)


def test_a_share_of_a_loss_is_refused():
    db = pj.Database.from_transactions([{"a": 1, "b": -2}])
    with pytest.raises(pj.InputError, match="positive total"):
        pj.high_utility(db, min_share=0.5)
