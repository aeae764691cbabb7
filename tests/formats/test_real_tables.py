"""The public tables, where PATTERNS_JIT_DATA points to them."""

import csv

import pandas as pd
import pytest
from mlxtend.frequent_patterns import fpgrowth
from mlxtend.preprocessing import TransactionEncoder

import patterns_jit as pj
from asv_benchmarks.benchmarks import real_data

pytestmark = pytest.mark.skipif(real_data.ROOT is None, reason="needs the public data")

RETAIL = {"transaction": "InvoiceNo", "item": "StockCode", "quantity": "Quantity"}


def table(name):
    return real_data.ROOT / "data" / "tables" / name


def supports(frame):
    labels = (frozenset(map(str.strip, itemset)) for itemset in frame.itemsets)
    return dict(zip(labels, frame.support, strict=True))


def test_groceries_gives_the_itemsets_of_mlxtend_from_all_its_forms(tmp_path):
    baskets = list(csv.reader(table("groceries_basket.csv").read_text().splitlines()))
    encoder = TransactionEncoder().fit(baskets)
    one_hot = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
    expected = pytest.approx(supports(fpgrowth(one_hot, 0.005, use_colnames=True)))
    lines, hierarchy = pd.read_csv(table("groceries_long.csv")), table("groceries_hierarchy.csv")
    lines.to_parquet(tmp_path / "long.parquet")
    grouped = lines.merge(pd.read_csv(hierarchy), left_on="item", right_on="labels")
    columns = {"transaction": "transaction", "item": "item"}
    with_groups = [
        pj.read(table("groceries_basket.csv"), taxonomy=hierarchy),
        pj.Database.from_transactions(baskets, taxonomy=hierarchy),
        pj.Database.from_table(grouped, **columns, taxonomy=["level2", "level1"]),
    ]
    for db in [
        *with_groups,
        pj.read(table("groceries_long.csv"), **columns),
        pj.read(tmp_path / "long.parquet"),
        pj.Database.from_matrix(one_hot),
        pj.Database.from_matrix(one_hot.astype(pd.SparseDtype(bool, False))),
    ]:
        assert supports(pj.frequent(db, min_support=0.005).to_pandas()) == expected
    for db in with_groups:
        assert [db.at_level(depth).n_items for depth in (1, 2, 3)] == [10, 55, 169]


def test_online_retail_goes_through_every_task_and_back_to_a_table(tmp_path):
    def takings(path):
        lines = pd.read_csv(path, dtype={"InvoiceNo": str, "StockCode": str})
        return (lines.Quantity * lines.UnitPrice).sum()

    whole = pj.read(table("online_retail.csv.gz"), **RETAIL, profit="UnitPrice")
    assert whole.total_utility == pytest.approx(takings(table("online_retail.csv.gz")), abs=1e-4)
    sales = whole.positive()
    assert len(pj.sample(sales, 1000, max_length=3, seed=0)) == 1000
    secrets = pj.high_utility(sales, min_utility=100_000, min_length=2)[:3]
    assert len(secrets) == 3
    hidden = pj.hide(sales, secrets, min_utility=100_000).database
    hidden.write(tmp_path / "safe.csv")
    assert hidden.total_utility == pytest.approx(takings(tmp_path / "safe.csv"), abs=1e-4)
    again = pj.read(tmp_path / "safe.csv", **RETAIL, profit="UnitPrice")
    assert again.total_utility == hidden.total_utility < sales.total_utility
    assert (again.utility(secrets) < 100_000).all()
