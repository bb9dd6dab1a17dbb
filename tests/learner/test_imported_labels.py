"""Labels from other tools, and as people type them."""

import json

import pandas as pd
import pytest

import laal_widgets as lw

pytestmark = pytest.mark.filterwarnings("error")

TEXTS = [f"my {what} is lost {'z' * i}" for i in range(2, 8) for what in ("card", "login")]
SAID = {0: {1: "card", 2: "card", 3: "login"}, 1: {1: "login", 2: "login"}, 2: {3: "card"}}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tasks(said, **fields):
    def result(label):
        return [{"from_name": "topic", "type": "choices", "value": {"choices": [label]}}]

    records = [
        {
            "id": row + 1,
            "data": {"text": text, **fields},
            "annotations": [
                {"completed_by": {"id": who, "email": f"p{who}"}, "result": result(label)}
                for who, label in said.get(row, {}).items()
            ],
            "predictions": [{"result": result("login"), "score": 0.25}] * (row < 2),
        }
        for row, text in enumerate(TEXTS)
    ]
    pd.DataFrame(records).to_json("tasks.json", orient="records")
    return "tasks.json"


def answers(learner):
    table = learner.to_frame()
    return table.label[table.source == "answered"].to_dict()


def conflicts(learner):
    table = learner.conflicts()
    return {
        one.row: dict(zip(one.annotators, one.labels, strict=True)) for one in table.itertuples()
    }


@pytest.mark.parametrize("suffix", [None, ".csv", ".xlsx", ".parquet", ".jsonl"])
def test_several_people_give_answers_and_conflicts_under_their_names(suffix):
    learner = lw.Learner(tasks(SAID), labels="topic")
    if suffix:
        learner.export(f"out{suffix}")
        learner = lw.Learner(f"out{suffix}", labels="topic")
    assert answers(learner) == {1: "login", 2: "card"}
    assert conflicts(learner) == {0: {"p1": "card", "p2": "card", "p3": "login"}}
    assert learner.to_frame().annotator[:3].tolist() == ["p1, p2, p3", "p1, p2", "p3"]
    assert not learner.undo()


def test_what_was_settled_here_stays_so_in_the_store_and_in_an_export():
    first = lw.Learner(tasks(SAID), labels="topic", store="job.laal")
    first.tell_many({0: "login", 2: "login"})
    first.export("out.csv")
    settled = {0: "login", 1: "login", 2: "login"}
    assert answers(lw.Learner("out.csv", labels="topic")) == settled
    first.rename_class("login", "access")
    later = tasks(SAID | {0: {1: "other"}, 3: {2: "login"}})
    again = lw.Learner(later, labels="topic", store="job.laal")
    assert answers(again) == dict.fromkeys(range(4), "access")
    steps = again.history.step.max()
    assert lw.Learner(later, labels="topic", store="job.laal").history.step.max() == steps


def test_imported_people_are_dealt_no_questions():
    named, plain = (lw.Learner(tasks(SAID), labels="topic", annotator=me) for me in ("Me", None))
    assert named.ask_many(9) == plain.ask_many(9)


def test_a_truth_that_people_dispute_is_warned_of():
    with pytest.warns(UserWarning, match="disagree on 1 row"):
        lw.Learner(tasks(SAID), truth="topic")


def test_a_question_may_be_named_like_a_field():
    learner = lw.Learner(tasks({2: {1: "card"}}, topic="old"), labels="topic")
    assert answers(learner) == {2: "card"}
    assert set(learner.export()["data.topic"]) == {"old"}
    assert "annotator" not in learner.history


def test_predictions_are_a_column_of_labels_and_no_feature():
    learner = lw.Learner(tasks({}), labels="predictions")
    assert answers(learner) == {0: "login", 1: "login"}
    assert learner.export().predictions[0][0]["score"] == 0.25
    assert learner.columns.query("features > 0").column.tolist() == ["text"]


def test_label_studios_csv_has_a_row_for_each_annotation():
    rows = [(row, TEXTS[row], who, label) for row in SAID for who, label in SAID[row].items()]
    table = pd.DataFrame(rows, columns=["id", "text", "annotator", "topic"])
    table.assign(annotation_id=range(6), lead_time=range(6)).to_csv("t.csv", index=False)
    learner = lw.Learner("t.csv", labels="topic")
    assert answers(learner) == {3: "login", 4: "login", 5: "card"}
    assert conflicts(learner)[0]["annotator 3"] == "login"
    assert learner.columns.query("features > 0").column.tolist() == ["text"]


@pytest.mark.parametrize(
    "cell", ["card#login", '["card", "login"]', json.dumps({"choices": ["card", "login"]})]
)
def test_several_labels_in_one_cell_are_refused(cell):
    table = pd.DataFrame({"id": range(4), "text": TEXTS[:4], "label": ["C#", "bug #1", None, cell]})
    assert lw.Learner(table[:3], labels="label").classes == ["C#", "bug #1"]
    with pytest.raises(ValueError, match="2 labels for row 3"):
        lw.Learner(table, labels="label")


def test_spellings_of_one_label_are_warned_of_until_they_are_merged():
    table = pd.DataFrame({"text": TEXTS[:6], "y": ["card", "Card", "LOGIN", "login", "A", "a"]})
    with pytest.warns(UserWarning, match="own: 'Card', 'card'; 'LOGIN', 'login'. If"):
        learner = lw.Learner(table, labels="y", store="job.laal")
    learner.rename_class("Card", "card")
    learner.rename_class("LOGIN", "login")
    assert len(lw.Learner(table, labels="y", store="job.laal").classes) == 4
