"""The one place that sets how kernels are compiled and cached."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba.extending
from numba.core import event

from patterns_jit.engine.compile_notice import NOTICE
from patterns_jit.engine.short_loops import ShortLoops

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from patterns_jit\.([\w.]+) import", re.MULTILINE)

event.register("numba:compile", NOTICE)


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # Numba's cache watches one file, and so misses an edit to a callee in another. It names its
    # entries after the function, so a digest of every source in reach goes into that name.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename))
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    compiled = numba.njit(**options)(function)
    # Without a writable folder each process compiles anew. With the JIT off there is no cache.
    with suppress(RuntimeError, AttributeError):
        compiled.enable_caching()
    return compiled


@cache
def _digest(path: Path) -> str:
    """A digest of a source file and of all the package's files that it imports."""
    source = path.read_text(encoding="utf-8")
    imported = (_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(source))
    text = source + "".join(_digest(file) for file in imported if file.exists())
    return hashlib.sha256(text.encode()).hexdigest()[:10]


#: Called from Python, on arrays that the caller owns. It cannot allocate, so it counts no
#: references, and arrays and tuples of arrays pass between kernels at no cost.
kernel = partial(_compile, _nrt=False)

#: A kernel that only other kernels call. Without a Python wrapper it compiles faster.
subkernel = partial(kernel, no_cpython_wrapper=True)

#: A small subkernel that LLVM must merge into its callers. Its loops are optimised there.
inlined = partial(subkernel, forceinline=True, pipeline_class=ShortLoops)

#: The same, with its loops unrolled first, which suits some that run along whole rows.
unrolled = partial(subkernel, forceinline=True)

#: A kernel and a subkernel whose inner loops mostly run only a few times.
short_loop_kernel = partial(kernel, pipeline_class=ShortLoops)
short_loop_subkernel = partial(subkernel, pipeline_class=ShortLoops)

#: Callers leave out an intrinsic's first argument, which a type checker cannot know.
intrinsic: Any = numba.extending.intrinsic
