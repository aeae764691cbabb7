import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.hiding.hide import METHODS
from tests import strategies
from tests.hiding import naive
from tests.naive import lineage

every_method = pytest.mark.parametrize("method", METHODS)


@st.composite
def databases(draw):
    """With returns or without, and priced by item or by cell, in whole or decimal money."""
    rows = draw(strategies.quantity_rows(least=draw(st.sampled_from([1, 1, -4])), max_rows=7))
    parents = draw(strategies.taxonomies(rows))
    prices = st.sampled_from(draw(st.sampled_from([[1, 2, 5], [0.1, 0.25, 1.1], [-2, 0, 1, 3]])))
    if draw(st.booleans()):
        profits = {item: draw(prices) for item in strategies.ITEMS}
        part = draw(st.sampled_from([1, 1, 2.5]))
        rows = [{item: quantity / part for item, quantity in row.items()} for row in rows]
        return pj.Database.from_transactions(rows, profits=profits, taxonomy=parents), parents
    lines = [(at, item, q, draw(prices)) for at, row in enumerate(rows) for item, q in row.items()]
    lines += [(at, item, 1, draw(prices)) for at, item, q, _ in lines[::3] if q > 0]
    frame = pd.DataFrame(lines, columns=["id", "item", "n", "price"])
    columns = {"transaction": "id", "item": "item", "quantity": "n", "profit": "price"}
    return pj.Database.from_table(frame, taxonomy=parents, **columns), parents


@st.composite
def secrets(draw, db, parents):
    """Itemsets that some transaction holds, with members from any levels."""
    listed = []
    for _ in range(draw(st.integers(1, 3))):
        row = draw(st.sampled_from([sorted(row) for row in naive.quantities(db) if row]))
        items = draw(st.lists(st.sampled_from(row), min_size=1, max_size=3))
        nodes = {draw(st.sampled_from(lineage(item, parents)[::-1])) for item in items}
        listed.append([n for n in sorted(nodes) if nodes.isdisjoint(lineage(n, parents)[:-1])])
    return listed


@every_method
@settings(max_examples=120)
@given(databases(), st.data())
def test_the_promise_holds_against_a_recount(method, case, data):
    db, parents = case
    listed = data.draw(secrets(db, parents))
    supersets, keep = data.draw(st.booleans()), data.draw(st.sampled_from([False, False, True]))
    margin = data.draw(st.sampled_from(["0", "0", "0.1", "0.5"]))
    share = data.draw(st.sampled_from([None, None, "0.125", "0.25", "0.5"]))
    amount = data.draw(st.sampled_from(["0.3", "2", "7.5", "12", "30"]))
    before, old = naive.utilities(db), naive.quantities(db)
    assume(not share or naive.total(before) > 0)

    def shown(rows):
        threshold = Fraction(share) * naive.total(rows) if share else Fraction(amount)
        ceiling = max(threshold * (1 - Fraction(margin)), Fraction(1, 10**9))
        return naive.visible(rows, parents, listed, ceiling, supersets)

    options = {"min_share": float(share)} if share else {"min_utility": float(amount)}
    options |= {"supersets": supersets, "margin": float(margin), "keep_items": keep}
    try:
        hidden = pj.hide(db, listed, method=method, **options)
    except pj.InputError as error:
        assert keep and "keep_items" in str(error)
        if not share:  # then nothing does better than taking all that may be taken
            lowerable = np.flatnonzero((db.quantity > 0) & (db.amounts.units > 0))
            least = (db.quantity[lowerable] + 1 - np.ceil(db.quantity[lowerable])).round(6)
            assert shown(naive.utilities(db.lowered(lowerable, least)))
        return
    assert not shown(naive.utilities(hidden.database))
    assert (naive.utilities(db), naive.quantities(db)) == (before, old)
    assert shown(before) or hidden.edits.empty

    changes = []
    for at, (row, new) in enumerate(zip(old, naive.quantities(hidden.database), strict=True)):
        assert new.keys() == row.keys() if keep else new.keys() <= row.keys()
        for item, quantity in row.items():
            if (left := new.get(item, 0)) != quantity:
                assert before[at][item] > 0 and 0 <= left < quantity
                assert item not in new or (left > 0 and round(quantity - left, 9) % 1 == 0)
                changes.append((item, quantity, left))
    assert list(hidden.edits.iloc[:, 1:].itertuples(index=False, name=None)) == changes


@every_method
def test_an_itemset_at_the_threshold_ends_below_it(method):
    db = pj.Database.from_transactions([{"a": 2}, {"a": 1}], profits={"a": 0.1})
    hidden = pj.hide(db, [["a"]], min_utility=0.3, method=method)
    assert hidden.database.utility([["a"]]).tolist() == [0.2]


@every_method
def test_a_superset_that_reaches_only_the_recipients_threshold(method):
    db = pj.Database.from_transactions([{"a": 60}, {"a": 1, "b": 24}, {"c": 15}])
    assert db.utility([["a", "b"]])[0] < 0.3 * db.total_utility
    result = pj.hide(db, [["a"]], min_share=0.3, method=method).database
    assert (result.utility([["a"], ["a", "b"]]) < 0.3 * result.total_utility).all()


@pytest.mark.parametrize("method", ["least-damage", "mlhprotector"])
def test_a_superset_that_rises_when_a_transaction_with_a_return_leaves_it(method):
    rows = [{"a": 30, "b": -90}, {"a": 1, "b": 20}]
    result = pj.hide(pj.Database.from_transactions(rows), [["a"]], min_utility=2, method=method)
    assert not naive.visible(naive.utilities(result.database), {}, [["a"]], 2, True)


@pytest.mark.parametrize("method", ["least-damage", "mlhprotector"])
def test_a_threshold_that_falls_as_fast_as_the_itemset(method):
    db = pj.Database.from_transactions([{"a": 10**12}])
    assert pj.hide(db, [["a"]], min_share=1, method=method).database.total_utility == 0


@every_method
def test_amounts_beyond_the_precision_of_floats(method):
    db = pj.Database.from_transactions([{"a": 10**9 + 7}] * 3, profits={"a": 10**9 + 9})
    hidden = pj.hide(db, [["a"]], min_utility=10**18 + 1, method=method)
    assert 0.999e18 < hidden.database.utility([["a"]])[0] <= 10**18


@every_method
@pytest.mark.parametrize(
    ("name", "format"), [("a.txt", "spmf-utility"), ("a.txt", "quantities"), ("a.csv", "table")]
)
def test_the_promise_holds_in_a_written_file(tmp_path, method, name, format):
    profits = {"a": 0.35, "b": 1.2, "c": 0.5}
    rows = [{"a": 9, "b": 4}, {"a": 7, "b": 8, "c": 3}, {"a": 2, "c": 30}, {"b": 1}]
    db = pj.Database.from_transactions(rows, profits=profits)
    hidden = pj.hide(db, [["a", "b"]], min_share=0.2, method=method)
    hidden.database.write(tmp_path / name, format=format)
    columns = {"transaction": "transaction", "item": "item", "utility": "utility"}
    options = {"table": columns, "quantities": {"profits": profits}}.get(format, {})
    again = naive.utilities(pj.read(tmp_path / name, format=format, **options))
    assert naive.total(again) == naive.total(naive.utilities(hidden.database))
    assert not naive.visible(again, {}, [["a", "b"]], naive.total(again) / 5, True)


@every_method
def test_more_supersets_than_could_ever_be_listed(method):
    db = pj.Database.from_transactions([dict.fromkeys(range(40), 2)] * 3)
    hidden = pj.hide(db, [[0]], min_utility=100, method=method, keep_items=False)
    assert not pj.high_utility(hidden.database, min_utility=100, containing=[0])


def test_edits_name_the_users_transactions():
    frame = pd.DataFrame({"bill": ["x9", "x9", "k2"], "what": list("aba"), "n": [9, 1, 1]})
    db = pj.Database.from_table(frame, transaction="bill", item="what", quantity="n")
    edits = pj.hide(db, [["a", "b"]], min_utility=8, method="fmlhprotector").edits
    assert edits.to_dict("records") == [
        {"transaction": "x9", "item": "a", "old_quantity": 9, "new_quantity": 6}
    ]


def test_an_itemset_that_is_already_below_is_reported():
    db = pj.Database.from_transactions([{"a": 9, "b": 1}, {"c": 2}])
    hidden = pickle.loads(pickle.dumps(pj.hide(db, [["a"], ["c"]], min_utility=5)))
    assert list(hidden.already_hidden) == [{"c"}]
    assert "already below the threshold: 1 (['c'])" in repr(hidden)


@every_method
def test_sensitive_itemsets_in_every_form(method):
    db = pj.Database.from_transactions([{"a": 9, "b": 5}, {"a": 3, "c": 8}])
    mined = pj.high_utility(db, min_utility=10, min_length=2)
    for sensitive in mined, set(mined), iter(list(mined)), mined.to_pandas()["itemsets"]:
        result = pj.hide(db, sensitive, min_utility=10, method=method).database
        assert (result.utility(mined) < 10).all()
    assert pj.hide(db, [], min_utility=10, method=method).edits.empty


@pytest.mark.parametrize(
    ("sensitive", "options", "message"),
    [
        ([["tea"], ["mikl"]], {}, "unknown label: 'mikl'"),
        (["tea"], {}, "lists of lists"),
        ({"tea"}, {}, "lists of lists"),
        ([[]], {}, "at least one item"),
        ([["tea", "drinks"]], {}, "its group"),
        ([["tea"]], {"min_share": 0.5}, "exactly one"),
        ([["tea"]], {"margin": 1}, "margin"),
        ([["tea"]], {"method": "best"}, "method"),
    ],
)
def test_bad_input(sensitive, options, message):
    db = pj.Database.from_transactions([["tea", "milk"]], taxonomy={"tea": "drinks"})
    with pytest.raises(pj.InputError, match=message):
        pj.hide(db, sensitive, min_utility=1, **options)


def test_a_stuck_itemset_is_refused_before_the_threshold_is_chased_down(monkeypatch):
    db = pj.Database.from_transactions([{"a": 1}] * 50 + [{"b": 900}])
    monkeypatch.setattr(type(db), "lowered", lambda *_: pytest.fail("a result was built"))
    with pytest.raises(pj.InputError, match=r"1 sensitive.*'a'.*keep_items"):
        pj.hide(db, [["a"], ["b"]], min_share=0.05, method="fmlhprotector")


@pytest.mark.parametrize("option", [{"supersets": None}, {"supersets": "no"}, {"keep_items": "no"}])
def test_a_switch_must_be_true_or_false(option):
    with pytest.raises(pj.InputError, match="True or False"):
        pj.hide(pj.Database.from_transactions([["a"]]), [["a"]], min_utility=1, **option)


@every_method
@pytest.mark.parametrize("quantity", [127, 128, 2**31, 127.5])
def test_quantities_of_every_width(method, quantity):
    db = pj.Database.from_transactions([{"a": quantity}] * 2)
    assert pj.hide(db, [["a"]], min_utility=3.5, method=method).database.total_utility < 3.5


@pytest.mark.parametrize("method", ["mlhprotector", "fmlhprotector"])
def test_dropping_hidden_itemsets_by_a_joint_count_changes_no_edit(monkeypatch, method):
    db = pj.datasets.shop(300)
    found = pj.high_utility(db, top_k=200, min_length=2)
    options = {"min_utility": found.utility.min(), "keep_items": False, "supersets": False}
    edits = pj.hide(db, found, method=method, **options).edits
    monkeypatch.setattr("patterns_jit.hiding.protectors._ROWS_PER_LOOK", -np.inf)
    assert len(edits) and edits.equals(pj.hide(db, found, method=method, **options).edits)


@every_method
@pytest.mark.parametrize("room", [1, 10**6])
def test_supersets_of_many_itemsets_in_one_search_or_in_several(monkeypatch, method, room):
    monkeypatch.setattr("patterns_jit.hiding.secrets._MOST_IN_ONE_SEARCH", room)
    db = pj.datasets.shop(300)
    found = pj.high_utility(db, top_k=300)
    listed, threshold = found.filter(max_length=2)[::10], found.utility.min()
    result = pj.hide(db, listed, min_utility=threshold, method=method, keep_items=False).database
    left = list(pj.high_utility(result, min_utility=threshold))
    assert len(listed) > 2 and left
    assert not [itemset for itemset in left for secret in listed if secret <= itemset]


@pytest.mark.parametrize("format", ["fimi", "baskets"])
@pytest.mark.parametrize("share", [0.05, 0.3])
def test_a_format_that_would_show_the_secret_is_refused(tmp_path, format, share):
    db = pj.Database.from_transactions([{1: 1, 2: 1}, {1: 1, 2: 1}, {3: 50}, {1: 1, 2: 1, 4: 9}])
    result = pj.hide(db, [[1, 2]], min_share=share, supersets=False).database
    with pytest.raises(pj.InputError, match="sanitized"):
        result.write(tmp_path / "out.txt", format=format)
    assert not list(tmp_path.iterdir())


@every_method
def test_a_price_stays_though_it_has_more_decimals_than_any_line_total(method):
    lines = pd.DataFrame({"id": [1, 2], "item": "screw", "n": [1000, 2000], "price": 0.035})
    db = pj.Database.from_table(lines, transaction="id", item="item", quantity="n", profit="price")
    table = pj.hide(db, [["screw"]], min_utility=100, method=method).database.to_table()
    assert table["price"].tolist() == [0.035, 0.035]
    assert 99 < (table["n"] * table["price"]).sum() < 100


@every_method
def test_supersets_that_are_too_many_to_rank(monkeypatch, method):
    monkeypatch.setattr("patterns_jit.utility.mining._FEW", 0)
    monkeypatch.setattr("patterns_jit.hiding.hide._SUPERSETS_PER_ROUND", 0)
    monkeypatch.setattr("patterns_jit.hiding.least_damage.MOST_HARMLESS", 100)
    monkeypatch.setattr("patterns_jit.hiding.least_damage._STAND_INS", 100)
    db = pj.Database.from_transactions([range(120), range(80, 200)])
    result = pj.hide(db, [[0]], min_utility=40, method=method, keep_items=False).database
    assert all(0 not in row or len(row) < 40 for row in naive.quantities(result))
