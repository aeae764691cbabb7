import numpy as np
import pytest

from patterns_jit.engine.jit import kernel
from patterns_jit.engine.packed import Packed, put, real, whole


@kernel
def reverse(source, target, floats):
    for at in range(len(floats)):
        put(target, len(floats) - 1 - at, whole(source, at))
        floats[at] = real(source, at)


@pytest.mark.parametrize("kind", [np.int8, np.int32, np.int64])
def test_one_kernel_reads_and_writes_every_width(kind):
    source = np.array([np.iinfo(kind).min, -1, 0, 5, np.iinfo(kind).max], kind)
    target, floats = np.zeros_like(source), np.zeros(5)
    reverse(Packed.of(source), Packed.of(target), floats)
    assert target.tolist() == source.tolist()[::-1]
    assert floats.tolist() == source.astype(float).tolist()
    assert len(reverse.signatures) == 1
