"""Files as other programs write them."""

import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.worksheet.formula import ArrayFormula

import laal_widgets as lw
from laal_widgets.data.loading import load

TEXTS = [
    "My card has not come",
    "Why was I charged twice",
    "I cannot log in today",
    "Please refund it",
]

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


@pytest.mark.parametrize("question", ["How can we help you?", "Tell us what went wrong today"])
def test_a_question_can_be_a_columns_name(saved, question):
    table = lw.read_table(saved(f"{question},label\n" + "".join(f"{t},a\n" for t in TEXTS)))
    assert (list(table), len(table)) == ([question, "label"], 4)


def test_a_header_that_could_be_a_row_is_named(saved):
    path = saved("".join(f"{text},team {name}\n" for text, name in zip(TEXTS, "abcd", strict=True)))
    with pytest.warns(UserWarning, match="taken as the header.*header=False"):
        assert len(lw.read_table(path)) == 3
    assert len(lw.read_table(path, header=False)) == 4


@pytest.mark.parametrize(
    "lines",
    [
        ["我的卡丢了", "无法登录，请帮忙", "退款"],
        ["Thanks!", *TEXTS],
        ["Hi, you", "My card, sadly, is lost", "I paid twice, so refund me"],
        ["Hello there, my card is lost", "Thank you, that was quick"],
        ["Great", "It works", "10"],
        ["2024", "What a year it was", "Note: it rained"],
        ["# 1 in my view", "It works", "It does not"],
    ],
)
def test_every_line_of_a_txt_file_is_a_row(saved, lines):
    assert lw.read_table(saved("\n".join(lines), "t.txt"))[0].tolist() == lines


def test_a_txt_file_may_name_its_column(saved):
    assert lw.read_table(saved("\n".join(["text", *TEXTS]), "t.txt")).text.tolist() == TEXTS
    assert lw.read_table(saved("mass\n1.5\n2.5\n\n", "t.txt")).mass.tolist() == [1.5, 2.5]


@pytest.mark.parametrize("layout", ["{n}\t{text}\n", "{text}\t{n}\n"])
def test_quotation_marks_in_a_tsv_file_swallow_no_rows(saved, layout):
    texts = ["fine by me", '"best ever', "not so good", 'a screen of 15"']
    rows = (layout.format(n=n, text=text) for n, text in [("n", "text"), *enumerate(texts)])
    with pytest.warns(UserWarning, match="read as text"):
        assert lw.read_table(saved("".join(rows), "t.tsv")).text.tolist() == texts


@pytest.mark.parametrize("sep", "\t,;")
def test_a_quotation_that_opens_a_value_is_text(saved, sep):
    lines = ["text|n", '"Great" is too strong|1', '"said ""no""\ntwice"|2', "fine|3"]
    table = lw.read_table(saved("\n".join(lines).replace("|", sep)))
    assert table.text.tolist() == ['"Great" is too strong', 'said "no"\ntwice', "fine"]


def test_quotation_marks_that_may_join_rows_of_a_csv_file_are_named(saved):
    path = saved('n,text\n1,"best ever\n2,not so good\n3,a screen of 15"\n4,fine\n')
    with pytest.warns(UserWarning, match="quotes=False"):
        lw.read_table(path)
    assert len(lw.read_table(path, quotes=False)) == 4
    assert len(lw.read_table(saved('text,n\n"Hi, you",1\n"Oh, no\nagain",2\n'))) == 2


SURVEYS = {
    "Respondent,How was it?,Why?\n,Response,Open-Ended Response\n": ["How was it?", "Why?"],
    "Respondent,How was it?,Why?\n,Response,Response\n": ["How was it?", "Why?"],
    "Respondent,Which?,\n,App,Other (say)\n": ["Which?: App", "Which?: Other (say)"],
    'Respondent,Q1,Q2\nResponse ID,How was it?,Why?\n"{""ImportId"":""_id""}",'
    '"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n': ["Q1: How was it?", "Q2: Why?"],
}


@pytest.mark.parametrize("header", SURVEYS)
@pytest.mark.parametrize("row", ["R{0},App,{1}\n", "10{0},{0},{1}\n"])
def test_the_lines_of_a_surveys_header_are_one_header(saved, header, row):
    path = saved(header + "".join(row.format(i, text) for i, text in enumerate(TEXTS)))
    table = lw.read_table(path)
    assert (list(table), table.iloc[:, 2].tolist()) == (["Respondent", *SURVEYS[header]], TEXTS)


def test_a_survey_column_answers_to_its_number_or_its_question(saved):
    data = load(saved(list(SURVEYS)[-1] + "".join(f"R{t[0]},App,{t}\n" for t in TEXTS)))
    assert data.column("q2").name == data.column("Why?").name == "Q2: Why?"


@pytest.mark.parametrize("units", [",kg", "(text),(kg)", "name,kg", "-,EUR", "-,-", "text,m/s"])
def test_units_under_two_names_are_left_out_aloud(saved, units):
    with pytest.warns(UserWarning, match="line 2.*skip=0"):
        table = lw.read_table(saved(f"item,weight\n{units}\nnut,1.5\nbolt,2\nnail,0.5\n"))
    assert table.to_dict("list") == {"item": ["nut", "bolt", "nail"], "weight": [1.5, 2, 0.5]}


def test_what_was_read_is_told(saved):
    path = saved("Sales\n\nitem,n\nnut,1\nbolt,2\nnail,4\nTotal,7\n")
    with pytest.warns(UserWarning, match="last row"):
        reading = lw.Learner(path).reading
    assert str(reading) == (
        "3 rows and 2 columns from table.csv, with the header on line 3. Left out: line 1 "
        "('Sales'), a title; the last row ('Total, 7'), a total or a note."
    )
    assert str(lw.Learner(saved("1,2\n3,5\n")).reading).endswith("with no header.")
    assert str(lw.Learner(np.eye(3)).reading) == "3 rows and 3 columns."


def test_label_studios_tasks(saved):
    tasks = [{"id": i, "data": {"text": text}} for i, text in enumerate(TEXTS)]
    assert load(saved(json.dumps(tasks), "t.json")).content_columns == ["text"]
    result = {"from_name": "topic", "type": "choices", "value": {"choices": ["card"]}}
    for task in tasks:
        annotations = [{"result": [result], "was_cancelled": task["id"] == 1}] * (task["id"] < 2)
        task |= {"annotations": annotations, "total_annotations": len(annotations)}
    learner = lw.Learner(path := saved(json.dumps(tasks), "t.json"), labels="topic")
    assert learner.history[["row", "label"]].to_numpy().tolist() == [[0, "card"]]
    data = load(path, reserved=["topic"])
    assert (data.content_columns, data.item(0)["fields"]) == (["text"], [["id", "0"]])
    assert learner.export().annotations[0] == tasks[0]["annotations"]


@pytest.mark.parametrize("cell", ["[0.1, 0.2, 3.0]", "[0.1 0.2 3. ]", "(0.1, 2e-1, 3)"])
def test_a_vector_may_be_written_as_text(saved, cell):
    data = load(saved(f'name,v\nnut,"{cell}"\nbolt,"[1, 2, 3]"\n'), features="v")
    assert data.features.tolist() == [[0.1, 0.2, 3], [1, 2, 3]]
    with pytest.raises(ValueError, match="Row 0 of column 'name' is no list of numbers"):
        load(data.path, features="name")


def test_labels_and_serial_numbers_are_no_features():
    rng = np.random.default_rng(0)
    serials = {
        n: rng.choice(10**6, 40, replace=False) for n in ("paid", "Ticket #", "userid", "OrderNo")
    }
    frame = pd.DataFrame({**serials, "label": ["a", "b"] * 20})
    with pytest.warns(UserWarning, match="labels='label'"):
        assert load(frame).content_columns == ["paid"]
    assert load(frame, columns={"label": "category"}).content_columns == ["paid", "label"]


def test_odd_workbooks_are_read_or_explained(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in [["n", "text"], *([i, f"text {i}"] for i in range(500))]:
        book.active.append(row)
    book.active["XFD2"] = "stray"
    book.active["B3"] = ArrayFormula("B3", "=SUM(A2:A3)")
    book.save(path)
    table = lw.read_table(path)
    assert (table.shape, list(table)[:2], table.text[1]) == ((500, 3), ["n", "text"], "=SUM(A2:A3)")
    spaces = {
        b"schemas.openxmlformats.org/spreadsheetml/2006": b"purl.oclc.org/ooxml/spreadsheetml",
        b"schemas.openxmlformats.org/officeDocument/2006": b"purl.oclc.org/ooxml/officeDocument",
    }
    with zipfile.ZipFile(path) as usual, zipfile.ZipFile(tmp_path / "s.xlsx", "w") as strict:
        for name in usual.namelist():
            part = usual.read(name)
            for old, new in spaces.items():
                part = part.replace(old, new)
            strict.writestr(name, part)
    with pytest.raises(ValueError, match="Strict Open XML"):
        lw.read_table(tmp_path / "s.xlsx")


@pytest.mark.parametrize("name", ["feedback", "Tweet", "abstract"])
def test_a_txt_file_with_a_common_name_above_its_texts(saved, name):
    assert lw.read_table(saved("\n".join([name, *TEXTS]), "t.txt"))[name].tolist() == TEXTS


@pytest.mark.parametrize("word", ["Beschwerde", "thanks"])
def test_another_word_above_texts_is_a_name_only_if_the_user_says_so(saved, word):
    path = saved("\n".join([word, *TEXTS]), "t.txt")
    with pytest.warns(UserWarning, match="header=True"):
        assert lw.read_table(path)[0].tolist() == [word, *TEXTS]
    learner = lw.Learner(path, text=word)
    assert (learner.reading.rows, len(learner.predict(path))) == (4, 4)


def test_a_header_whose_word_recurs(saved):
    body = "".join(
        f"{t},{s}\n" for t, s in zip(TEXTS, ["open", "status", "open", "shut"], strict=True)
    )
    assert list(lw.read_table(saved("note,status\n" + body))) == ["note", "status"]
    assert load(saved("Notiz,status\n" + body), text="Notiz").n == 4
    with pytest.warns(UserWarning, match="'Notiz, status' was taken as a row.*header=True"):
        lw.read_table(saved("Notiz,status\n" + body))


@pytest.mark.parametrize(
    ("names", "row"),
    [("note,status", "n{0},s{0}"), ("Vorname,Betrag", "n{0},{0}"), ("Notiz,Ort", "it is {0},o{0}")],
)
def test_group_names_above_two_names_are_not_passed_over(saved, names, row):
    path = saved("\n".join(["Input,Output", names, *map(row.format, range(9))]))
    with pytest.warns(UserWarning, match="skip=1"):
        lw.read_table(path)
    assert ",".join(lw.read_table(path, skip=1)) == names


RECORDS = [{"text": text, "n": 10 + i} for i, text in enumerate(TEXTS)]


@pytest.mark.parametrize(
    "whole",
    [
        {"tickets": RECORDS, "count": 4, "next_page": None},
        {"tickets": RECORDS},
        {"ok": True, "data": {"tickets": RECORDS, "page": {"size": 4}}},
        *(
            json.loads(pd.DataFrame(RECORDS).to_json(orient=orient))
            for orient in ("index", "columns", "split")
        ),
        json.loads(pd.DataFrame(RECORDS).to_json(orient="table", index=False)),
    ],
)
def test_records_within_one_json_object(saved, whole):
    assert lw.read_table(saved(json.dumps(whole), "t.json")).to_dict("records") == RECORDS


def test_json_by_named_rows_or_with_other_lists(saved):
    frame = pd.DataFrame(RECORDS, index=list("abcd"))
    for rows in (frame, frame[:2]):
        table = lw.read_table(saved(rows.to_json(orient="index"), "t.json"))
        assert table.to_dict("list") == rows.reset_index().to_dict("list")
        assert lw.read_table(saved(rows.to_json(), "t.json")).shape == rows.shape
    with pytest.warns(UserWarning, match="'users'"):
        path = saved(json.dumps({"users": [{"id": 1}], "tickets": RECORDS}), "t.json")
        assert len(lw.read_table(path)) == 4
    one = json.dumps({"text": "a b c", "spans": RECORDS})
    assert lw.read_table(saved(one, "t.jsonl")).text.tolist() == ["a b c"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["t.ris", "t.txt"])
def test_ris(tmp_path, name, newline):
    text = (
        "\ufeffProvider: a library\n\nTY  - JOUR\nTI  - On cards\nAU  - Roy, Z\nAU  - Hall, T\n"
        "AB  - A long\n   abstract.\nAB  - More.\nZZ  - own\nER  - \n\n2.\n"
        "TY  - BOOK\nTI  - No end\n\nTY  - JOUR\nTI  - Nor here\n"
    )
    (tmp_path / name).write_text(text, encoding="utf-8", newline=newline)
    table = lw.read_table(tmp_path / name)
    assert table.title.tolist() == ["On cards", "No end", "Nor here"]
    first = ["JOUR", "On cards", "Roy, Z; Hall, T", "A long abstract.; More.", "own"]
    assert table.iloc[0].tolist() == first


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("\nPMID- 123\nOWN - NLM\nTI  - On cards\n", "MEDLINE"),
        ("\ufeffFN Clarivate Analytics Web of Science\nVR 1.0\nPT J\n", "Web of Science"),
        ("PT J\nAU Roy, Z\nER\n", "Web of Science"),
        ("%0 Journal Article\n%A Roy, Z\n", "EndNote"),
        ("% saved today\n@article{roy,\n  title = {On cards},\n}\n", "BibTeX"),
        ("{\\rtf1\\ansi hello}", "RTF"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name(saved, text, kind):
    with pytest.raises(ValueError, match=kind):
        lw.read_table(saved(text, "t.txt"))
