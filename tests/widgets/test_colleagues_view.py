"""The kernel's side of a view that a colleague's answers reach."""

import pandas as pd
import pytest
from page import Page, until

import laal_widgets as lw
from laal_widgets.session import polling
from laal_widgets.widgets.session import hub_of

X, Y = lw.datasets.xor(200)
TABLE = pd.DataFrame(X, columns=["x", "y"])


@pytest.fixture
def team(tmp_path, monkeypatch):
    """North at a page, and South in Python."""
    monkeypatch.setattr(polling, "POLL_SECONDS", 0.01)
    options = {"store": tmp_path / "job.laal", "overlap": 0.1}
    south = lw.Learner(TABLE, annotator="South", **options)
    south.tell_many({0: "a", 1: "b"})
    widget = lw.explore(TABLE, annotator="North", coords=X, **options)
    yield Page(widget), south
    widget.close()


def arrived(page, steps):
    until(lambda: len(page.status["steps"]) == steps)
    return page.settle()


def test_the_card_stays_as_it_is_while_answers_arrive_even_for_its_own_row(team):
    page, south = team
    card = page.status["card"]
    south.tell_many({card["row"]: "b", south.ask().row: "a"})
    assert arrived(page, 2).track()["answers"] == 4
    assert page.status["card"] == card
    assert not page.status["can_undo"]
    page.answer("a")
    page.answer("a", card["row"])  # a key pressed twice settles nothing
    assert page.status["card"]["row"] != card["row"]
    assert page.status["team"] == {"me": "North", "conflicts": 1}


def test_a_second_opinion_gives_nothing_away(team):
    page, south = team
    south.tell_many(dict.fromkeys(range(100, 108), "b"))
    arrived(page, 2).answer("a", 50)
    card = page.status["card"]
    assert card["row"] == 107
    assert (card["answer"], page.track()["query"]) == (None, None)
    assert card["likely"] == card["neighbours"] == card["opinions"] == []


@pytest.mark.parametrize("place", ["list", "card"])
def test_a_conflict_is_listed_and_settled(team, place):
    page, south = team
    page.answer("b", 0)
    report = page("team")
    assert report["conflicts"][0]["opinions"] == [
        {"annotator": "South", "answer": 0},
        {"annotator": "North", "answer": 1},
    ]
    assert report["confusions"] == [{"one": 0, "other": 1, "times": 1}]
    if place == "list":
        page("settle", row=0, choice=1)
    else:
        page("select", row=0)
        page.answer("b", 0)
    assert south.conflicts().empty
    assert south.predict()[0] == "b"


def test_an_answer_by_id_is_refused_once_the_id_means_another_class(team):
    page, south = team
    south.tell(2, "c")
    arrived(page, 2).answer("d")
    on_its_way = page.answering(2)
    south.undo()
    assert "not recorded" in arrived(page, 2).reply("answer", **on_its_way)["error"]


def test_also_if_it_was_an_answer_that_took_in_the_colleagues_undo(tmp_path):
    north, south = (lw.Learner(X, store=tmp_path / "a.laal", annotator=name) for name in "NS")
    south.tell(0, "cat")
    north.tell_many({1: "dog", 2: "fox"})
    page = Page(lw.explore(north))
    hub_of(page.session).context.scheduler.viewer = None  # no poller
    on_their_way = [page.answering(1, row) for row in (5, 6)]
    south.undo()
    errors = [page.reply("answer", **one)["error"] for one in on_their_way]
    assert "not recorded" in errors[1]
    assert "fox" not in north.history.query("row > 2").label.tolist()


def test_definitions_and_a_merge_reach_the_page(team, tmp_path):
    page, south = team
    page("describe_class", id=0, text="The first")
    assert south.describe_class("a") == page.track()["classes"][0]["definition"] == "The first"
    lw.Learner(TABLE, annotator="West", store=tmp_path / "west.laal").tell_many({1: "a", 2: "a"})
    note = page("merge", path=str(tmp_path / "west.laal"))
    assert note == "Took 2 new answers from west.laal. 1 conflict to settle."
    assert page.status["team"]["conflicts"] == 1
