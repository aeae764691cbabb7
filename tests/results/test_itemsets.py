import gc
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.data.rows import Rows
from tests import strategies
from tests.naive import as_dict

SHOP = pj.datasets.shop(1000)


@pytest.fixture(scope="module")
def found():
    return pj.frequent(SHOP, min_support=0.02)


def of(*baskets):
    return pj.maximal(pj.Database.from_transactions(baskets), min_count=1)


def test_indexing(found):
    sets = list(found)
    assert [found[0], found[-1]] == [sets[0], sets[-1]]
    assert list(found[9:2:-3]) == sets[9:2:-3]
    assert list(found[[4, -1, 4]]) == [sets[4], sets[-1], sets[4]]
    assert list(found[found.length == 2]) == [itemset for itemset in sets if len(itemset) == 2]
    assert len(found[[]]) == 0
    with pytest.raises(IndexError):
        found[len(found)]
    with pytest.raises(TypeError, match="to_pandas"):
        found["support"]


def test_sorting_is_stable(found):
    counts = as_dict(found, "count")
    assert list(found.sort()) == sorted(counts, key=lambda itemset: -counts[itemset])
    assert list(found.sort("length", ascending=True)) == sorted(counts, key=len)
    assert as_dict(found.sort("support"), "count") == counts
    with pytest.raises(pj.InputError, match="'support', 'count', 'length'"):
        found.sort("utility")


def test_filters(found):
    kept = found.filter(
        min_length=3, max_length=4, containing=["pasta", "basil"], excluding="onions"
    )
    assert list(kept) == [
        s for s in found if 3 <= len(s) <= 4 and s >= {"pasta", "basil"} and "onions" not in s
    ]
    assert len(kept) > 0
    with pytest.raises(pj.InputError, match="did you mean 'pasta'"):
        found.filter(containing="pastas")


def test_unique_adds_up_earlier_times(found):
    unique = found[[2, 1, 1, 0, 1, 0]].unique()
    assert (list(unique), unique.times.tolist()) == ([found[1], found[0], found[2]], [3, 2, 1])
    assert unique[[0, 2, 0]].unique().times.tolist() == [6, 1]


def test_frames(found):
    frame, polars = found.to_pandas(), found.to_polars()
    assert list(frame) == polars.columns == ["itemsets", "support", "count"]
    expected = [found[position] for position in range(len(found))]
    assert frame["itemsets"].tolist() == list(map(frozenset, polars["itemsets"])) == expected
    assert frame["count"].tolist() == polars["count"].to_list() == found.count.tolist()
    frame.loc[0, "count"] = -1
    assert found.count[0] > 0
    assert gc.isenabled()
    assert found[:0].to_pandas().shape == found[:0].to_polars().shape == (0, 3)
    assert of([7, 40]).to_polars()["itemsets"].to_list() == [[7, 40]]
    assert of([7, "tea"]).to_polars()["itemsets"].to_list() == [["7", "tea"]]


def test_pickling_leaves_the_transactions_behind(found):
    copy = pickle.loads(pickle.dumps(found))
    assert as_dict(copy, "support") == as_dict(found, "support")
    assert copy.database is None
    with pytest.raises(pj.InputError, match="no transactions"):
        copy.transactions(0)


def test_transactions_are_the_users_ids_or_row_numbers():
    lines = pd.DataFrame({"receipt": ["x", "x", "y", "z", "z"], "item": list("abaab")})
    closed = pj.closed(
        pj.Database.from_table(lines, transaction="receipt", item="item"), min_count=1
    )
    assert closed.sort().transactions(1).tolist() == ["x", "z"]
    assert closed.transactions(["a"]).tolist() == ["x", "y", "z"]
    assert of([1], [], [1, 2]).transactions([1]).tolist() == [0, 2]


@given(strategies.baskets().filter(any), strategies.baskets(), st.sampled_from([0, 600]))
def test_transform_marks_the_transactions_that_hold_each_itemset(first, second, padding):
    second = second + [["z"]] * padding  # makes the other items rare, which changes their index
    closed = pj.closed(pj.Database.from_transactions(first), min_count=1)
    features, sets = closed.transform(pj.Database.from_transactions(second)), list(closed)
    assert (features.format, features.shape) == ("csr", (len(second), len(closed)))
    assert features.toarray().tolist() == [[s <= set(row) for s in sets] for row in second]


def test_transform_feeds_scikit_learn(found):
    from sklearn.tree import DecisionTreeClassifier

    features = found.transform(SHOP)
    target = features[:, [5]].toarray().ravel()
    assert DecisionTreeClassifier().fit(features, target).score(features, target) == 1


def test_ten_million_rows_print_as_a_short_table():
    n = 10_000_000
    rows = Rows(np.arange(n + 1), np.zeros(n, np.int32))
    count = {"count": np.broadcast_to(1234, n)}
    many = pj.Itemsets(rows, np.array([5]), count, kind="frequent", n_transactions=100_000)
    lines = repr(many).splitlines()
    assert lines[:3] == [
        "10,000,000 frequent itemsets from 100,000 transactions",
        "   support  count  itemset",
        "0   0.0123  1,234  {5}",
    ]
    assert lines[12:] == ["... and 9,999,990 more"]
    assert many._repr_html_().count("<tr>") == 11
    assert repr(many[:0]) == "0 frequent itemsets from 100,000 transactions"


def test_labels_stay_text_and_long_itemsets_are_cut():
    odd = of(["<b>x</b>", "\x1b[31m\n"])
    assert repr(odd).endswith(r"{\x1b[31m\x0a, <b>x</b>}")
    assert "&lt;b&gt;x&lt;/b&gt;" in odd._repr_html_()
    assert repr(of(range(1000))).endswith("17, +982 more}")
    assert max(map(len, repr(of(["x" * 500, "y"])).splitlines())) < 110


@given(strategies.baskets(), st.sets(st.integers(0, 9), max_size=4))
def test_in_takes_any_collection_of_labels(baskets, itemset):
    closed = pj.closed(pj.Database.from_transactions(baskets), min_count=1)
    assert (itemset in closed) == ([*itemset] * 2 in closed) == (itemset in set(closed))
    assert {*itemset, "unknown"} not in closed
