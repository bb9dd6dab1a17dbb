import csv
import datetime
import gzip
import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from laal_widgets import read_table
from laal_widgets.data import limits
from laal_widgets.data.read import grid

CLEAN = pd.DataFrame(
    {
        "name": ["Anna Müller", "José Díaz", "Tom Hall", "Zoë Roy"],
        "amount": [1234.5, 20.25, -3.75, 0.5],
        "items": [3, 1, 4, 1],
        "note": [
            "Card lost, please block it",
            'He said "no" twice',
            "One; two\nthree",
            "All is well",
        ],
    }
)
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(contents, name="table.csv", **keywords):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return read_table(path, **keywords)

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def values(column):
    return [None if pd.isna(value) else value for value in column]


CELLS = [list(CLEAN.columns), *CLEAN.to_numpy().tolist()]
SAVED = {
    "plain.csv": CSV,
    "tabs.tsv": CLEAN.to_csv(index=False, sep="\t"),
    "pipes.txt": CLEAN.to_csv(index=False, sep="|"),
    "decimal-commas.csv": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted-decimal-commas.csv": CLEAN.to_csv(index=False, decimal=","),
    "thousands.csv": CSV.replace("1234.5", '"1,234.5"'),
    "thousands-points.csv": CLEAN.to_csv(index=False, sep=";", decimal=",").replace(
        "1234", "1.234"
    ),
    "minus-sign.csv": CSV.replace("-3.75", "−3.75"),
    "brackets.csv": CSV.replace("-3.75", "(3.75)"),
    "all-quoted.csv": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "crlf.CSV": CLEAN.to_csv(index=False, lineterminator="\r\n"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf-16.txt": CSV.encode("utf-16"),
    "utf-16-unmarked.txt": CSV.encode("utf-16-le"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "title.csv": f"Sales, by person\n\n{CSV}",
    "padded-title.csv": f"Sales,,,\nExported:,2024-01-01,,\n,,,\n{CSV}",
    "comments.data": f"# made by hand\n;;; edited\n{CSV}",
    "blank-rows.csv": f"\n{HEADER}\n\n  \n{BODY},,,\n\n",
    "repeated-header.csv": CSV.replace("Tom", f"{HEADER}\nTom"),
    "sep-line.csv": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "trailing-separator.csv": CLEAN.assign(**{"": ""}).to_csv(index=False),
    "records.jsonl": CLEAN.to_json(orient="records", lines=True),
    "records.jsonl.gz": gzip.compress(CLEAN.to_json(orient="records", lines=True).encode()),
    "list.json": CLEAN.to_json(orient="records", indent=2),
    "by-column.json": CLEAN.to_json(),
    "columns.parquet": CLEAN.to_parquet(),
    "book.xlsx": workbook(Data=CELLS),
    "offset.xlsx": workbook(Empty=[], Data=[[None, "Sales"], [], *([None, *r] for r in CELLS)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_saved_reads_like_the_clean_one(read, name):
    pd.testing.assert_frame_equal(read(SAVED[name], name), CLEAN)


@pytest.mark.parametrize(
    ("contents", "left_out"),
    [(CSV + "Total,1251.5,9,\n", "last row"), (f"{HEADER}\n,EUR,pieces,\n{BODY}", "line 2")],
)
def test_totals_and_units_are_left_out_aloud(read, contents, left_out):
    with pytest.warns(UserWarning, match=left_out):
        pd.testing.assert_frame_equal(read(contents), CLEAN)


@pytest.mark.parametrize(
    "contents",
    [
        "firm,staff\nShell,5\nBP,7\nEni,2\nTotal,4\n",
        "who,a,b\nAl,unknown,unknown\nBo,1,2\nCy,3,4\nDi,5,6\nEd,unknown,unknown\n",
        "who,a,b\nAl,?,?\nBo,1,2\nCy,3,4\nDi,5,6\n",
        "Name:,Age:\nAl,1\nBo,2\nCy,3\nDi,4\n",
        "#,tag\n1,#a\n2,#b\n3,#c\n4,#d\n",
        "text,label\n# not a comment,a\n// nor this,b\nplain,\nmore,\n",
    ],
)
def test_rows_that_only_look_like_clutter_are_kept(read, contents):
    table = read(contents)
    assert len(table) == contents.count("\n") - 1
    assert ",".join(table.columns) == contents.split("\n")[0]


@pytest.mark.parametrize(
    ("text", "encoding"), [("Müller’s café in São Paulo", "cp1252"), ("Москва и Казань", "cp1251")]
)
def test_a_guessed_encoding_is_named(read, text, encoding):
    with pytest.warns(UserWarning, match="encoding="):
        assert read(f"a,b\n{text},1\n".encode(encoding))["a"][0] == text


def test_a_named_encoding_is_obeyed(read):
    assert read("a,b\nŁódź,1\n".encode("cp1250"), encoding="cp1250")["a"][0] == "Łódź"
    with pytest.raises(ValueError, match="encoding"):
        read("a,b\né,1\n".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    "contents",
    [
        "1000025,5,?\n1002945,5,4\n1015425,3,1\n",
        "p,x,s\ne,x,s\np,b,y\n",
        "T-1,hello\nT-2,goodbye\nT-3,thanks\n",
        "1,5;2,5\n3,5;4\n6;7,25\n",
        " 1.5   2\n 3.0  40\n-1.0   5\n",
        "My card has not come yet\nHello, where is my money\nThanks\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*taken as a row")
def test_a_file_with_no_header_keeps_its_first_row(read, contents):
    table = read(contents)
    assert len(table) == 3
    assert list(table.columns) == list(range(table.shape[1]))


@pytest.mark.parametrize("header", ["country,2019,2020", "0,1,2"])
def test_numbers_can_be_names(read, header):
    first = "x" if header[0] == "c" else "0.5"
    assert ",".join(read(f"{header}\n{first},1.5,2.5\n{first},3.5,4.5\n").columns) == header


def test_a_header_one_name_short_leaves_the_first_column_unnamed(read):
    table = read(";;; comment\n\nA,B,C\n\nSKY,1,2,3\nGRASS,4,5,6\nSKY,7,8,9\n")
    assert table.iloc[1].to_dict() == {"Unnamed: 0": "GRASS", "A": 4, "B": 5, "C": 6}


def test_a_title_above_a_table_with_an_empty_column(read):
    rows = [["Tickets"], ["body", "label"], ["lost card"], ["no login"], ["refund"]]
    assert list(read(workbook(A=rows), "t.xlsx").columns) == ["body", "label"]


@pytest.mark.parametrize(
    "title", ["Tickets, by team\n\n", "# by hand\n# twice, or so\n", "Tickets,\n", "By:,Al\n,\n"]
)
@pytest.mark.parametrize("table", ["text,team\nlost card,a\nno login,b\n", ",n\n0,5\n1,7\n"])
def test_a_title_above_two_columns(read, title, table):
    table += table.split("\n", 1)[1]
    pd.testing.assert_frame_equal(read(title + table), read(table))


@pytest.mark.parametrize("title", ["Tickets\n", "Tickets, by team\n\n", "By:,Al\n\n", "# mine\n"])
def test_a_title_above_one_column_is_left_out_aloud(read, title):
    with pytest.warns(UserWarning, match="line 1.*skip=0"):
        table = read(f"{title}text\nlost card\nno login\nrefund\n")
    assert table.to_dict("list") == {"text": ["lost card", "no login", "refund"]}


def test_a_title_above_a_table_without_a_header(read):
    assert read("Sizes,\n,\n1.5,2\n3.5,4\n").to_numpy().tolist() == [[1.5, 2], [3.5, 4]]


@pytest.mark.parametrize(
    ("contents", "advice", "keywords", "first"),
    [
        ("about 6,1.5\n7,2.5\n8,3.5\n", "header=False", {"header": False}, "about 6"),
        ("Tickets\n\nSubject\ncard\nlogin\n", "skip=1", {"skip": 1}, "card"),
        ("Tell us what went wrong\ncard\nlogin\n", "header=True", {"header": True}, "card"),
    ],
)
def test_a_doubtful_first_row_names_the_keyword(read, contents, advice, keywords, first):
    with pytest.warns(UserWarning, match=advice):
        read(contents)
    assert read(contents, **keywords).iloc[0, 0] == first


def test_a_txt_file_may_be_a_table_of_sentences(read):
    rows = "Items sold,How can we help you?\n4,my card is lost\n7,it was late again\n"
    assert read(rows, "t.txt").shape == (2, 2)


def test_one_column_of_prose_is_not_split_at_its_commas(read):
    texts = ["Hello, my card is lost", "Well, well, well", "No comma here", "Thanks, bye"]
    assert read("\n".join(["text", *texts]))["text"].tolist() == texts


def test_a_list_of_texts_loses_no_line(read):
    assert values(read('text\nyes, sir\n""\nno, madam\n')["text"]) == [
        "yes, sir",
        None,
        "no, madam",
    ]
    assert read('"Hi" he said\nbye\n', "t.txt")[0].tolist() == ['"Hi" he said', "bye"]


def test_header_and_skip_overrule_the_guesses(read):
    assert read("a,b\n1,2\n", header=False).shape == (2, 2)
    assert read("x,y\np,q\n7,5\n3,4\n", skip=2, header=True).to_dict("list") == {"7": [3], "5": [4]}


def test_repeated_names_are_told_apart(read):
    assert list(read("a,a,a.1\n1,2,3\n").columns) == ["a", "a.2", "a.1"]


def test_gaps_leave_numbers_numeric_and_whole_numbers_whole(read):
    table = read("a,b,sex\n1,1.5,m\n?,NA,NA\n ,#DIV/0!,m\n9007199254740993,inf,f\n")
    assert values(table["a"]) == [1, None, None, 9007199254740993]
    assert values(table["b"]) == [1.5, None, None, float("inf")]
    assert values(table["sex"]) == ["m", None, "m", "f"]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "120", "345"],
        ["12345678901234567890123", "12345678901234567890124", "5"],
        ["+441234567890", "+441234567891", "+441234567892"],
        ["555 123 456", "555 123 457", "555 123 458"],
        ["12E345", "13E346", "14E347"],
        ["(1)", "(2)", "(3)"],
        ["10²", "5", "6"],
        ["NA", "It was fine, I suppose ", "  Nothing to add here"],
        ["NA", "hello", "null"],
        ["NA", "EMEA", "EMEA"],
        ["None", "mild", "mild"],
        ["3,10", "1,2", "4"],
        ["01/02/2024", "03/04/2024", "05/06/2024"],
    ],
)
def test_values_that_a_conversion_would_damage_stay_text(read, cells):
    contents = pd.DataFrame({"value": cells, "x": [0.5, 1.5, 2.5]}).to_csv(index=False)
    assert read(contents)["value"].tolist() == cells


def test_gaps_can_be_named(read):
    table = read("a,b\nN/A,-999\nx,2\nx,3\n", gaps=["-999"])
    assert (values(table["a"]), values(table["b"])) == (["N/A", "x", "x"], [None, 2, 3])


def test_labels_keep_their_types(read):
    table = read("sign,flag\n-1,TRUE\n+1,false\n,\n-1,\n")
    assert values(table["sign"]) == [-1, 1, -1]
    assert values(table["flag"]) == [True, False, None]


def test_json_lines_keep_long_ids_and_text(read):
    table = read('{"id": 9007199254740993, "zip": "007"}\n\n{"zip": "NA"}\n', "t.jsonl")
    assert (values(table["id"]), values(table["zip"])) == ([9007199254740993, None], ["007", "NA"])


def test_a_workbook_keeps_dates_and_formatted_zeros(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(A=[["zip", "when"]])))
    book.active.append([501, datetime.datetime(2024, 1, 2, 3, 4)])
    book.active["A2"].number_format = "00000"
    book.save(buffer := io.BytesIO())
    row = read(buffer.getvalue(), "t.xlsx").iloc[0]
    assert row.tolist() == ["00501", pd.Timestamp("2024-01-02 03:04")]


def test_a_formula_with_no_saved_value_is_read_as_typed(read):
    book = workbook(A=[["text", "n"], ["=1+1", 1], [None, 2]])
    assert values(read(book, "t.xlsx")["text"]) == ["=1+1", None]


def test_among_sheets_the_largest_is_read_and_the_others_named(read):
    book = workbook(Notes=[["about"], ["sales"]], Data=CELLS)
    with pytest.warns(UserWarning, match="'Notes'.*sheet="):
        assert read(book, "t.xlsx").shape == CLEAN.shape
    assert read(book, "t.xlsx", sheet="notes").shape == (1, 1)
    with pytest.raises(ValueError, match="'Notes', 'Data'"):
        read(book, "t.xlsx", sheet="Other")


@pytest.mark.parametrize(
    ("contents", "message", "keywords", "first"),
    [
        ("a;b\n1.234;x\n5.678;y\n", r"'a', 1\.234.*decimal=", {"decimal": ","}, 1234),
        ("a\tb\n1,234\tx\n5,678\ty\n", "decimal=", {"decimal": ","}, 1.234),
        ("a\n1,5\n2,5\n", "decimal=", {"decimal": ","}, 1.5),
        ("a,b\n'Hi, you',1\n'Bye',2\n", 'quotes="\'"', {"quotes": "'"}, "Hi, you"),
        ("'a','b'\n'Hi, you',1\n'Oh,no',2\n", 'quotes="\'"', {"quotes": "'"}, "Hi, you"),
        ('a,b\n"open,1\nx,2\n', "line 2.*quotes=False", {"quotes": False}, '"open'),
        ("a,b\nx,1\ny,z,2\nw,3\n", "Line 3 has 3 values.*sep=", {"sep": "\n"}, "x,1"),
        ("n,t\n1,Hi, you\n2,Oh, no\n", "Line 2 has 3", {"sep": "\n"}, "1,Hi, you"),
    ],
)
def test_an_ambiguous_file_names_the_keyword_that_settles_it(
    read, contents, message, keywords, first
):
    with pytest.raises(ValueError, match=message):
        read(contents)
    assert read(contents, **keywords).iloc[0, 0] == first


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv.gz", gzip.compress(CSV.encode())[:-20], "unpacked"),
        ("t.xlsx", SAVED["book.xlsx"][:500], "damaged"),
        ("t.xls", b"\xd0\xcf\x11\xe0....", "old .xls"),
        ("t.parquet", b"PAR1 and no more", "Parquet"),
        ("t.jsonl", b'{"a": 1}\n{"a": \n', "Line 3"),
        ("t.csv", b"<!DOCTYPE html><p>Sign in", "not a table"),
        ("t.pdf", b"%PDF-1.4", "not a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_the_cause(read, name, contents, message):
    with pytest.raises(ValueError, match=message):
        read(contents, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv does not exist"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "MOST_BYTES"])
@pytest.mark.parametrize("name", ["plain.csv", "records.jsonl", "columns.parquet", "book.xlsx"])
def test_files_past_a_limit_are_refused(read, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(ValueError, match="limit of"):
        read(SAVED[name], name)


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="limit of"):
        read(gzip.compress(b"1,2\n" * 1000), "t.csv.gz")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.floats(-1e9, 1e9), st.text(',;\t|"\n\r\0 é日a1', max_size=12)),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from(",;\t|"),
)
def test_any_prose_and_numbers_come_back_exactly(tmp_path_factory, rows, sep):
    rows = [(0.5, "the first text"), *((x, f"he said {text} twice") for x, text in rows)]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=sep).writerows([("x", "text"), *rows])
    table = read_table(path, encoding="utf-8", quotes='"')
    assert list(table.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize("above", ["", "a,b\n", "Title\n\na,b\n"])
def test_one_row_past_the_limit_is_refused_before_the_rows_are_read(read, monkeypatch, above):
    monkeypatch.setattr(limits, "MOST_ROWS", 1000)
    rows = '1,"two\nlines"\n,\n\n'
    assert len(read(above + 1000 * rows)) == 1000
    monkeypatch.setattr(grid, "_gather", None)
    with pytest.raises(ValueError, match="limit of 1,000 rows"):
        read(above + 1001 * rows)
