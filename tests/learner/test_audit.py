import numpy as np
import pytest
from scipy.stats import binomtest

import laal_widgets as lw

X, Y = lw.datasets.xor(600)


def trained(seed=0, **options):
    learner = lw.Learner(X, seed=seed, **options)
    learner.tell_many({row: Y[row] for row in range(60)})
    return learner


def test_the_interval_covers_the_truth_at_its_stated_rate():
    frame = trained().to_frame()
    truth = (frame.label == Y)[frame.source == "inferred"].mean()
    audits = []
    for seed in range(300):
        learner = trained(seed)
        learner.tell_many({row: Y[row] for row in learner.start_audit(40).pending})
        audits.append(learner.audit)
    assert 0.6 < truth < 0.9
    assert 0.95 <= np.mean([audit.low <= truth <= audit.high for audit in audits]) < 1
    assert np.mean([audit.accuracy for audit in audits]) == pytest.approx(truth, abs=0.015)


def test_predictions_are_frozen_at_the_start_and_the_interval_is_clopper_pearson():
    learner = trained()
    assert learner.audit is None
    before = learner.predict()
    rows = list(learner.start_audit(50).pending)
    assert len(set(rows) - set(range(60))) == 50
    for row in rows:
        learner.tell(row, Y[row])
    learner.rename_class(0, "zero")
    audit = learner.audit
    assert (audit.pending, audit.correct) == ((), (before[rows] == Y[rows]).sum())
    assert (audit.low, audit.high) == pytest.approx(binomtest(audit.correct, 50).proportion_ci())


def test_skips_widen_the_interval_and_rows_out_of_turn_do_not_count():
    learner = trained()
    before, rows = learner.predict(), learner.start_audit(20).pending
    learner.tell_many({row: before[row] for row in (*rows[:8], rows[15])})
    learner.skip(rows[8])
    learner.end_audit()
    audit = learner.audit
    assert (audit.pending, audit.checked, audit.skipped, audit.high) == ((), 8, 1, 1)
    assert audit.low == pytest.approx(binomtest(8, 9).proportion_ci().low)


def test_a_reused_class_name_does_not_confuse_the_audit():
    plain, swapped = trained(), trained()
    for old, new in ((0, "spare"), (1, 0), ("spare", 1)):
        swapped.rename_class(old, new)
        plain.rename_class(0, 0)  # the draw depends on the log's length
    for learner, truth in ((plain, Y), (swapped, 1 - Y)):
        learner.tell_many({row: truth[row] for row in learner.start_audit(40).pending})
    assert swapped.audit == plain.audit


def test_retracting_an_answer_does_not_reopen_the_audit():
    learner = trained()
    rows = learner.start_audit(20).pending
    learner.tell_many({row: Y[row] for row in rows})
    learner.retract(rows[1])
    assert (learner.audit.pending, learner.audit.checked, learner.audit.skipped) == ((), 19, 1)


def test_an_audit_resumes_from_the_store(tmp_path):
    learner = trained(store=tmp_path / "a.laal")
    row = learner.start_audit(5).pending[0]
    learner.tell(row, Y[row])
    assert lw.Learner(X, store=tmp_path / "a.laal").audit == learner.audit


def test_there_is_nothing_to_audit_before_an_answer():
    with pytest.raises(ValueError, match="no inferred labels"):
        lw.Learner(X).start_audit()
