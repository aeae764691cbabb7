from fractions import Fraction
from functools import partial

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import patterns_jit as pj
from tests import strategies
from tests.hiding import naive
from tests.naive import lineage, utility


@given(strategies.quantity_rows(max_rows=6), strategies.quantity_rows(-3, max_rows=6), st.data())
def test_any_pair_of_databases(old, new, data):
    parents = data.draw(strategies.taxonomies(old))
    groups = {node for row in old for item in row for node in lineage(item, parents)}
    assume(all(groups.issuperset(lineage(item, parents)[:-1]) for row in new for item in row))
    assume(not parents or any(item in parents for row in new for item in row))
    profits = {item: data.draw(st.sampled_from([0.25, 1, 3])) for item in strategies.ITEMS}
    original, sanitized = (
        pj.Database.from_transactions(rows, profits=profits, taxonomy=parents)
        for rows in (old, new)
    )
    old, new = naive.utilities(original), naive.utilities(sanitized)
    known = sorted(map(sorted, naive.high(old, parents, 0)))
    listed = data.draw(st.lists(st.sampled_from(known), max_size=3))
    supersets, relative = data.draw(st.booleans()), data.draw(st.booleans())
    assume(not relative or naive.total(new) > 0)
    options = {"min_share": 0.25} if relative else {"min_utility": 9.5}
    least, least_after = (naive.total(r) / 4 if relative else Fraction(19, 2) for r in (old, new))

    report = pj.audit(original, sanitized, listed, supersets=supersets, **options)
    before, after = naive.high(old, parents, least), naive.high(new, parents, least_after)
    secret = naive.visible(old, parents, listed, least, supersets)
    exposed = naive.visible(new, parents, listed, least_after, supersets)
    harmless = before.keys() - secret.keys()
    assert dict(zip(report.exposed, report.exposed.utility, strict=True)) == exposed
    assert set(report.missing) == harmless - after.keys()
    assert set(report.artificial) == after.keys() - before.keys()
    assert report.hiding_failure == len(exposed) / max(len(secret | exposed), 1)
    assert report.missing_cost == len(report.missing) / max(len(harmless), 1)
    assert report.artificial_cost == len(report.artificial) / max(len(after), 1)
    assert report.structure_similarity == pytest.approx(naive.cosine(old, new))
    assert report.utility_similarity == pytest.approx(naive.total(new) / naive.total(old))
    if before:
        ratio = sum(after.values()) / sum(before.values())
        assert report.itemset_utility_similarity == pytest.approx(ratio)
    at_all = naive.visible(new, parents, listed, Fraction(1, 100), supersets)
    assert report.reappears_at == max(at_all.values(), default=0)
    for row in report.to_pandas().itertuples():
        assert row.before == utility(old, parents, row.itemsets)
        assert row.after == utility(new, parents, row.itemsets)


def test_levels_headroom_and_text():
    parents = {"a": "G", "b": "G"}
    original = pj.Database.from_transactions([{"a": 12, "b": 11}], taxonomy=parents)
    sanitized = pj.Database.from_transactions([{"a": 8, "b": 3}], taxonomy=parents)
    report = pj.audit(original, sanitized, [["a"]], min_utility=10, supersets=False)
    assert report.missing_cost_by_level == {1: 0, 2: 0.5}
    assert (report.reappears_at, report.headroom) == (8, pytest.approx(0.2))
    status = {"".join(sorted(x)): s for x, s in zip(report.itemsets, report.status, strict=True)}
    assert status == {"a": "hidden", "b": "lost", "ab": "kept", "G": "kept"}
    assert "33.33%  1 lost; by level 1: 0.0%, 2: 50.0%" in repr(report)


def test_a_copy_read_without_profits_or_taxonomy_hides_nothing():
    rows = [{"a": 2, "b": 1}]
    original = pj.Database.from_transactions(rows, profits={"a": 10, "b": 5}, taxonomy={"a": "G"})
    report = pj.audit(original, pj.Database.from_transactions(rows), [["G"]], min_utility=20)
    assert (report.hiding_failure, report.missing_cost, report.utility_similarity) == (1, 0, 1)


def test_a_vanished_item_is_hidden_even_if_its_name_now_means_a_group():
    parents = {"b": "a"}
    original = pj.Database.from_transactions([{"a": 9}, {"b": 9}], taxonomy=parents)
    sanitized = pj.Database.from_transactions([{"b": 9}], taxonomy=parents)
    report = pj.audit(original, sanitized, [["a"]], min_utility=5)
    assert (report.hiding_failure, report.missing_cost, report.headroom) == (0, 0, 1)


def test_hidden_audits_at_the_threshold_not_at_its_margin():
    db = pj.datasets.shop(300)
    listed = pj.high_utility(db, min_share=0.05, min_length=2)[:2]
    hidden = pj.hide(db, listed, min_share=0.05, margin=0.2)
    assert hidden.audit().headroom > 0.199
    assert repr(hidden.audit()) == repr(pj.audit(db, hidden.database, listed, min_share=0.05))


def test_an_item_under_two_groups_is_known_again_without_its_twin():
    lines = pd.DataFrame({"id": [1, 1, 2, 2, 3, 3], "item": ["nuts", "beer"] * 3})
    lines["aisle"] = ["snack", "drink", "bake", "drink", "snack", "drink"]
    read = partial(pj.Database.from_table, transaction="id", item="item")
    both, one = (read(frame, taxonomy=["aisle"]) for frame in (lines, lines.drop(2)))
    secret = ["nuts (aisle=snack)", "beer"]
    assert pj.audit(both, one, [secret], min_utility=4).hiding_failure == 1
    assert pj.audit(one, both, [["nuts", "beer"]], min_utility=4).hiding_failure == 1
    with pytest.raises(pj.InputError, match="'nuts' may be any of"):
        pj.audit(both, read(lines), [secret], min_utility=4)


def test_quantities_too_large_to_hide_are_audited_exactly():
    huge = 2**53 + 1
    original = pj.Database.from_transactions([{"a": huge, "b": 2}])
    sanitized = pj.Database.from_transactions([{"a": huge, "b": 1}])
    report = pj.audit(original, sanitized, [["a", "b"]], min_utility=huge + 2)
    assert (report.hiding_failure, report.reappears_at) == (0, huge + 1)
    assert pj.audit(original, original, [["a", "b"]], min_utility=huge + 2).hiding_failure == 1
    with pytest.raises(pj.InputError, match="hiding needs quantities below"):
        pj.hide(original, [["a", "b"]], min_utility=huge + 2)
