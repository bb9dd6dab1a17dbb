"""The card, Find and every export show the user's cells as they came."""

import csv
import datetime as dt
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.data.loading import load
from laal_widgets.export.exporting import file_of
from laal_widgets.learner.learner import engine_of

TYPED = {
    "icd": ["038.9", "1.10", "779", "1.1"],
    "lot": ["12E3", "14E2", "5", "6"],
    "price": ["1,200.50", "3.00", "(4.5)", ""],
    "mass": ["779", "1.5", "", "0.30000000000000004"],
    "count": ["1", "2", "3", "4"],
    "paid": ["TRUE", "false", "N/A", "True"],
    "day": ["1/2/2024", "2024-01-03 10:00", "TBD", ""],
    "text": [" lost my card ", 'said "no"\r\ntwice', "x;=1+1;y", "N/A"],
}
SHEET = {
    "code": ["1.10", "007", "12", "1.1"],
    "due": [dt.datetime(2024, 1, 2), "TBD", dt.datetime(2024, 1, 3, 4, 5), None],
    "amount": [1, 2.5, "pending", 1e-7],
    "size": [1, 2.5, "NA", 4],
    "at": [dt.time(3, 4), dt.time(23, 59, 1), None, dt.time(0, 1)],
    "took": [dt.timedelta(hours=30), dt.timedelta(minutes=5), None, dt.timedelta(days=2)],
    "done": [True, False, "TRUE", None],
    "text": [" lost my card ", "two\nlines", "+ve", "N/A"],
}


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def read_csv(path, sep=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=sep))


def write_csv(path, rows, sep=",", above=""):
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(above)
        csv.writer(file, delimiter=sep).writerows(rows)
    return path


def read_xlsx(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.values]


def write_xlsx(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def exported(data, path, **keywords):
    learner = lw.Learner(data, **keywords)
    learner.tell(0, "a")
    learner.export(path)
    return path


def with_types(rows):
    return [[(type(cell), cell) for cell in row] for row in rows]


@pytest.mark.filterwarnings("ignore:In column 'day'")
@pytest.mark.parametrize("sep", ",;\t")
@pytest.mark.parametrize("through", [lambda path: path, lw.read_table])
def test_every_cell_of_a_text_file_is_exported_as_typed(tmp_path, sep, through):
    rows = rows_of(TYPED)
    data = through(write_csv(tmp_path / "in.csv", [*rows[:3], [], *rows[3:]], sep, "Report\n\n"))
    for name, mark in (("out.csv", ";" if sep == ";" else ","), ("out.tsv", "\t")):
        assert [row[:-3] for row in read_csv(exported(data, tmp_path / name), mark)] == rows
    sheet = read_xlsx(exported(data, tmp_path / "out.xlsx"))
    texts = [["" if c is None else str(c).replace("_x000D_", "\r") for c in r[:-3]] for r in sheet]
    assert texts == rows
    table = pd.read_parquet(exported(data, tmp_path / "out.parquet"))
    for name in TYPED.keys() - {"mass", "count"}:
        assert table[name].fillna("").tolist() == TYPED[name]
    assert (table["count"].sum(), table["mass"].max()) == (10, 779)


def test_a_frame_that_was_changed_after_reading_is_taken_as_it_is(tmp_path):
    frame = lw.read_table(write_csv(tmp_path / "t.csv", [["x"], ["1.10"], ["2.20"]]))
    frame.loc[0, "x"] = 5
    assert lw.Learner(frame).export()["x"].tolist() == [5, 2.2]


@pytest.mark.filterwarnings("ignore:In column 'day'")
def test_the_card_and_find_show_cells_as_typed(tmp_path):
    data = load(write_csv(tmp_path / "t.csv", rows_of(TYPED)), text="text")
    for row, cells in enumerate(rows_of(TYPED)[1:]):
        item = data.item(row)
        assert [*(text for _, text in item["fields"]), item["text"]] == cells
    found = {"038.9": [0], "1.10": [1], "12e3": [0], "1,200.50": [0], "n/a": [2, 3], "12000": []}
    assert {text: data.search(text).tolist() for text in found} == found
    assert data.frame["icd"].tolist() == [38.9, 1.1, 779, 1.1]


def test_every_cell_of_a_workbook_keeps_its_value_and_type(tmp_path):
    rows = rows_of(SHEET)
    path = write_xlsx(tmp_path / "in.xlsx", [["Report"], [], *rows[:3], [], *rows[3:]])
    back = [row[:-3] for row in read_xlsx(exported(path, tmp_path / "out.xlsx"))]
    assert with_types(back) == with_types(rows)
    due = [row[1] for row in read_csv(exported(path, tmp_path / "out.csv"))[1:]]
    assert due == ["2024-01-02 00:00:00", "TBD", "2024-01-03 04:05:00", ""]
    table = pd.read_parquet(exported(path, tmp_path / "out.parquet"))
    assert (table["code"].tolist(), table["at"][0]) == (SHEET["code"], dt.time(3, 4))
    assert dict(load(path, text="text").item(0)["fields"])["code"] == "1.10"


def test_a_postcode_keeps_both_its_value_and_its_zeros(tmp_path):
    book = openpyxl.load_workbook(write_xlsx(tmp_path / "in.xlsx", [["zip", "n"], [501, 1.5]]))
    book.active["A2"].number_format = "00000"
    book.save(path := tmp_path / "in.xlsx")
    cell = openpyxl.load_workbook(exported(path, tmp_path / "out.xlsx")).active["A2"]
    assert (cell.value, cell.number_format) == (501, "00000")
    assert read_csv(exported(path, tmp_path / "out.csv"))[1][0] == "00501"


@pytest.mark.parametrize("is_file", [False, True])
def test_frames_and_parquet_keep_their_types_and_long_vectors(tmp_path, is_file):
    vectors = np.random.default_rng(0).normal(size=(3, 1200))
    frame = pd.DataFrame(
        {
            "id": pd.array([9007199254740993, None, 3]),
            "code": ["1.10", "N/A", None],
            "share": [0.1 + 0.2, np.nan, 2.0],
            "kind": pd.Categorical(["x", "y", "x"]),
            "when": pd.to_datetime(["2024-01-02 00:00", "2024-01-03 04:05", None]),
            "vector": list(vectors),
        }
    )
    frame.to_parquet(tmp_path / "in.parquet")
    data, options = tmp_path / "in.parquet" if is_file else frame, {"features": "vector"}
    back = pd.read_parquet(exported(data, tmp_path / "out.parquet", **options))
    pd.testing.assert_frame_equal(back[frame.columns], frame, check_exact=True)
    rows = read_csv(exported(data, tmp_path / "out.csv", **options))[1:]
    assert [row[4] for row in rows] == ["2024-01-02 00:00:00", "2024-01-03 04:05:00", ""]
    np.testing.assert_array_equal(load(tmp_path / "out.csv", **options).features, vectors)
    sheet = read_xlsx(exported(data, tmp_path / "out.xlsx", **options))
    assert (sheet[1][2], json.loads(sheet[1][5])) == (0.1 + 0.2, vectors[0].tolist())


def test_json_keeps_its_numbers_and_lists(tmp_path):
    (path := tmp_path / "t.jsonl").write_text('{"n": 1, "tags": ["é"]}\n{"n": 2.5, "tags": []}\n')
    rows = read_csv(exported(path, tmp_path / "out.csv"))
    assert [row[:2] for row in rows[1:]] == [["1", '["é"]'], ["2.5", "[]"]]


def test_a_semicolon_is_quoted():
    engine = engine_of(lw.Learner(["x;=1+1;y", "plain"]))
    assert b'"x;=1+1;y"' in file_of(engine, engine.snapshot(), None, "csv")


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["1.1", "1.10", ""], ["1.1", "1.10"]),
        (["038.9", "5", "NA"], ["038.9", "5"]),
        (["1.0", "1", "+2"], [1, 2]),
        (["TRUE", "true", "false"], [False, True]),
    ],
)
def test_classes_are_numbers_only_where_that_changes_none(tmp_path, cells, classes):
    path = write_csv(tmp_path / "t.csv", rows_of({"x": [1, 2, 4], "code": cells}))
    assert lw.Learner(path, labels="code").classes == classes


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("keywords", [{}, {"labels": "label"}])
def test_an_export_is_opened_again_with_its_answers_and_without_its_guesses(
    tmp_path, suffix, keywords
):
    texts = [f"{start} my card {i}" for i in range(4) for start in ("=lost", "'=lost", "+found")]
    given = {0: "+ve", 1: "N/A", 2: "+ve", 4: "N/A"}
    first = lw.Learner(texts)
    first.tell_many(given)
    path = tmp_path / f"out{suffix}"
    assert "inferred" in set(first.export(path).source)
    assert lw.read_table(path).label[0] == "+ve"
    second = lw.Learner(path, **keywords)
    assert dict(zip(second.history.row, second.history.label, strict=True)) == given
    assert (second.features != first.features).nnz == 0
    assert load(path).item(3)["fields"] == []
    second.tell(3, "new")
    again = second.export()
    assert (list(again), list(again.text)) == (["text", "label", "source", "score"], texts)
    assert (again.source == "answered").sum() == 5


def test_an_export_brings_back_no_answer_that_its_store_has_taken_back(tmp_path):
    first = lw.Learner([f"lost my card {i}" for i in range(9)], store=tmp_path / "s.laal")
    first.tell(0, "a")
    first.tell(1, "b")
    first.export(tmp_path / "out.csv")
    first.undo()
    assert list(lw.Learner(tmp_path / "out.csv", store=first.store).history.label) == ["a"]


def test_a_label_typed_into_an_export_is_an_answer(tmp_path):
    rows = [["x", "label", "source", "score"], [1, "a", "inferred", 1], [2, "b", "unknown", 0]]
    path = write_csv(tmp_path / "t.csv", [*rows, [4, "c", "", ""]])
    assert list(lw.Learner(path).history.label) == ["b", "c"]


def test_an_apostrophe_in_anyone_elses_file_stays(tmp_path):
    path = write_csv(tmp_path / "t.csv", [["x", "sign"], [1, "'+ve"], [2, "'-ve"]])
    assert lw.read_table(path).sign.tolist() == ["'+ve", "'-ve"]


def test_text_classes_that_look_like_values_come_back_from_a_workbook(tmp_path):
    first = lw.Learner([f"lost my card {i}" for i in range(6)])
    first.tell_many(dict(enumerate(["True", "False", "7"])))
    first.export(tmp_path / "out.xlsx")
    assert lw.Learner(tmp_path / "out.xlsx").classes == ["7", "False", "True"]
    path = write_xlsx(tmp_path / "t.xlsx", [["x", "y"], [1, "True"], [2, "False"]])
    assert lw.Learner(path, labels="y").classes == ["False", "True"]


def test_a_workbook_keeps_its_formats_and_headers(tmp_path):
    names, formats = ["n", "n", None], ["0%", "dd/mm/yyyy", '#,##0.00 "€"']
    rows = [names, [0.46, dt.date(2024, 1, 2), 5], [1, dt.date(2024, 3, 4), 2.5]]
    book = openpyxl.load_workbook(path := write_xlsx(tmp_path / "in.xlsx", rows))
    for cell, number_format in zip(book.active[2], formats, strict=True):
        cell.number_format = number_format
    book.save(path)
    sheet = openpyxl.load_workbook(exported(path, tmp_path / "out.xlsx")).active
    assert [cell.value for cell in sheet[1][:3]] == names
    assert [cell.number_format for cell in sheet[2][:3]] == formats
    assert [cell.number_format for cell in sheet[3][:3]] == ["General", "yyyy-mm-dd", "General"]


def test_a_semicolon_file_keeps_its_separator_decimal_mark_and_headers(tmp_path):
    rows = [["Labels", "Labels", ""], ["1,5", "a", "x"], ["2,25", "b", "y"]]
    back = read_csv(exported(write_csv(tmp_path / "t.csv", rows, ";"), tmp_path / "out.csv"), ";")
    assert ([row[:3] for row in back], back[1][-1]) == (rows, "1,0")
