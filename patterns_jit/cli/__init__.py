"""The ``patterns-jit`` command."""

from patterns_jit.cli.program import main

__all__ = ["main"]
