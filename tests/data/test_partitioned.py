import numpy as np
import pandas as pd
import pytest

import patterns_jit as pj
from tests.naive import as_dict

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")

LINES = pd.DataFrame(
    [
        (1, "tea", 2, 1.0, "drinks"),
        (2, "jam", 1, 2.0, "spreads"),
        (3, "tea", 1, 1.0, "drinks"),
        (1, "jam", 1, 2.0, "spreads"),
        (2, "bag", 1, 0.05, None),
        (3, "milk", -1, 0.9, "drinks"),
        (1, "tea", 1, 1.5, "drinks"),
        (4, "milk", 3, 0.9, "drinks"),
        (4, "tea", 3, 1.0, "drinks"),
    ],
    columns=["receipt", "product", "n", "price", "aisle"],
)
COLUMNS = {"transaction": "receipt", "item": "product", "quantity": "n", "taxonomy": ["aisle"]}


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(
    params=[{"profit": "price"}, {"profits": {"tea": 1, "jam": 2, "bag": 0.5, "milk": 3}}]
)
def both(request):
    frames = LINES, dd.from_pandas(LINES, npartitions=9)
    return [pj.Database.from_table(frame, **COLUMNS, **request.param) for frame in frames]


def test_split_transactions_count_once(both):
    whole, parted = both
    itemsets = [["tea"], ["tea", "jam"], ["aisle=drinks"], ["bag", "aisle=spreads"]]
    for change in (lambda db: db, lambda db: db.positive()):
        for db in (change(parted), change(parted).collect()):
            assert (len(db), db.total_utility) == (4, change(whole).total_utility)
            assert db.count(itemsets).tolist() == change(whole).count(itemsets).tolist()
            assert db.utility(itemsets).tolist() == change(whole).utility(itemsets).tolist()


@pytest.mark.parametrize("options", [{"min_count": 1}, {"top_k": 3, "containing": "bag"}])
def test_mining_matches_at_every_level(both, options):
    for depth in (1, 2):
        whole, parted = (pj.closed(db.at_level(depth), **options) for db in both)
        assert list(as_dict(parted, "count").items()) == list(as_dict(whole, "count").items())


def test_twins_are_items_that_agree_in_all_partitions():
    db = pj.Database.from_matrix(np.random.default_rng(0).random((6, 2000)) < 0.6)
    frame = dd.from_pandas(db.to_table(), npartitions=3)
    parted = pj.Database.from_table(frame, transaction="transaction", item="item")
    assert list(pj.closed(parted, min_count=1)) == list(pj.closed(db, min_count=1))


def test_what_cannot_run_on_partitions_says_so(both):
    with pytest.raises(ValueError, match="cannot run on partitions"):
        pj.high_utility(both[1], min_utility=1)
    with pytest.raises(ValueError, match="cannot run on partitions"):
        pj.hide(both[1], [["tea"]], min_utility=1)
    with pytest.raises(AttributeError, match="collect"):
        both[1].write("never.txt")


@pytest.mark.parametrize(("n_rows", "n_partitions"), [(1500, 3), (25, 30)])
def test_a_summary_of_partitions_answers_as_a_local_one(n_rows, n_partitions):
    db = pj.datasets.census(n_rows, 12)
    frame = dd.from_pandas(db.to_table(), npartitions=n_partitions)
    parted = pj.Database.from_table(frame, transaction="transaction", item="item")
    truth = pj.frequent(db, min_support=0.2)
    local, summary = (pj.summarize(data, min_support=0.2, delta=0.2) for data in (db, parted))
    assert list(summary) == list(local)
    assert (summary.saved_parts()[1]["alone"] == local.saved_parts()[1]["alone"])[
        np.repeat(local.length > 1, local.length)
    ].all()
    lower, upper = summary.bounds(truth)
    assert ((lower <= truth.count) & (truth.count <= upper)).all()
    assert lower.sum() > 0.99 * local.bounds(truth)[0].sum()
