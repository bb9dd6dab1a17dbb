import numpy as np
import pytest
from scipy.special import expit

import laal_widgets as lw
from laal_widgets.proof.calibration import Calibration, signs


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


def test_the_fit_recovers_known_coefficients_past_an_excess():
    rng = np.random.default_rng(0)
    seen = np.column_stack([np.ones(40_000), -rng.uniform(0, 6, 40_000), rng.random(40_000)])
    wrong = (rng.random(40_000) < expit(seen @ [-0.5, 0.7, 0.4])) | (rng.random(40_000) < 0.1)
    found = Calibration.fitted(seen, wrong, np.ones(40_000), np.full(40_000, 0.1), np.ones(2))
    assert found.coefficients == pytest.approx([-0.5, 0.7, 0.4], abs=0.1)


def test_rows_sum_to_one_and_keep_their_best_class():
    belief = lw.Belief.from_mass(np.random.default_rng(0).random((200, 5)) ** 4)
    distrustful = Calibration(np.array([5.0, 0.2, 0.0]), np.full(5, 0.2))
    assert distrustful.risks_of(signs(belief.scores, belief.evidence)).min() > 0.9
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
