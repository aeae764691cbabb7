"""Progress bars that appear only for long work, and only where somebody is watching."""

import sys
import time
from typing import Any

QUIET_SECONDS = 1.0


def watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """A bar over `total` steps. `show` is True for always, False for never, None for automatic."""

    def __init__(self, label: str, total: int, show: bool | None) -> None:
        self._label, self._total = label, total
        self._enabled = watched() if show is None else show
        self._due = time.monotonic() + (0 if show else QUIET_SECONDS)
        self._bar: Any = None

    def update(self, done: int) -> None:
        if self._bar is None and self._enabled and time.monotonic() >= self._due:
            from tqdm.auto import tqdm

            self._bar = tqdm(desc=self._label, total=self._total, leave=False, miniters=0)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
