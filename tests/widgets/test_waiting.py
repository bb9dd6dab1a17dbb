"""Nobody waits for the model, and a model that is slow or broken loses nothing."""

import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from jupyter_client import run_kernel
from page import Page, until

import laal_widgets as lw
from laal_widgets.learner import calls
from laal_widgets.progress import reporter
from laal_widgets.session import scheduler
from laal_widgets.widgets.session import hub_of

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
    until(lambda: not hub_of(page.session).context.scheduler.worker.running)
    assert page.session.answers == 5


def test_another_strategy_replaces_one_that_never_returns(stuck):
    page, _ = stuck
    page.reply("answer", **page.answering(0))
    page("set_strategy", track=page.id(), name="laal", may_branch=False)
    assert (page.track()["behind"], page.status["card"]["exact"]) == (False, True)
    assert len(page.widget.learner.history) == 6


def test_an_interrupt_stops_the_worker_until_the_person_goes_on(stuck):
    page, gate = stuck
    hub_of(page.session).context.scheduler.stop()
    assert (page.settle().status["stopped"], page.track()["behind"]) == (True, True)
    assert "interrupted" in page.reply("simulate")["error"]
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


def test_offers_that_raise_are_a_failure_like_any_other():
    class Boastful(lw.LAAL):
        def offers(self, problem, belief):
            return super().offers(problem, belief) if len(problem.rows) < 2 else 1 / 0

    page = Page(lw.explore(X, truth=Y, strategy=Boastful()))
    for _ in range(3):
        page.answer(page.status["card"]["truth"])
    assert "in offers" in Page(page.widget).track()["failure"]["traceback"]


def test_a_custom_card_may_read_the_learner_while_the_worker_reports_progress():
    rendering = threading.Event()

    class Talkative(lw.LAAL):
        def classify(self, problem):
            if len(problem.rows) == 1 and threading.current_thread().daemon:
                inside.set()
                rendering.wait()
                reporter.get()("Nearly there", 0.9)
            return super().classify(problem)

    def render(row):
        if row == 7:
            rendering.set()
            return str(learner.predict()[row])
        return ""

    inside, learner = threading.Event(), lw.Learner(X, strategy=Talkative())
    page = Page(lw.explore(learner, render=render))
    page.reply("answer", **page.answering("a", row=8))
    inside.wait()
    page("select", row=7)
    assert page.status["selected"]["item"]["text"] == str(learner.predict()[7])


def test_the_card_is_asks_row_also_where_that_depends_on_the_batchs_size():
    class Sized(lw.LAAL):
        depends_on_batch_size = True

        def rank(self, problem, belief):
            return (lw.Query(row) for row in range(10 * problem.batch_size, len(X)))

    page = Page(lw.explore(X, truth=Y, strategy=Sized())).play(2)
    assert page.status["card"]["row"] == page.widget.learner.ask().row == 12


def test_an_observer_that_raises_does_not_stop_the_worker():
    page = Page(lw.side_by_side(X, truth=Y))
    page.session.observe(lambda change: 1 / 0, ["busy", "query"])
    page.answer(0)
    assert all(len(set(page.shades(place))) > 1 for place in (0, 1))


def test_play_does_not_run_away_from_a_page_that_lags(monkeypatch):
    monkeypatch.setattr(scheduler, "PAGE_SECONDS", 1000)
    page = Page(lw.explore(X, truth=Y)).play(9)
    page("seek", step=0)
    page.reply("play", playing=True, pace=1000)
    until(lambda: page.widget.step == 1)
    page.reply("seen", step=1)
    inside = hub_of(page.session).context
    inside.session.pace, inside.scheduler._play_at = 0, time.monotonic()
    for drawn in (1, 3):
        page.reply("seen", step=drawn)
        until(lambda drawn=drawn: page.widget.step >= drawn + 2)
        time.sleep(0.2)
        assert page.widget.step == drawn + 2
    page("play", playing=False)


def test_an_interrupt_that_is_no_signal_reaches_an_idle_kernel(tmp_path):
    """On Windows, ipykernel calls `interrupt_main` from a thread."""
    heard = tmp_path / "heard"
    code = f"""
import _thread, pathlib, threading
from laal_widgets.session.interrupts import on_interrupt
class Work:
    def stop(self):
        pathlib.Path({str(heard)!r}).touch()
on_interrupt((work := Work()).stop)
threading.Timer(1.5, _thread.interrupt_main).start()
"""
    with run_kernel() as kernel:
        assert kernel.execute_interactive(code, timeout=120)["content"]["status"] == "ok"
        deadline = time.monotonic() + 30
        while not heard.exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert heard.exists()


@pytest.mark.parametrize("place", ["page", "python"])
def test_a_strategy_that_sleeps_holds_up_no_switch_export_or_close(tmp_path, monkeypatch, place):
    class Sleepy(lw.LAAL):
        def classify(self, problem):
            if problem.n_classes > 2:
                asleep.set()
                alarm.wait()  # in one call into C, where no exception could reach it
            return super().classify(problem)

    monkeypatch.setattr(calls, "STUCK_SECONDS", 0.1)
    asleep, alarm = threading.Event(), threading.Event()
    page = Page(lw.explore(X, truth=Y, strategy=Sleepy())).play(2)
    try:
        page.reply("answer", **page.answering("odd"))
        asleep.wait()
        page.reply("answer", **page.answering(0))
        if place == "page":
            page("set_strategy", track=page.id(), name="laal", may_branch=False)
        else:
            page.widget.learner.strategy = "laal"
        file = page("download", kind="csv", theme="light", items=False, view="teach", hidden=[])
        page.widget.close()
        assert bytes(file).count(b"answered") == len(page.widget.learner.history) == 4
        assert (page.widget.learner.export(tmp_path / "a.csv").source == "answered").sum() == 4
    finally:
        alarm.set()


def test_a_strategy_that_exits_fails_like_any_other():
    class Quitter(lw.LAAL):
        def classify(self, problem):
            return sys.exit() if len(problem.rows) else super().classify(problem)

    page = Page(lw.explore(X, truth=Y, strategy=Quitter()))
    page.answer(0)
    assert (page.widget.busy, "sys.exit()" in page.track()["failure"]["message"]) == (False, True)
    with pytest.raises(RuntimeError, match=r"sys\.exit"):
        page.widget.learner.ask()
