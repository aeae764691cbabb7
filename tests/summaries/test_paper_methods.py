import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.summaries import minetcfi
from tests.naive import as_dict
from tests.strategies import baskets
from tests.summaries import naive
from tests.summaries.test_summary import DELTAS, METHODS, summarize

PAPER_METHODS = ["cfi2tcfi", "minetcfi"]
FIGURE_1 = ["abcd"] * 100 + ["abd", "abc"] * 3 + ["acd"] * 4 + ["bcd"] * 7 + ["ac"]
FIGURE_1 += ["bd"] * 20 + ["b"] * 6


def words(itemsets):
    return {"".join(sorted(itemset)) for itemset in itemsets}


def recorded(summary, name):
    """For each itemset, the record at each number of items fewer, from 1 on."""
    values = np.split(summary.saved_parts()[1][name], summary.rows.indptr[1:-1])
    return {itemset: values[position].tolist() for position, itemset in enumerate(summary)}


def check_against_naive(method, rows, min_count, delta):
    summary = summarize(rows, min_count=min_count, delta=delta, method=method)
    kept, extensions = getattr(naive, method)(rows, min_count, delta)
    assert as_dict(summary, "count") == kept
    for itemset, values in recorded(summary, "extension").items():
        expected = [extensions[itemset].get(gap + 1, 1) for gap in range(len(itemset))]
        assert values == pytest.approx(expected)


@given(baskets(max_rows=25), st.integers(1, 4), DELTAS)
def test_exact_method_is_definition_1(rows, min_count, delta):
    summary = summarize(rows, min_count=min_count, delta=delta)
    assert as_dict(summary, "count") == naive.tolerance_closed(rows, min_count, delta)


@pytest.mark.parametrize("method", PAPER_METHODS)
@given(rows=baskets(max_rows=25), min_count=st.integers(1, 4), delta=DELTAS)
def test_matches_the_printed_algorithm(method, rows, min_count, delta):
    check_against_naive(method, rows, min_count, delta)


@pytest.mark.parametrize("method", PAPER_METHODS)
@pytest.mark.parametrize("delta", [0.1, 0.2, 0.35])
def test_matches_on_dense_rows_however_often_it_is_resumed(method, delta, monkeypatch):
    monkeypatch.setattr(minetcfi, "_BUDGET", 1)
    rng = np.random.default_rng(1)
    rows = [np.flatnonzero(row).tolist() for row in rng.random((90, 9)) < np.linspace(0.5, 0.97, 9)]
    check_against_naive(method, rows, 12, delta)


@pytest.mark.parametrize("method", METHODS)
def test_example_2(method):
    def found(delta):
        return words(summarize(FIGURE_1, min_count=1, delta=delta, method=method))

    assert found(0.04) == {"b", "bd", "bcd", "abcd"}
    assert found(0.07) == {"bd", "abcd"}
    assert found(1) == {"abcd"}
    assert len(found(0)) == 15


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_examples_3_and_4(method):
    summary = summarize(FIGURE_1, min_count=1, delta=0.04, method=method)
    extension = recorded(summary, "extension")
    assert np.round(extension[frozenset("abcd")][:3], 2).tolist() == [1.03, 1.07, 1.11]
    # bc, cd and c go to bcd.
    assert extension[frozenset("bcd")][:2] == pytest.approx([110.5 / 107, 115 / 107])
    estimates = summary.estimate(map(list, ["abc", "abd", "acd", "ab", "ac", "ad", "a"]))
    assert estimates.round().tolist() == [103, 103, 103, 107, 107, 107, 111]


def test_example_7():
    # At 0.07, abcd takes in c itself, and never sees bc, cd or bcd.
    summary = summarize(FIGURE_1, min_count=1, delta=0.07, method="minetcfi")
    assert recorded(summary, "extension")[frozenset("abcd")][:3] == pytest.approx(
        [1.03, 1.07, 1.13]
    )
    assert recorded(summary, "ceiling")[frozenset("abcd")][:2] == [111, 111]
    assert "bcd" in words(summarize(FIGURE_1, min_count=1, delta=0.04, method="minetcfi"))


def test_cfi2tcfi_as_printed_is_not_exact():
    rows = ["bcd", "d", "ab"]
    assert "d" in words(summarize(rows, min_count=1, delta=0.3))
    assert "d" not in words(summarize(rows, min_count=1, delta=0.3, method="cfi2tcfi"))


def test_minetcfi_keeps_an_itemset_whose_tree_branches():
    rows = ["ya", "yb", "a", "a", "b", "b"]
    assert "y" in words(summarize(rows, min_count=1, method="minetcfi"))


def test_minetcfi_widens_its_bounds_where_pruning_voids_lemma_3():
    db = pj.datasets.census(700, 12)
    summary = pj.summarize(db, min_support=0.1, delta=0.2, method="minetcfi")
    frequent = pj.frequent(db, min_support=0.1)
    assert (summary.bounds(frequent)[1] >= frequent.count).all()
    settings, records = summary.saved_parts()
    by_lemma = pj.Summary.from_saved(
        summary, settings, {**records, "ceiling": records["ceiling"] * 0}
    )
    assert (by_lemma.bounds(frequent)[1] < frequent.count).any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("fall", "count"), [(7, 100), (1, 3), (5, 7)])
def test_a_fall_of_exactly_delta_is_tolerated(method, fall, count):
    rows = ["ab"] * (count - fall) + ["a"] * fall
    assert words(summarize(rows, min_count=1, delta=fall / count, method=method)) == {"ab"}


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_result_does_not_depend_on_threads(method):
    db = pj.datasets.census(20_000, 10)
    one, many = (pj.summarize(db, min_support=0.2, method=method, threads=n) for n in (1, 3))
    assert list(one) == list(many)


@pytest.mark.parametrize("method", METHODS)
def test_max_results_counts_the_summary(method):
    assert len(summarize(FIGURE_1, min_count=1, delta=0.04, method=method, max_results=4)) == 4
    with pytest.raises(pj.TooManyResults, match="max_results=3"):
        summarize(FIGURE_1, min_count=1, delta=0.04, method=method, max_results=3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("option", [{"delta": 1.5}, {"min_length": 0}, {"containing": "z"}])
def test_bad_options_are_named(method, option):
    with pytest.raises(pj.InputError, match=r"delta|min_length|'z'"):
        summarize(FIGURE_1, min_count=1, method=method, **option)
