"""The library in a real Jupyter kernel."""

import time
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient

from patterns_jit.engine.compile_notice import COMPILE_NOTICE

pytestmark = pytest.mark.slow

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
# Each compiles with `size` 0, and would run for minutes with `size` 1.
ENDLESS = {
    "summarize": "pj.summarize(dense[size], min_support=[0.9, 0.02][size])",
    "maximal": "pj.maximal(dense[size], min_support=[0.9, 0.02][size])",
    "high_utility": "pj.high_utility(dense[size], min_share=[0.3, 0.02][size])",
    "hide": "pj.hide(dense[size], [['q01=a']], min_share=[0.05, 0.02][size])",
    "sample": "pj.sample(dense[size], [9, 2_000_000][size], max_length=5).utility",
    "rules": "pj.rules([dense[size].items[:96:4]], database=dense[size], min_confidence=0)",
}


class Kernel:
    def __init__(self):
        self.manager, self.client = start_new_kernel()

    def run(self, code):
        """The messages of a cell that must succeed."""
        messages = []
        reply = self.client.execute_interactive(code, output_hook=messages.append, timeout=300)
        assert reply["content"]["status"] == "ok", reply["content"]
        return messages


@pytest.fixture(scope="module")
def kernel():
    kernel = Kernel()
    try:
        kernel.run("import time, patterns_jit as pj")
        kernel.run("dense = pj.datasets.census(50, 10), pj.datasets.census(100_000, 60)")
        yield kernel
    finally:
        kernel.client.stop_channels()
        kernel.manager.shutdown_kernel(now=True)


def shown(messages):
    return [m["content"]["data"]["text/plain"] for m in messages if "data" in m["content"]]


@pytest.mark.parametrize("name", ["summarize", "sample", "hide"])
def test_a_notebook_runs_without_warnings(name):
    notebook = NotebookClient(nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4), timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    errors = "".join(output.text for output in outputs if output.get("name") == "stderr")
    assert "Warning" not in errors


@pytest.mark.parametrize("task", ENDLESS)
def test_an_interrupt_stops_the_task_and_leaves_the_kernel_alive(kernel, task):
    kernel.run(f"size = 0; {ENDLESS[task]}; size = 1")
    kernel.client.execute(ENDLESS[task], stop_on_error=False)
    time.sleep(1.5)
    kernel.manager.interrupt_kernel()
    assert kernel.client.get_shell_msg(timeout=15)["content"]["ename"] == "KeyboardInterrupt"
    # A thread that went on working would use up this half second.
    kernel.run("time.sleep(0.5); start = time.process_time(); time.sleep(0.5)")
    kernel.run("assert time.process_time() - start < 0.1")
    assert shown(kernel.run("len(pj.maximal(pj.datasets.census(1), min_count=1))")) == ["1"]


def test_long_work_shows_a_bar_that_goes_away_and_short_work_shows_none(kernel):
    kernel.run("from patterns_jit.engine.runner import Runner")
    messages = kernel.run("_ = Runner(threads=1).map(time.sleep, [0.2] * 9, label='waiting')")
    assert any(text.startswith("waiting:") and "%|" in text for text in shown(messages))
    assert shown(messages)[-1] == ""
    assert not [m for m in messages if m["msg_type"] in ("stream", "comm_open")]
    assert not shown(kernel.run("_ = Runner().map(abs, [1, 2], label='quick')"))


def test_a_first_compile_says_so(kernel):
    code = """
import numba
from patterns_jit.engine import compile_notice, jit
compile_notice._SAME_TASK_SECONDS = 0
def fresh(): return 1
fresh.__module__ = jit.__name__
compiled = numba.njit(fresh)
compiled(), compiled()
"""
    streams = [m["content"]["text"] for m in kernel.run(code) if m["msg_type"] == "stream"]
    assert "".join(streams) == COMPILE_NOTICE + "\n"
