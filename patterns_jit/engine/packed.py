"""Arrays of numbers of any width, for kernels that must compile once and afford no wide copy."""

from typing import Any, NamedTuple

import numpy as np
from numba.core.typing import signature
from numba.np.arrayobj import populate_array

from patterns_jit.engine.jit import inlined, intrinsic

_KINDS = [np.dtype(kind) for kind in (np.int8, np.int32, np.int64, np.float64)]
_INT8, _INT32, _INT64, _FLOAT64 = range(len(_KINDS))


class Packed(NamedTuple):
    """An array's bytes, shared with it, and its type."""

    data: np.ndarray
    kind: int

    @classmethod
    def of(cls, array: np.ndarray) -> "Packed":
        return cls(np.require(array, None, ["C", "W"]).view(np.int8), _KINDS.index(array.dtype))


@intrinsic
def _as(typing: Any, data: Any, kind: Any) -> Any:
    """``data.view(kind)`` without its checks, which would cost more than the access."""
    viewed = data.copy(dtype=kind.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        old = context.make_array(data)(context, builder, arguments[0])
        new = context.make_array(viewed)(context, builder)
        size = old.nitems.type(kind.dtype.bitwidth // 8)
        shape, start = [builder.udiv(old.nitems, size)], builder.bitcast(old.data, new.data.type)
        populate_array(new, start, shape, [size], size, meminfo=None)
        return new._getvalue()

    return signature(viewed, data, kind), generate


@inlined
def whole(packed: Packed, at: int) -> int:
    """An element of an array of integers."""
    if packed.kind == _INT8:
        return packed.data[np.uint64(at)] + 0
    if packed.kind == _INT32:
        return _as(packed.data, np.int32)[np.uint64(at)] + 0
    return _as(packed.data, np.int64)[np.uint64(at)]


@inlined
def real(packed: Packed, at: int) -> float:
    """An element of any array, as a float."""
    if packed.kind == _FLOAT64:
        return _as(packed.data, np.float64)[np.uint64(at)]
    return float(whole(packed, at))


@inlined
def put(packed: Packed, at: int, value: int) -> None:
    """Write into an array of integers that is wide enough."""
    if packed.kind == _INT8:
        packed.data[np.uint64(at)] = value
    elif packed.kind == _INT32:
        _as(packed.data, np.int32)[np.uint64(at)] = value
    else:
        _as(packed.data, np.int64)[np.uint64(at)] = value
