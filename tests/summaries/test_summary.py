import math
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.summaries import supersets
from tests.naive import as_dict, subsets
from tests.strategies import ITEMS, baskets
from tests.summaries import naive

METHODS = ["exact", "cfi2tcfi", "minetcfi"]
DELTAS = st.sampled_from([0, 0.05, 0.2, 0.25, 0.3, 0.5, 0.9, 1])
QUERIES = list(subsets(ITEMS))


def summarize(rows, **options):
    return pj.summarize(pj.Database.from_transactions(map(list, rows)), **options)


def check_answers(summary, queries, count):
    frequent = count >= summary.min_count
    estimate, (lower, upper) = summary.estimate(queries), summary.bounds(queries)
    assert (np.isnan(estimate) != frequent).all()
    assert ((lower <= count) & (count <= upper)).all()
    assert ((lower <= estimate) & (estimate <= upper))[frequent].all()
    assert (lower[frequent] >= summary.min_count).all()
    assert (upper[~frequent] < summary.min_count).all()


def assert_same_answers(summary, other, queries):
    np.testing.assert_array_equal(other.estimate(queries), summary.estimate(queries))
    np.testing.assert_array_equal(other.bounds(queries), summary.bounds(queries))


def sparse_rows(seed):
    """So many rows and items that both the data and its summary have columns without bits."""
    rng = np.random.default_rng(seed)
    bundles = [rng.zipf(1.2, rng.integers(1, 6)) % 900 for _ in range(2500)]
    picks = rng.integers(len(bundles), size=6000)
    return [{*bundles[pick][rng.random(len(bundles[pick])) < 0.85].tolist()} for pick in picks]


@pytest.mark.parametrize("method", METHODS)
@given(rows=baskets(max_rows=30), min_count=st.integers(1, 4), delta=DELTAS)
def test_bounds_hold_and_only_frequent_itemsets_have_estimates(method, rows, min_count, delta):
    summary = summarize(rows, min_count=min_count, delta=delta, method=method)
    counts = naive.counts(rows)
    check_answers(summary, QUERIES, np.array([counts[query] for query in QUERIES]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("delta", [0.1, 0.4])
def test_bounds_hold_on_dense_data(method, delta):
    db = pj.datasets.census(700, 12)
    summary = pj.summarize(db, min_support=0.2, delta=delta, method=method)
    queries = pj.frequent(db, min_support=0.15)
    check_answers(summary, queries, queries.count)


@pytest.mark.parametrize("method", METHODS)
def test_bounds_hold_on_sparse_data_in_many_pieces(method, monkeypatch):
    monkeypatch.setattr(supersets, "_QUERIES_PER_PIECE", 500)
    rows = sparse_rows(0)
    counts = naive.counts(rows)
    summary = summarize(rows, min_count=2, delta=0.3, method=method)
    check_answers(summary, list(counts), np.array(list(counts.values())))


@given(baskets(max_rows=30), st.integers(1, 3), DELTAS)
def test_bounds_are_at_least_as_tight_as_the_supersets_allow(rows, min_count, delta):
    summary = summarize(rows, min_count=min_count, delta=delta)
    kept, frequent = as_dict(summary, "count"), list(naive.frequent(rows, min_count))
    for itemset, lower, upper in zip(frequent, *summary.bounds(frequent), strict=True):
        above = [(len(other - itemset), kept[other]) for other in kept if other >= itemset]
        assert lower >= max(count for _, count in above)
        if delta < 1:
            assert upper <= max(count / (1 - delta) ** gap for gap, count in above) + 1e-6
        if len(itemset) == 1 or min(above)[0] <= 1:
            assert lower == upper


def test_items_that_go_missing_together_are_accounted_for():
    summary = summarize(["abcde"] * 100 + ["ab"] * 4 + ["a"] * 2, min_count=50)
    assert list(summary) == [set("abcde")]
    assert summary.estimate([["a", "b"], ["a", "c"]]).tolist() == [104, 100]


def test_error_is_small_on_dense_data():
    db = pj.datasets.census()
    frequent = pj.frequent(db, min_support=0.3)
    estimate = pj.summarize(db, min_support=0.3).estimate(frequent)
    assert np.abs(estimate / frequent.count - 1).mean() < 0.003


@pytest.mark.parametrize("method", METHODS)
@given(rows=baskets(), min_count=st.integers(1, 3), delta=DELTAS)
def test_recover_gives_each_frequent_itemset_with_its_estimate(method, rows, min_count, delta):
    summary = summarize(rows, min_count=min_count, delta=delta, method=method)
    recovered = as_dict(summary.recover(), "count")
    assert recovered.keys() == naive.frequent(rows, min_count).keys()
    assert list(recovered.values()) == summary.estimate(list(recovered)).tolist()


def test_recover_takes_limits():
    summary = summarize(["abcd", "abcd", "ab"], min_count=2)
    found = summary.recover(min_length=2, max_length=2, containing=["a"])
    assert as_dict(found, "count") == {frozenset("ab"): 3, frozenset("ac"): 2, frozenset("ad"): 2}
    assert len(summary.recover(max_results=15)) == 15
    with pytest.raises(pj.TooManyResults, match="max_results=14"):
        summary.recover(max_results=14)


def test_long_itemsets_are_bounded_but_too_many_to_recover():
    rows = [range(100)] * 50 + [range(2, 100), range(70)]
    summary = summarize(rows, min_count=10)
    queries = [range(5, 60), range(80), range(99), range(101)]
    check_answers(summary, queries, np.array([52, 50, 50, 0]))
    with pytest.raises(pj.TooManyResults, match="max_results"):
        summary.recover()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("min_support", [0.3, 1])
def test_answers_survive_writing_and_pickling(method, min_support, tmp_path):
    db = pj.datasets.census(400, 10)
    queries = pj.frequent(db, min_support=0.25)
    summary = pj.summarize(db, min_support=min_support, delta=0.1, method=method)
    unpickled = pickle.loads(pickle.dumps(summary))
    summary.write(tmp_path / "first.parquet")
    pj.load(tmp_path / "first.parquet").write(tmp_path / "second.parquet")
    for copy in unpickled, pj.load(tmp_path / "second.parquet"):
        assert copy.database is None
        assert (copy.min_count, copy.delta, copy.method) == (summary.min_count, 0.1, method)
        assert_same_answers(summary, copy, queries)
        assert as_dict(copy.recover(), "count") == as_dict(summary.recover(), "count")


def test_answers_do_not_depend_on_the_order_of_rows_or_on_threads():
    db = pj.datasets.census(600, 12)
    matrix = db.quantities[np.random.default_rng(0).permutation(len(db))]
    shuffled = pj.Database.from_matrix(matrix, items=db.items)
    assert_same_answers(
        pj.summarize(db, min_support=0.2, delta=0.2, threads=1),
        pj.summarize(shuffled, min_support=0.2, delta=0.2, threads=3),
        pj.frequent(db, min_support=0.2),
    )


def test_unknown_labels_are_infrequent_and_repeats_count_once():
    summary = summarize(["ab", "ab", "c"], min_count=2)
    queries = [["a", "never"], ["c"], ["b", "a", "b"], ["a", "b"]]
    np.testing.assert_array_equal(summary.estimate(queries), [math.nan, math.nan, 2, 2])
    np.testing.assert_array_equal(summary.bounds(queries), [[0, 0, 2, 2], [1, 1, 2, 2]])
    assert summary.estimate([]).shape == (0,)


def test_a_group_is_refused_rather_than_called_infrequent(tmp_path):
    db = pj.Database.from_transactions([["tea"], ["tea"]], taxonomy={"tea": "drinks"})
    summary = pj.summarize(db, min_count=1)
    summary.write(tmp_path / "summary.parquet")
    for copy in summary, pj.load(tmp_path / "summary.parquet"):
        with pytest.raises(pj.InputError, match="groups like 'drinks'"):
            copy.estimate([["drinks"]])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [{"min_length": 2}, {"max_length": 1}, {"containing": ["c"]}])
def test_a_limited_result_is_filtered_and_gives_no_answers(method, limit):
    rows = ["ab", "ab", "abd", "c", "c"]
    found = summarize(rows, min_count=2, method=method, **limit)
    assert list(found) == [set("ab") if "min_length" in limit else set("c")]
    assert not isinstance(found, pj.Summary)


@pytest.mark.parametrize(
    "damage",
    [
        lambda table: table.slice(1),
        lambda table: table.drop_columns("groups"),
        lambda table: table.set_column(0, "itemsets", pa.array([["a", "a"], ["c", "d"]])),
    ],
)
def test_a_file_that_another_tool_has_cut_is_refused(damage, tmp_path):
    path = tmp_path / "summary.parquet"
    summarize(["ab", "cd"], min_count=1).write(path)
    table, metadata = damage(pq.read_table(path)), pq.read_metadata(path).metadata
    pq.write_table(
        table.replace_schema_metadata({b"patterns_jit": metadata[b"patterns_jit"]}), path
    )
    with pytest.raises(pj.InputError, match=r"of the summary are missing|repeats a label"):
        pj.load(path)


def test_short_names_mean_what_they_mean_to_the_database(tmp_path):
    table = pd.DataFrame({"id": [1, 2], "item": ["tea", "tea"], "aisle": ["drinks", "drinks"]})
    db = pj.Database.from_table(table, transaction="id", item="item", taxonomy=["aisle"])
    pj.summarize(db.at_level(1), min_count=1).write(tmp_path / "aisles.parquet")
    assert pj.load(tmp_path / "aisles.parquet").estimate([["drinks"]]).tolist() == [2]
    with pytest.raises(pj.InputError, match="aisle=drinks"):
        pj.summarize(db, min_count=1).estimate([["drinks"]])


def test_a_selection_gives_no_answers():
    assert type(summarize(["ab", "c"], min_count=1)[:1]) is pj.Itemsets
