"""Telling a waiting user that kernels are being compiled."""

import math
import sys
import time
from typing import Any

from numba.core import event

from patterns_jit.engine.progress import watched

COMPILE_NOTICE = "patterns_jit: compiling for this machine; later runs reuse the result"
# Kernels that compile closer together than this belong to one task, and share a notice.
_SAME_TASK_SECONDS = 10.0


class _CompileNotice(event.Listener):
    """Numba sends these events only when its cache does not have the kernel."""

    def __init__(self) -> None:
        self.last = -math.inf

    def on_start(self, event: Any) -> None:
        if self._is_ours(event):
            if time.monotonic() - self.last > _SAME_TASK_SECONDS and watched():
                print(COMPILE_NOTICE, file=sys.stderr, flush=True)
            self.last = time.monotonic()

    def on_end(self, event: Any) -> None:
        if self._is_ours(event):
            self.last = time.monotonic()

    @staticmethod
    def _is_ours(event: Any) -> bool:
        return str(event.data["dispatcher"].py_func.__module__).startswith("patterns_jit.")


NOTICE = _CompileNotice()
