import io
import sys

import numba
import pytest

from patterns_jit.engine import compile_notice, jit, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "show", "quiet_seconds", "visible"),
    [
        (Terminal, None, 0, True),
        (Terminal, None, 60, False),
        (Terminal, False, 0, False),
        (io.StringIO, None, 0, False),
        (io.StringIO, True, 60, True),
    ],
)
@pytest.mark.parametrize(("total", "text"), [(4, "mining:  25%"), (None, "mining: 1 ")])
def test_when_a_bar_shows(monkeypatch, stream, show, quiet_seconds, visible, total, text):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    bar = progress.Progress("mining", total, show)
    bar.update(1)
    bar.close()
    assert text in sys.stderr.getvalue() if visible else sys.stderr.getvalue() == ""


@pytest.mark.parametrize(
    ("stream", "module", "notices"),
    [(Terminal, progress.__name__, 1), (io.StringIO, progress.__name__, 0), (Terminal, "math", 0)],
)
def test_only_our_compiles_are_announced_and_only_once(monkeypatch, stream, module, notices):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(jit.NOTICE, "last", -1e9)
    for function in lambda: 1, lambda: 2:
        function.__module__ = module
        numba.njit(function)()
    assert sys.stderr.getvalue().count(compile_notice.COMPILE_NOTICE) == notices
