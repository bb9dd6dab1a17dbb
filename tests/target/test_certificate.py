"""A learner with a target: its questions, and what each later action does to its certificate."""

import numpy as np
import pytest

import laal_widgets as lw
from laal_widgets.checking.due import spot_checks
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.learner.learner import engine_of
from tests.target.jobs import Job, Stubborn

pytestmark = pytest.mark.filterwarnings("ignore:The certificate no longer holds")


def evidence(learner):
    return evidence_of(engine_of(learner).state)


def up_to_the_proof(job, **options):
    learner = job.learner(**options)
    return job.answer(learner, 5, until=lambda: learner.ask() and evidence(learner).trial)


def test_a_job_ends_with_a_certificate_for_the_labels_that_it_exports():
    points = np.random.default_rng(0).random((800, 2))
    truth = (points[:, 0] > 0.5).astype(int)
    learner = lw.Learner(points, target=0.9)
    assert learner.certificate is learner.estimate is None
    phases = []
    while query := learner.ask():
        assert learner.ask() == query
        phases.append(query.phase)
        learner.tell(query.row, int(truth[query.row]))
    found, labels = learner.certificate, learner.predict()
    assert (found.target, found.confidence) == (0.9, 0.95)
    assert 0.9 <= found.low <= learner.estimate.low <= (labels == truth).mean()
    assert learner.estimate.answers_left == 0
    assert 20 < found.checked < len(phases) < 200
    assert (learner.history["phase"] == "check").tolist() == [one == "check" for one in phases]
    assert (learner.export()["label"] == labels).all()
    assert (np.array(learner.classes)[learner.predict_proba().argmax(axis=1)] == labels).all()

    learner.strategy = Job(800, wrong=400).strategy  # no classifier moves certified labels
    row = int(np.flatnonzero(learner.to_frame()["source"] == "inferred")[0])
    learner.tell(row, int(truth[row]))
    labels[row] = truth[row]
    assert learner.certificate.low >= found.low
    assert (learner.predict() == labels).all()


def test_a_failed_proof_goes_back_to_learning_and_the_next_has_less_risk():
    job = Job(1500)
    job.truth = ((np.arange(1500) % 3 == 1) & (np.arange(1500) > 300)).astype(int)
    job.truth[spot_checks(engine_of(job.learner()).state, 10)] = 0

    class Late(Stubborn):
        def classify(self, problem):
            self.guesses = job.truth * (len(problem.rows) > 100)
            return super().classify(problem)

    learner = job.answer(job.learner(strategy=Late(job.truth), target=0.85), 10)
    assert job.accuracy(learner) == 1
    assert len(learner.history) < 500
    assert evidence(learner).attempts == 2
    assert evidence(learner).trial.risk == pytest.approx(0.005)


@pytest.mark.parametrize("target", [0.8, 1])
def test_it_ends_even_if_the_strategy_knows_and_asks_nothing(target):
    class Mute:
        def classify(self, problem):
            return lw.Belief.from_mass(np.zeros((problem.space.n, problem.n_classes)))

        def rank(self, problem, belief):
            return []

    job = Job(60)
    learner = job.answer(job.learner(strategy=Mute(), target=target), 1)
    assert len(learner.history) == 60 * target
    assert learner.certificate.low == target


def test_undo_brings_the_same_check_back_and_forgets_no_attempt():
    job = Job()
    learner = up_to_the_proof(job)
    rows = [query.row for query in learner.ask_many(5)]
    learner.tell(rows[0], int(job.truth[rows[0]] + 1) % 3)
    learner.undo()
    assert [query.row for query in learner.ask_many(5)] == rows
    assert job.answer(learner, 1).certificate
    learner.undo()
    assert learner.certificate is None
    learner.redo()
    assert learner.certificate
    while learner.undo():
        pass
    assert (learner.target, learner.certificate, evidence(learner).attempts) == (0.9, None, 1)


def test_checks_count_only_in_the_order_of_their_draw():
    job = Job()
    learner = up_to_the_proof(job)
    order = evidence(learner).trial.attempt.order.tolist()
    learner.tell_many({row: int(job.truth[row]) for row in order[1:300]})
    assert learner.certificate is None
    assert learner.ask().row == order[0]
    assert job.answer(learner).certificate.checked == 300


def test_skipping_the_hard_checks_proves_nothing():
    job = Job(400, wrong=120)
    learner = job.learner()
    while queries := learner.ask_many(20):
        for query in queries:
            learner.skip(query.row) if query.row >= 280 else learner.tell(query.row, query.row % 3)
    assert learner.certificate is None
    assert len(learner.history) == 280


def test_corrections_retractions_and_classes():
    job = Job()
    learner = job.answer(job.learner(), 1)
    found, labels = learner.certificate, learner.predict()
    drawn = evidence(learner).trial.draw.drawn.tolist()
    for change in (
        lambda: learner.tell_many({row: (row + 1) % 3 for row in drawn[:5]}),
        lambda: learner.retract(drawn[0]),
        lambda: learner.rename_class(0, 1),
    ):
        change()
        assert learner.certificate is None
        learner.undo()
        assert learner.certificate == found
    learner.rename_class(0, "zero")
    learner.rename_class(1, 0)
    learner.add_class("unused")
    learner.skip(next(row for row in range(500, 1000) if row not in drawn))
    assert learner.certificate == found
    assert learner.predict().tolist() == [("zero", 0, 2)[label] for label in labels]
    assert learner.branch().certificate is learner.branch().target is None


def test_another_target_uses_the_same_evidence():
    job = Job()
    learner = job.answer(job.learner())
    learner.target = 0.96
    assert learner.certificate is None
    assert job.answer(learner).certificate.low >= 0.96
    assert evidence(learner).attempts == 1
    learner.target = None
    assert learner.certificate is None
    assert learner.ask().phase != "check"
    assert list(learner.to_frame()) == ["label", "source", "score"]


def test_a_run_that_is_resumed_at_every_turn_equals_an_unbroken_one(tmp_path):
    job, store = Job(), tmp_path / "job.laal"
    whole = job.answer(job.learner(confidence=0.99), 7)
    job.learner(store=store, confidence=0.99)
    while queries := (learner := job.learner(store=store, target=None)).ask_many(7):
        learner.tell_many({query.row: int(job.truth[query.row]) for query in queries})
    assert learner.certificate == whole.certificate
    assert learner.history.equals(whole.history)
    whole.save(tmp_path / "saved.laal")
    assert job.learner(store=tmp_path / "saved.laal").certificate == whole.certificate


@pytest.mark.parametrize("change", ["edited", "added"])
def test_changed_data_voids_a_certificate_until_it_is_back(tmp_path, change):
    job, store = Job(), tmp_path / "job.laal"
    found = job.answer(job.learner(store=store)).certificate
    data = {
        "edited": job.data + (job.data % 20 == 0) / 2,
        "added": np.vstack([job.data, -job.data[1:50]]),
    }[change]
    with pytest.warns(lw.DataChangedWarning, match="certificate went"):
        assert job.learner(store=store, data=data).certificate is None
    assert job.learner(store=store).certificate == found


def test_two_kernels_share_one_attempt(tmp_path):
    job, store = Job(), tmp_path / "job.laal"
    first = job.learner(store=store)
    while (queries := first.ask_many(5)) and not evidence(first).attempts:
        first.tell_many({query.row: int(job.truth[query.row]) for query in queries})
        second = job.learner(store=store, seed=1)
    assert first.ask_many(5) == second.ask_many(5)
    assert evidence(first).attempts == evidence(second).attempts == 1


def test_rows_outside_the_pool_count_as_wrong():
    job = Job()
    learner = job.answer(job.learner(pool=range(950)))
    assert learner.history["row"].max() < 950
    assert 0.9 <= learner.certificate.low < 0.95
    with pytest.warns(UserWarning, match="200 rows can't be checked"):
        learner = job.learner(pool=range(800))
    assert job.answer(learner, 400).certificate is None


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"target": 95}, ValueError),
        ({"target": 0}, ValueError),
        ({"target": float("nan")}, ValueError),
        ({"target": "0.95"}, TypeError),
        ({"target": True}, TypeError),
        ({"confidence": 1}, ValueError),
    ],
)
def test_a_bad_target_is_refused_before_a_store_is_made(tmp_path, options, error):
    with pytest.raises(error, match=next(iter(options))):
        Job().learner(store=tmp_path / "job.laal", **options)
    assert not list(tmp_path.iterdir())


def test_colleagues_share_the_checks_and_a_conflict_counts_as_wrong(tmp_path):
    job, store = Job(), tmp_path / "job.laal"
    north, south = (
        job.learner(store=store, annotator=name, overlap=0) for name in ("North", "South")
    )
    turns = shared = 0
    while (hers := north.ask()) and (his := south.ask()):
        turns, shared = turns + 1, shared + (hers.row == his.row)
        north.tell(hers.row, int(job.truth[hers.row]))
        south.tell(his.row, int(job.truth[his.row]))
    assert shared < turns / 5
    assert north.certificate == south.certificate is not None
    theirs = north.history.query("annotator == 'North'")["row"]
    rows = [int(row) for row in evidence(north).trial.draw.drawn if row in set(theirs)][:6]
    south.tell_many({row: int(job.truth[row] + 1) % 3 for row in rows})
    assert north.certificate is None
    south.undo()
    assert north.certificate


def test_a_colleague_who_leaves_holds_up_no_proof(tmp_path):
    job, store = Job(), tmp_path / "job.laal"
    job.learner(store=store, annotator="South")
    north = job.answer(job.learner(store=store, annotator="North"), 5)
    assert north.certificate
    assert len(north.history) < 150


def test_a_merge_brings_answers_and_no_certificate(tmp_path):
    job = Job()
    theirs = job.answer(job.learner(store=tmp_path / "south.laal", annotator="South"))
    ours = job.learner(annotator="North", target=0.91)
    assert ours.merge(theirs.store) == len(theirs.history)
    assert (ours.certificate, ours.target, evidence(ours).attempts) == (None, 0.91, 0)
    assert job.answer(ours).certificate


def test_an_absent_colleagues_unfamiliar_rows_hold_up_no_proof(tmp_path):
    job = Job(600, wrong=0)
    job.data[500:] += 1000 * np.random.default_rng(0).random((100, 1)) + 1000
    options = {"data": job.data[:500], "add": job.data[500:], "store": tmp_path / "job.laal"}
    job.learner(annotator="South", **options)
    learner = job.answer(job.learner(annotator="North", **options), 1)
    assert learner.certificate.checked > 0
    assert len(learner.history) < 200


@pytest.mark.filterwarnings("ignore:The data changed")
def test_a_kernel_with_outdated_rows_is_told_so_and_voids_no_proof(tmp_path):
    job, store = Job(600, wrong=0), tmp_path / "job.laal"
    behind = Job(500, wrong=0).learner(store=store, annotator="South")
    ahead = job.answer(job.learner(store=store, annotator="North"), 5)
    with pytest.warns(UserWarning, match="Run the cell again"):
        job.answer(behind, 5, until=lambda: len(behind.history) > 250)
    assert ahead.certificate is not None
    assert evidence(ahead).attempts == 1
