import math
import pickle

import numpy as np
import pytest

import patterns_jit as pj
from patterns_jit.sampling.weights import NothingToDraw

SHOP = pj.datasets.shop(500)


def same(first, second):
    return all(map(np.array_equal, first.rows, second.rows))


def test_a_seed_gives_the_same_draws_on_any_threads_and_more_draws_only_add():
    one, three = (pj.sample(SHOP, 600_000, max_length=5, seed=7, threads=n) for n in (1, 3))
    assert same(one, three)
    assert same(one[:10], pj.sample(SHOP, 10, max_length=5, seed=7))
    assert not same(one[:10], pj.sample(SHOP, 10, max_length=5, seed=8))


def test_a_generator_moves_on():
    sampler, generator = pj.Sampler(SHOP, max_length=3), np.random.default_rng(5)
    assert same(sampler.draw(20, seed=generator), sampler.draw(20, seed=5))
    assert not same(sampler.draw(20, seed=generator), sampler.draw(20, seed=5))
    assert not same(sampler.draw(20), sampler.draw(20))


def test_a_long_basket_does_not_overflow():
    db = pj.Database.from_transactions([{item: 1 + item % 7 for item in range(3000)}, {0: 5}])
    sampler = pj.Sampler(db, max_length=None)
    draws = sampler.draw(400, seed=0)
    assert abs(draws.length.mean() - 1500) < 6
    assert [len(itemset) for itemset in draws] == draws.length.tolist()
    total = math.log(db.total_utility - 5) + math.log(2**3000 - 1) - math.log(3000)
    assert sampler.probability(draws, log=True) == pytest.approx(
        np.log(draws.average_utility) - total, abs=1e-9
    )


def test_a_long_weightless_basket_does_not_drown_the_others():
    profits = dict.fromkeys(range(2000), 0) | {"tea": 1}
    db = pj.Database.from_transactions([range(2000), ["tea"]], profits=profits)
    assert set(pj.sample(db, 50, max_length=None)) == {frozenset(["tea"])}


def test_measures_of_draws_are_those_of_the_whole_database_and_survive_pickling():
    draws = pj.sample(SHOP, 3000, max_length=3, seed=0)
    repr(draws)
    assert not draws._values
    lists = [list(itemset) for itemset in draws]
    for found in pickle.loads(pickle.dumps(draws)), draws:
        assert found.count.tolist() == SHOP.count(lists).tolist()
        assert found.utility.tolist() == SHOP.utility(lists).tolist()
        assert found[:5].average_utility.tolist() == (found.utility / found.length)[:5].tolist()
    columns = ["itemsets", "times", "support", "count", "utility", "average_utility"]
    assert list(draws.unique().to_pandas()) == columns


def test_no_draws():
    assert pj.sample(SHOP, 0, max_length=2).unique().to_pandas().shape == (0, 6)


def test_a_sampler_pickles():
    sampler = pj.Sampler(SHOP, max_length=3, containing="milk")
    assert same(pickle.loads(pickle.dumps(sampler)).draw(50, seed=1), sampler.draw(50, seed=1))


def test_negative_cells_are_refused_only_under_a_utility_measure():
    db = pj.Database.from_transactions([{"a": -1, "b": 2}, {"a": -3}])
    with pytest.raises(pj.InputError, match=r"2 of the cells.*positive\(\)") as caught:
        pj.Sampler(db, max_length=2)
    assert not isinstance(caught.value, NothingToDraw)
    assert set(pj.sample(db.positive(), 9, max_length=2)) == {frozenset("b")}
    assert len(pj.sample(db, 200, max_length=2, measure="frequency", seed=0).unique()) == 3


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "the longest has 0"),
        ([[], []], {}, "the longest has 0"),
        (["ab", "abc"], {"min_length": 4}, "min_length=4; the longest has 3"),
        (["ab", "bc"], {"containing": ["a", "c"]}, "no transaction holds"),
        (["z"], {}, "total weight is 0"),
        (["a", "yz"], {"min_length": 2}, "total weight is 0"),
    ],
)
def test_nothing_to_draw(rows, options, message):
    profits = {"a": 1, "b": 2, "c": 3, "y": 0, "z": 0}
    db = pj.Database.from_transactions(map(list, rows), profits=profits)
    with pytest.raises(NothingToDraw, match=message):
        pj.Sampler(db, max_length=None, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give max_length"),
        ({"max_length": 0}, "max_length must be"),
        ({"max_length": 2, "min_length": 3}, "below min_length"),
        ({"max_length": 2, "measure": "lift"}, "measure must be one of"),
        ({"max_length": 2, "containing": "mlik"}, "unknown label"),
        ({"max_length": 2, "containing": "dairy"}, "level="),
        ({"max_length": 2, "level": 9}, "no level 9"),
        ({"max_length": 2, "seed": "x"}, "seed must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pj.InputError, match=message):
        pj.sample(SHOP, 5, **options)


def test_more_draws_than_memory_holds_are_refused():
    with pytest.raises(pj.TooManyResults, match="free memory"):
        pj.sample(SHOP, 10**13, max_length=2)
