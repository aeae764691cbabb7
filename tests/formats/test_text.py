import gzip
import subprocess
import sys
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.formats import blocks, text_reader
from tests.formats import naive

FORMATS = ["fimi", "quantities", "spmf-utility"]
WORDS = st.sampled_from(["0", "1", "2", "17", "007", "-3", "tea", "té", "9" * 19, "1e3", "5x"])
NUMBERS = st.sampled_from(["1", "2", "40", "-3", "+2", "0.5", "2.", ".25", "1e2", "2.5E-01"])
NOISE = st.sampled_from([*" \t:\r\n#.-eE01a\0", "\r\n", ":7", ""])


@st.composite
def texts(draw, format):
    lines = []
    for pairs in draw(st.lists(st.lists(st.tuples(WORDS, NUMBERS), max_size=5), max_size=6)):
        words, numbers = (" ".join(pair[side] for pair in pairs) for side in (0, 1))
        forms = words, " ".join(map(":".join, pairs)), f"{words}:9:{numbers}" * bool(pairs)
        lines += [forms[FORMATS.index(format)], draw(st.sampled_from(["\n", "\r\n", "\r", " \n"]))]
    text = "".join(lines)
    for noise in draw(st.lists(NOISE, max_size=2)):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + noise + text[at + draw(st.integers(0, 1)) :]
    return text.encode()


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=300)
@given(data=st.data(), block=st.sampled_from([1, 7, 4096]))
def test_damaged_files_read_as_a_plain_parser_reads_them(file, format, data, block):
    text = data.draw(texts(format))
    try:
        expected = naive.parse(text, format)
    except naive.Malformed as fault:
        expected = f"line {fault}:"
    with patch.object(text_reader, "BLOCK_CHARACTERS", block):
        try:
            db = pj.read(file(text), format=format)
        except pj.InputError as error:
            if isinstance(expected, str):
                assert expected in str(error)
            else:
                assert not expected or "time field" in str(error) or "too large" in str(error)
            return
    for row, meant in zip(naive.utilities(db), expected, strict=True):
        found = dict.fromkeys(meant, 0) | {str(label): value for label, value in row.items()}
        assert found == pytest.approx(meant)


@given(st.binary(max_size=60), st.sampled_from([None, *FORMATS, "baskets", "categorical"]))
def test_any_bytes_give_a_database_or_a_clear_error(file, data, format):
    try:
        assert len(pj.read(file(data), format=format))
    except pj.InputError as error:
        assert "data.txt" in str(error) or "label" in str(error)


@pytest.mark.parametrize(
    ("text", "format", "rows"),
    [
        ("0 2 \n\n2 2\n", "fimi", [{0: 1, 2: 1}, {2: 2}]),
        ("\ufeff# note\r\n3:2 1:5", "quantities", [{1: 5, 3: 2}]),
        ("% note\n1:10:10\n2 1:5:-3 5\n", "spmf-utility", [{1: 10}, {1: 5, 2: -3}]),
        ("1:2.5E001 2:1e-000\n", "quantities", [{1: 25, 2: 1}]),
        ("7 007 NA\n", "fimi", [{"7": 1, "007": 1, "NA": 1}]),
        ("-1 3000000000\n", "fimi", [{-1: 1, 3_000_000_000: 1}]),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_first_line_shows_the_format(file, text, format, rows, pack):
    db = pj.read(file(pack(text.encode())))
    assert (db.origin.format, naive.utilities(db)) == (format, rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n\n3:4\n", "line 3: ':4' does not belong"),
        ("1:2\n3\n", "line 2: expected item:quantity, found '3'"),
        ("1:2,5\n", "line 1: expected a number below 1e18, found '2,5'"),
        ("1 2:5:5\n", "line 1: .* one utility for each item"),
        ("1:5:5:1\n2:5:5\n", "time field"),
        ("1:1e30\n", "line 1: .*found '1e30'"),
        ("tea,milk\n", "format='baskets'"),
        ("red wine\tbrie\n", "format='baskets'"),
        ("1 -1 2 -1 -2\n", "sequences"),
        ("# only this\n", "no transactions"),
        ("thé\n".encode("cp1252"), "encoding="),
        ("1 2\n".encode("utf-16"), "encoding="),
        pytest.param(gzip.compress(b"1 2\n" * 99)[:-9], "cut short", id="half a gzip file"),
        ("@ITEM=1=a\n@ITEM=1=b\n1\n", "named 'a' and 'b'"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_the_cause(file, content, message):
    with pytest.raises(pj.InputError, match=f"data.txt.*{message}"):
        pj.read(file(content))


def test_a_line_past_the_limit_is_refused(file):
    limits = (
        patch.object(text_reader, "BLOCK_CHARACTERS", 8),
        patch.object(blocks, "MAX_LINE_CHARACTERS", 99),
    )
    with limits[0], limits[1], pytest.raises(pj.InputError, match="limit of 99 characters"):
        pj.read(file("1 " * 200))


def test_item_names_apply_to_the_profits_and_the_taxonomy(file):
    names = "@CONVERTED_FROM_TEXT\n@ITEM=1=apple\n@ITEM=2=orange\n@ITEM=6=orange\n@ITEM=7=a=b\n"
    path = file(names + "1 2\n2 3\n")
    assert pj.read(path).items.tolist() == ["3", "apple", "orange"]
    db = pj.read(path, profits={1: 5, 2: 1, 3: 1}, taxonomy=file("1,6\n2,6\n6,7", "t.txt"))
    assert db.utility([["apple"], ["orange (2)"], ["orange (6)"], ["a=b"]]).tolist() == [5, 2, 7, 7]
    db.write(out := file(name="out.txt"))
    again = pj.read(out, taxonomy=file("1,6\n2,6\n6,7", "t.txt"))
    assert again.taxonomy.labels.tolist() == db.taxonomy.labels.tolist()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_item_names_may_repeat_be_blank_or_stand_anywhere(file, end):
    lines = [" @ITEM=2= jam ", "@ITEM=1=", "1 2 x", "# @ITEM=1=no", "@ITEM=2=jam", "@ITEM=x='=A1"]
    assert pj.read(file(end.join(lines))).items.tolist() == ["1", "=A1", "jam"]
    assert pj.read(file(f"@ITEM=1={end}1")).items.tolist() == ["1"]


def test_tables_by_name_are_not_taken_for_tables_by_number(file):
    tables = {"profits": {"2": 1, "tea": 10, "1": 99}, "taxonomy": {"2": "1", "tea": "X"}}
    pj.Database.from_transactions([["2", "tea"]], **tables).write(
        path := file(), format="quantities"
    )
    assert pj.read(path, **tables).utility([["1"], ["X"]]).tolist() == [1, 10]


@pytest.mark.parametrize(
    "text",
    [
        "1, 2.5\r\n2, 3\r\n",
        "\ufeffitem;profit\n1;2.5\n\n2;3\n;\n",
        "Prices\n\nitem\tunit profit\n1\t2.5\n2\t3",
        "1 2.5\n2   3 \n",
        "Profit,name,Item\n2.5,x,1\n3,y,2\n",
        '"1","2.5",\n2,3,\n2,3,\n9,1,\n',
    ],
)
def test_profit_tables_in_any_dialect(file, text):
    assert pj.Database.from_transactions([[1, 2]], profits=file(text)).total_utility == 5.5


@pytest.mark.parametrize("header", ["", "child,parent\n", "Groups\n\nitem,group\n"])
def test_taxonomies_may_have_a_header_and_any_order(file, header):
    db = pj.Database.from_transactions([[1, 2]], taxonomy=file(header + "8,9\n1,8\n2,9\n1,8\n9,\n"))
    assert db.at_level(2).items.tolist() == [2, 8]


def test_a_table_finds_labels_despite_spacing_but_prefers_exact_ones():
    rows, profits = [["a ", "b"]], {"a": 1, "b": 10, "b ": 100}
    db = pj.Database.from_transactions(rows, profits=profits, taxonomy={"a": "X"})
    assert db.utility([["X"], ["b"]]).tolist() == [1, 10]


@pytest.mark.parametrize(
    ("item", "key"),
    [("a b", "a  b"), ("a", " a"), ("a", "a "), ("\xe9", "e\u0301"), ("7", 7), (7, "7")],
)
def test_labels_are_found_among_unsold_ones_however_either_is_spelled(item, key):
    for ours, theirs in (item, key), (key, item):
        profits = {"unsold": 1, theirs: 5, "other": 2}
        assert pj.Database.from_transactions([[ours]], profits=profits).total_utility == 5


def test_keys_with_equal_hashes_are_not_repeats(file):
    assert pj.Database.from_transactions([[-1, -2]], profits=file("-1,3\n-2,4")).total_utility == 7


def test_a_taxonomy_may_give_each_item_its_groups_in_columns(file):
    path = file("label,aisle,floor\nham,ham,food\nrye,,food\nnot sold,x,y\n")
    db = pj.Database.from_transactions([["ham", "rye", "pen"]], taxonomy=path)
    assert db.at_level(2).items.tolist() == ["pen", "rye", "aisle=ham"]


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("profits", "a,1\n", "no entry for 'b'"),
        ("profits", "a,1\nb,x\n", "line 2: expected a plain number, found 'x'"),
        ("profits", "a;1\nb;2,5\n", "line 2: .*decimal=','"),
        ("profits", "a,1\nb,2,5\n", "line 2: .*3 cells"),
        ("profits", "item,profit\na,1\nb,2,5\n", "line 3: .*this row has 3"),
        ("profits", "a,1\nb,1\na,2\n", "line 3: 'a' has two profits"),
        ("taxonomy", "a,X\nX,Y\nY,X\n", "cycle.*'X', 'Y'"),
        ("taxonomy", "a,X\na,Y\n", "line 2: 'a' has two parents: 'X' and 'Y'"),
        ("taxonomy", "a,X\nb X\nc,X\n", "line 2: expected a child and its parent"),
        ("taxonomy", "i,g,h\na,X,Z\na,Y,Z\n", "line 3: 'a' has two parents"),
        ("taxonomy", "a,X,Z\nb,Y,Z\n", "needs a header"),
    ],
)
def test_a_bad_profit_table_or_taxonomy_names_the_cause(file, option, text, message):
    with pytest.raises(pj.InputError, match=message):
        pj.read(file("a b\n"), **{option: file(text, "lookup.txt")})


@pytest.mark.slow
def test_text_files_need_no_frame_library(file):
    code = (
        "import sys, patterns_jit as pj; db = pj.read(sys.argv[1], profits=sys.argv[2]);"
        "assert 'pyarrow' not in sys.modules; db.write(sys.argv[1]);"
        "[*map(pj.read, sys.argv[3:])]; assert 'pandas' not in sys.modules"
    )
    paths = file("1\n"), file("1,2", "p.txt"), file("tea jam\n", "words.txt")
    paths += file("@ITEM=1=tea\n1\n", "named.txt"), file('tea, "jam"\ntea\n', "baskets.csv")
    subprocess.run([sys.executable, "-c", code, *paths], check=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 # note\n", "comments"),
        ("Sales in 2020\n1 2\n3\n", "title"),
        ("jam\t\nred wine\ttea\n", "like CSV"),
        ("a|b\nc\n", "like CSV"),
        ('"red wine" tea\n', "like CSV"),
    ],
)
def test_marks_of_other_formats_do_not_become_labels(file, text, message):
    with pytest.raises(pj.InputError, match=message):
        pj.read(file(text))
    assert text.split()[0] in pj.read(file(text), format="fimi").items
