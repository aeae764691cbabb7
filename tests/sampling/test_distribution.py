"""Draws against full enumeration. A published successor of this sampler is measurably biased."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import patterns_jit as pj
from patterns_jit.data.rows import offsets
from patterns_jit.sampling.alias_kernels import fill_tables
from patterns_jit.sampling.weights import MEASURES, NothingToDraw
from tests import strategies
from tests.naive import as_dict, at_level
from tests.sampling import naive

ROWS = [
    {"a": 9, "b": 1, "c": 4, "d": 2, "e": 6, "f": 3},
    {"a": 1, "c": 12, "e": 2},
    {},
    {"b": 20},
    {"a": 5, "c": 5},
    {"b": 2, "c": 1, "d": 7, "g": 3},
    {"a": 2, "b": 3, "c": 1, "f": 8, "g": 1},
]
SIGNIFICANCE = 1e-4


def p_value(sampler, weights, n=200_000):
    times = as_dict(sampler.draw(n, seed=1).unique(), "times")
    assert times.keys() <= weights.keys()
    expected = np.array(list(weights.values())) * n / sum(weights.values())
    assert expected.min() > 5
    return chisquare([times.get(itemset, 0) for itemset in weights], expected).pvalue


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("limits", [(1, None), (1, 1), (1, 3), (2, 4), (3, 3), (5, None)])
@pytest.mark.parametrize("containing", [(), ("c",), ("a", "c")])
def test_draws_follow_the_measure(measure, limits, containing):
    options = {"measure": measure, "containing": containing}
    options["min_length"], options["max_length"] = limits
    db = pj.Database.from_transactions(ROWS)
    if len(containing) > (limits[1] or 9):
        with pytest.raises(pj.InputError, match="below the 2 items of containing"):
            pj.Sampler(db, **options)
    elif len(weights := naive.weights(ROWS, **options)) == 1:
        assert set(pj.sample(db, 100, **options)) == set(weights)
    else:
        assert p_value(pj.Sampler(db, **options), weights) > SIGNIFICANCE


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("containing", [(), ("b",)])
@pytest.mark.parametrize("profits", [[3] * 7, [0.25, 0, 1.5, 0, 2, 1, 0.75]])
def test_equal_decimal_and_zero_utilities(measure, containing, profits):
    profits = dict(zip("abcdefg", profits, strict=True))
    db = pj.Database.from_transactions([list(row) for row in ROWS], profits=profits)
    options = {"measure": measure, "max_length": 4, "containing": containing}
    weights = naive.weights([{item: profits[item] for item in row} for row in ROWS], **options)
    sampler = pj.Sampler(db, **options)
    assert p_value(sampler, weights) > SIGNIFICANCE
    assert np.exp(sampler.log_total_weight) == pytest.approx(sum(weights.values()))


@pytest.mark.parametrize("level", [1, 2, 3])
def test_levels_of_a_taxonomy(level):
    parents = {"a": "X", "b": "X", "X": "Y", "c": "Y", "d": "Z", "e": "Z"}
    db = pj.Database.from_transactions(ROWS, taxonomy=parents)
    weights = naive.weights(at_level(ROWS, parents, level), max_length=3)
    assert p_value(pj.Sampler(db, max_length=3, level=level), weights) > SIGNIFICANCE


@pytest.mark.parametrize("table", ["sources", "menus", "leads"])
def test_the_test_notices_a_bias(table):
    sampler = pj.Sampler(pj.Database.from_transactions(ROWS), max_length=4)
    entries = getattr(sampler._drawer.plan, table)
    entries -= entries >> 12 << 8  # each slot keeps its own outcome a sixteenth less often
    assert p_value(sampler, naive.weights(ROWS, max_length=4)) < SIGNIFICANCE


def test_successive_draws_are_independent():
    db = pj.Database.from_transactions([{"a": 1, "b": 2}, {"c": 3}])
    drawn = pj.sample(db, 400_000, max_length=1, seed=0).rows.indices
    chances = np.array([1, 2, 3]) / 6
    pairs = np.bincount(3 * drawn[::2] + drawn[1::2])
    assert chisquare(pairs, np.outer(chances, chances).ravel() * 200_000).pvalue > SIGNIFICANCE


@given(
    strategies.quantity_rows(),
    st.sampled_from(list(MEASURES)),
    st.integers(1, 4),
    st.none() | st.integers(4, 8),
    st.data(),
)
def test_probabilities_equal_the_enumeration(rows, measure, least, most, data):
    db = pj.Database.from_transactions(rows)
    fixed = data.draw(st.lists(st.sampled_from(db.items.tolist()), max_size=2))
    options = {"measure": measure, "min_length": least, "max_length": most, "containing": fixed}
    if not (weights := naive.weights(rows, **options)):
        with pytest.raises(NothingToDraw):
            pj.Sampler(db, **options)
        return
    sampler, itemsets = pj.Sampler(db, **options), list(naive.subsets(db.items.tolist()))
    expected = [weights[itemset] / sum(weights.values()) for itemset in itemsets]
    assert sampler.probability(itemsets) == pytest.approx(expected, rel=1e-12, abs=0)
    assert set(sampler.draw(200, seed=0)) <= weights.keys()


@given(st.lists(st.integers(1, 50), min_size=1, max_size=7), st.integers(1, 7), st.integers(0, 6))
def test_the_closed_form_equals_the_papers_properties(utilities, least, more):
    least, tables = min(least, len(utilities)), naive.Recurrences(utilities)
    db = pj.Database.from_transactions([dict(enumerate(utilities))])
    within = pj.Sampler(db, min_length=least, max_length=least + more)
    assert np.exp(within.log_total_weight) == pytest.approx(tables.weight(least, least + more))
    exactly = pj.Sampler(db, measure="utility", min_length=least, max_length=least)
    assert np.exp(exactly.log_total_weight) == pytest.approx(tables.both(least, 0))
    itemsets = list(combinations(range(len(utilities)), least))
    assert exactly.probability(itemsets) == pytest.approx(list(map(tables.chance, itemsets)))


@given(st.lists(st.lists(st.integers(0, 9) | st.integers(0, 10**15), max_size=40), max_size=4))
def test_alias_tables_hold_the_weights(rows):
    indptr = offsets([len(row) for row in rows])
    weights = np.array([weight for row in rows for weight in row], float)
    entries, totals = np.empty(len(weights), np.int64), np.empty(len(rows))
    fill_tables(indptr, weights, np.empty(40, np.uint32), entries, totals)
    assert totals == pytest.approx(list(map(sum, rows)))
    for row, start in zip(rows, indptr, strict=False):
        table, mask = entries[start : start + len(row)], 2 ** len(row).bit_length() - 1
        if any(row):
            own = (table & ~mask) / 2**63
            chances = (own + np.bincount(table & mask, 1 - own, len(row))) / len(row)
            assert chances == pytest.approx(np.array(row) / sum(row), abs=1e-14)
            assert not chances[np.array(row) == 0].any()
