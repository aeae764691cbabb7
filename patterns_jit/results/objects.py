"""Rows of item positions as the labelled objects that frames hold."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from patterns_jit.data.bulk import without_collection
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import spans

_BLOCK_ROWS = 2**14


def frozensets(rows: Rows, labels: np.ndarray) -> np.ndarray:
    """An array with the frozenset of each row's labels. No row may be empty."""
    labels, sets = labels.astype(object, copy=False), np.empty(rows.n_rows, object)
    with without_collection():
        for start, stop in spans(rows.n_rows, _BLOCK_ROWS):
            block = rows.span(start, stop)
            lengths = block.lengths
            # Rows of one length can be zipped from columns, with no Python code for each row.
            for length in np.flatnonzero(np.bincount(lengths)).tolist():
                alike = np.flatnonzero(lengths == length)
                entries = block.indptr[alike] + np.arange(length)[:, None]
                members = zip(*labels[block.indices[entries]].tolist(), strict=True)
                sets[start + alike] = np.fromiter(map(frozenset, members), object, len(alike))
    return sets


def label_lists(matrix: csr_array, labels: np.ndarray) -> Any:
    """An Arrow array with a list of labels for each row. Labels of mixed types become text."""
    import pyarrow as pa

    names = pa.array(labels if labels.dtype != object else list(map(str, labels)))
    return pa.LargeListArray.from_arrays(matrix.indptr, names.take(matrix.indices))
