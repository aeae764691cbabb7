"""Single instructions on 64-bit words, for kernels. All take and give signed integers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from patterns_jit.engine.jit import intrinsic


def _instruction(emit: Callable[..., Any], arity: int) -> Any:
    """An intrinsic whose integer arguments are first widened to 64 bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    def unary(typing: Any, word: Any) -> Any:
        return types.int64(types.int64), generate

    def binary(typing: Any, left: Any, right: Any) -> Any:
        return types.int64(types.int64, types.int64), generate

    return intrinsic(unary if arity == 1 else binary)


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))


_ZERO_IS_DEFINED = ir.IntType(1)(0)

#: The number of bits set.
popcount = _instruction(lambda builder, word: builder.ctpop(word), 1)

#: The position of the lowest bit set; 64 for 0.
lowest_bit = _instruction(lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED), 1)

#: The position of the highest bit set; -1 for 0.
highest_bit = _instruction(
    lambda builder, word: builder.sub(word.type(63), builder.ctlz(word, _ZERO_IS_DEFINED)), 1
)

#: ``word >> places`` that shifts in zeros, for 0 <= places < 64.
shift_right = _instruction(lambda builder, word, places: builder.lshr(word, places), 2)

#: The upper half of the unsigned 128-bit product.
high_product = _instruction(_high_product, 2)
