"""The command line from a fresh process to a written file, on tiny and large inputs."""

import subprocess
import sys
from tempfile import TemporaryDirectory

import patterns_jit as pj

DATA = "sales.csv"
COMMANDS = {
    "help": "--help",
    "info": f"info {DATA}",
    "mine": f"mine {DATA} --kind closed --min-support 0.0002 -o out.csv",
    "mine by utility": f"mine {DATA} --min-share 0.001 -o out.txt",
    "summarize": f"summarize {DATA} --min-support 0.0002 -o out.parquet",
    "sample": f"sample {DATA} -n 100000 --max-length 4 -o out.csv",
    "hide": f"hide {DATA} --itemset charcoal,steak --min-share 0.015 -o out.csv",
    "audit": f"audit {DATA} {DATA} --itemset charcoal,steak --min-share 0.015",
}


class Commands:
    params = (list(COMMANDS), [100, 200_000])
    param_names = ("command", "baskets")
    number, repeat = 1, (1, 3, 10)

    def setup(self, command, baskets):
        self.folder = TemporaryDirectory()
        pj.datasets.shop(baskets, seed=3).write(f"{self.folder.name}/{DATA}")

    def teardown(self, command, baskets):
        self.folder.cleanup()

    def time_command(self, command, baskets):
        line = [sys.executable, "-m", "patterns_jit", *COMMANDS[command].split()]
        subprocess.run(line, cwd=self.folder.name, check=True, capture_output=True)
