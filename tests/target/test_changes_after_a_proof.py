"""A proof belongs to rows and classes, not to their positions and names."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from tests.target.jobs import Job

pytestmark = pytest.mark.usefixtures("no_waiting_for_the_disk")

FIXTURES = Path(__file__).parent.parent / "fixtures"
ROWS = 600


class ByValue:
    """It reads the class off the one feature, and so doesn't mind the rows' order."""

    def classify(self, problem):
        mass = np.full((problem.space.n, problem.n_classes), 1e-3)
        mass[:, :2] += np.eye(2)[(problem.space.features[:, 0] > 0).astype(int)]
        return lw.Belief.from_mass(mass)

    def rank(self, problem, belief):
        return (lw.Query(int(row)) for row in np.flatnonzero(problem.candidates))


def table(rows=ROWS):
    x = np.where(np.arange(rows) % 2, 1, -1) * (5 + np.arange(rows) / 1000)
    return pd.DataFrame({"name": [f"r{i}" for i in range(rows)], "x": x, "remark": "none"})


def opened(frame, store):
    options = {"id": "name", "columns": {"remark": "ignore"}, "classes": ["no", "yes"]}
    return lw.Learner(frame, store=store, strategy=ByValue(), target=0.9, **options)


def finished(learner, frame):
    """Gives the rows that were asked."""
    asked = []
    while query := learner.ask():
        asked.append(query.row)
        learner.tell(query.row, "yes" if frame.x.iloc[query.row] > 0 else "no")
    return asked


@pytest.fixture(scope="module")
def proven(tmp_path_factory):
    learner = opened(table(), tmp_path_factory.mktemp("proven") / "job.laal")
    finished(learner, table())
    return learner


@pytest.fixture
def store(proven, tmp_path):
    return shutil.copy(proven.store, tmp_path)


def unanswered(proven, count):
    return sorted(set(range(ROWS)) - set(proven.history.row))[:count]


def test_it_outlives_a_sort_and_an_edit_to_an_ignored_column(proven, store):
    frame = table().sample(frac=1, random_state=0)
    frame.loc[unanswered(proven, 100), "remark"] = "mended"
    with pytest.warns(lw.DataChangedWarning, match="certificate survived"):
        learner = opened(frame, store)
    assert (learner.certificate, learner.ask()) == (proven.certificate, None)
    assert learner.to_frame().label.sort_index().tolist() == proven.predict().tolist()


@pytest.mark.parametrize("change", ["edited", "added"])
def test_changed_rows_are_charged_and_answering_them_brings_it_back(proven, store, change):
    frame, rows = table(), unanswered(proven, 6)
    if change == "edited":
        frame.loc[rows, "x"] *= -1
    else:
        frame, rows = table(ROWS + 6), range(ROWS, ROWS + 6)
    with pytest.warns(lw.DataChangedWarning, match="certificate went.*6 new or edited rows"):
        learner = opened(frame, store)
    assert learner.certificate is None
    assert {*finished(learner, frame)} <= {*rows}
    assert learner.certificate.checked >= proven.certificate.checked
    assert (learner.predict() == np.where(frame.x > 0, "yes", "no")).all()


@pytest.mark.filterwarnings("ignore::laal_widgets.DataChangedWarning")
def test_dropped_rows_keep_their_checks(proven, store):
    checked = proven.history.row[-10:]
    frame = table().drop([*checked, *unanswered(proven, 10)])
    learner = opened(frame, store)
    assert len(finished(learner, frame)) < 5
    assert learner.certificate.checked >= proven.certificate.checked


def test_it_outlives_the_merge_of_an_empty_or_mistyped_class(proven, store):
    learner = opened(table(), store)
    learner.add_class("empty")
    learner.rename_class("empty", "yes")
    assert learner.certificate == proven.certificate
    learner.add_class("yse")
    learner.tell(next(row for row in unanswered(proven, 9) if row % 2), "yse")
    learner.rename_class("yse", "yes")
    assert learner.certificate.low >= proven.certificate.low
    assert learner.predict().tolist() == proven.predict().tolist()


def test_a_merge_hides_no_error_that_a_check_found():
    job = Job(400, wrong=0)
    learner = job.answer(job.learner(classes=None, labels=[0, 1, 2, *[None] * 397]), 1)
    rows = [row for row in learner.history.row[-learner.certificate.checked :] if row % 3 == 0]
    with pytest.warns(lw.DataChangedWarning, match="an answer that it rested on"):
        learner.tell_many(dict.fromkeys(rows, "other"))
    learner.rename_class("other", 0)
    assert learner.certificate is None


@pytest.mark.filterwarnings("ignore::laal_widgets.DataChangedWarning")
@pytest.mark.parametrize("way", ["edit", "merge"])
def test_mending_each_error_that_turns_up_proves_nothing_of_the_rest(tmp_path, way):
    """A fifth of the labels are wrong. Each that is found is made right, and answered again."""
    frame, is_odd = table(), np.arange(ROWS) % 5 == 4
    learner = opened(frame, tmp_path / "job.laal")
    learner.tell_many({row: ["no", "yes"][row % 2] for row in range(100)})
    for _ in range(60):
        row = learner.ask().row
        if is_odd[row]:
            learner.add_class(f"odd {row}")
            learner.tell(row, f"odd {row}")
            if way == "edit":
                frame.loc[row, "x"] *= 2
                learner = opened(frame, learner.store)
            else:
                learner.rename_class(f"odd {row}", ["no", "yes"][row % 2])
        learner.tell(row, ["no", "yes"][row % 2])
    assert learner.certificate is None


def test_a_checked_row_that_is_edited_keeps_its_check(proven, store):
    frame, row = table(), proven.history.row.iloc[-1]
    frame.loc[row, "x"] *= 2
    with pytest.warns(lw.DataChangedWarning, match="survived"):
        learner = opened(frame, store)
    learner.tell(row, proven.predict()[row])
    assert learner.certificate == proven.certificate


def test_an_attempt_counts_again_once_what_voided_it_is_undone(proven, store):
    learner = opened(table(), store)
    with pytest.warns(lw.DataChangedWarning, match="no longer holds: merging classes"):
        learner.rename_class("no", "yes")
    learner.strategy = "laal"
    assert learner.ask().phase == "check"  # of a second attempt
    learner.undo()
    assert learner.certificate == proven.certificate == opened(table(), store).certificate
    assert learner.predict().tolist() == proven.predict().tolist()


@pytest.mark.filterwarnings("ignore::laal_widgets.DataChangedWarning")
@pytest.mark.parametrize(("new", "stands"), [("nought", True), (0, False)])
def test_a_colleague_may_undo_an_old_renaming_but_not_an_old_merge(tmp_path, new, stands):
    job = Job(400, wrong=0)
    south, north = (job.learner(store=tmp_path / "a", annotator=name) for name in "SN")
    south.add_class("spare")
    south.rename_class("spare", new)
    assert job.answer(north, 5).certificate
    south.undo()
    assert bool(north.certificate) == stands
    if not stands:
        south.rename_class("spare", 1)
        assert north.certificate is None


@pytest.mark.filterwarnings("ignore::laal_widgets.DataChangedWarning")
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_certificate_opens(tmp_path, version, step):
    """These files are never made again. Each renamed a class before its proof, and one after."""
    store = shutil.copy(FIXTURES / f"version-{version}-proven.laal", tmp_path)
    frame = table(300)[::step]
    learner = lw.Learner(frame, store=store, strategy=ByValue(), columns={"remark": "ignore"})
    assert (learner.certificate.checked, learner.certificate.low) == (21, 256 / 300)
    assert (learner.predict() == np.where(frame.x > 0, "plus", "minus")).all()
