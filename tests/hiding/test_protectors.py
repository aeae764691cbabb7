import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from tests import strategies
from tests.hiding import naive

PROFITS = {"A": 2, "B": 1, "C": 2, "D": 1, "E": 2}
PARENTS = {"A": "X", "B": "X", "X": "Y", "C": "Y", "D": "Z", "E": "Z"}
SENSITIVE = [["X", "E", "D", "C"], ["X", "E"], ["Z"]]

# Tables 1, 7 and 10 of Nguyen, Duong, Mai and Vo (2025, CC BY), but for a slip in the last's T7.
TABLES = """
A3 C7          | A3 C7          | A3 C7
A7 C2 D3 E5    | A6 C2 D3 E5    | A4 C2 D1 E2
A8 B3 C6 D8 E9 | A4 B3 C2 D4 E3 | A5 B2 C6 D4 E5
B4 C5 D3 E7    | B2 C5 D3 E3    | B2 C5 D1 E5
A9 D9          | A9 D5          | A9 D7
A3 C4 E4       | A3 C4 E4       | A3 C4 E4
B7 C7 E8       | B6 C7 E6       | B7 C7 E8
C2 D4          | C2 D4          | C2 D3
C8 D3 E7       | C8 D3 E7       | C8 D2 E7
A4 C7 D9       | A4 C7 D9       | A4 C7 D7
"""


def table(column):
    rows = (line.split("|")[column].split() for line in TABLES.strip().splitlines())
    return [{cell[0]: int(cell[1:]) for cell in row} for row in rows]


@pytest.fixture
def example():
    return pj.Database.from_transactions(table(0), profits=PROFITS, taxonomy=PARENTS)


@pytest.mark.parametrize(("method", "column"), [("mlhprotector", 1), ("fmlhprotector", 2)])
def test_the_worked_example(example, method, column):
    hidden = pj.hide(example, SENSITIVE, min_utility=88, method=method, supersets=False)
    assert naive.quantities(hidden.database) == table(column)


def test_members_without_an_order_go_by_their_first_leaves(example):
    options = {"min_utility": 88, "method": "fmlhprotector", "supersets": False}
    unordered = pj.hide(example, [set("EDCX")], **options).edits
    assert unordered.equals(pj.hide(example, [list("XCDE")], **options).edits)
    assert not unordered.equals(pj.hide(example, [list("EDCX")], **options).edits)


@pytest.mark.parametrize("method", ["mlhprotector", "fmlhprotector", "least-damage"])
def test_a_superset_shows_the_secret_unless_it_is_hidden_too(example, method):
    hidden = pj.hide(example, [["X", "E"]], min_utility=88, method=method, supersets=False)
    assert hidden.database.utility([["X", "E", "C"]])[0] >= 88
    hidden = pj.hide(example, [["X", "E"]], min_utility=88, method=method)
    assert hidden.database.utility([["X", "E", "C"]])[0] < 88


@given(strategies.quantity_rows(), st.integers(1, 80), st.data())
def test_mlhprotector_follows_its_formulas(rows, threshold, data):
    parents = data.draw(strategies.taxonomies(rows))
    profits = {item: data.draw(st.integers(1, 5)) for item in strategies.ITEMS}
    found = sorted(map(sorted, naive.high(naive.priced(rows, profits), parents, 1)))
    listed = data.draw(st.lists(st.sampled_from(found), min_size=1, max_size=3))
    db = pj.Database.from_transactions(rows, profits=profits, taxonomy=parents)
    hidden = pj.hide(db, listed, min_utility=threshold, method="mlhprotector", supersets=False)
    expected = naive.mlhprotector(rows, profits, parents, listed, threshold)
    assert naive.quantities(hidden.database) == expected


def test_fmlhprotector_removes_items_only_when_allowed():
    db = pj.Database.from_transactions([{"a": 2, "b": 1}] * 5)
    with pytest.raises(pj.InputError, match=r"\['a', 'b'\].*keep_items=False"):
        pj.hide(db, [["a", "b"]], min_utility=10, method="fmlhprotector")
    hidden = pj.hide(db, [["a", "b"]], min_utility=10, method="fmlhprotector", keep_items=False)
    assert hidden.database.utility([["a", "b"]])[0] < 10
