import pickle
from collections import Counter
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patterns_jit import Database, InputError
from tests.formats import naive

LIBRARIES = [pd.DataFrame, pl.DataFrame, pa.table]
PRICED = {"transaction": "id", "item": "sku", "quantity": "n", "profit": "price"}
LINES = {
    "line": [1, 2, 1, 3],
    "price": [2.5, 1.0, 2.5, 3.0],
    "sku": ["tea", "jam", "tea", "tea"],
    "id": ["B7", "B7", "A1", "B7"],
    "n": [3, 2, 4, 1],
    "aisle": ["hot", None, None, "hot"],
    "shop": ["north", "north", "south", "north"],
}
RECEIPTS = st.lists(
    st.tuples(st.integers(0, 3), st.sampled_from("abc"), st.integers(-2, 3), st.integers(0, 300)),
    min_size=1,
)


@given(RECEIPTS)
def test_lines_add_up_and_come_back(lines):
    expected = {}
    for receipt, sku, n, cents in lines:
        expected.setdefault(receipt, Counter())[sku] += n * cents
    frame = pd.DataFrame(lines, columns=["id", "sku", "n", "price"])
    db = Database.from_table(frame.assign(price=frame.price / 100), **PRICED)
    found = [{sku: value for sku, value in row.items() if value} for row in naive.utilities(db)]
    assert found == [{sku: c / 100 for sku, c in row.items() if c} for row in expected.values()]
    again = Database.from_table(db.to_table(), **PRICED)
    for cells in (naive.utilities, naive.quantities):
        assert cells(again) == list(filter(None, cells(db)))


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_lowered_table_comes_back_in_its_own_form(library):
    db = Database.from_table(library(LINES), **PRICED, taxonomy=["Aisle"], keep=["shop"])
    table = db.lowered(np.array([0, 2]), np.array([0, 1])).to_table()
    assert type(table) is type(library(LINES))
    assert list(pa.table(table).to_pydict().items()) == [
        ("price", [2.625, 2.5]),
        ("sku", ["tea", "tea"]),
        ("id", ["B7", "A1"]),
        ("n", [4, 1]),
        ("aisle", ["hot", "hot"]),
        ("shop", ["north", "south"]),
    ]


def test_line_totals_are_recomputed_and_types_are_kept():
    frame = pd.DataFrame(
        {"id": [5], "sku": pd.Categorical(["a"]), "n": np.uint8([4]), "sum": [8.0]}
    )
    db = Database.from_table(frame, transaction="id", item="sku", quantity="n", utility="sum")
    expected = frame.assign(n=np.uint8([1]), sum=2.0)
    pd.testing.assert_frame_equal(db.lowered(np.array([0]), np.array([1])).to_table(), expected)


def test_without_quantities_each_line_is_a_unit():
    frame = pd.DataFrame({"id": [1, 1, 2], "sku": ["a", "a", 7], "price": [2, 2, 5]})
    for columns in ({}, {"profit": "price"}):
        db = Database.from_table(frame, transaction="id", item="sku", **columns)
        assert naive.quantities(db) == [{"a": 2}, {7: 1}]
        pd.testing.assert_frame_equal(db.to_table(), frame[["id", "sku", *columns.values()]])


def test_ids_that_are_python_objects():
    def read(ids):
        frame = pd.DataFrame({"id": pd.Series(ids, dtype=object), "sku": list("abcd")})
        return naive.quantities(Database.from_table(frame, transaction="id", item="sku"))

    assert read(["x", "x", 7, "x"]) == [{"a": 1, "b": 1, "d": 1}, {"c": 1}]
    for gap in (None, np.nan, pd.NA):
        with pytest.raises(InputError, match="row 2"):
            read(["x", "x", gap, gap])


def test_typed_columns_of_other_libraries():
    frame = pl.DataFrame(
        {"id": [1, 2], "sku": ["b", "a"], "n": [1, 2], "price": [Decimal("0.1"), Decimal("0.1")]}
    ).cast({"sku": pl.Categorical})
    db = Database.from_table(frame, **PRICED)
    assert (db.total_utility, db.to_table()["sku"].to_list()) == (0.3, ["b", "a"])


def test_a_hierarchy_with_gaps_and_shared_names_loses_no_cell():
    paths = [
        ("ham", "ham", "food"),
        ("ham", None, None),
        ("nuts", "other", "food"),
        ("nuts", "other", "tools"),
        ("rye", "", "food"),
        ("pen", None, None),
    ]
    frame = pd.DataFrame(paths, columns=["sku", "aisle", "floor"]).assign(id=1)
    db = Database.from_table(frame, transaction="id", item="sku", taxonomy=["aisle", "floor"])
    assert naive.quantities(db.at_level(1)) == [{"pen": 1, "floor=food": 4, "floor=tools": 1}]
    assert naive.quantities(db.at_level(2))[0].keys() == {
        *["pen", "rye", "aisle=ham"],
        *["aisle=other (floor=food)", "aisle=other (floor=tools)"],
    }
    assert db.utility([["ham"], ["food"]]).tolist() == [2, 4]
    for label in ("other", "aisle=other", "nuts"):
        with pytest.raises(InputError, match=r"ambiguous.*floor=food.*floor=tools"):
            db.count([[label]])
    assert sorted(db.to_table().sku) == sorted(frame.sku)
    assert db.at_level(1).to_table().columns.tolist() == ["sku", "id"]


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"sku": ["a", "b", None, "c"]}, {}, "row 2: column 'sku' has no value"),
        ({"id": [1.0, np.nan, 1.0, 2.0]}, {}, "row 1: column 'id' has no value"),
        ({"n": [1, None, 1, 1]}, {}, "row 1: column 'n' has no value"),
        ({"price": ["1", "2", "3", "4"]}, {}, "column 'price' must be numbers"),
        ({"sku": [["a"]] * 4}, {}, "from_transactions"),
        ({"n": [2**40] * 4, "price": [2**40] * 4}, {}, "too large"),
        ({}, {"item": "product"}, "no column named 'product'"),
        ({}, {"utility": "line"}, "not both"),
        ({}, {"keep": ["n"]}, "only once"),
    ],
)
def test_bad_tables_name_the_cause(library, change, options, message):
    with pytest.raises(InputError, match=message):
        Database.from_table(library(LINES | change), **PRICED | options)


@pytest.mark.parametrize("library", LIBRARIES)
def test_each_value_of_a_record_is_an_item(library):
    db = Database.from_categorical(library({"b": ["x", "", None], "a": [1, 0, None]}))
    assert naive.quantities(db) == [{"a=1": 1, "b=x": 1}, {"a=0": 1}, {}]


def test_a_label_that_pandas_read_both_as_a_number_and_as_text_is_one_label():
    frame = pd.DataFrame({"id": [7, "7", "C8"], "sku": [10, "x", "10"]})
    db = Database.from_table(frame, transaction="id", item="sku")
    assert (len(db), db.count([[10], [10, "x"]]).tolist()) == (2, [2, 1])


def test_categories_do_not_name_what_was_removed():
    frame = pd.DataFrame({"id": [1, 2], "sku": ["secret", "tea"]}, dtype="category")
    db = Database.from_table(frame, transaction="id", item="sku")
    table = db.lowered(np.array([0]), np.array([0])).to_table()
    assert [table[name].cat.categories.tolist() for name in table] == [[2], ["tea"]]


def test_one_column_of_groups_needs_a_list():
    frame = pd.DataFrame({"id": [1], "sku": ["tea"], "aisle": ["drinks"]})
    with pytest.raises(InputError, match="in a list"):
        Database.from_table(frame, transaction="id", item="sku", taxonomy="aisle")


def test_a_pickle_holds_nothing_that_was_kept_for_a_removed_cell():
    frame = pd.DataFrame({"id": [1, 1, 2], "sku": ["a", "b", "a"], "note": ["secret", "x", "y"]})
    db = Database.from_table(frame, transaction="id", item="sku", keep="note")
    saved = pickle.dumps(db.lowered(np.array([0]), np.array([0])))
    assert b"secret" not in saved and pickle.loads(saved).to_table().note.tolist() == ["x", "y"]


@pytest.mark.parametrize("kind", [object, int])
@pytest.mark.parametrize("order", ["together", "in two halves", "shuffled"])
def test_the_lines_of_many_transactions_may_come_in_any_order(kind, order):
    random = np.random.default_rng(0)
    ids = {
        "together": np.repeat(random.permutation(300), 10),
        "in two halves": np.tile(np.repeat(random.permutation(300), 5), 2),
        "shuffled": random.integers(300, size=3000),
    }[order]
    frame = pd.DataFrame({"id": ids, "sku": random.integers(20, size=3000)}).astype(kind)
    frame["units"], frame["price"] = random.integers(1, 9, (2, 3000))
    db = Database.from_table(frame, transaction="id", item="sku", quantity="units", profit="price")
    expected = {id: Counter() for id in ids}
    for id, sku, units, price in frame.to_numpy():
        expected[id][sku] += units * price
    assert naive.utilities(db) == list(expected.values())
