"""Threads answer, undo, open pages and export at once, and no acknowledged answer is missing."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from page import PATIENCE_SECONDS, Page

import laal_widgets as lw

X, Y = lw.datasets.xor(300, cells=2)


def answered(frame):
    return frame.label[frame.source == "answered"].to_dict()


@pytest.fixture
def quick_switching():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.usefixtures("quick_switching", "no_waiting_for_the_disk")
@pytest.mark.parametrize("seed", range(3))
def test_every_export_has_the_answers_acknowledged_before_it(tmp_path, seed):
    store, acknowledged, done = tmp_path / "job.laal", {}, threading.Event()
    learner = lw.Learner(X, store=store, annotator="North", classes=[0, 1])
    colleague = lw.Learner(X, store=store, annotator="South")
    widget, rows = lw.explore(learner), np.random.default_rng(seed).permutation(len(X)).tolist()

    def answer(rows):
        for row in rows:
            learner.tell(row, Y[row])
            acknowledged[row] = Y[row]

    def answer_and_undo(rows):
        for row in rows:
            colleague.tell(row, Y[row])
            assert colleague.undo()

    def open_pages():
        while not done.is_set():
            assert Page(widget, wait=False).status["n"] == len(X)

    def export():
        while not done.is_set():
            before = dict(acknowledged)
            assert before.items() <= answered(learner.export()).items()

    with ThreadPoolExecutor(5) as pool:
        readers = [pool.submit(open_pages), pool.submit(export)]
        writers = [pool.submit(answer, rows[:15]), pool.submit(answer, rows[15:30])]
        writers.append(pool.submit(answer_and_undo, rows[30:40]))
        try:
            [writer.result() for writer in writers]
        finally:
            done.set()
        [reader.result() for reader in readers]
    widget.close()
    reopened = lw.Learner(X, store=store)
    assert answered(learner.export()) == answered(reopened.export()) == acknowledged
    np.testing.assert_allclose(learner.hypothesis, reopened.hypothesis, atol=1e-12)


@pytest.mark.usefixtures("quick_switching")
def test_two_sessions_on_one_learner_never_wait_for_each_other():
    learner = lw.Learner(X)
    sessions = [lw.Session(learner) for _ in range(2)]
    threads = [
        threading.Thread(target=lambda s=s, r=r: [s.tell(row, Y[row]) for row in r], daemon=True)
        for s, r in zip(sessions, (range(40), range(40, 80)), strict=True)
    ]
    [thread.start() for thread in threads]
    [thread.join(PATIENCE_SECONDS) for thread in threads]
    assert not any(thread.is_alive() for thread in threads)
    assert [session.answers for session in sessions] == [80, 80]
