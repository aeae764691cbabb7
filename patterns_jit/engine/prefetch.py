"""Asking for memory before a kernel needs it."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from patterns_jit.engine.jit import intrinsic

_INT = ir.IntType(32)


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Ask for the cache line of an array's flat position `at`, which may lie outside it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # a read of data, to keep

    return types.none(array, types.int64), generate
