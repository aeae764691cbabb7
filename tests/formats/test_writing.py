import csv
import io
import json
import os
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.data.escaping import guarded, printable, unguarded
from patterns_jit.data.rows import Rows
from patterns_jit.formats import lines, saved, table_writer
from patterns_jit.formats.files import TextFile, create
from patterns_jit.formats.itemset_reader import read_itemsets
from patterns_jit.formats.result_writers import write_itemsets
from tests.formats import naive
from tests.strategies import quantity_rows

AWKWARD = st.text("'\\\"=-+@#,;:|[ \t\n\r\x1b\x85\u202e\ufeffx1b0é", max_size=6)
LABELS = st.lists(AWKWARD, unique=True, min_size=1, max_size=4).map(
    lambda labels: [*labels, "tea, green"]
)
ITEMSETS = ["r.csv", "r.tsv", "r.jsonl", "r.txt", "r.parquet", "r.csv.gz"]


@given(AWKWARD)
def test_a_guarded_label_is_harmless_and_comes_back(label):
    for text in (label, guarded(label), guarded(guarded(label))):
        safe = guarded(text)
        assert unguarded(safe) == text
        assert safe == safe.strip() == printable(safe) and safe.isprintable()
        assert safe[0] not in "=+@" and (safe[0] != "-" or safe[1:].isdigit())


def test_ordinary_labels_are_written_as_they_are():
    for label in ("'tis", "a\\b", "-5", "007", "tea, green", "é"):
        assert guarded(label) == unguarded(label) == label


@pytest.mark.parametrize(
    ("format", "name"),
    [
        *[(format, "d.txt") for format in ("fimi", "quantities", "spmf-utility")],
        *[("table", name) for name in ("d.csv", "d.tsv", "d.parquet")],
        ("baskets", "d.csv.gz"),
    ],
)
@given(labels=LABELS)
def test_any_labels_come_back(file, format, name, labels):
    db = pj.Database.from_transactions([labels, labels[:1]])
    db.write(path := file(name=name), format=format)
    assert naive.quantities(pj.read(path, format=format)) == naive.quantities(db)


@pytest.mark.parametrize("name", ["d.txt", "d.csv", "d.parquet"])
@given(rows=quantity_rows(least=-3), profit=st.sampled_from([None, 1, 0.07, -2]))
def test_utilities_come_back_by_default(file, name, rows, profit):
    profits = profit and dict.fromkeys("abcdefg", profit)
    db = pj.Database.from_transactions(rows, profits=profits)
    db.write(path := file(name=name))
    assert naive.utilities(pj.read(path)) == list(filter(None, naive.utilities(db)))


@pytest.mark.parametrize(
    "text",
    [
        "1 1 2\n3\n",
        "milk tea\n",
        "1:2 5:0.5\n",
        "1 2:5:-3 5:11\n2:0.25:0.25:12\n",
        "@CONVERTED_FROM_TEXT\n@ITEM=9=apple\n@ITEM=4=red pear\n9 4\n",
    ],
)
def test_a_file_is_written_as_it_was_read(file, text):
    pj.read(file(text)).write(path := file(name="out.txt"))
    assert path.read_text() == text


def test_a_lowered_database_shows_no_stale_total_or_name(file):
    db = pj.read(file("@ITEM=1=a\n@ITEM=2=secret\n1:2:2\n1 2:9:4 5\n2:5:5\n"))
    db.lowered(np.array([1, 2, 3]), np.array([1, 0, 0])).write(path := file(name="out.txt"))
    assert path.read_text() == "@CONVERTED_FROM_TEXT\n@ITEM=1=a\n1:2:2\n1:2:2\n"


def test_a_format_that_cannot_hold_the_data_says_so(file):
    db, path = pj.read(file("1:4:4\n1:8:8\n")), file("old", "out.txt")
    with pytest.raises(pj.InputError, match="cannot hold the utilities"):
        db.write(path, format="quantities")
    with pytest.raises(pj.InputError, match="repeat"):
        pj.Database.from_transactions([[7, "7"]]).write(path)
    assert path.read_text() == "old"
    with pytest.warns(UserWarning, match="items only"):
        db.write(path, format="fimi")
    assert path.read_text() == "1\n1\n"


def test_groups_keep_their_utilities(file):
    db = pj.read(file("1:2 2:1\n"), profits={1: 3, 2: 5}, taxonomy={1: 9, 2: 9})
    db.at_level(1).write(path := file(name="out.txt"))
    assert naive.utilities(pj.read(path)) == [{9: 11}]


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "out.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), create(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name != "posix", reason="modes and links")
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (path := tmp_path / "out.txt").touch(0o600)
    (link := tmp_path / "link.txt").symlink_to(path)
    pj.Database.from_transactions([[1]]).write(link)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("1\n", 0o600)


@pytest.mark.parametrize("name", ITEMSETS)
@given(labels=LABELS)
def test_written_itemsets_read_back_as_sensitive_ones(file, name, labels):
    db = pj.Database.from_transactions([labels])
    found = pj.frequent(db, min_count=1, max_length=2)
    write_itemsets([found[:1], found[:0], found[1:]], path := file(name=name), None)
    assert list(map(frozenset, read_itemsets(TextFile(path), db.taxonomy.index))) == list(found)


def test_results_are_what_other_tools_expect():
    found = pj.closed(
        pj.Database.from_transactions([["=b", "a c"], ["z"]]), min_count=1, min_length=2
    )

    def text(format):
        write_itemsets([found], stream := io.BytesIO(), format)
        return stream.getvalue().decode()

    rows = list(csv.reader(text("csv").splitlines()))
    assert rows == [["itemsets", "support", "count"], ["'=b, a c", "0.5", "1"]]
    assert json.loads(text("jsonl")) == {"itemsets": ["=b", "a c"], "support": 0.5, "count": 1}
    assert text("spmf") == '\'=b "a c" #SUP: 1\n'


@pytest.mark.parametrize("min_count", [1, 9])
@pytest.mark.parametrize("labels", [[3, 1], ["b", "a"], [3, "a", (1, "x"), 0.5]])
def test_saved_itemsets_load_whole(file, labels, min_count):
    found = pj.frequent(pj.Database.from_transactions([labels, labels[:1]]), min_count=min_count)
    write_itemsets([found], path := file(name="r.parquet"), None)
    loaded = pj.load(path)
    pd.testing.assert_frame_equal(loaded.to_pandas(), found.to_pandas())
    assert (loaded.kind, len(pd.read_parquet(path))) == (found.kind, len(found))


def test_a_saved_summary_answers_as_before(file):
    db = pj.datasets.census(300, 8)
    summary, asked = pj.summarize(db, min_support=0.3), pj.frequent(db, min_support=0.25)
    write_itemsets([summary], path := file(name="s.parquet"), None)
    np.testing.assert_array_equal(pj.load(path).estimate(asked), summary.estimate(asked))
    np.testing.assert_array_equal(pj.load(path).bounds(asked), summary.bounds(asked))


def test_load_refuses_what_it_cannot_read(file, monkeypatch):
    db, path = pj.Database.from_transactions([["a"]]), file(name="r.parquet")
    db.write(path)
    with pytest.raises(pj.InputError, match="not a saved result"):
        pj.load(path)
    write_itemsets([pj.frequent(db, min_count=1)], path, None)
    metadata = pq.read_metadata(path).metadata
    about = {b"patterns_jit": metadata[b"patterns_jit"].replace(b'"a"', b'"b"')}
    pq.write_table(pq.read_table(path).replace_schema_metadata(about), path)
    with pytest.raises(pj.InputError, match="damaged"):
        pj.load(path)
    monkeypatch.setattr(saved, "FORMAT_VERSION", 0)
    with pytest.raises(pj.InputError, match="format version 1"):
        pj.load(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff# secrets\r\n1 2\r\n\r\n 2 , red wine,\n", [["1", "2"], ["2", "red wine"]]),
        ('red wine\n"red wine" 1\n1;2\n', [["red wine"], ["red wine", "1"], ["1", "2"]]),
        ("[\n [1, 2],\n [2]\n]", [["1", "2"], ["2"]]),
        ("1 2  #UTIL: 30\n", [["1", "2"]]),
        ("1\n1 3\n", "line 2: unknown label: '3'"),
        ("red wine, 2\nred wines, 2\n", "line 2: .*did you mean 'red wine'"),
        ("a b\n", "line 1: .*may mean"),
        ("itemsets,count\n", "no itemsets"),
        ("Itemsets\n1\n1, 2\n", "line 3: .*wider than the header"),
        (',itemsets,count\n2,"1, red wine",5\n', [["1", "red wine"]]),
    ],
)
def test_typed_itemsets(file, text, expected):
    index = pj.Database.from_transactions([["1", "2", "red wine", "a", "b", "a b"]]).taxonomy.index
    if isinstance(expected, str):
        with pytest.raises(pj.InputError, match=expected):
            read_itemsets(TextFile(file(text)), index)
    else:
        assert read_itemsets(TextFile(file(text)), index) == expected


@pytest.mark.parametrize("batch", [3, 2**18])
@given(st.lists(st.lists(st.integers(0, 99), min_size=1, unique=True), max_size=6))
def test_lines_equal_those_written_one_by_one(batch, members):
    members, stream = [*members, list(range(100))[::-1]], io.BytesIO()
    items = np.array(["é" * (at % 11) + str(at) for at in range(100)], object)
    rows = Rows.from_lengths(list(map(len, members)), np.concatenate(members))
    counts = {"count": 7 ** np.arange(len(members))}
    found = pj.Itemsets(rows, items, counts, kind="frequent", n_transactions=1)
    with mock.patch.object(lines, "_BATCH_ENTRIES", batch):
        write_itemsets([found], stream, "spmf")
    expected = [f"{' '.join(items[sorted(row)])} #SUP: {7**at}" for at, row in enumerate(members)]
    assert stream.getvalue().decode() == "\n".join([*expected, ""])


@pytest.mark.parametrize("name", ["d.txt", "d.csv"])
def test_batches_of_a_database_are_written_in_order(file, monkeypatch, name):
    monkeypatch.setattr(lines, "_BATCH_ENTRIES", 2)
    monkeypatch.setattr(table_writer, "_BATCH_ROWS", 2)
    rows = [{at: 2, at + 1: 1} for at in range(50)]
    pj.Database.from_transactions([*[{}] * 5, *rows]).write(path := file(name=name))
    assert naive.quantities(pj.read(path)) == rows


@pytest.mark.parametrize("members", [[], ["a", "a"]])
def test_load_refuses_a_row_that_is_no_itemset(file, members):
    found = pj.frequent(pj.Database.from_transactions([["a"]]), min_count=1)
    found.write(path := file(name="r.parquet"))
    table = pq.read_table(path)
    table = table.set_column(0, table.field(0), pa.array([members], table.field(0).type))
    pq.write_table(table.replace_schema_metadata(pq.read_metadata(path).metadata), path)
    with pytest.raises(pj.InputError, match="empty or repeats"):
        pj.load(path)


def test_a_workbook_is_neither_read_nor_overwritten_with_text(file):
    db, path = pj.Database.from_transactions([[1]]), file("1\n2\n", "sales.xlsx")
    for call in (pj.read, db.write, pj.frequent(db, min_count=1).write):
        with pytest.raises(pj.InputError, match="workbook"):
            call(path)
    assert path.read_text() == "1\n2\n"


def test_integers_too_wide_for_parquet_are_written_as_text(tmp_path):
    pj.Database.from_transactions([[2**70, -3]]).write(tmp_path / "wide.parquet")
    assert pq.read_table(tmp_path / "wide.parquet")["item"].to_pylist() == ["-3", str(2**70)]
