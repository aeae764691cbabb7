import gzip
from collections import Counter, defaultdict
from functools import partial
from itertools import islice
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import patterns_jit as pj
from patterns_jit.formats import csv_file
from tests.formats import naive

TABLE = 'Id,Note,Product,Qty,Price\n1,,007,2,1.5\n1,x,"tea, green",1,3\n2,,NA,-1,2\n1,,007,1,2\n'
COLUMNS = {"transaction": "Id", "item": "Product", "quantity": "Qty", "profit": "Price"}
CELLS = [{"007": 5, "tea, green": 3}, {"NA": -2}]
BASKETS = '007,"tea, green",milk\nNA\nmilk,7,milk\n'


def separated(text, separator):
    return text.replace(",", separator).replace(f'"tea{separator} green"', "tea, green")


DIALECTS = {
    "plain": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2),
    "no last line end": str.rstrip,
    "semicolons": lambda text: separated(text, ";"),
    "tabs": lambda text: separated(text, "\t"),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n  \n,,,,\n,\n", 2),
    "spaces": lambda text: text.replace("007", " 007 ").replace("NA", "NA\xa0"),
    "space before a quote": lambda text: text.replace(",007", ', "007"'),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "separator line": lambda text: "sep=;\n" + separated(text, ";"),
    "gzip": lambda text: gzip.compress(text.encode()),
}
HEADERS = {
    "title": lambda text: 'Sales; "May\n\nMade by:,a,b,c,d,e,f\n' + text,
    "letter case": lambda text: text.replace("Product", " PRODUCT ").replace("Id", "id"),
    "wrapped name": lambda text: text.replace("Note", '"a\nnote"'),
}


@pytest.mark.parametrize("name", DIALECTS | HEADERS)
def test_a_table_reads_the_same_however_it_was_saved(file, name):
    text = (DIALECTS | HEADERS)[name](TABLE)
    assert naive.utilities(pj.read(file(text, "t.csv"), **COLUMNS)) == CELLS


@pytest.mark.parametrize("name", DIALECTS)
def test_baskets_read_the_same_however_they_were_saved(file, name):
    db = pj.read(file(DIALECTS[name](BASKETS), "b.csv"), format="baskets")
    expected = [{"007": 1, "tea, green": 1, "milk": 1}, {"NA": 1}, {"7": 1, "milk": 2}]
    assert naive.quantities(db) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("-1,2", "-1,two", "line 4: in column 'Price', expected a plain number, found 'two'"),
        ("-1,2", "-1,", "line 4: .*found nothing"),
        ("-1,2", "-1,nan", "line 4: .*found 'nan'"),
        ("-1,2", '-1,"2,5"', "line 4: .*decimal=','"),
        ("-1,2", "-1,2,5", "line 4: the header has 5 cells, and this row has 6"),
        ("2,,NA,-1,2", "\n\n2,,,-1,2", "line 6: column 'Product' has no value"),
        ("2,,NA,-1,2", ",total,,,", "line 4"),
        ("2,,NA,-1,2", "2,,NA", "line 4: .* this row has 3"),
        ("-1,2", '-1,"2', "line 4: a quote is opened and not closed"),
        ("1,,007,2", '1,,"007,2', "line 2: a quote is opened and not closed"),
        ("Qty", "Amount", "no column named 'Qty'.*'Amount'"),
        ("Note", "Qty", "more than one column named 'Qty'"),
        (TABLE.partition("\n")[2], "", "no rows"),
        (TABLE, "", "is empty"),
    ],
)
def test_a_bad_table_is_named_with_its_line_and_the_cause(file, old, new, message):
    with pytest.raises(pj.InputError, match=f"t.csv.*{message}"):
        pj.read(file(TABLE.replace(old, new), "t.csv"), **COLUMNS)


def test_options_settle_what_is_ambiguous_and_hold_for_writing(file):
    text = "Id;Product;Qty;Price\n1;thé;2;1,5\n".encode("cp1252")
    with pytest.raises(pj.InputError, match="encoding="):
        pj.read(file(text, "t.csv"), **COLUMNS)
    db = pj.read(file(text, "t.csv"), **COLUMNS, encoding="cp1252", decimal=",")
    assert naive.utilities(db) == [{"thé": 3}]
    db.write(out := file(name="out.csv"))
    assert out.read_bytes() == text


def test_baskets_with_two_likely_separators_are_refused(file):
    path = file("a,b\nc,d\none long;label\n", "b.csv")
    with pytest.raises(pj.InputError, match="separator="):
        pj.read(path, format="baskets")
    assert pj.read(path, format="baskets", separator=",").n_items == 5


@pytest.mark.parametrize("heading", ["Sales in May\n", "Item 1,Item 2,Item 3\n", "first,second\n"])
def test_a_heading_above_baskets_is_not_taken_for_one(file, heading):
    path = file(heading + BASKETS * 10, "b.csv")
    with pytest.raises(pj.InputError, match="skip_lines="):
        pj.read(path)
    assert [len(pj.read(path, skip_lines=n)) for n in (0, 1)] == [31, 30]


@pytest.mark.parametrize("heading", ["Sales\n\n", "Sales,,\nMay,,\n,,\n", "# Exported in May\n"])
def test_a_heading_that_is_set_apart_is_questioned_above_few_baskets_too(file, heading):
    with pytest.raises(pj.InputError, match="skip_lines="):
        pj.read(file(heading + BASKETS, "b.csv"), format="baskets")
    spaced = file("Sales\n\n" + BASKETS.replace("\n", "\n\n"), "b.csv")
    assert len(pj.read(spaced, format="baskets")) == 4


def test_two_encodings_of_one_accent_are_one_label(file):
    db = pj.read(file("the\u0301\nth\xe9\n", "b.csv"), format="baskets", profits={"th\xe9": 2})
    assert (db.items.tolist(), db.total_utility) == (["the\u0301"], 4)


def test_a_table_is_never_taken_for_baskets(file):
    assert len(pj.read(file(BASKETS, "b.csv"))) == 3
    assert len(pj.read(file("Transaction,Item\n1,a\n1,b\n", "t.csv"))) == 1
    for title in ("", "Sales\n"):
        with pytest.raises(pj.InputError, match="transaction= and item="):
            pj.read(file(title + TABLE, "t.csv"))


def test_a_file_of_records_gives_an_item_for_each_value(file):
    db = pj.read(file("Fungi,,\n,cap,rings\n0,flat,1\n,bell,\n", "m.csv"), format="categorical")
    assert list(map(set, naive.quantities(db))) == [
        {"column 1=0", "cap=flat", "rings=1"},
        {"cap=bell"},
    ]


def test_parquet_reads_as_csv_does(file):
    frame = pd.read_csv(file(TABLE, "t.csv"), dtype={"Product": str}, keep_default_na=False)
    frame.to_parquet(path := file(name="t.parquet"))
    assert naive.utilities(pj.read(path, **COLUMNS)) == CELLS
    with pytest.raises(pj.InputError, match="cannot be read as Parquet"):
        pj.read(file(TABLE, "t.parquet"), **COLUMNS)


@given(
    st.lists(st.tuples(st.integers(0, len(TABLE)), st.sampled_from(',;"\n\r \t\0x')), max_size=3)
)
def test_a_damaged_table_gives_a_database_or_a_clear_error(file, changes):
    text = TABLE
    for at, character in changes:
        text = text[:at] + character + text[at + 1 :]
    try:
        assert len(pj.read(file(text, "t.csv"), **COLUMNS))
    except pj.InputError as error:
        assert "t.csv" in str(error)


@pytest.mark.parametrize("text", ["milk,tea\njam\n", "milk,tea\n,,,\njam\n"])
def test_two_typed_baskets_need_no_format(file, text):
    assert naive.quantities(pj.read(file(text, "b.csv"))) == [{"milk": 1, "tea": 1}, {"jam": 1}]


@pytest.mark.parametrize(
    "text", ["1,milk,tea\n2,tea\n3,a,b,c\n", "Order,Product,Note\n1,a\n1,b,late\n2,a\n3,c\n"]
)
def test_ids_are_not_taken_for_items(file, text):
    with pytest.raises(pj.InputError, match="number at the start"):
        pj.read(file(text, "t.csv"))
    assert 1 in pj.read(file(text, "t.csv"), format="baskets").count([["2"]])


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_second_header_is_no_transaction(file, mark):
    with pytest.raises(pj.InputError, match="line 6: the header comes again"):
        pj.read(file(TABLE + mark + TABLE, "t.csv"), transaction="id", item="product")


def test_a_quoted_separator_may_follow_a_space(file):
    assert naive.utilities(pj.read(file(TABLE.replace(',"', ', "'), "t.csv"), **COLUMNS)) == CELLS


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_column_called_profit_is_never_passed_over_in_silence(file, name):
    row = {"transaction": [1], "item": ["a"], "quantity": [2], "profit": [3]}
    pj.Database.from_table(pd.DataFrame(row), **{role: role for role in row}).write(
        path := file(name=name)
    )
    with pytest.raises(pj.InputError, match="'profit' is ambiguous"):
        pj.read(path)
    assert pj.read(path, profit="profit").total_utility == 6
    assert pj.read(path, utility="profit").total_utility == 3
    assert pj.read(path, profits={"a": 5}).total_utility == 10
    assert pj.read(path, transaction="transaction", item="item").total_utility == 1


@given(st.text('ab1,;""  \r\n\n', max_size=40), st.integers(1, 20))
def test_baskets_are_read_as_the_standard_library_reads_them(file, text, block):
    text = "z\n" + text
    read = partial(pj.read, file(text, "b.csv"), format="baskets", separator=",", skip_lines=0)
    with in_blocks_of(block):
        try:
            expected = [Counter(filter(None, row)) for _, row in naive.csv_rows(text)]
        except naive.Malformed as fault:
            with pytest.raises(pj.InputError, match=f"line {fault}: a quote"):
                read()
        else:
            assert naive.quantities(read()) == expected


CELL = st.sampled_from(
    ["a", " b", "", '"a"', '  "a,b"', '"a, "', '"a\nb"', '"a,\r\n""b"""', 'a"', '"a" b', '"', " "]
)


@given(st.lists(st.tuples(CELL, CELL, CELL).map(",".join) | CELL, max_size=6), st.integers(1, 20))
def test_tables_are_read_as_the_standard_library_reads_them(file, lines, block):
    text = "\n".join(["transaction,note,item", "z,,z", *lines])
    baskets, faults = defaultdict(Counter), []
    try:
        for line, row in islice(naive.csv_rows(text), 1, None):
            if len(row) == 3 and row[0] and row[2]:
                baskets[row[0]][row[2]] += 1
            else:
                faults.append(line)
    except naive.Malformed as fault:
        faults.append(fault)
    with in_blocks_of(block):
        if faults:
            with pytest.raises(pj.InputError, match=f"line ({'|'.join(map(str, faults))}):"):
                pj.read(file(text, "t.csv"))
        else:
            assert naive.quantities(pj.read(file(text, "t.csv"))) == list(baskets.values())


def in_blocks_of(size):
    return patch.multiple(csv_file, BLOCK_CHARACTERS=size, HEAD_LINES=1)


def test_an_open_quote_is_refused_without_reading_on(file):
    path = file('a,b\n"c\n' + "d\n" * 100 + 'e"\n', "b.csv")
    assert len(pj.read(path, format="baskets")) == 2
    limit = patch.object(csv_file, "MAX_WRAPPED_BYTES", 50)
    with in_blocks_of(8), limit, pytest.raises(pj.InputError, match="line 2: a quote"):
        pj.read(path, format="baskets")


def test_numbers_of_every_spelling_share_a_column(file):
    cells = ["2", " 3 ", "+4", "1e2", "\N{MINUS SIGN}1", str(2**53 + 1)]
    rows = "".join(f"{at},a,{cell}\n" for at, cell in enumerate(cells))
    table = pj.read(file("transaction,item,utility\n" + rows, "t.csv")).to_table()
    assert table["utility"].tolist() == [2, 3, 4, 100, -1, 2**53 + 1]


def test_a_first_basket_may_stand_alone_where_many_do(file):
    assert len(pj.read(file("a,b\nc\nd\ne,f\n" + BASKETS * 3, "b.csv"))) == 13


def test_a_point_between_semicolons_may_mark_thousands(file):
    path = file("Id;Product;Qty;Price\n1;tea;1.200;2\n1;jam;3;1\n", "t.csv")
    with pytest.raises(pj.InputError, match=r"'1\.200' is ambiguous"):
        pj.read(path, **COLUMNS)
    assert pj.read(path, **COLUMNS, decimal=".").total_utility == 5.4
    with pytest.raises(pj.InputError, match=r"line 2: .*'1\.200' is ambiguous"):
        pj.read(path, **COLUMNS, decimal=",")
    with pytest.raises(pj.InputError, match=r"'1\.200' is ambiguous"):
        pj.Database.from_transactions([["tea"]], profits=file("tea;1.200\n"))
    assert pj.Database.from_transactions([["a"]], profits=file("a;1.200\nb;0.5")).profits == 1.2


def test_records_are_written_back_as_records(file):
    db = pj.read(file("cap;rings\nflat;1\nx=y;2\n", "m.csv"), format="categorical")
    db.lowered(np.array([1]), np.array([0])).write(path := file(name="out.csv"))
    assert path.read_text() == "cap;rings\nflat;\nx=y;2\n"


@given(st.lists(st.lists(st.sampled_from(["1", "2", "a", " a", ""]), min_size=4, max_size=4)))
def test_columns_with_the_same_cells_stay_apart(tmp_path_factory, rows):
    rows, folder = [["1"] * 4, *filter(any, rows)], tmp_path_factory.mktemp("records")
    (folder / "in.csv").write_text("\n".join(map(",".join, ["wxyz", *rows])))
    db, expected = pj.read(folder / "in.csv", format="categorical"), np.char.strip(rows).tolist()
    for name, read in (
        ("out.csv", partial(pd.read_csv, dtype=str)),
        ("out.parquet", pd.read_parquet),
    ):
        db.write(folder / name)
        assert read(folder / name).fillna("").to_numpy().tolist() == expected


def test_an_escaped_surrogate_is_refused(file):
    with pytest.raises(pj.InputError, match="not valid Unicode"):
        pj.read(file("'\\ud800\n", "b.csv"), format="baskets")
