import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.frequency import expansion, forest, twins, worker
from tests.frequency import naive
from tests.naive import as_dict
from tests.strategies import baskets

database = pj.Database.from_transactions
deltas = st.sampled_from([0, 0.1, 0.25, 1 / 3, 0.5, 0.9, 1])


@st.composite
def limits(draw, rows):
    least = draw(st.integers(1, 4))
    items = sorted({item for row in rows for item in row})
    return {
        "min_length": least,
        "max_length": draw(st.none() | st.integers(least, 6)),
        "containing": draw(st.lists(st.sampled_from(items), max_size=2)) if items else [],
    }


def random_rows(seed, n_rows, n_items, low, high):
    rng = np.random.default_rng(seed)
    held = rng.random((n_rows, n_items)) < rng.uniform(low, high, n_items)
    return [np.flatnonzero(row).tolist() for row in held]


def arrays(itemsets):
    return [array.tolist() for array in (*itemsets.rows, itemsets.count)]


@given(baskets(), st.integers(1, 4), deltas, st.data())
def test_miners_match_the_definitions(rows, least, delta, data):
    db = database(rows)
    for options in ({}, data.draw(limits(rows))):
        for found, expected in [
            (pj.frequent(db, min_count=least, **options), naive.frequent(rows, least)),
            (pj.closed(db, min_count=least, **options), naive.tolerance_closed(rows, least, 0)),
            (pj.maximal(db, min_count=least, **options), naive.tolerance_closed(rows, least, 1)),
            (
                pj.summarize(db, min_count=least, delta=delta, **options),
                naive.tolerance_closed(rows, least, delta),
            ),
        ]:
            assert as_dict(found, "count") == naive.limited(expected, **options)


@pytest.fixture(params=["whole", "in bits"])
def threads(request, monkeypatch):
    """Also with many trees, pieces in parts, a pause at every step and buffers that overflow."""
    if request.param == "whole":
        return 1
    monkeypatch.setattr(forest, "_LEAST_BLOCK_CELLS", 1)
    monkeypatch.setattr(worker, "_BUDGET", 300)
    monkeypatch.setattr(worker, "_FOUND_ROWS", 7)
    monkeypatch.setattr(worker, "_FIRST_ARENA_ROWS", 2)
    monkeypatch.setattr(expansion, "_STEP_ROWS", 5)
    monkeypatch.setattr(expansion, "_STEP_ENTRIES", 9)
    monkeypatch.setattr(twins, "_CHUNK_ENTRIES", 900)
    return 5


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("delta", [0, 0.05, 0.2, 1])
def test_dense_rows_that_merge(seed, delta, threads):
    rows = random_rows(seed, 150, 11, 0.5, 1.0)
    found = pj.summarize(database(rows), min_count=8, delta=delta, threads=threads)
    assert as_dict(found, "count") == naive.tolerance_closed(rows, 8, delta)


@pytest.mark.parametrize(
    "shape", [(9, 400, 0.3, 0.95), (9, 150, 0.85, 1.0), (60, 300, 0.0, 0.15), (12, 90, 0.5, 1.0)]
)
@pytest.mark.parametrize(("least", "delta"), [(1, 0), (2, 0.3), (4, 0.2), (3, 1), (6, 1)])
def test_more_items_than_a_word_has_bits(shape, least, delta, threads):
    rows = random_rows(least, *shape)
    found = pj.summarize(database(rows), min_count=least, delta=delta, threads=threads)
    assert as_dict(found, "count") == naive.tolerance_closed_when_wide(rows, least, delta)


@pytest.mark.parametrize("options", [{}, {"max_length": 2}, {"min_length": 3, "max_length": 4}])
def test_frequent_itemsets_of_sparse_rows(options, threads):
    # The hub's branch has too many candidates for masks.
    rows = [[*row, -1] for row in random_rows(0, 300, 100, 0.02, 0.06)]
    rows += [[item] for item in range(100)] * 300
    found = pj.frequent(database(rows), min_count=2, threads=threads, **options)
    assert as_dict(found, "count") == naive.limited(naive.frequent(rows, 2), **options)


@pytest.mark.parametrize("shape", [(200, 14, 0.4, 1.0), (150, 200, 0.0, 0.15)])
@pytest.mark.parametrize("miner", [pj.frequent, pj.closed, pj.maximal, pj.summarize])
def test_order_depends_on_neither_threads_nor_input_order(miner, shape, threads):
    rows = random_rows(1, *shape)
    shuffled = [row[::-1] for row in rows[::-1]]
    found = miner(database(shuffled), min_count=3, threads=threads + 1)
    assert arrays(found) == arrays(miner(database(rows), min_count=3, threads=1))


@pytest.mark.parametrize("shape", [(6, 3000, 0.3, 0.9), (11, 500, 0.3, 0.7)])
@pytest.mark.parametrize(("least", "delta"), [(1, 0), (2, 0.3), (3, 1)])
def test_few_long_rows_whose_items_cover_each_other(shape, least, delta, threads):
    rows = random_rows(least, *shape)
    db, expected = database(rows), naive.tolerance_closed_when_wide(rows, least, delta)
    middle = sorted(map(len, expected))[len(expected) // 2]
    for options in [
        {},
        {"min_length": middle},
        {"max_length": middle},
        {"containing": rows[0][:2]},
    ]:
        found = pj.summarize(db, min_count=least, delta=delta, threads=threads, **options)
        assert as_dict(found, "count") == naive.limited(expected, **options)
    alone = pj.summarize(database(rows[::-1]), min_count=least, delta=delta, threads=1)
    assert arrays(pj.summarize(db, min_count=least, delta=delta, threads=40)) == arrays(alone)


def test_long_rows_that_each_lack_one_item_have_a_quick_maximal_set():
    rows = [[item for item in range(300) if item != lacking] for lacking in range(300)]
    db = database(rows + [range(300)] * 2)
    assert as_dict(pj.maximal(db, min_count=2), "count") == {frozenset(range(300)): 2}


@given(baskets(), st.integers(1, 40), st.data())
def test_top_k_are_the_most_frequent(rows, k, data):
    options = data.draw(limits(rows))
    for miner, everything in [
        (pj.frequent, naive.frequent(rows, 1)),
        (pj.closed, naive.tolerance_closed(rows, 1, 0)),
    ]:
        expected = naive.limited(everything, **options)
        found = miner(database(rows), top_k=k, **options)
        assert found.count.tolist() == sorted(expected.values(), reverse=True)[:k]
        assert as_dict(found, "count").items() <= expected.items()


def test_top_k_among_countless_ties():
    found = pj.frequent(database([range(60), range(60), [0, 1]]), top_k=10)
    assert found.count.tolist() == [3] * 3 + [2] * 7
    assert len(set(found)) == 10


@pytest.mark.parametrize(
    ("whole", "in_batches"), [(pj.frequent, pj.iter_frequent), (pj.closed, pj.iter_closed)]
)
def test_batches_are_the_result_in_order(whole, in_batches, threads):
    db = database(random_rows(2, 100, 12, 0.5, 0.9))
    batches = list(in_batches(db, min_count=5, batch_size=100, threads=threads))
    assert {len(batch) for batch in batches[:-1]} == {100}
    assert [itemset for batch in batches for itemset in batch] == list(whole(db, min_count=5))
    assert [len(batch) for batch in in_batches(db, min_count=101)] == [0]


def test_an_explosion_is_refused_but_can_be_streamed_or_closed():
    db = database([range(60)] * 2)
    with pytest.raises(pj.TooManyResults, match="max_results"):
        pj.frequent(db, min_count=1)
    assert len(next(pj.iter_frequent(db, min_count=1, batch_size=300_000))) == 300_000
    assert list(pj.closed(db, min_count=1)) == [frozenset(range(60))]
    assert len(pj.frequent(db, min_count=1, min_length=59)) == 61


def test_max_results_is_inclusive_and_never_truncates():
    db = database([["a", "b"], ["a", "b", "c"]])
    assert len(pj.frequent(db, min_count=1, max_results=7)) == 7
    with pytest.raises(pj.TooManyResults, match="max_results=6"):
        pj.frequent(db, min_count=1, max_results=6)


@pytest.mark.parametrize(
    ("rows", "miner", "options", "expected"),
    [
        ("a " * 7 + "z " * 93, pj.frequent, {"min_support": 0.07}, {"a": 7, "z": 93}),
        ("a " * 5 + "z " * 2, pj.frequent, {"min_support": 5 / 7}, {"a": 5}),
        ("pq pr r r", pj.maximal, {"min_count": 1}, {"pq": 1, "pr": 1}),
        ("a b c", pj.maximal, {"min_count": 2}, {}),
        ("ab ab", pj.closed, {"min_count": 1}, {"ab": 2}),
        ("aab b", pj.frequent, {"min_count": 1}, {"a": 1, "b": 2, "ab": 1}),
    ],
)
def test_edge_cases(rows, miner, options, expected):
    found = miner(database(map(list, rows.split())), **options)
    assert as_dict(found, "count") == {frozenset(key): count for key, count in expected.items()}
    assert {"itemsets", "support", "count"} <= set(found.to_pandas().columns)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one"),
        ({"min_support": 0.5, "min_count": 1}, "exactly one"),
        ({"min_count": 0.5}, "use min_support"),
        ({"min_count": 1, "min_length": 3, "max_length": 2}, "below min_length"),
        ({"min_count": 1, "containing": "b"}, "unknown label"),
        ({"min_count": 1, "containing": "G"}, "at_level"),
        ({"min_count": 1, "threads": 0}, "threads"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        pj.frequent(database([["a"]], taxonomy={"a": "G"}), **options)
