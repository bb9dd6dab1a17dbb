"""The rate of false certificates, over whole jobs that are made to bring them about."""

import numpy as np
import pytest

from tests.target.jobs import Job

ROWS, TARGET, CONFIDENCE, SEEDS = 400, 0.9, 0.7, 40


def just_under():
    return Job(ROWS, wrong=41, sureness=np.linspace(0.9, 0.99, ROWS))


def rare_class():
    job = Job(ROWS, wrong=0, sureness=np.linspace(0.9, 0.999, ROWS))
    job.truth[-48:] = 3
    return job


def confidently_wrong():
    """Its errors are where the draw is thinnest."""
    return Job(ROWS, wrong=52, sureness=np.where(np.arange(ROWS) < 80, 0.6, 0.9999))


@pytest.mark.parametrize("case", [just_under, rare_class, confidently_wrong])
def test_false_certificates_are_no_commoner_than_promised(case):
    job, false = case(), 0
    for seed in range(SEEDS):
        learner = job.learner(target=TARGET, confidence=CONFIDENCE, seed=seed, classes=None)
        learner.tell_many({0: 0, 1: 1, 2: 2})
        low = job.answer(learner, batch=40).certificate.low
        assert low >= TARGET
        false += job.accuracy(learner) < low
    assert 0 < false <= (1 - CONFIDENCE) * SEEDS  # some, or the case is not hard
