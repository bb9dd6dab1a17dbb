import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.cli import main
from laal_widgets.proof.betting import allowed_misses
from laal_widgets.seeking.remaining import Remaining
from tests.target.jobs import Job, Stubborn
from tests.widgets.page import Page

pytestmark = pytest.mark.filterwarnings("ignore::laal_widgets.DataChangedWarning")


class Search(Job):
    """Class 1 is sought. The classifier knows `plain` hits, and takes `hidden` for sure misses."""

    def __init__(self, n=400, plain=45, hidden=0):
        self.data, rows = np.arange(n, dtype=float)[:, None], np.arange(n)
        self.truth = ((rows < plain) | ((rows >= n - 30 - hidden) & (rows < n - 30))).astype(int)
        self.strategy = Stubborn((rows < plain).astype(int), np.linspace(0.9, 0.999, n))
        self.strategy.classify = lambda problem: lw.Belief.from_mass(self.mass(problem))
        self.chances = np.where(rows < plain, 0.9, 0.1) - rows / n / 20

    def mass(self, problem):
        rest = np.tile((1 - self.chances[:, None]) / (problem.n_classes - 1), problem.n_classes)
        rest[:, 1] = self.chances
        return rest

    def learner(self, **options):
        return super().learner(**{"seek": 1} | options)

    def recall(self, learner):
        return learner.estimate.found / self.truth.sum()


def test_the_misses_allowed_follow_the_target_as_written():
    assert [allowed_misses(0.9, found) for found in (0, 8, 9, 45)] == [0, 0, 1, 5]
    assert allowed_misses(1.0, 99) == 0


@pytest.mark.parametrize("strategy", ["auto", "laal", "ams-loo", "random"])
def test_every_strategy_asks_hits_first_and_meets_a_second_kind(strategy):
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [8, 0], [0, 8], [5, 5], [-7, -6]], [200, 200, 200, 20, 20], axis=0)
    points = centres + rng.normal(size=(640, 2)) * np.where(np.arange(640) < 600, 1, 0.4)[:, None]
    learner = lw.Learner(points, strategy=strategy, seek="hit")
    learner.tell_many({600: "hit", 0: "miss"})
    for answers in range(10, 121, 10):
        rows = [query.row for query in learner.ask_many(10)]
        learner.tell_many({row: "hit" if row >= 600 else "miss" for row in rows})
        assert answers != 40 or learner.estimate.found >= 18
    assert learner.estimate.found >= 38


def test_a_definition_leads_to_the_first_hit_and_copies_of_it_follow():
    texts = [f"my parcel {row % 23} came late on day {row % 31}" for row in range(300)]
    texts[100] = texts[200] = "someone has stolen my card"
    learner = lw.Learner(texts, seek="fraud")
    learner.describe_class("fraud", "A card was stolen.")
    assert learner.ask().row == 100
    learner.tell_many({100: "fraud", 0: "other"})
    learner.tell(1, "other")
    assert learner.ask().row == 200


def test_guesses_lead_to_the_first_hits_and_bulk_labels_are_not_found():
    rng = np.random.default_rng(0)
    is_hit = np.arange(300) >= 280
    guesses = np.where(is_hit | (rng.random(300) < 0.03), "hit", "miss")
    learner = lw.Learner(rng.random((300, 2)), strategy="auto", seek="hit", guesses=guesses)
    for _ in range(4):
        rows = [query.row for query in learner.ask_many(10)]
        learner.tell_many({row: "hit" if is_hit[row] else "miss" for row in rows})
    found = learner.estimate.found
    assert found >= 17
    learner.tell_many({7: "hit", 8: "miss"}, bulk=True)
    assert (learner.estimate.found, learner.ask().row) == (found, 7)


def test_a_proof_of_recall_says_early_what_it_takes_and_claims_what_it_shows(tmp_path):
    job = Search(1000)
    learner = job.learner()
    job.answer(learner, 20, until=lambda: learner.estimate.found == 45)
    early = len(learner.history) + learner.estimate.answers_left
    learner.export(tmp_path / "early.html")
    assert "Not proven: 45 found" in (tmp_path / "early.html").read_text("utf-8")
    job.answer(learner)
    assert len(learner.history) < 600
    assert len(learner.history) < early < 1000
    assert learner.certificate.low == 45 / 50
    assert learner.estimate.remaining_high <= 5
    learner.export(tmp_path / "done.html")
    assert "the 45 found are at least 90" in (tmp_path / "done.html").read_text("utf-8")


def test_certificates_are_seldom_false_where_a_cluster_of_hits_looks_like_misses():
    """With 45 of 51 found, the target is just missed: the hardest case, at a risk of 4 %."""
    job = Search(300, hidden=6)
    recalls = [job.recall(job.answer(job.learner(seed=seed), 100)) for seed in range(100)]
    false = sum(recall < 0.9 for recall in recalls)
    assert false <= 8


def test_a_hit_among_the_checks_is_followed_up():
    job = Search(hidden=20)
    learner, phases = job.learner(), ""
    job.answer(learner, 15, until=lambda: learner.ask().phase == "check")
    while len(phases.partition("C")[2]) < 6:
        query = learner.ask()
        learner.tell(query.row, label := int(job.truth[query.row]))
        phases += query.phase[0].upper() if label else query.phase[0]
    assert "c" not in phases.partition("C")[2][:5]
    assert job.recall(job.answer(learner)) >= 0.9


def test_a_certificate_is_for_one_class_and_one_kind_of_target():
    job = Search()
    learner = job.answer(job.learner())
    proven = learner.certificate
    learner.rename_class(0, 2)  # a merge of other classes changes no hit
    assert learner.certificate == proven is not None
    learner.undo()
    learner.rename_class(2, 1)
    assert learner.certificate is None
    learner.undo()
    for other in (None, 2):
        learner.seek = other
        assert learner.certificate is None
    learner.seek = 1
    assert learner.certificate == proven
    learner.retract(0)
    assert learner.certificate is None
    accurate = job.answer(job.learner(seek=None))
    accurate.seek = 1
    assert accurate.certificate is None


def test_skipped_rows_count_as_missed():
    job = Search()
    learner = job.learner()
    for row in range(200, 206):
        learner.skip(row)
    assert job.answer(learner, 100).certificate is None
    learner.tell(200, 0)
    assert learner.certificate.low == 0.9


def test_the_store_keeps_the_class_through_undo_and_a_renaming(tmp_path):
    options = {"data": np.random.default_rng(0).random((50, 2)), "store": tmp_path / "job.laal"}
    learner = lw.Learner(**options, seek="fraud")
    assert not learner.undo()
    with pytest.raises(ValueError, match="sought"):
        learner.remove_class("fraud")
    learner.tell_many({0: "fraud", 1: "fine"})
    learner.rename_class("fraud", "scam")
    for again in (lw.Learner(**options), lw.Learner(**options, seek="fraud"), learner.branch()):
        assert (again.seek, again.classes, again.estimate.found) == ("scam", ["scam", "fine"], 1)
        assert again.ask() == learner.ask()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"seek": ["a", "b"]}, TypeError, "one class"),
        ({"seek": " "}, ValueError, "name of a class"),
        ({"seek": "c", "classes": ["a", "b"]}, ValueError, "not one of"),
        ({"seek": "c", "truth": ["a", "b"] * 4}, ValueError, "not one of"),
        ({"seek": "fraud", "labels": ["Fraud", *[None] * 7]}, ValueError, "mean 'Fraud'"),
    ],
)
def test_a_class_that_cannot_be_meant_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        lw.Learner(np.eye(8), **options)


def test_the_interval_of_what_remains_holds_the_truth():
    rng, nothing, covered = np.random.default_rng(0), np.empty(0, dtype=int), []
    for _ in range(40):
        scores = rng.normal(size=2000) + (np.arange(2000) < 60) * rng.uniform(1.5, 3.5)
        said, answers = np.argsort(-scores) < 60, rng.integers(50, 600)
        found, ranks = int(said[:answers].sum()), np.arange(2000 - answers)
        low, _, high = Remaining(said[:answers], nothing, nothing > 0, ranks, found, 2000).count(
            0.95
        )
        covered.append(low <= 60 - found <= high)
    assert np.mean(covered) >= 0.9
    dry = np.arange(600) < 50
    assert Remaining(dry, nothing, nothing > 0, np.arange(1400), 50, 2000).count(0.95)[2] < 20


def test_the_view_shows_finds_in_place_of_accuracy():
    job = Search(60, plain=18)
    page = Page(lw.explore(job.learner(truth=job.truth), coords=job.data.repeat(2, 1)))
    charts = [chart["name"] for chart in page.track()["charts"]]
    assert "hits" in charts
    assert "accuracy" not in charts
    while card := page.status["card"]:
        page.answer(int(job.truth[card["row"]]))
    assert page.status["target"]["stage"] == "proven"
    assert (page.status["seek"]["found"], page.status["seek"]["most"]) == (18, 2)
    line = page("chart", track=page.track()["id"], name="hits")["lines"][0]
    assert (line["x"][-1], line["y"][-1]) == (len(page.widget.learner.history), 18)


def test_the_command_writes_the_class_into_the_notebook(tmp_path):
    pd.DataFrame({"amount": np.arange(30) / 7}).to_csv(tmp_path / "claims.csv", index=False)
    assert main(["label", str(tmp_path / "claims.csv"), "--seek", "fraud", "--no-open"]) == 0
    assert "seek='fraud'" in (tmp_path / "claims-labelling.ipynb").read_text("utf-8")
