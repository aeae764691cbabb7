import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from mlxtend.preprocessing import TransactionEncoder
from scipy import sparse

from patterns_jit import Database, InputError
from patterns_jit.data import cells
from tests.formats import naive


@pytest.mark.parametrize(
    "matrix",
    [
        [[1], [np.nan], [1]],
        [[1], [None], [1]],
        np.ma.masked_equal([[1], [5], [1]], 5),
        sparse.csc_matrix([[1], [np.nan], [1]]),
        pd.DataFrame({"a": [1, np.nan, 1]}),
        pd.DataFrame({"a": pd.array([True, None, True])}),
        pd.DataFrame({"a": pd.arrays.SparseArray([1, np.nan, 1])}),
        pd.DataFrame({"a": pd.arrays.SparseArray([1, 0, 1], fill_value=1)}),
        pl.DataFrame({"a": [True, None, True]}),
        pa.table({"a": [1, None, 1]}),
    ],
)
def test_a_missing_value_is_absent(matrix):
    assert naive.quantities(Database.from_matrix(matrix, items=["a"])) == [{"a": 1}, {}, {"a": 1}]


def test_a_sparse_frame_keeps_its_labels():
    frame = pd.DataFrame.sparse.from_spmatrix(sparse.csr_matrix([[2, 0], [1, 3]]), columns=[40, 7])
    assert naive.quantities(Database.from_matrix(frame)) == [{40: 2}, {40: 1, 7: 3}]


def test_the_one_hot_frames_of_mlxtend():
    baskets = [["tea", "jam"], [], ["tea"]]
    encoder = TransactionEncoder().fit(baskets)
    dense = pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
    for frame in (dense, dense.astype(pd.SparseDtype(bool, False))):
        assert list(map(set, naive.quantities(Database.from_matrix(frame)))) == list(
            map(set, baskets)
        )


def test_a_huge_sparse_matrix_is_neither_made_dense_nor_shared():
    matrix = sparse.eye_array(300_000, dtype=np.int32, format="csr")
    db = Database.from_matrix(matrix)
    matrix.data[:] = 5
    assert db.total_utility == 300_000


@pytest.mark.parametrize(
    ("matrix", "items", "message"),
    [
        ([1, 2], None, "two dimensions"),
        ([[1], [1, 2]], None, "from_transactions"),
        ([[1, 2]], ["a"], "1 labels for 2 columns"),
        ([[1, 2]], ["a", "a"], "repeat"),
        ([[np.inf]], None, "finite"),
        (pd.DataFrame({"id": ["x"]}), None, "column 'id' must be numbers"),
    ],
)
def test_bad_matrices_name_the_cause(matrix, items, message):
    with pytest.raises(InputError, match=message):
        Database.from_matrix(matrix, items=items)


@pytest.mark.parametrize("scale", [1, 2**28, 0.1])
def test_entries_in_any_order_add_up_across_blocks(monkeypatch, scale):
    monkeypatch.setattr(cells, "_BLOCK_ENTRIES", 16)
    random = np.random.default_rng(0)
    indptr = np.append(0, random.choice([0, 1, 3, 40], 200).cumsum())
    entries = random.integers(-7, 8, indptr[-1]), random.integers(0, 9, indptr[-1]), indptr
    matrix = sparse.csr_array((entries[0] * scale, *entries[1:]))
    db = Database.from_matrix(matrix)
    assert db.quantities.has_canonical_format and db.quantity.all()
    np.testing.assert_allclose(db.quantities.toarray(), sparse.csr_array(entries).toarray() * scale)


def test_from_transactions_takes_no_keys_truth_values_or_arrow_scalars_for_labels():
    with pytest.raises(InputError, match="values"):
        Database.from_transactions({("shop", 1): ["tea"]})
    with pytest.raises(InputError, match="from_matrix"):
        Database.from_transactions(np.eye(2, dtype=bool))
    assert Database.from_transactions(pa.array([["b"], ["a"]])).items.tolist() == ["a", "b"]
