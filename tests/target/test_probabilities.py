import numpy as np
import pytest
from scipy.special import expit

import laal_widgets as lw
from laal_widgets.proof.calibration import Calibration, Typical, allowances


class Fixed:
    """A classifier that never learns: `chances` is its probability of the second class."""

    def __init__(self, chances):
        self.mass = np.column_stack([1 - chances, chances])

    def classify(self, problem):
        return lw.Belief.from_mass(self.mass)

    def rank(self, problem, belief):
        return (lw.Query(int(row)) for row in np.argsort(np.abs(belief.scores[:, 0])))


@pytest.mark.parametrize("boldness", [0.5, 1, 3])
def test_a_timid_or_overconfident_classifier_is_corrected(boldness):
    rng = np.random.default_rng(0)
    odds = rng.normal(0, 2, 3000)
    truth = (rng.random(3000) < expit(odds)).astype(int)
    known = [int(label) if row < 800 else None for row, label in enumerate(truth)]
    learner = lw.Learner(odds[:, None], strategy=Fixed(expit(boldness * odds)), labels=known)
    found = learner.predict_proba()
    assert np.abs(found[800:, 1] - expit(odds[800:])).mean() < 0.04
    assert (found[np.arange(800), truth[:800]] == 1).all()


def test_the_fit_recovers_known_risks_past_an_excess():
    rng = np.random.default_rng(0)
    belief = lw.Belief.from_mass(rng.random((40_000, 2)) ** 3)
    typical = Typical.of(belief.scores, belief.evidence, 200)
    seen = typical.signs(belief.scores, belief.evidence)
    risks = expit(-0.5 + 0.7 * seen[:, 1] + 0.4 * seen[:, 3])
    wrong = (rng.random(40_000) < risks) | (rng.random(40_000) < 0.1)
    ones = np.ones(40_000)
    found = Calibration.fitted(seen, wrong, ones, 0.1 * ones, np.ones(2), typical)
    assert np.abs(found.risks_of(seen) - risks).mean() < 0.01


def test_picks_get_an_allowance_whichever_end_they_come_from():
    ranks, is_check = np.random.default_rng(0).random(200), np.arange(200) < 20
    assert allowances(ranks, is_check)[0].max() < 0.01
    for picked in (ranks / 2, 1 - ranks / 2):
        excess, worth = allowances(picked, is_check)
        assert ((excess > 0.1) == ~is_check).all()
        assert ((worth == 1) == is_check).all()


def test_a_class_with_nearly_all_rows_is_not_predicted_too_modestly():
    gaps = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        points = rng.standard_t(4, (1500, 8))
        truth = (rng.random(1500) < expit(0.7 * points[:, 0] - 3.2)).astype(int)
        learner = lw.Learner(points, strategy="auto", seed=seed)
        for _ in range(6):
            learner.tell_many({query.row: int(truth[query.row]) for query in learner.ask_many(20)})
        gaps.append((learner.predict() == truth).mean() - learner.predict_proba().max(1).mean())
    assert np.abs(gaps).mean() < 0.04


def test_rows_sum_to_one_and_keep_their_best_class():
    belief = lw.Belief.from_mass(np.random.default_rng(0).random((200, 5)) ** 4)
    typical = Typical.of(belief.scores, belief.evidence, 200)
    distrustful = Calibration(np.array([5.0, 0.2, 0, 0, 0, 0, 0]), typical, np.full(5, 0.2))
    assert distrustful.risks_of(typical.signs(belief.scores, belief.evidence)).min() > 0.9
    found = distrustful.probabilities(belief.scores, belief.evidence)
    assert found.sum(axis=1) == pytest.approx(1)
    assert (found.argmax(axis=1) == belief.scores.argmax(axis=1)).all()


@pytest.mark.parametrize("strategy", ["laal", "auto", "ams-loo", "random"])
def test_every_stage_of_a_run_has_probabilities(strategy):
    points = np.random.default_rng(0).random((120, 2))
    learner = lw.Learner(points, strategy=strategy)
    assert learner.predict_proba().shape == (120, 0)
    for answers in range(1, 13):
        row = learner.ask().row
        learner.tell(row, int(3 * points[row, 0]))
        if answers in (1, 2, 12):
            found = learner.predict_proba()
            assert found.shape == (120, len(learner.classes))
            assert found.sum(axis=1) == pytest.approx(1)
    assert learner.branch().predict_proba() == pytest.approx(found)
