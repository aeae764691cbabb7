import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.engine.runner import Runner
from patterns_jit.hiding import least_damage, pool
from patterns_jit.hiding.blocks import Blocks, Family
from patterns_jit.hiding.desk_kernels import Desk, Penalties, Visit
from patterns_jit.hiding.ledger import Ledger
from patterns_jit.hiding.move_kernels import N_PLANS
from patterns_jit.hiding.sweep_kernels import Sweep, visit_all
from tests import strategies
from tests.hiding import naive
from tests.naive import count, utility


@pytest.fixture(scope="module")
def shop():
    db = pj.datasets.shop(2000)
    found = pj.high_utility(db, top_k=400)
    return db, found[200::50], {"min_utility": found.utility.min(), "supersets": False}


def missing_cost(db, sensitive, options, method="least-damage"):
    report = pj.hide(db, sensitive, method=method, **options).audit()
    assert report.hiding_failure == report.artificial_cost == 0
    return report.missing_cost


@settings(max_examples=50)
@given(strategies.quantity_rows(least=-2, max_rows=6), st.sampled_from([1, 30]), st.data())
def test_a_sweep_lowers_the_cost_and_keeps_its_books(rows, copies, data):
    parents, rows = data.draw(strategies.taxonomies(rows)), rows * copies
    db = pj.Database.from_transactions(rows, taxonomy=parents)
    itemsets = sorted(map(sorted, naive.high(rows[:6], parents, -np.inf)))
    itemsets = data.draw(st.lists(st.sampled_from(itemsets), min_size=1, max_size=12))
    n, n_sensitive = len(itemsets), min(len(itemsets), 2)
    nodes = db.taxonomy.index.itemsets(itemsets)
    ledger = Ledger(db, nodes, False)
    blocks = Blocks(ledger.cells, db.taxonomy, nodes, Runner(1))
    slots, everything = blocks.slots(nodes), np.arange(len(rows), dtype=np.int32)
    first = np.array([utility(rows, parents, itemset) for itemset in itemsets])
    costs = Penalties(slots, n_sensitive, first * 0.4, np.ones(n), 2.0, 0.01, 0.0, 1.0, True)
    visit = Visit(ledger.cells, blocks.forest, costs, Desk.of(len(blocks.forest.parent), n))
    idle, plans = np.zeros(len(rows), np.int32), np.zeros((N_PLANS, 62), np.int64)

    def cost():
        above, below = costs.over[:n_sensitive].clip(min=0), costs.over[n_sensitive:].clip(max=0)
        taken = ledger.first_total - ledger.total
        return (above**2).sum() / 2 + (below**2 / (4 + below**2)).sum() + 0.01 * taken

    for seed, giving_back in enumerate([False, False, True]):
        sweep, before = Sweep(9.0, idle, np.full(n, np.inf), giving_back, seed, plans), cost()
        for run, held in blocks.held(slots, everything):
            for at, row in enumerate(run[:6]):
                holds = [count([rows[row]], parents, itemset) for itemset in itemsets]
                assert held.row(at).tolist() == np.flatnonzero(holds).tolist()
            done, lost = visit_all(visit, sweep, run, held, 0)
            assert done == len(run)
            ledger.total -= lost
        assert cost() <= before + 1e-6
    left = naive.quantities(ledger.database())
    recount = [[measure(left, parents, x) for x in itemsets] for measure in (utility, count)]
    assert ledger.total == naive.total(left)
    assert costs.over + first * 0.6 == pytest.approx(recount[0], abs=1e-6)
    assert blocks.tally(Family.of(slots), everything, now=True).tolist() == recount
    assert blocks.tally(Family.of(slots), everything, now=False)[0].tolist() == first.tolist()


def test_close_to_the_optimum_of_tiny_databases():
    gaps = []
    for seed in range(8):
        rows, profits, listed, threshold = naive.tiny_problem(np.random.default_rng(seed))
        db = pj.Database.from_transactions(rows, profits=profits)
        lost = pj.hide(db, listed, min_utility=threshold, supersets=False).audit().missing
        gaps.append(len(lost) - naive.fewest_lost(rows, profits, listed, threshold))
    assert min(gaps) == 0 and sum(gaps) <= 2


def test_far_less_damage_than_mlhprotector(shop):
    assert missing_cost(*shop) < missing_cost(*shop, "mlhprotector") / 3


def test_with_too_many_harmless_itemsets_to_mine(shop, monkeypatch):
    monkeypatch.setattr(least_damage, "MOST_HARMLESS", 100)
    monkeypatch.setattr(least_damage, "_STAND_INS", 100)
    assert missing_cost(*shop) < missing_cost(*shop, "mlhprotector")


def test_with_more_transactions_than_the_search_samples(shop, monkeypatch):
    monkeypatch.setattr(pool, "_FINE", (100, 1))
    assert missing_cost(*shop) < missing_cost(*shop, "mlhprotector") / 2


def test_the_same_edits_on_any_number_of_threads(shop):
    db, sensitive, options = shop
    one, two = (pj.hide(db, sensitive, threads=n, **options).edits for n in (1, 2))
    assert one.equals(two)


def test_takes_no_more_than_it_must():
    db = pj.Database.from_transactions([{"a": 500}, {"a": 300}, {"a": 250, "b": 1}])
    hidden = pj.hide(db, [["a"]], min_utility=1000)
    assert (hidden.database.utility([["a"]])[0], len(hidden.edits)) == (999, 1)


def test_a_transaction_longer_than_the_desk():
    parents = dict.fromkeys(range(150), "G")
    db = pj.Database.from_transactions([dict.fromkeys(range(150), 3)], taxonomy=parents)
    assert pj.hide(db, [["G"]], min_utility=449, margin=0.9).database.total_utility == 44


def test_where_even_the_best_itemsets_are_too_many_to_rank(monkeypatch):
    monkeypatch.setattr(least_damage, "MOST_HARMLESS", 100)
    monkeypatch.setattr(least_damage, "_STAND_INS", 100)
    monkeypatch.setattr(least_damage, "_GLANCE", 20)
    db = pj.Database.from_transactions([range(200), range(100, 300), *[[0, 1]] * 20])
    result = pj.hide(db, [[0, 1]], min_utility=30, supersets=False).database
    assert 20 < result.utility([[0, 1]])[0] < 30
