import pickle

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import patterns_jit as pj
from patterns_jit.data.partitioned import PartitionedDatabase
from patterns_jit.sampling.weights import MEASURES
from tests.sampling import naive
from tests.sampling.test_distribution import ROWS, SIGNIFICANCE, p_value

# The partitions differ in their decimals, one has equal utilities, and one has nothing.
PARTS = [ROWS[:2], ROWS[2:], [], [{"a": 2.5, "c": 4.25}], [{"c": 6, "d": 6}]]
ALL_ROWS = [row for part in PARTS for row in part]


def partitioned(parts):
    items = sorted({item for part in parts for row in part for item in row})
    matrices = (np.array([row.get(i, 0) for row in part for i in items]) for part in parts)
    databases = [pj.Database.from_matrix(m.reshape(-1, len(items)), items=items) for m in matrices]
    return PartitionedDatabase(list(map(dask.delayed, databases)), databases[0].taxonomy)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("limits", [{}, {"min_length": 3}, {"containing": ["a", "c"]}])
def test_draws_follow_the_measure_of_the_whole(measure, limits):
    options = {"measure": measure, "max_length": 4, **limits}
    sampler, weights = pj.Sampler(partitioned(PARTS), **options), naive.weights(ALL_ROWS, **options)
    assert p_value(sampler, weights) > SIGNIFICANCE
    chances = np.array(list(weights.values())) / sum(weights.values())
    assert sampler.probability(list(weights)) == pytest.approx(chances)


def test_more_draws_only_add_so_any_start_is_a_fair_sample():
    sampler = pj.Sampler(partitioned(PARTS), max_length=3)
    assert list(sampler.draw(5000, seed=3)[:50]) == list(sampler.draw(50, seed=3))
    assert list(sampler.draw(50, seed=4)) != list(sampler.draw(50, seed=3))
    assert len(sampler.draw(0)) == 0


@pytest.mark.parametrize(
    ("parts", "options", "message"),
    [
        (PARTS[::-1], {"min_length": 7}, "the longest has 6"),
        (PARTS[::-1], {"min_length": 6, "containing": "g"}, "the longest has 5"),
        (PARTS, {"containing": ["e", "g"]}, "no transaction holds"),
        ([[{"a": -1}], [{"a": 4}], [{"a": -2, "b": -1}]], {}, "negative in 3 of the cells"),
    ],
)
def test_errors_speak_of_the_whole(parts, options, message):
    with pytest.raises(pj.InputError, match=message) as caught:
        pj.Sampler(partitioned(parts), max_length=None, **options)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_dask_table_gives_the_measures_and_rules_of_the_local_one():
    lines = [(n, item, units) for n, row in enumerate(ROWS) for item, units in row.items()]
    frame = pd.DataFrame(lines, columns=["receipt", "item", "units"])
    names = {"transaction": "receipt", "item": "item", "quantity": "units"}
    names["taxonomy"] = {"a": "X", "b": "X"}
    local = pj.Database.from_table(frame, **names)
    spread = pj.Database.from_table(dd.from_pandas(frame, npartitions=3), **names)
    draws = pj.sample(spread, 300, max_length=3, level=1, seed=0)
    assert "X" in draws.items
    assert draws.count.tolist() == local.count(draws).tolist()
    assert draws.utility.tolist() == local.utility(draws).tolist()
    here, there = (pj.maximal(db, min_count=2) for db in (local, spread))
    expected = pj.rules(here, min_confidence=0.5)
    assert len(expected) > 0
    pd.testing.assert_frame_equal(pj.rules(there, min_confidence=0.5), expected)
    pd.testing.assert_frame_equal(pj.rules(here, database=spread, min_confidence=0.5), expected)
    with pytest.raises(pj.InputError, match="cannot run on partitions"):
        there.transactions(0)
