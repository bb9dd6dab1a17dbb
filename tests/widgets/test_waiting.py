"""Nobody waits for the model, and a model that is slow or broken loses nothing."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from page import Page, until

import laal_widgets as lw
from laal_widgets.session.session import inside_of

X, Y = lw.datasets.xor(500, cells=2)


class Gated(lw.LAAL):
    """LAAL, which classifies only while its gate is open."""

    def __init__(self):
        super().__init__()
        vars(self).update(gate=threading.Event(), inside=threading.Event())
        self.gate.set()

    def classify(self, problem):
        self.inside.set()
        while not self.gate.is_set():
            time.sleep(0.002)
        return super().classify(problem)


@pytest.fixture
def stuck(tmp_path):
    """A page whose model has stopped after four answers. Nothing foresaw the class "odd"."""
    strategy = Gated()
    page = Page(lw.explore(X, truth=Y, strategy=strategy, store=tmp_path / "a.laal")).play(4)
    strategy.gate.clear()
    strategy.inside.clear()
    page.first = page.status["card"]["row"]
    assert page.reply("answer", **page.answering("odd"))["error"] is None
    strategy.inside.wait()
    yield page, strategy.gate
    strategy.gate.set()


def test_answers_are_saved_and_cards_keep_coming_while_the_model_is_stuck(stuck, tmp_path):
    page, gate = stuck
    shown = [page.first]
    for _ in range(20):
        assert (page.status["card"]["exact"], page.track()["behind"]) == (False, True)
        shown.append(page.status["card"]["row"])
        page.reply("answer", **page.answering(page.status["card"]["truth"]))
    assert page.widget.busy
    gate.set()
    held = page.status["card"]["row"]
    assert page.settle().status["card"]["row"] == held, "the card changed under the person's hand"
    assert not page.widget.busy
    reopened = lw.Learner(X, store=tmp_path / "a.laal")
    assert reopened.history.row.tolist()[4:] == shown
    np.testing.assert_allclose(reopened.hypothesis, page.widget.learner.hypothesis, atol=1e-12)


def test_undo_straight_after_an_answer_brings_its_card_back(stuck):
    page, _ = stuck
    second = page.status["card"]["row"]
    page.reply("answer", **page.answering(0))
    for row, answers in ((second, 5), (page.first, 4)):
        page.reply("undo")
        assert (page.status["card"]["row"], page.track()["answers"]) == (row, answers)


def test_closing_the_widget_stops_the_worker(stuck):
    page, _ = stuck
    page.widget.close()
    until(lambda: not inside_of(page.session).scheduler.worker.running)
    assert page.session.answers == 5


def test_another_strategy_replaces_one_that_never_returns(stuck):
    page, _ = stuck
    page("set_strategy", track=page.id(), name="laal", may_branch=False)
    assert (page.track()["behind"], page.status["card"]["exact"]) == (False, True)


def test_an_interrupt_stops_the_worker_until_the_person_goes_on(stuck):
    page, gate = stuck
    inside_of(page.session).scheduler.stop()
    assert (page.settle().status["stopped"], page.track()["behind"]) == (True, True)
    gate.set()
    page("resume")
    assert (page.status["stopped"], page.track()["behind"]) == (False, False)


def test_the_cards_sent_ahead_are_the_exact_queries():
    page = Page(lw.explore(X, truth=Y, strategy="ams-loo")).play(5)
    row = page.status["card"]["row"]
    assert (page.upcoming["row"], len(page.upcoming["exact"])) == (row, 2)
    for ahead in page.upcoming["exact"]:
        twin = page.widget.learner.branch(5)
        twin.tell(row, ahead["answer"])
        assert twin.ask().row == ahead["card"]["row"]


@pytest.mark.parametrize("strategy", ["laal", "ams", "ams-loo", "auto"])
def test_a_watched_run_equals_a_plain_one(strategy):
    page, plain = (
        Page(lw.explore(X, truth=Y, strategy=strategy)),
        lw.Learner(X, truth=Y, strategy=strategy),
    )
    for step in range(8):
        row = plain.ask().row
        plain.tell(row, Y[row])
        assert page.status["card"]["row"] == row
        page("simulate")
        page("seek", step=step // 2)
        page("seek", step=None)
    pd.testing.assert_frame_equal(page.widget.learner.history, plain.history)
    np.testing.assert_allclose(page.widget.learner.hypothesis, plain.hypothesis, atol=1e-9)


def test_a_strategy_that_raises_loses_nothing_and_can_be_replaced():
    class Brittle(lw.LAAL):
        def classify(self, problem):
            return super().classify(problem) if len(problem.rows) < 2 else 1 / 0

    page = Page(lw.explore(X, truth=Y, strategy=Brittle()))
    for _ in range(4):
        page.answer(page.status["card"]["truth"])
    failure = page.track()["failure"]
    assert "ZeroDivisionError" in failure["message"]
    assert "test_waiting.py" in failure["traceback"]
    assert "else 1 / 0" in failure["traceback"]
    page("set_strategy", track=page.id(), name="laal", may_branch=False)
    assert (page.track()["failure"], page.track()["answers"]) == (None, 4)
    assert len(page.widget.learner.history) == 4
