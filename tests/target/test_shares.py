import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import beta

import laal_widgets as lw
from laal_widgets.cli import main
from laal_widgets.proof.betting import WEIGHTS, Sample, draw
from laal_widgets.proof.shares import UNSEEN, Checked, counts, tally
from tests.target.jobs import Job, Stubborn
from tests.widgets.page import Page


def drawn(labels, truth, weights, size, key):
    order = draw(weights, key)
    span = (1 / Sample(weights[order], np.zeros(size, dtype=bool)).weight_left).sum()
    is_drawn = np.isin(np.arange(len(truth)), order[:size])
    return Checked(labels, np.where(is_drawn, truth, -2), is_drawn, -np.expm1(-span * weights))


def test_checks_correct_a_biased_count():
    guessed, weights = np.arange(2000) % 2, WEIGHTS[np.linspace(90, 130, 2000).astype(int)]
    truth = np.where(np.arange(2000) % 10 == 0, 1, guessed)  # the second class lacks 200 rows
    samples = (drawn(guessed, truth, weights, 200, key) for key in range(200))
    found = np.array([counts(one, 0 * truth, 2, 0.95) for one in samples])
    estimate, low, high = found[:, :, 0, 1].T
    assert estimate.mean() == pytest.approx(1200, abs=20)
    assert ((low <= 1200) & (high >= 1200)).mean() >= 0.95
    assert (high - low).mean() < 220


def test_a_small_uniform_sample_of_many_rows_gives_a_beta_interval():
    labels, is_drawn = np.zeros(100_000, dtype=int), np.arange(100_000) < 50
    answers = np.where(is_drawn, np.arange(100_000) < 7, -2)
    checked = Checked(labels, answers, is_drawn, np.full(100_000, 50 / 100_000))
    _, low, high = (part[0, 1] / 100_000 for part in counts(checked, labels, 2, 0.95))
    assert low == pytest.approx(beta.ppf(0.025, 8 - UNSEEN, 43 + UNSEEN), abs=1e-3)
    assert high == pytest.approx(beta.ppf(0.975, 7 + UNSEEN, 44 - UNSEEN), abs=1e-3)


@pytest.mark.parametrize("bias", [0, 0.1, 0.4])
def test_intervals_cover_a_group_that_the_classifier_is_sure_and_wrong_about(bias):
    rng, covered = np.random.default_rng(0), []
    for key in range(200):
        groups, labels = rng.choice(4, 1500, p=[0.5, 0.3, 0.19, 0.01]), rng.integers(3, size=1500)
        is_doubtful = rng.random(1500) < 0.15
        truth = np.where(is_doubtful & (rng.random(1500) < 0.4), (labels + 1) % 3, labels)
        truth[(groups == 2) & (rng.random(1500) < bias)] = 0
        checked = drawn(labels, truth, np.where(is_doubtful, 6, 1.2), 200, key)
        (estimate, low, high), true = counts(checked, groups, 3, 0.95), tally(groups, truth, 3)
        assert estimate.sum(axis=1) == pytest.approx(true.sum(axis=1))
        covered.append((low <= true) & (true <= high))
    assert np.mean(covered, axis=(0, 2)).min() >= 0.93
    assert np.mean(covered, axis=0)[2, 0] >= 0.92


@pytest.fixture
def survey():
    """In the north, the classifier gives 0 to 67 rows of class 1."""
    job, rows = Job(wrong=0), np.arange(1000)
    job.truth[:400:6] = 1
    region = np.select([rows < 400, rows < 990, rows < 995], ["North", "South", "=Isles"], "")
    region[[3, 4]] = "north ", "NORTH"
    job.data = pd.DataFrame({"x": rows / 7, "Region": region})
    return job


def share_of(table, region, label):
    return table[(table["Region"] == region) & (table["label"] == label)].iloc[0]


def test_a_finished_job_has_shares_by_any_column(survey):
    learner = survey.answer(survey.learner(columns={"Region": "ignore"}))
    table, whole = learner.shares(by="region"), learner.shares()
    assert list(table) == ["Region", *whole] == ["Region", "label", "share", "low", "high"]
    assert table["Region"][::3].fillna("gap").tolist() == ["=Isles", "North", "South", "gap"]
    north, isles = share_of(table, "North", 1), share_of(table, "=Isles", 1)
    assert 0.3 < north["low"] < 0.5 < north["high"] < 0.8
    assert isles["high"] - isles["low"] >= 0.6
    assert [5, 400, 590, 5] @ table["share"].to_numpy().reshape(4, 3) / 1000 == pytest.approx(
        whole["share"], abs=1e-3
    )
    learner.target = None
    assert learner.shares(survey.data["Region"])["low"].equals(table["low"])


def test_without_checks_there_is_no_interval_and_each_audit_narrows_it(survey):
    learner = survey.learner(target=None)
    learner.tell_many({0: 1, 1: 1, 2: 2})
    with pytest.warns(UserWarning, match="start_audit"):
        assert learner.shares("Region")[["low", "high"]].isna().all(axis=None)
    widths = []
    for _ in range(2):
        learner.tell_many({row: survey.truth[row] for row in learner.start_audit(150).pending})
        north = share_of(learner.shares("Region"), "North", 1)
        assert north["low"] < 0.5 < north["high"]
        widths.append(north["high"] - north["low"])
    assert widths[1] < 0.8 * widths[0]
    learner.tell_many(dict(enumerate(survey.truth)))
    assert share_of(learner.shares("Region"), "North", 1).tolist()[2:] == [0.5] * 3


def test_an_audit_after_the_proof_narrows_it(survey):
    learner = survey.answer(survey.learner(target=0.8))
    before = learner.shares()
    learner.tell_many({row: survey.truth[row] for row in learner.start_audit(300).pending})
    after = learner.shares()
    assert after["low"][1] < 0.4 < after["high"][1]
    assert (after["high"] - after["low"] < 0.7 * (before["high"] - before["low"])).all()


def test_a_wrong_lasso_is_corrected_by_the_checks(survey):
    learner = survey.learner(target=None)
    learner.tell_many(dict.fromkeys(range(400, 1000), 2), bulk=True)
    learner.tell_many({row: survey.truth[row] for row in learner.start_audit(150).pending})
    south = share_of(learner.shares("Region"), "South", 2)
    assert south["low"] < 1 / 3 < south["high"] < 0.5


def test_bad_groups_are_refused_and_a_taken_name_is_kept_apart(survey, tmp_path):
    learner = survey.answer(survey.learner())
    for by, message in (("nowhere", "no column"), (["Region", "x"], "one column")):
        with pytest.raises(ValueError, match=message):
            learner.shares(by)
    with pytest.raises(ValueError, match="too many"):
        learner.export(tmp_path / "out.xlsx", by="x")
    assert list(learner.shares(survey.data["Region"].rename("label")))[:2] == ["label.1", "label"]
    assert lw.Learner(np.eye(9), classes=[0, 1]).shares(np.arange(9) % 2).empty


def test_the_workbook_the_page_and_the_command_have_the_groups(survey, tmp_path, capsys):
    survey.data.to_csv(file := tmp_path / "survey.csv", index=False)
    learner = lw.Learner(file, store=tmp_path / "survey.laal")
    learner.tell_many({row: survey.truth[row] for row in range(0, 1000, 10)})
    learner.tell_many({row: survey.truth[row] for row in learner.start_audit(60).pending})
    north = share_of(learner.shares("Region"), "North", 1)
    assert main(["shares", str(file), "--by", "region", "--out", str(tmp_path / "out.xlsx")]) == 0
    assert f"{100 * north['low']:.1f} %" in capsys.readouterr().out
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["shares"]
    assert ("North", 1, *north.tolist()[2:], 400) in [line[:6] for line in sheet.values]
    assert all(cell.data_type != "f" for line in sheet for cell in line)
    assert [series.errBars is not None for series in sheet._charts[0].series] == [True] * 3
    assert not lw.Learner(tmp_path / "out.xlsx").reading.left_out

    page = Page(lw.explore(learner))
    assert page("groupings") == [{"column": 1, "name": "Region"}]
    options = {"theme": "light", "items": False, "view": "label", "hidden": []}
    report = bytes(page("download", kind="report", by=1, **options)).decode()
    assert "By Region" in report
    assert f"{100 * north['low']:.1f}–{100 * north['high']:.1f}" in report


@pytest.mark.parametrize("hidden", [0, 40])
def test_a_finished_job_names_a_class_that_it_misses(hidden, tmp_path):
    job, rows = Job(1500), np.arange(1500)
    job.truth = np.where(rows < 30 + hidden, 2, rows % 2)
    sureness = np.where((rows >= 30) & (rows < 30 + 4 * hidden), 0.7, 0.9999)
    job.strategy = Stubborn(np.where(rows < 30, 2, rows % 2), sureness)
    job.strategy.rank = lambda problem, belief: map(lw.Query, problem.rng().permutation(1500))
    learner = job.answer(job.learner(target=0.95))
    learner.export(tmp_path / "out.html")
    said = Page(lw.explore(learner, coords=job.data.repeat(2, 1))).status["target"]["missed"]
    assert ("seek=2" in (tmp_path / "out.html").read_text("utf-8")) == bool(hidden) == bool(said)
