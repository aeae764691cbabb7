"""Blocks of 32-bit counters that kernels add and compare at once.

Numba has no vector type, so this gives it one. LLVM maps it to whatever the processor offers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from patterns_jit.engine.jit import intrinsic

LANES = 16

_LANE = ir.IntType(32)
_VECTOR = ir.VectorType(_LANE, LANES)


class _BlockType(types.Type):
    def __init__(self) -> None:
        super().__init__("LaneBlock")


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: _BlockType) -> None:
        super().__init__(manager, block, _VECTOR)


_block = _BlockType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, at = context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1]
    if context.enable_boundscheck:
        for lane in (0, LANES - 1):
            cgutils.do_boundscheck(context, builder, builder.add(at, at.type(lane)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), _VECTOR.as_pointer())


def _repeated(builder: Any, value: Any) -> Any:
    single = builder.insert_element(_VECTOR(None), builder.trunc(value, _LANE), _LANE(0))
    return builder.shuffle_vector(single, single, _VECTOR(None))


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """``array[at:at + LANES]``, of a contiguous array of 32-bit integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _block(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, at: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.none(array, types.int64, _block), generate


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.add(*arguments)

    return _block(_block, _block), generate


@intrinsic
def spread(typing: Any, bits: Any, value: Any) -> Any:
    """`value` in the lanes whose bit is set, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, value = (_repeated(builder, argument) for argument in arguments)
        own = builder.and_(bits, _VECTOR([1 << lane for lane in range(LANES)]))
        return builder.select(builder.icmp_unsigned("!=", own, _VECTOR(None)), value, _VECTOR(None))

    return _block(types.int64, types.int64), generate


@intrinsic
def reaching(typing: Any, block: Any, value: Any) -> Any:
    """A bit for each lane that holds at least `value`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.icmp_signed(">=", arguments[0], _repeated(builder, arguments[1]))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_block, types.int64), generate
