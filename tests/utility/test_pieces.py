"""The result and its order do not depend on how the work is cut up or scheduled."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest

import patterns_jit as pj
from patterns_jit.engine.runner import Runner
from patterns_jit.results.collect import join
from patterns_jit.utility import roots, top
from patterns_jit.utility.levels import Query, levels_of, start
from patterns_jit.utility.mining import best_at_a_glance, some_of_the_best, unless_too_many
from patterns_jit.utility.search import Search, split
from tests.utility import naive

RNG = np.random.default_rng(0)
MATRIX = RNG.integers(-3, 12, (400, 18)) * (RNG.random((400, 18)) < np.linspace(0.5, 0.95, 18))
PARENTS = {item: 100 + item % 4 for item in range(14)} | {100: 200, 101: 200}
THRESHOLD = 1500


def database(matrix=MATRIX):
    return pj.Database.from_matrix(matrix, taxonomy=PARENTS)


def listed(found):
    return list(naive.measured(found).items())


@pytest.mark.parametrize("options", [{"min_utility": THRESHOLD}, {"top_k": 3000}])
def test_threads_blocks_and_row_order_change_nothing(options, monkeypatch):
    expected = listed(pj.high_utility(database(), threads=1, **options))
    assert len(expected) >= 3000
    monkeypatch.setattr(roots, "_FEWEST_CELLS_IN_BLOCK", 1)
    for threads in (2, 7):
        shuffled = database(np.random.default_rng(threads).permutation(MATRIX))
        assert listed(pj.high_utility(shuffled, threads=threads, **options)) == expected


@pytest.mark.parametrize("options", [{"min_utility": THRESHOLD}, {"top_k": 3000}])
def test_an_executor_changes_nothing(options, monkeypatch):
    monkeypatch.setattr(top, "_PAUSES_IN_PROBE", 3)
    with ThreadPoolExecutor(3) as executor:
        found = pj.high_utility(database(), executor=executor, **options)
    assert listed(found) == listed(pj.high_utility(database(), **options))


@pytest.mark.parametrize("k", [16, 2000, 9000, 10**30])
@pytest.mark.parametrize("error", [0, 1, 1.05, 3])
def test_a_guess_at_the_threshold_changes_nothing(k, error, monkeypatch):
    db = pj.datasets.shop(40, seed=3)
    expected, extrapolated = pj.high_utility(db, top_k=k, max_length=4), top._extrapolated
    monkeypatch.setattr(top, "_many", lambda _: 15)
    monkeypatch.setattr(top, "_extrapolated", lambda *known: int(error * extrapolated(*known)))
    found = pj.high_utility(db, top_k=k, max_length=4)
    assert np.array_equal(found.rows.indices, expected.rows.indices)
    assert np.array_equal(found.utility, expected.utility)


def test_a_large_result_agrees_with_counting_and_with_top_k(monkeypatch):
    monkeypatch.setattr(top, "_PAUSES_IN_PROBE", 3)  # so that the workers have something left
    db = database()
    found = pj.high_utility(db, min_utility=THRESHOLD, threads=3)
    assert (found.utility == db.utility(found)).all()
    assert (found.count == db.count(found)).all()
    for k in (1, 50, 3000):
        best = pj.high_utility(db, top_k=k, threads=3)
        assert best.utility.tolist() == sorted(found.utility.tolist(), reverse=True)[:k]


def test_a_glance_gives_true_itemsets_and_in_time_the_best():
    db = database()
    best = pj.high_utility(db, top_k=200).utility.tolist()
    for pauses in (2, 1000):
        rows, values = best_at_a_glance(db, Query(1), 200, pauses)
        labels = [db.taxonomy.labels[rows.row(row)].tolist() for row in range(rows.n_rows)]
        assert values["utility"].tolist() == db.utility(labels).tolist()
        assert (values["utility"].tolist() == best) == (pauses == 1000)


def test_long_itemsets_count_for_several_where_only_some_are_wanted():
    db, query = pj.Database.from_matrix(np.ones((1, 3000), int)), Query(2999)
    assert unless_too_many(db, query, Runner(), 200_000).n_rows == 3001
    assert unless_too_many(db, query, Runner(), 100_000) is None
    with patch("patterns_jit.utility.mining._FEW", 0):
        assert 0 < some_of_the_best(db, query, 100, Runner()).n_rows < 100


def test_pieces_run_anywhere_in_any_order_and_split_heavy_branches():
    db, query = pj.Database.from_matrix(MATRIX), Query(THRESHOLD)
    _, root = start(db, next(levels_of(db, query)), query, Runner())
    whole = join(filter(None, Search(root)(0)), [])

    root, pieces = split(root, 4)
    assert len(pieces) > len(root.branches)
    factory = pickle.loads(pickle.dumps(partial(Search, root)))
    workers, done = [factory(), factory()], {}
    for piece in np.random.default_rng(0).permutation(pieces).tolist() * 2:
        done[piece] = list(filter(None, workers[piece % 2](piece)))
    parts = join([chunk for piece in pieces for chunk in done[piece]], [])
    assert np.array_equal(parts.rows.indices, whole.rows.indices)
    assert np.array_equal(parts.values["utility"], whole.values["utility"])
    assert max(sum(chunk.n_rows for chunk in chunks) for chunks in done.values()) < whole.n_rows / 8


@pytest.mark.parametrize("options", [{"min_utility": THRESHOLD}, {"top_k": 2500}])
def test_batches_are_the_result_in_order(options):
    batches = list(pj.iter_high_utility(database(), batch_size=1000, **options))
    assert {len(batch) for batch in batches[:-1]} == {1000}
    together = [entry for batch in batches for entry in listed(batch)]
    assert together == listed(pj.high_utility(database(), **options))


def test_batches_of_an_endless_result_come_at_once():
    batches = pj.iter_high_utility(pj.Database.from_transactions([range(60)]), min_utility=1)
    assert len(next(batches)) == len(next(batches)) == 100_000
    batches.close()
