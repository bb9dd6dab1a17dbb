import csv
import io
import os

import numpy as np
import openpyxl
import pandas as pd
import pytest

from laal_widgets import read_table
from laal_widgets.data.writing import SUFFIXES, table_bytes, write_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx"]


def csv_rows(frame, **keywords):
    text = table_bytes(frame, ".csv", **keywords).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


def xlsx_cells(frame):
    return openpyxl.load_workbook(io.BytesIO(table_bytes(frame, ".xlsx"))).active["A"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_comes_back_as_it_was(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "id": pd.array([9007199254740993, None, 3]),
            "zip": ["007", "010", "123"],
            "text": ['a "b", c\r\nd\te', "bell \x07 and _x0041_ é 😀", "NA"],
            "score": [0.1, -1.5, np.nan],
            "flag": [True, False, True],
        }
    )
    write_table(frame, tmp_path / f"t{suffix}")
    pd.testing.assert_frame_equal(read_table(tmp_path / f"t{suffix}"), frame)


def test_csv_disarms_formulas_but_not_numbers():
    frame = pd.DataFrame({"=name": [*FORMULAS, -1, "-1", "+1.5", "-", "a=b"]})
    cells = [row[0] for row in csv_rows(frame)]
    assert cells == ["'=name", *(f"'{f}" for f in FORMULAS), "-1", "-1", "+1.5", "-", "a=b"]
    assert [row[0] for row in csv_rows(frame, verbatim=True)][:7] == ["=name", *FORMULAS]


def test_xlsx_holds_formulas_as_text_and_labels_in_their_own_types():
    cells = xlsx_cells(pd.DataFrame({"=name": ["=1+1", "#N/A", -1, True, "-1"]}))
    assert [cell.value for cell in cells] == ["=name", "=1+1", "#N/A", -1, True, "-1"]
    assert [cell.data_type for cell in cells] == ["s", "s", "s", "n", "b", "s"]


def test_what_a_worksheet_cannot_hold_becomes_text():
    odd = [pd.Timestamp("2024-01-02", tz="UTC"), np.inf, [1, 2], 10**18]
    cells = xlsx_cells(pd.DataFrame({"v": pd.Series(odd, dtype=object)}))
    assert [cell.value for cell in cells[1:]] == list(map(str, odd))


def test_a_cell_too_long_for_xlsx_is_refused_not_cut():
    assert len(xlsx_cells(pd.DataFrame({"t": ["x" * 32_767]}))[1].value) == 32_767
    with pytest.raises(ValueError, match=r"Row 1 of column 't'.*\.csv"):
        table_bytes(pd.DataFrame({"t": ["short", "x" * 32_768]}), ".xlsx")


def test_parquet_takes_mixed_labels_as_text():
    frame = pd.DataFrame(
        {"label": ["billing", -1, True, None], 0: [1, 2, 3, 4]}, index=[1, "a", 2, 3]
    )
    back = pd.read_parquet(io.BytesIO(table_bytes(frame, ".parquet")))
    assert back["label"].fillna("gap").tolist() == ["billing", "-1", "True", "gap"]
    assert list(back.index) == ["1", "a", "2", "3"]


def test_only_an_index_that_says_something_is_written():
    frame = pd.DataFrame({"index": [5, 6]})
    assert csv_rows(frame) == [["index"], ["5"], ["6"]]
    assert csv_rows(frame[::-1]) == [["index.1", "index"], ["1", "6"], ["0", "5"]]
    named = frame.set_axis(pd.Index(["=a", "b"], name="key"))
    assert csv_rows(named)[:2] == [["key", "index"], ["'=a", "5"]]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "t.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*t\.csv"):
        write_table(pd.DataFrame({"a": [1]}), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(("name", "message"), [("t.doc", r"\.xlsx"), ("no/t.csv", "not exist")])
def test_a_bad_destination_is_explained(tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / name)
