import pickle
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patterns_jit import Database, high_utility
from patterns_jit.data.thresholds import count_threshold, utility_threshold
from tests import naive
from tests.strategies import quantity_rows, taxonomies


def cells(db):
    units = db.amounts.value(db.amounts.units).tolist()
    labels = db.items[db.cells.indices].tolist()
    spans = zip(db.cells.indptr, db.cells.indptr[1:], strict=False)
    return [dict(zip(labels[a:b], units[a:b], strict=True)) for a, b in spans]


@given(quantity_rows(least=-3, most=3), st.data())
def test_levels_counts_and_utilities_match_the_definitions(rows, data):
    parents = data.draw(taxonomies(rows))
    db = Database.from_transactions(rows, taxonomy=parents)
    for depth in range(1, db.taxonomy.n_levels + 1):
        level = db.at_level(depth)
        assert cells(level) == naive.at_level(rows, parents, depth)
        assert cells(level.at_level(1)) == naive.at_level(rows, parents, 1)
        itemsets = list(naive.subsets(level.items.tolist()[:5]))
        assert db.count(itemsets).tolist() == [naive.count(rows, parents, s) for s in itemsets]
        assert db.utility(itemsets).tolist() == [naive.utility(rows, parents, s) for s in itemsets]


def test_rare_and_common_columns_intersect():
    rng = np.random.default_rng(0)
    chances = [0.9, 0.5, 0.02, 0.003, 0.003]
    rows = [{i: int(rng.integers(1, 9)) for i, p in enumerate(chances) if rng.random() < p}
            for _ in range(3000)]  # fmt: skip
    rows[1500] = dict.fromkeys(range(5), 2)
    db, itemsets = Database.from_transactions(rows), list(naive.subsets(range(5)))
    assert db.count(itemsets).tolist() == [naive.count(rows, {}, s) for s in itemsets]
    assert db.utility(itemsets).tolist() == [naive.utility(rows, {}, s) for s in itemsets]


def test_repeats_add_up_and_empty_rows_count():
    db = Database.from_transactions([["a", "a", "b"], [], {"b": 0, "a": 3}])
    assert cells(db) == [{"a": 2, "b": 1}, {}, {"a": 3}]


def test_money_adds_up_exactly():
    db = Database.from_transactions([["a"], ["b"]], profits={"a": 0.1, "b": 0.2})
    assert db.total_utility == 0.3
    assert utility_threshold(db, None, 0.3) == db.amounts.units.sum()


def test_weights_with_many_digits_keep_nine_decimals():
    db = Database.from_transactions([{"a": 1 / 3, "b": 2.0}])
    assert cells(db) == [{"a": 0.333333333, "b": 2.0}]


@pytest.mark.parametrize("largest", [0.01, 21474836.46, 21474836.48, -21474836.49, 1e12 + 0.25])
@pytest.mark.parametrize("profits", [None, {"a": 1, "b": 3}])
def test_fractional_quantities_add_up_exactly_at_any_size(largest, profits):
    rows = [{"b": 0.5}] * 20_000 + [{"a": largest}] * 2
    db = Database.from_transactions(rows, profits=profits)
    assert db.utility([["a"], ["b"]]).tolist() == [2 * largest, 30_000 if profits else 10_000]
    assert high_utility(db, top_k=1).utility[0] == max(db.utility([["a"], ["b"]]))


def test_sums_that_would_wrap_are_refused():
    with pytest.raises(ValueError, match="too large"):
        Database.from_transactions([{"a": 2**40}] * 4, profits={"a": 2**21}).utility([["a"]])


@pytest.mark.parametrize(("n", "support", "count"), [(100, 0.07, 7), (7, 5 / 7, 5), (3, 1, 3)])
def test_count_thresholds_are_exact(n, support, count):
    assert count_threshold(n, support, None) == count


@pytest.mark.parametrize("support", [0, 5, float("nan"), "0.1", True])
def test_a_bad_support_points_to_min_count(support):
    with pytest.raises(ValueError, match="min_count"):
        count_threshold(10, support, None)


def test_an_item_that_is_also_a_parent_keeps_its_cells():
    db = Database.from_transactions([{1: 2}, {9: 3}], taxonomy={9: 1, 1: 6})
    assert db.utility([[1], ["group=1"], [6]]).tolist() == [2, 5, 5]
    assert cells(db.at_level(3)) == [{1: 2}, {9: 3}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"taxonomy": {"a": "X", "X": "Y", "Y": "X"}}, "cycle.*'X', 'Y'"),
        ({"taxonomy": {"X": "a"}}, "child to parent"),
        ({"profits": {"a": 1}}, "no entry for 'b'"),
        ({"profits": {"a": 1, "b": "2"}}, "must be numbers"),
    ],
)
def test_bad_tables_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        Database.from_transactions([["a", "b"]], **options)


@pytest.mark.parametrize(
    ("itemsets", "message"),
    [
        ([["teas"]], "unknown label: 'teas'; did you mean 'tea'"),
        (["tea"], "lists of lists"),
        ([[]], "at least one"),
        ([["tea", "drinks"]], "its group"),
    ],
)
def test_bad_queries_name_the_cause(itemsets, message):
    with pytest.raises(ValueError, match=message):
        Database.from_transactions([["tea"]], taxonomy={"tea": "drinks"}).utility(itemsets)


def test_a_database_cannot_be_changed_and_pickles():
    db = Database.from_transactions([{"a": 2, "b": -1}], profits={"a": 3, "b": 1})
    with pytest.raises(ValueError, match="read-only"):
        db.quantities.data[0] = 5
    assert cells(pickle.loads(pickle.dumps(db))) == [{"a": 6, "b": -1}]
    assert cells(db.positive()) == [{"a": 6}]


def test_the_order_of_a_taxonomy_does_not_change_what_is_mined():
    def mined(edges):
        db = Database.from_transactions([["a", "b", "c"], ["a", "c"]], taxonomy=dict(edges))
        found = high_utility(db, min_utility=2)
        return list(zip(found, found.utility, found.level, strict=True))

    results = [mined(edges) for edges in permutations(["aX", "bX", "XY", "cY"])]
    assert ({"X", "c"}, 5, 2) in results[0] and all(result == results[0] for result in results)


@pytest.mark.parametrize("profit", [None, 1, 3])
def test_narrow_amounts_do_not_wrap_when_they_are_added(profit):
    big, each = 2**31 - 1, profit or 1
    db = Database.from_transactions(
        [{"a": big, "b": big}] * 3,
        profits=profit and dict.fromkeys("ab", profit),
        taxonomy=dict.fromkeys("ab", "G"),
    )
    assert db.total_utility == db.at_level(1).total_utility == 6 * big * each
    assert db.utility([["G"], ["a", "b"]]).tolist() == [6 * big * each] * 2
    assert high_utility(db, top_k=2).utility.tolist() == [6 * big * each] * 2


def test_groups_are_indexed_only_when_asked_about():
    db = Database.from_transactions([{"a": 2, "b": 3}, {"b": 1}], taxonomy={"a": "X", "b": "X"})
    assert db.utility([["a", "b"]]).tolist() == [5]
    assert db.covers.transactions.n_rows == db.n_items
    assert db.utility([["X"], ["b"]]).tolist() == [6, 4]
    assert high_utility(db, top_k=1).transform(db).toarray().tolist() == [[True], [True]]
