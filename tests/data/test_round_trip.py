"""Whatever went in comes back from every export, after a person has worked on it."""

import csv
import datetime
import json
import random
import re
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image
from scipy import sparse

import laal_widgets as lw

N = 24
FORMATS = [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"]
WORDS = [["card", "lost", "stolen", "wallet"], ["login", "password", "locked", "reset"]]
TEXTS = [
    " ".join(["=my", *random.Random(i).sample(WORDS[i % 2], 3), "café", "n" * (i + 2)])
    for i in range(N)
]
SIZES = [round(i % 2 * 5 + (i * 7 % N) / 9, 3) for i in range(N)]
DAYS = [datetime.datetime(2024, 1 + i * 5 % 12, 13 + i % 14) for i in range(N)]


def text_table(sep, decimal):
    sizes = [f"{size:.3f}".replace(".", decimal) for size in SIZES]
    rows = ([f"{i:03}", TEXTS[i], sizes[i], "ab"[i % 2], "xyz"[i % 3], i % 4] for i in range(N))
    with open("in.csv", "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        csv.writer(file, delimiter=sep).writerows([["id", "body", "size", "tag", "tag", ""], *rows])
    return "in.csv", {}


def workbook():
    book = openpyxl.Workbook()
    for row in [("body", "size", "day"), *zip(TEXTS, SIZES, DAYS, strict=True)]:
        book.active.append(row)
    book.save("in.xlsx")
    return "in.xlsx", {}


def images(folder):
    for i in range(N):
        (folder / "photos" / "ab"[i % 2]).mkdir(parents=True, exist_ok=True)
        colour = (200 * (i % 2), 9 * i, 90)
        Image.new("RGB", (4, 4), colour).save(folder / "photos" / "ab"[i % 2] / f"{i:02}.png")
    return "photos", {}


def texts(folder):
    (folder / "notes").mkdir()
    for i, text in enumerate(TEXTS):
        (folder / "notes" / f"note {i} of many.txt").write_text(text, encoding="utf-8")
    return "notes", {}


def label_studio(folder):
    def choice(label):
        return [{"from_name": "topic", "type": "choices", "value": {"choices": [label]}}]

    tasks = [
        {
            "id": i + 1,
            "annotations": [{"completed_by": 1, "result": choice(WORDS[i % 2][0])}] * (i in (2, 3)),
            "predictions": [{"result": choice("card"), "score": 0.5}],
            "data": {"text": text, "topic": "old"},
            "meta": {},
            "created_at": DAYS[i].isoformat(),
            "total_annotations": int(i in (2, 3)),
        }
        for i, text in enumerate(TEXTS)
    ]
    (folder / "in.json").write_text(json.dumps(tasks))
    return "in.json", {"labels": "topic"}


def doccano(folder):
    records = (
        {
            "id": i,
            "text": text,
            "label": WORDS[i % 2][:1] * (i in (2, 3)),
            "Comments": ["x"] * (i % 3),
        }
        for i, text in enumerate(TEXTS)
    )
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    return "in.jsonl", {"labels": "label"}


INPUTS = {
    "commas": lambda folder: text_table(",", "."),
    "quoted decimal commas": lambda folder: text_table(",", ","),
    "semicolons": lambda folder: text_table(";", ","),
    "workbook": lambda folder: workbook(),
    "frame": lambda folder: (pd.DataFrame({0: SIZES, 1: DAYS, "Source": ["web", "app"] * 12}), {}),
    "list": lambda folder: (TEXTS, {}),
    "images": images,
    "texts": texts,
    "Label Studio": label_studio,
    "doccano": doccano,
}


class Sheet:
    """An export as a spreadsheet shows it, read and saved without the package's help."""

    def __init__(self, path):
        self.path = path
        if path.suffix == ".xlsx":
            self.names, *self.rows = map(list, openpyxl.load_workbook(path).active.values)
        elif path.suffix in (".csv", ".tsv"):
            text = path.read_text("utf-8-sig")
            self.sep = max(",;\t", key=text.split("\n")[0].count)
            self.names, *self.rows = csv.reader(text.splitlines(), delimiter=self.sep)
        else:
            is_json = path.suffix == ".jsonl"
            lines = path.read_text("utf-8").splitlines() if is_json else []
            records = [*map(json.loads, lines)] or pd.read_parquet(path).to_dict("records")
            self.names, self.rows = [*records[0]], [[*record.values()] for record in records]

    def save(self):
        if self.path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in [self.names, *self.rows]:
                book.active.append(row)
            for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
                cell.data_type = "s"
            book.save(self.path)
        elif self.path.suffix == ".parquet":
            pd.DataFrame(self.rows, columns=self.names).to_parquet(self.path)
        elif self.path.suffix == ".jsonl":
            records = (dict(zip(self.names, row, strict=True)) for row in self.rows)
            self.path.write_text("\n".join(map(json.dumps, records)))
        else:
            with self.path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=self.sep).writerows([self.names, *self.rows])


def answers(learner):
    table = learner.to_frame()
    return dict(table.label[table.source == "answered"].items())


def distances(learner):
    features = learner.features.toarray() if sparse.issparse(learner.features) else learner.features
    return np.linalg.norm(features[:, None] - features, axis=2)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("kind", INPUTS)
def test_an_edited_export_comes_back_whole(tmp_path, monkeypatch, kind, suffix):
    monkeypatch.chdir(tmp_path)
    draw = random.Random(kind + suffix)
    data, keywords = INPUTS[kind](tmp_path)
    first = lw.Learner(data, store="job.laal", **keywords)
    first.tell_many({0: "card", N - 1: "login", 4: "card"})
    first.export(path := tmp_path / f"out{suffix}")
    exported, expected = first.to_frame(), answers(first)

    sheet, (label, source, score) = Sheet(path), (-3, -2, -1)
    guesses = np.flatnonzero(exported.source == "inferred").tolist()
    cleared, stray, unmarked = draw.sample(guesses, 3)
    sheet.rows[cleared][label:score] = "other", None
    sheet.rows[stray][label:score] = "other", "corrected"
    sheet.rows[unmarked][label] = "card" if exported.label[unmarked] == "login" else "login"
    sheet.rows[4][label] = "login"
    order = draw.sample(range(N), N)
    sheet.rows = [sheet.rows[row] for row in order]
    retyping = draw.choice([str.upper, str.title, str])
    sheet.names = [name and retyping(str(name)) for name in sheet.names]
    retyped = draw.choice([label, source, score])
    sheet.names[retyped] = draw.choice([sheet.names[retyped], "My own word"])
    sheet.save()

    for store in (None, "job.laal"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            again = lw.Learner(path, store=store, **keywords)
        notice = " ".join(str(warning.message) for warning in caught)
        named = {order[int(row)] for row in re.findall(r"row (\d+):", notice)}
        taken = {cleared: "other"} | ({} if store else {4: "login"})
        assert {order[row]: one for row, one in answers(again).items()} == expected | taken
        assert named == {stray, unmarked, 4} - taken.keys()
        assert again.set_aside().empty
        np.testing.assert_allclose(
            distances(again), distances(first)[np.ix_(order, order)], atol=1e-6
        )
    again.export(tmp_path / f"again{suffix}")
    back = Sheet(tmp_path / f"again{suffix}")
    assert [*map(str, back.names[:label])] == [*map(str, sheet.names[:label])]
    assert repr([row[:label] for row in back.rows]) == repr([row[:label] for row in sheet.rows])
