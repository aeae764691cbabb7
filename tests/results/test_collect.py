import pickle

import numpy as np
import pytest

from patterns_jit.data.rows import Rows
from patterns_jit.results.collect import Chunk


@pytest.mark.parametrize("n_rows", [0, 300])
@pytest.mark.parametrize("largest", [255, 256, 2**31 - 1])
def test_a_chunk_is_the_same_in_another_process(n_rows, largest):
    rows = Rows.from_lengths(np.arange(n_rows), largest - np.arange(n_rows * (n_rows - 1) // 2) % 9)
    steps = np.arange(n_rows)
    values = {"count": steps * (largest**2 // 300), "utility": steps - 1, "share": steps / 7}
    back = pickle.loads(pickle.dumps(Chunk(rows, values)))
    for sent, came in zip(
        [*rows, *values.values()], [*back.rows, *back.values.values()], strict=True
    ):
        np.testing.assert_array_equal(came, sent, strict=True)
