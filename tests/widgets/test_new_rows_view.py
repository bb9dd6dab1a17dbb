"""Next month's file, from the view."""

import io

import pandas as pd
import pytest
from page import Page

import laal_widgets as lw

pytestmark = pytest.mark.filterwarnings("ignore:The data changed")

X, Y = lw.datasets.xor(200)


def test_a_file_is_labelled_and_then_added(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(X, columns=["x", "y"]).assign(id=range(200))
    table.to_csv("jan.csv", index=False)
    table[:2].assign(x=[X[0, 0], 50], id=[500, 501]).to_csv("feb.csv", index=False)
    table[:2].to_csv("again.csv", index=False)
    options = {"id": "id", "store": "jan.laal"}
    page = Page(lw.explore("jan.csv", **options))
    page.answer("a", 0)
    file = page("label_new", path="feb.csv")
    assert file["name"] == "feb-labelled.csv"
    assert "1 of 2 new rows" in file["note"]
    assert list(pd.read_csv(io.BytesIO(file["contents"])).source) == ["inferred", "unfamiliar"]
    assert "repeats" in page.reply("add_new", path="again.csv")["error"]
    assert "Added 2 rows" in page("add_new", path="feb.csv")
    assert "already" in page.reply("add_new", path="feb.csv")["error"]
    page.widget.close()
    assert lw.Learner("jan.csv", **options).ask().row == 201


@pytest.fixture
def january(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(X, columns=["x", "y"])
    table[:150].to_csv("tickets.2027.01.csv", index=False)
    table[140:].to_csv("tickets.2027.02.csv", index=False)
    return lambda: Page(lw.explore("tickets.2027.01.csv", store="job.laal"))


def test_labelling_needs_answers_and_keeps_the_files_whole_name(january):
    page, path = january(), ' "tickets.2027.02.csv" '
    assert "no answers" in page.reply("label_new", path=path)["error"]
    page.answer("a", 0)
    file = page("label_new", path=path)
    labelled = pd.read_csv(io.BytesIO(file["contents"])).label.count()
    assert file["note"].startswith(f"Labelled {labelled} rows.")
    assert (file["name"], page.status["file_stem"]) == (
        "tickets.2027.02-labelled.csv",
        "tickets.2027.01",
    )


def test_a_wrong_file_is_questioned_and_can_be_undone_or_removed(january):
    page, name = january(), "tickets.2027.02.csv"
    page.answer("a", 0)
    assert "60 rows of tickets.2027.02.csv to the job? 10 of" in page("preview_new", path=name)
    assert page.status["added"] == []
    page("add_new", path=name)
    page("undo")
    assert (page.status["added"], page.widget.answers, january().status["n"]) == ([], 1, 150)
    page("redo")
    page = january()
    assert (page.status["added"], page.status["n"]) == ([name], 210)
    page("remove_added", name=name)
    assert january().status["n"] == 150


def test_answers_to_a_colleagues_new_rows_are_not_offered_for_attaching(january):
    ours = january()
    january()("add_new", path="tickets.2027.02.csv")
    january().answer("a", 200)
    ours("hello")
    assert (ours.status["set_aside"], "Run the cell again" in ours.status["notices"][0]) == (
        0,
        True,
    )
    assert "Run the cell again" in ours.reply("attach", answer=0, row=3)["error"]
