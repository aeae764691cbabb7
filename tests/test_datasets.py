import numpy as np
import pytest

import patterns_jit as pj


@pytest.mark.parametrize("make", [pj.datasets.census, pj.datasets.shop])
def test_a_seed_fixes_the_data(make):
    first, again, other = (make(300, seed=seed).quantities for seed in (1, 1, 2))
    assert (first != again).nnz == 0
    assert (first != other).nnz > 0
    assert first.has_canonical_format
    assert len(make(0)) == 0
    with pytest.raises(pj.InputError, match="whole number"):
        make(-1)


def test_census_rows_answer_each_question_once_and_answers_are_correlated():
    db = pj.datasets.census(20_000, 12)
    table = db.quantities.toarray()
    assert (table.reshape(20_000, 12, 4).sum(axis=2) == 1).all()
    first_answers = np.corrcoef(table[:, ::4].T)
    assert np.triu(first_answers, 1).max() > 0.8


def test_shop_has_errands_prices_and_an_unbalanced_taxonomy():
    db = pj.datasets.shop()
    both, steak, charcoal = db.count([["steak", "charcoal"], ["steak"], ["charcoal"]]) / len(db)
    assert both > 4 * steak * charcoal
    assert db.amounts.decimals == 2
    assert db.cells.lengths.min() > 0
    assert set(db.taxonomy.depth[: db.n_items].tolist()) == {1, 2, 3, 4}
