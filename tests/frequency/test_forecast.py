import re

import pytest
from hypothesis import given

import patterns_jit as pj
from tests.frequency import naive
from tests.strategies import baskets


@given(baskets().filter(len))
def test_small_counts_are_exact(rows):
    frame = pj.estimate_counts(pj.Database.from_transactions(rows), [0.01, 0.3, 1])
    assert frame.itemsets.tolist() == [len(naive.frequent(rows, n)) for n in frame.min_count]


@pytest.mark.parametrize(
    ("db", "supports"),
    [
        (pj.datasets.census(8000, 24, seed=1), [0.6, 0.4, 0.2]),
        (pj.datasets.shop(20_000, seed=1), [0.01, 0.001, 0.0002]),
    ],
)
def test_large_counts_are_within_a_factor_of_two(db, supports):
    estimates = pj.estimate_counts(db, supports).itemsets
    for support, estimate in zip(supports, estimates, strict=True):
        assert 0.5 < estimate / len(pj.frequent(db, min_support=support)) < 2


def test_the_default_thresholds_stop_once_the_itemsets_are_countless():
    frame = pj.estimate_counts(pj.Database.from_transactions([range(40)] * 5 + [[0]] * 5))
    assert frame.min_count.tolist() == [9, 8, 7, 6, 5]
    assert frame.itemsets.iloc[-1] == pytest.approx(2**40, rel=0.5)


@pytest.mark.parametrize("miner", [pj.frequent, pj.closed])
@pytest.mark.parametrize("options", [{}, {"min_length": 2, "containing": "q20=a"}])
def test_what_the_error_suggests_works(miner, options):
    db, options = pj.datasets.census(2000), {"min_count": 20, "max_results": 5000, **options}
    with pytest.raises(pj.TooManyResults) as error:
        miner(db, **options)
    suggested = re.findall(r"(min_count|max_length)=(\d+)", str(error.value))
    assert len(suggested) == 2
    for name, value in suggested:
        assert len(miner(db, **{**options, name: int(value)})) > 0


def test_a_lower_threshold_never_gets_a_lower_estimate():
    supports = [0.001, 0.1, 0.0002, 0.01, 0.002, 0.0005, 0.005]
    frame = pj.estimate_counts(pj.datasets.census(), supports)
    assert frame["min_support"].tolist() == supports
    assert frame.sort_values("min_support")["itemsets"].is_monotonic_decreasing


def test_long_rows_are_counted_up_to_a_ceiling():
    db = pj.Database.from_transactions([range(1000), range(995, 2000)])
    assert pj.estimate_counts(db, [1, 0.5])["itemsets"].tolist() == [31, 1e18]
