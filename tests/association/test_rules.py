import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules

import patterns_jit as pj
from patterns_jit.results import collect
from tests import strategies
from tests.association import naive

SHOP = pj.datasets.shop(1000)
SIDES = ["antecedents", "consequents"]


def as_dict(rules, column="confidence"):
    found = {(left, right): value for left, right, value in rules[[*SIDES, column]].values}
    assert len(found) == len(rules)
    return found


def detached(itemsets):
    return pickle.loads(pickle.dumps(itemsets))


@settings(max_examples=300)
@given(
    strategies.baskets().filter(any),
    st.sampled_from(["frequent", "closed", "maximal"]),
    st.sampled_from([0, 0.3, 0.5, 2 / 3, 1]),
    st.data(),
)
def test_rules_equal_all_splits_within_the_limits(baskets, kind, min_confidence, data):
    db = pj.Database.from_transactions(baskets)
    itemsets = getattr(pj, kind)(db, min_count=data.draw(st.integers(1, 3)))
    labels = st.none() | st.lists(st.sampled_from(db.items.tolist()), min_size=1, max_size=12)
    lengths = st.none() | st.integers(1, 3)
    limits = {side: data.draw(labels) for side in SIDES}
    limits |= {f"max_{side[:-1]}_length": data.draw(lengths) for side in SIDES}
    found = pj.rules(itemsets, min_confidence=min_confidence, **limits)
    assert as_dict(found) == naive.rules(baskets, itemsets, min_confidence, *limits.values())


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")
@pytest.mark.parametrize(
    ("db", "min_support"),
    [
        (SHOP, 0.02),
        (pj.datasets.census(500), 0.4),
        (pj.Database.from_transactions([[1, 2, 3], [1, 2], [1]]), 0.1),
    ],
)
def test_mlxtend_takes_our_frame_and_gives_the_same_rules(db, min_support):
    itemsets = pj.frequent(db, min_support=min_support)
    theirs = association_rules(itemsets.to_pandas(), min_threshold=0.3011)
    ours = pj.rules(itemsets, min_confidence=0.3011)
    assert list(ours) == list(theirs)
    assert len(ours) == len(theirs) > 0
    row = {sides: at for at, sides in enumerate(as_dict(theirs))}
    theirs = theirs.iloc[[row[sides] for sides in as_dict(ours)]].reset_index(drop=True)
    pd.testing.assert_frame_equal(ours.drop(columns=SIDES), theirs.drop(columns=SIDES), rtol=1e-9)


def test_rules_from_maximal_itemsets_count_in_the_database():
    db = pj.Database.from_transactions(map(list, ["ab", "ab", "a"]))
    a, b = frozenset("a"), frozenset("b")
    assert as_dict(pj.rules(pj.maximal(db, min_count=1), min_confidence=0)) == {
        (a, b): 2 / 3,
        (b, a): 1,
    }


def test_long_itemsets_are_quick_with_a_short_side():
    maximal = pj.maximal(pj.Database.from_transactions([range(200)] * 2), min_count=1)
    assert len(pj.rules(maximal, max_consequent_length=1)) == 200
    assert len(pj.rules(maximal, max_antecedent_length=1)) == 200
    assert len(pj.rules(maximal, consequents=[3, 4])) == 3
    with pytest.raises(pj.TooManyResults, match=r"max_results=1,000 rules.*max_consequent_length"):
        pj.rules(maximal, max_results=1000)


def test_min_lift():
    itemsets = pj.frequent(SHOP, min_support=0.02)
    every = pj.rules(itemsets, min_confidence=0.2)
    lifted = pj.rules(itemsets, min_confidence=0.2, min_lift=5)
    assert 0 < len(lifted) < len(every)
    assert as_dict(lifted) == as_dict(every[every["lift"] >= 5])


def test_without_a_database_frequent_itemsets_suffice_and_closed_ones_ask_for_it():
    frequent = pj.frequent(SHOP, min_support=0.02)
    pd.testing.assert_frame_equal(pj.rules(detached(frequent)), pj.rules(frequent))
    closed = pj.closed(SHOP, min_support=0.005)
    with pytest.raises(pj.InputError, match="give database="):
        pj.rules(detached(closed))
    assert as_dict(pj.rules(detached(closed), database=SHOP)) == as_dict(pj.rules(closed))


def test_a_loaded_summary_gives_estimates_and_says_so(tmp_path):
    summary = pj.summarize(pj.datasets.census(2000), min_support=0.4, delta=0.05)
    summary.write(tmp_path / "summary.parquet")
    exact = pj.rules(summary, min_confidence=0)
    estimated = pj.rules(pj.load(tmp_path / "summary.parquet"), min_confidence=0)
    assert "estimated" not in exact
    assert estimated["estimated"].all()
    assert estimated["confidence"].max() <= 1
    assert as_dict(estimated) == pytest.approx(as_dict(exact), rel=0.1)


def test_recovered_itemsets_are_estimates_unless_there_is_a_database():
    db = pj.datasets.census(500)
    recovered = detached(pj.summarize(db, min_support=0.5, delta=0.1)).recover()
    assert pj.rules(recovered)["estimated"].all()
    exact = pj.rules(pj.frequent(db, min_support=0.5))
    assert as_dict(pj.rules(recovered, database=db)) == as_dict(exact)


def test_lists_groups_and_repeats():
    found = pj.rules([["cheese", "pasta"], ["pasta", "cheese"]], database=SHOP, min_confidence=0)
    both, cheese, pasta = SHOP.count([["cheese", "pasta"], ["cheese"], ["pasta"]])
    assert sorted(found["confidence"]) == [both / cheese, both / pasta]
    draws = pj.sample(SHOP, 500, max_length=3, seed=0)
    assert as_dict(pj.rules(draws)) == as_dict(pj.rules(draws.unique()))


def test_no_rules_have_the_usual_columns():
    db = pj.Database.from_transactions([["a"], ["b"]])
    for found in (
        pj.rules(pj.frequent(db, min_count=2)),
        pj.rules([["a", "b"]], database=db, min_confidence=0),
    ):
        assert found.shape == (0, 14)
        assert found["lift"].dtype == np.float64


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": 80}, "min_confidence must be a fraction"),
        ({"min_lift": "high"}, "min_lift must be"),
        ({"consequents": "mlik"}, "unknown label"),
        ({"max_antecedent_length": 0}, "max_antecedent_length must be"),
        ({"database": [["milk"]]}, "expected a Database"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pj.InputError, match=message):
        pj.rules(pj.frequent(SHOP, min_support=0.1), **options)


@pytest.mark.parametrize("rows", [[range(5000)], [range(at, at + 500) for at in range(100)]])
def test_long_sides_are_refused_before_they_fill_the_memory(rows, monkeypatch):
    monkeypatch.setattr(collect, "free_memory", lambda: 2**27)
    found = pj.maximal(pj.Database.from_transactions(rows), min_count=1)
    tracemalloc.start()
    try:
        with pytest.raises(pj.TooManyResults, match="shorter itemsets"):
            pj.rules(found, max_consequent_length=1)
        assert tracemalloc.get_traced_memory()[1] < 2**27
    finally:
        tracemalloc.stop()
