"""Kernels in fresh processes, on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import patterns_jit

pytestmark = pytest.mark.slow

CALLEE = "from patterns_jit.engine.jit import subkernel\n@subkernel\ndef inner(): return {}\n"
CALLER = """
from patterns_jit.callee import inner
from patterns_jit.engine.jit import kernel
@kernel
def outer(): return inner()
"""
CALL = "from patterns_jit.caller import outer; print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "patterns_jit"
    shutil.copytree(
        Path(patterns_jit.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    (copy / "caller.py").write_text(CALLER)
    (copy / "callee.py").write_text(CALLEE.format(1))
    return copy


def run(code, folder, **settings):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=folder, env=inherited | settings, text=True).split()


def test_the_cache_serves_a_second_process_but_not_an_upgrade(package):
    assert run(CALL, package.parent) == ["1", "0"]
    assert run(CALL, package.parent) == ["1", "1"]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert run(CALL, package.parent) == ["2", "0"]


def test_kernels_run_where_no_cache_can_be_written(package):
    # Files in the folders' places stop even a user whom permissions do not.
    (package / "__pycache__").touch()
    blocked = str(package / "caller.py")
    for _ in range(2):
        assert run(CALL, package.parent, HOME=blocked, XDG_CACHE_HOME=blocked) == ["1", "0"]
