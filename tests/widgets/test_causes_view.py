"""The causes' layer, chart and remedies, as a page sees them."""

import threading

import numpy as np
from page import Page, until

import laal_widgets as lw
from laal_widgets.causes.history import History

X, Y = lw.datasets.xor(500, cells=3)


def finished_chart(page):
    until(lambda: not page("chart", track=page.id(), name="causes")["pending"])
    return page("chart", track=page.id(), name="causes")


def test_the_layer_and_the_chart_agree_with_the_learner_at_the_step_on_show():
    page = Page(lw.explore(X, truth=Y, oracle_noise=0.2)).play(36)
    page("set_layer", layer="causes")
    page("seek", step=33)  # which a chart of the whole run leaves out
    causes, bands = page.widget.learner.branch(33).causes(), finished_chart(page)["lines"]
    for key in page.maps[page.id()]["legend"]["keys"]:
        np.testing.assert_array_equal(page.shades() == key["shade"], causes == key["label"])
    assert {band["name"] for band in bands} >= set(causes.dropna())
    for band in bands:
        assert band["steps"] == [*range(35), 36]
        assert band["y"][33] == causes.eq(band["name"]).mean()


def test_the_chart_is_computed_only_on_show_and_no_card_waits_for_it(monkeypatch):
    begun, release, compute = threading.Event(), threading.Event(), History._point

    def stuck(history, *arguments):
        begun.set()
        release.wait()
        return compute(history, *arguments)

    monkeypatch.setattr(History, "_point", stuck)
    page = Page(lw.explore(X, truth=Y)).play(3)
    assert not begun.is_set()
    assert page("chart", track=page.id(), name="causes")["pending"]
    until(begun.is_set)
    page.answer(0)
    assert page.status["step"] == 4
    assert page.status["card"]["exact"]
    release.set()
    assert finished_chart(page)["lines"][0]["steps"] == [0, 1, 2, 3, 4]


def test_a_failure_in_the_past_is_reported(monkeypatch):
    page = Page(lw.explore(X, truth=Y))
    monkeypatch.setattr(History, "_point", lambda *_: 1 / 0)
    until(
        lambda: "ZeroDivision" in str(page.reply("chart", track=page.id(), name="causes")["error"])
    )


def test_going_through_one_cause_and_trying_a_remedy_leaves_the_run_alone():
    page = Page(lw.explore(X, truth=Y, oracle_noise=0.3)).play(9)
    page("seek", step=8)
    misled = page.widget.learner.branch(8).causes() == "misled"
    for _ in range(3):
        assert page("next_wrong", track=page.id(), cause="misled") == misled.sum()
        row = page.status["selected"]["row"]
        assert misled[row]
    found = page("remedy", track=page.id(), row=row)
    page("try_remedy", track=page.id(), row=row, answers=found["answers"])
    original, branch = page.widget.learners
    assert (len(original.history), len(branch.history)) == (9, 8)
    assert page.status["selected"]["row"] == row
    assert page("remedy", track=page.id(1), row=row) is None


def test_a_layer_of_the_users_may_still_be_called_causes():
    page = Page(lw.explore(X, truth=Y))
    page.session.add_layer("causes", ["mine"] * 500)
    assert page.settle().maps[page.id()]["legend"]["keys"][0]["label"] == "mine"
