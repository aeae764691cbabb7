"""Progress bars for long work, where somebody is watching."""

import sys
import time
from typing import Any

QUIET_SECONDS = 1.0

# Pieces of work are uneven, so their number and rate would only mislead.
_BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar:30}| {elapsed}"
_COUNTER_FORMAT = "{desc}: {n:,} | {elapsed}"


def watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


class Progress:
    """A bar over `total` steps, or a counter if that is None.

    `show` is True for always, False for never and None for automatic.
    """

    def __init__(self, label: str, total: int | None, show: bool | None) -> None:
        self._label, self._total = label, total
        self._enabled = watched() if show is None else show
        self._due = time.monotonic() + (0 if show else QUIET_SECONDS)
        self._bar: Any = None

    def update(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._enabled and time.monotonic() >= self._due:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._label,
                total=self._total,
                initial=done,
                leave=False,
                miniters=0,
                bar_format=_COUNTER_FORMAT if self._total is None else _BAR_FORMAT,
                file=_NotebookLine() if _in_notebook() else sys.stderr,
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _NotebookLine:
    """A file whose last line is one output of a cell. It needs no widgets, and ends up empty."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._output = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._output.update({"text/plain": text.strip()}, raw=True)
