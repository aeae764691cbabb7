from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from patterns_jit.engine.bits import high_product, highest_bit, lowest_bit, popcount, shift_right

words = st.integers(-(2**63), 2**63 - 1)


@njit
def instructions(a, b):
    return popcount(a), lowest_bit(a), highest_bit(a), shift_right(a, b & 63), high_product(a, b)


@given(words, words)
def test_instructions_match_python_integers(a, b):
    x, y = a % 2**64, b % 2**64
    lowest = (x & -x).bit_length() - 1 if x else 64
    expected = x.bit_count(), lowest, x.bit_length() - 1, x >> (y & 63), x * y >> 64
    assert [value % 2**64 for value in instructions(a, b)] == [value % 2**64 for value in expected]
