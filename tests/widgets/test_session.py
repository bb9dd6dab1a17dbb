"""The toolkit from Python: the session's traits, and the widgets that mirror them."""

import gc
import json
import weakref
from inspect import signature
from types import SimpleNamespace

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from IPython.core.events import EventManager, available_events
from page import Page, until

import laal_widgets as lw
from laal_widgets.widgets import reruns

X, Y = lw.datasets.xor(500, cells=2)


def test_a_session_runs_with_no_browser_as_a_learner_does():
    session, plain = lw.Session(X, truth=Y, strategies=("laal", "random")), lw.Learner(X, truth=Y)
    session.run(10)
    for _ in range(10):
        plain.tell(row := plain.ask().row, Y[row])
    assert (session.answers, session.step, session.busy) == (10, 10, False)
    assert session.query == plain.ask().row
    pd.testing.assert_frame_equal(session.learners[0].history, plain.history)
    session.tell(session.query, "new")
    assert [one.history.label.iloc[-1] for one in session.learners] == ["new", "new"]
    session.step = 4
    assert (session.query, session.answers) == (plain.history.row[4], 11)


def test_a_function_is_a_strategy_over_laals_classifier():
    session = lw.Session(X, truth=Y, strategy=lambda problem, belief: problem.space.features[:, 0])
    session.run(5)
    learner, twin = session.learners[0], lw.Learner(X, truth=Y)
    assert learner.history.row.tolist() == np.argsort(-X[:, 0])[:5].tolist()
    twin.tell_many(dict(zip(learner.history.row, learner.history.label, strict=True)))
    np.testing.assert_allclose(learner.belief.scores, twin.belief.scores, atol=1e-12)
    for array in (learner.belief.scores, learner.features):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    learner.graph.data[:] = 0
    assert learner.graph.data.min() > 0


@pytest.mark.parametrize("owner", [lambda widget: widget, lambda widget: widget.session])
def test_traits_are_linked_in_both_directions(owner):
    page = Page(lw.explore(X, truth=Y)).play(6)
    traits, slider, heard = owner(page.widget), ipywidgets.IntSlider(6, max=100), []
    ipywidgets.link((slider, "value"), (traits, "step"))
    traits.observe(lambda change: heard.append((change.name, change.new)), ["selected", "layer"])
    slider.value = 2
    assert page.settle().status["step"] == 2
    page("seek", step=None)
    assert page.play(1).status["step"] == slider.value == 7
    page("select", row=3)
    page("set_layer", layer="errors")
    page("select_rows", mask="BQ==")
    assert heard == [("selected", 3), ("layer", "errors"), ("selected", None)]
    assert traits.selection == [0, 2]
    traits.selected, traits.selection = 9, X[:, 0] > 2
    assert (page.settle().status["selected"]["row"], page.widget.selection) == (9, [])


def test_playing_answers_until_it_is_switched_off():
    session = lw.Session(X, truth=Y)
    session.observe(
        lambda change: change.new == 2 and setattr(session, "playing", False), "answers"
    )
    session.playing = True
    until(lambda: not session.playing)
    session.wait()
    assert session.answers == 2


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("step", 1, "from 0 to 0"),
        ("step", 0.5, "whole number"),
        ("layer", "nope", "agreement"),
        ("selected", 500, "500"),
        ("selection", [1, -4], "-4"),
        ("selection", 3, "takes rows"),
        ("playing", True, "truth="),
    ],
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(name, value, message):
    widget = lw.explore(X)
    for owner in (widget, widget.session):
        before = getattr(owner, name)
        with pytest.raises(ValueError, match=message):
            setattr(owner, name, value)
        assert getattr(owner, name) == before


@pytest.mark.parametrize("name", ["query", "answers", "busy"])
def test_the_other_traits_are_read_only(name):
    with pytest.raises(Exception, match="read-only"):
        setattr(lw.Session(X), name, 1)


@pytest.mark.parametrize(
    ("make", "view"),
    [
        (lambda: lw.explore(X), "teach"),
        (lambda: lw.explore([f"text {i}x" for i in range(9)]), "label"),
        (lambda: lw.explore(X, strategy=lambda problem, belief: X[:, 0]), "debug"),
        (lambda: lw.explore(X, view="label"), "label"),
    ],
)
def test_the_data_picks_the_view(make, view):
    assert make().get_state()["_options"]["view"] == view


def test_a_widgets_state_is_small_and_holds_nothing_of_the_data():
    small, large = (Page(lw.explore(points)).widget for points in (X[:5], X))
    assert len(json.dumps(small.get_state())) == len(json.dumps(large.get_state())) < 4000


@pytest.mark.parametrize(
    "metadata", [lambda cell: {"cellId": cell}, lambda cell: {"colab": {"cell_id": cell}}]
)
def test_running_a_cell_again_frees_its_widget_unless_a_box_holds_it(monkeypatch, metadata):
    shell = SimpleNamespace()
    monkeypatch.setattr(reruns, "get_ipython", lambda: shell)

    def run(cell, execution):
        shell.parent_header = {"metadata": metadata(cell), "msg_id": execution}
        return Page(lw.explore(X)).widget

    other_cell, boxed = run("b", "0"), ipywidgets.HBox([run("a", "1")])
    learners = [weakref.ref(run("a", str(execution)).learner) for execution in range(2, 8)]
    gc.collect()
    assert [learner() is not None for learner in learners] == [False] * 5 + [True]
    assert other_cell.comm is not None
    assert boxed.children[0].comm is not None


def test_running_a_cell_again_frees_the_boxes_that_it_made_and_their_parts(monkeypatch):
    shell = SimpleNamespace()
    shell.events = EventManager(shell, available_events)
    monkeypatch.setattr(reruns, "get_ipython", lambda: shell)
    dashboard, results, sessions = ipywidgets.VBox(), [], []
    for execution in range(5):
        shell.parent_header = {"metadata": {"cellId": "a"}, "msg_id": str(execution)}
        session = lw.Session(X)
        results.append(ipywidgets.VBox([ipywidgets.HBox([lw.Map(session), lw.Card(session)])]))
        dashboard.children += (results[-1],) * (execution == 0)
        sessions.append(weakref.ref(session))
        shell.events.trigger("post_run_cell", None)
    shell.parent_header = {"metadata": {"cellId": "a"}, "msg_id": "it makes no widget"}
    shell.events.trigger("post_run_cell", None)
    gc.collect()
    assert [one() is not None for one in sessions] == [True, False, False, False, True]
    assert [box.comm is not None for box in results] == [True, False, False, False, True]


@pytest.mark.parametrize("entry", [lw.explore, lw.side_by_side, lw.Session])
def test_an_entry_points_signature_has_the_learners_keywords(entry):
    assert {*signature(lw.Learner).parameters} < {*signature(entry).parameters}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lw.explore(X, coords=X[:3]), r"\(500, 2\)"),
        (lambda: lw.explore(X, coords=X * np.nan), "row 0"),
        (lambda: lw.explore(X, hide=["inspekt"]), "inspect"),
        (lambda: lw.explore(X, colour="red"), "colour"),
        (lambda: lw.explore(X, view="lecture"), "teach"),
        (lambda: lw.explore(X, height=100), "400"),
        (lambda: lw.explore(lw.Learner(X), seed=1), "already set up"),
        (lambda: lw.side_by_side(X, mode="race"), "truth="),
        (lambda: lw.side_by_side(X, strategies=["laal"] * 5), "1 to 4"),
        (lambda: lw.playground("moon"), "moons"),
        (lambda: lw.Map(lw.explore(X)), r"\.session"),
        (lambda: lw.Map(lw.Session(X), learner=1), "strategies="),
        (lambda: lw.Chart(lw.Session(X), "sigma"), "flips"),
        (lambda: lw.Chart(lw.Session(X), "accuracy"), "truth="),
        (lambda: lw.Session(X).run(1), "truth="),
        (lambda: lw.Session(X).add_layer("short", [1, 2]), "500 rows"),
        (lambda: lw.Session(X).add_layer("raw", X[:, 0]), "built-in"),
    ],
)
def test_bad_arguments_name_their_cause(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_an_observer_that_raises_does_not_make_an_answer_look_lost(caplog):
    page = Page(lw.explore(X, truth=Y))
    page.widget.observe(lambda change: 1 / 0, "answers")
    page.answer(0)
    assert (page.track()["answers"], page.widget.step) == (1, 1)
    assert "ZeroDivisionError" in caplog.text
