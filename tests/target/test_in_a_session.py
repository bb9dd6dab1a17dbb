"""A target behind the labelling view, and in a session without a page."""

import threading

import pytest

import laal_widgets as lw
from tests.target.jobs import Job
from tests.widgets.page import Page


def opened(job, **options):
    options = {"strategy": job.strategy, "classes": [0, 1, 2]} | options
    texts = [f"ticket {row % 17} about {row % 5}" for row in range(len(job.truth))]
    return Page(lw.explore(texts, features=job.data, coords=job.data.repeat(2, 1), **options))


def is_bare(card):
    return card["blind"] and not (card["likely"] or card["neighbours"] or card["standing"])


def test_from_setting_the_target_to_its_report():
    job, blind = Job(400, wrong=2), []
    page = opened(job)
    assert "at most 1" in page.reply("set_target", target=95, confidence=0.95)["error"]
    page("set_target", target=0.8, confidence=0.9)
    while card := page.status["card"]:
        assert page.status["blind"] == card["blind"] == is_bare(card)
        if card["blind"]:
            assert page.track()["query"] is None
            assert len(set(page.shades())) == 1
        blind.append(card["blind"])
        sent_ahead = page.upcoming["fallback"][0]
        page.answer(int(job.truth[card["row"]]))
        if (following := page.status["card"]) and following["blind"]:
            assert following == sent_ahead
    target = page.status["target"]
    assert (target["stage"], target["left"], target["attempts"]) == ("proven", 0, 1)
    assert (page.widget.learner.history["phase"] == "check").tolist() == blind
    assert len(set(page.shades())) > 1
    report = page("download", kind="report", theme="light", items=False, view="label", hidden=[])
    assert b"Proven: at least 80" in bytes(report)
    page("undo")
    assert page.status["target"]["stage"] == "proving"
    assert is_bare(page.status["card"])


def test_no_card_changes_under_the_hand_and_undo_brings_the_last_one_back():
    job = Job(400)
    page = opened(job, target=0.8)
    while page.status["target"]["stage"] != "proving":
        page.answer(int(job.truth[page.status["card"]["row"]]))
    card = page.status["card"]
    assert not card["blind"]
    page.answer(int(job.truth[card["row"]]))
    assert page.status["card"]["blind"]
    page("undo")
    assert page.status["card"]["row"] == card["row"]


def test_checks_never_wait_for_the_classifier():
    job, free = Job(400), threading.Event()
    classify = job.strategy.classify
    job.strategy.classify = lambda problem: free.wait() and classify(problem)
    free.set()
    page = opened(job, target=0.8)
    while page.status["target"]["checked"] < 1:
        page.answer(int(job.truth[page.status["card"]["row"]]))
    free.clear()
    try:
        while card := page.status["card"]:
            assert is_bare(card)
            page.reply("answer", **page.answering(int(job.truth[card["row"]])))
        assert page.status["target"]["stage"] == "proven"
    finally:
        free.set()


def test_a_session_asks_what_its_learner_would():
    job = Job(400)
    alone = job.answer(job.learner(target=0.8), 1).history["row"].tolist()
    played, told = (lw.Session(job.learner(truth=job.truth, target=0.8)) for _ in range(2))
    played.run(400)
    while (row := told.query) is not None:
        told.tell(row, int(job.truth[row]))
    for session in (played, told):
        assert session.learners[0].history["row"].tolist() == alone
    with pytest.raises(ValueError, match="one learner"):
        lw.Session(job.data, strategies=["laal", "random"], target=0.8)


def test_an_audit_suggests_a_size_that_suits_the_target():
    job, sizes = Job(3000, wrong=0), []
    for target in (0.8, 0.97):
        learner = job.learner(target=target, labels=[*job.truth[:200], *[None] * 2800])
        job.answer(learner, 5, until=lambda learner=learner: learner.estimate)
        sizes.append(len(learner.start_audit(None).pending))
    assert 30 <= sizes[0] <= 50 < 120 <= sizes[1]


def test_a_check_that_is_undone_after_a_restart_is_still_blind(tmp_path):
    job, store = Job(400), tmp_path / "job.laal"
    learner = job.learner(target=0.8, store=store)
    job.answer(learner, 1, until=lambda: len(learner.history) > 22)
    page = Page(lw.explore(job.learner(target=0.8, store=store), coords=job.data.repeat(2, 1)))
    page("undo")
    assert page.status["card"]["row"] == learner.history["row"].iloc[-1]
    assert is_bare(page.status["card"])


def test_after_a_proof_the_lists_have_the_exports_labels_and_its_loss_is_told():
    job = Job(400)
    page = opened(job, target=0.8)
    learner = job.answer(page.widget.learner)
    learner.strategy = Job(400, wrong=200).strategy
    found = page.settle()("find", page=0, text="", only=1)["found"]
    assert found.tolist() == (learner.predict() == 1).tolist()
    page("rename_class", id=0, name="1")
    assert "no longer holds: merging classes" in page.status["notices"][0]
    page("undo")
    assert page.status["notices"] == []
