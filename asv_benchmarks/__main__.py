"""Run the asv benchmarks on this checkout: ``python -m asv_benchmarks [options of asv run]``."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def asv(*arguments):
    # The benchmarks import one another from the checkout, and asv would drop PYTHONPATH itself.
    settings = {**os.environ, "ASV_PYTHONPATH": str(ROOT)}
    return subprocess.call([sys.executable, "-m", "asv", *arguments], cwd=ROOT, env=settings)


# Without a commit's name, asv saves nothing from an existing environment.
commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
run = ["run", "--python=same", "--set-commit-hash", commit, "--show-stderr", *sys.argv[1:]]
sys.exit(asv("machine", "--yes") or asv(*run))
