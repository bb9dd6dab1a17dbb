"""The rate of false certificates, over whole jobs that are made to bring them about."""

import numpy as np
import pandas as pd
import pytest

from tests.target.jobs import Job, Stubborn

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


@pytest.mark.filterwarnings("ignore::laal_widgets.DataChangedWarning")
@pytest.mark.usefixtures("no_waiting_for_the_disk")
def test_nor_when_the_data_and_the_classes_are_changed_to_suit_the_checks(tmp_path):
    """Half way, it drops and edits rows that were found wrong, sorts, and merges a class away."""
    false = 0
    for seed in range(SEEDS):
        job, store = (
            Job(ROWS, wrong=60, sureness=np.linspace(0.9, 0.99, ROWS)),
            tmp_path / f"{seed}",
        )
        job.truth[-10:] = 3
        frame = pd.DataFrame({"id": range(ROWS), "x": job.data[:, 0]})
        options = {"confidence": CONFIDENCE, "seed": seed, "classes": None, "store": store}
        learner = job.learner(data=frame, id="id", **options)
        learner.tell_many({0: 0, 1: 1, 2: 2, ROWS - 1: 3})
        job.answer(learner, 20, until=lambda learner=learner: len(learner.history) > 60)
        learner.rename_class(3, 0)
        job.truth[-10:] = 0
        found = [row for row in learner.history.row if row >= ROWS - 60]
        frame.loc[[*found[::2], 5, 6, 7], "x"] += 0.5
        job.truth[5:8] = (job.truth[5:8] + 1) % 3
        kept = np.setdiff1d(range(ROWS), found[1::2])[::-1]
        job.truth = job.truth[kept]
        job.strategy = Stubborn(job.strategy.guesses[kept], job.strategy.sureness[kept])
        learner = job.learner(data=frame.iloc[kept], id="id", **options)
        learner.tell_many({row: int(job.truth[row]) for row in learner.history.row})
        low = job.answer(learner, 40).certificate.low
        false += job.accuracy(learner) < low
    assert 0 < false <= (1 - CONFIDENCE) * SEEDS
