import csv
import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

import patterns_jit as pj
from patterns_jit.cli.program import program

COMMAND = [sys.executable, "-m", "patterns_jit"]
SALES = (
    "Id;Product;Qty;Price;Aisle;Tax\n1;red wine;3;9;drink;5\n1;brie;2;4;food;1\n2;brie;1;4;food;1\n"
)
TABLE = "--transaction id --item product --quantity qty --profit price --taxonomy aisle"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d.txt").write_text("1 2\n1 2\n1 3\n")
    (tmp_path / "sales.csv").write_text(SALES)

    def run(line, status=0):
        result = CliRunner().invoke(program, line, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("mine --min-count 2", ["1 #SUP: 3", "1 2 #SUP: 2", "2 #SUP: 2"]),
        ("mine --kind closed --min-support 0.5", ["1 #SUP: 3", "1 2 #SUP: 2"]),
        ("mine --kind maximal --min-count 1 --containing 3", ["1 3 #SUP: 1"]),
        ("mine --top-k 1", ["1 #SUP: 3"]),
        ("mine --min-utility 3 --min-length 2", ["1 2 #UTIL: 4"]),
        ("mine --min-count 9", []),
        ("summarize --min-count 2 --delta 0.5", ["1 2 #SUP: 2"]),
    ],
)
def test_miners_write_to_standard_output(run, line, expected):
    assert sorted(run(f"{line} d.txt --output-format spmf").stdout.splitlines()) == expected


def test_a_sample_is_the_library_s(run):
    text = run("sample d.txt -n 20 --max-length none --seed 0 --output-format jsonl").stdout
    draws = [frozenset(json.loads(line)["itemsets"]) for line in text.splitlines()]
    assert draws == list(pj.sample(pj.read("d.txt"), 20, max_length=None, seed=0))


def test_transactions_of_one_item_are_drawn_in_proportion_to_utility(run, tmp_path):
    (tmp_path / "q.txt").write_text("1:1\n2:3\n")
    draws = run("sample q.txt -n 40000 --max-length 1 --seed 0 --output-format spmf").stdout
    assert draws.splitlines().count("2 #UTIL: 3") == pytest.approx(30_000, abs=400)


def test_returns_can_be_left_out(run, tmp_path):
    (tmp_path / "q.txt").write_text("1:2 2:-1\n")
    line = "sample q.txt -n 1 --max-length 2 --output-format spmf"
    assert "use --positive" in run(line, status=1).stderr
    assert run(f"{line} --positive").stdout == "1 #UTIL: 2\n"


def test_a_table_is_mined_hidden_and_audited(run, tmp_path):
    assert "2 transactions and 2 items" in run(f"info sales.csv {TABLE}").stdout
    mine = f"mine {TABLE} --min-utility 30 --min-length 2"
    assert "Wrote 2 itemsets" in run(f"{mine} sales.csv -o secrets.csv").stderr
    secrets = f"{TABLE} --sensitive secrets.csv --min-utility 30"
    run(f"hide sales.csv {secrets} -o safe.csv")
    assert (tmp_path / "safe.csv").read_text().startswith("Id;Product;Qty;Price;Aisle\n")
    assert len(list(csv.reader(run(f"{mine} safe.csv").stdout.splitlines()))) == 1
    before, after = (run(f"audit sales.csv {name} {secrets}") for name in ("sales.csv", "safe.csv"))
    assert "hiding failure" in after.stdout.lower() and before.stdout != after.stdout
    for output in ("safe.txt", "safe.txt --output-format spmf-utility"):
        run(f"hide sales.csv {secrets} -o {output}")
        assert run(f"audit sales.csv safe.txt {secrets}").stdout == after.stdout


@pytest.mark.parametrize("format", ["quantities", "spmf-utility"])
def test_an_audit_reads_whatever_hide_wrote(run, tmp_path, format):
    files = {"q.txt": "1:2 2:1\n1:1 3:4\n", "p.txt": "1,5\n2,3\n3,2\n", "t.txt": "1,9\n2,9\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    options = "--profits p.txt --taxonomy t.txt --itemset 9 --min-utility 1"
    run(f"hide q.txt {options} -o safe.txt --output-format {format}")
    report = run(f"audit q.txt safe.txt {options}").stdout
    assert " 0 exposed" in report and re.search(r"  utility similarity +30.77%", report)


def test_an_audit_skips_the_heading_of_the_original_alone(run, tmp_path):
    (tmp_path / "titled.csv").write_text("Sales\na,b\na,b\nc\n")
    (tmp_path / "copy.csv").write_text("a,b\na,b\nc\n")
    line = "audit titled.csv copy.csv --skip-lines 1 --itemset a,b --min-utility 4"
    assert "1 exposed" in run(line).stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mine d.txt --min-support 5", "--min-support must be a fraction.*use --min-count"),
        ("mine d.txt --min-count 1 --max-results 2", "--max-results 2"),
        ("mine d.txt --kind closed --min-utility 1", "--min-utility does not apply"),
        ("mine d.txt --min-count 1 --containing min_count", "unknown label: 'min_count'"),
        ("mine d.txt --min-count 1 -o no/out.csv", "no folder"),
        ("mine d.txt --min-count 1 -o ./d.txt", "one of the inputs"),
        ("hide sales.csv --sensitive d.txt --min-utility 1 -o d.txt", "one of the inputs"),
        ("hide d.txt --min-utility 1", "--sensitive or --itemset"),
        ("info sales.csv", "--transaction and --item, or give --format 'baskets'"),
        ("info d.txt --taxonomy absent.txt", "absent.txt: No such file"),
    ],
)
def test_an_error_is_one_line_in_the_command_s_own_words(run, tmp_path, line, message):
    result = run(line, status=1)
    assert re.fullmatch(f"Error: .*{message}.*\n", result.stderr) and not result.stdout
    assert (tmp_path / "d.txt").read_text() == "1 2\n1 2\n1 3\n"


def test_the_demo_fits_one_screen(run):
    lines = run("demo").stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert {"SUMMARISE", "SAMPLE", "HIDE"} <= {line.partition(" ")[0] for line in lines}


@pytest.mark.slow
def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "mine", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--min-support" in result.stdout and "click" in result.stderr
    assert "numba" not in result.stderr and "numpy" not in result.stderr


@pytest.fixture
def vast(tmp_path):
    """A command with a thousand million results."""
    (path := tmp_path / "long.txt").write_text(" ".join(map(str, range(30))))
    return [*COMMAND, "mine", path, "--min-count", "1"]


@pytest.mark.slow
def test_a_closed_pipe_ends_a_vast_result_quietly(vast):
    with subprocess.Popen(vast, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"itemsets,support,count\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_ctrl_c_leaves_no_file_behind(vast, tmp_path):
    with subprocess.Popen(
        [*vast, "-o", tmp_path / "out.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".out*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert [path.name for path in tmp_path.iterdir()] == ["long.txt"]
