"""Exports that were edited in a spreadsheet, and come back to the job."""

import os
import time

import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:The data changed", "ignore:.*unfamiliar")


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, rows in ("jan", range(20)), ("feb", range(20, 30)):
        table = {"id": [f"T{row}" for row in rows], "size": [row * 1.5 for row in rows]}
        pd.DataFrame(table).to_csv(f"{name}.csv", index=False)
    learner = lw.Learner("jan.csv", store="jan.laal")
    learner.tell_many({0: "small", 19: "large"})
    learner.export("out.csv")
    return learner


def type_in(path, labels):
    table = pd.read_csv(path)
    for row, label in labels.items():
        table.loc[row, ["label", "source"]] = label, None
    table.to_csv(path, index=False)


def answers(learner):
    return dict(zip(learner.history.row, learner.history.label, strict=True))


def test_a_label_typed_after_the_store_was_made_is_taken_once():
    lw.Learner("out.csv", store="own.laal").tell(5, "small")
    type_in("out.csv", {0: "tiny", 7: "medium"})
    again = lw.Learner("out.csv", store="own.laal")
    assert answers(again) == {0: "tiny", 5: "small", 7: "medium", 19: "large"}
    again.undo()
    assert answers(lw.Learner("out.csv", store="own.laal")) == {0: "small", 5: "small", 19: "large"}


def test_a_typed_label_that_the_store_contradicts_is_named():
    type_in("out.csv", {0: "tiny", 7: "medium"})
    with pytest.warns(UserWarning, match=r"another label \(row 0: tiny\)"):
        again = lw.Learner("out.csv", store="jan.laal")
    assert answers(again) == {0: "small", 7: "medium", 19: "large"}


@pytest.mark.filterwarnings("error:.*another label")
def test_an_old_export_brings_back_no_name_that_a_class_has_lost(job):
    job.rename_class("small", "little")
    job.export("out.csv")
    job.rename_class("little", "tiny")
    assert answers(lw.Learner("out.csv", store="jan.laal")) == {0: "tiny", 19: "large"}


def test_an_export_keeps_its_answers_under_the_jobs_own_labels_keyword():
    pd.read_csv("jan.csv").assign(label=["small"] * 2 + [None] * 18).to_csv("p.csv", index=False)
    first = lw.Learner("p.csv", labels="label")
    first.tell_many({1: "tiny", 19: "large"})
    first.export("p2.csv")
    assert answers(lw.Learner("p2.csv", labels="label")) == {0: "small", 1: "tiny", 19: "large"}


def test_an_export_is_known_without_its_scores():
    pd.read_csv("out.csv").drop(columns="score").to_csv("out.csv", index=False)
    again = lw.Learner("out.csv")
    assert answers(again) == {0: "small", 19: "large"}
    assert list(again.export()) == ["id", "size", "label", "source", "score"]


@pytest.mark.parametrize("data", ["jan.csv", "out.csv"])
def test_corrections_to_new_rows_come_with_them(job, data):
    job.export("feb-out.csv", new="feb.csv")
    type_in("feb-out.csv", {9: "huge"})
    joined = lw.Learner(data, add="feb-out.csv", store="jan.laal")
    assert answers(joined) == {0: "small", 19: "large", 29: "huge"}
    assert list(joined.export()) == ["id", "size", "label", "source", "score"]


def test_answers_that_cannot_join_are_not_dropped_in_silence(job):
    job.export("feb-out.csv", new="feb.csv")
    type_in("feb-out.csv", {9: "huge"})
    with pytest.warns(UserWarning, match="answers in feb-out.csv were not taken"):
        lw.Learner(pd.read_csv("jan.csv").assign(Source="web"), add="feb-out.csv", features="size")


def test_adding_the_jobs_own_rows_is_pointed_out_and_can_be_mended(capsys, tmp_path):
    assert main(["add", "jan.csv", "out.csv"]) == 0
    assert "20 of the 20 rows of out.csv repeat earlier rows" in capsys.readouterr().out
    (tmp_path / "out.csv").unlink()
    assert main(["add", "jan.csv", "feb.csv"]) == 0
    assert "out.csv is no longer there" in capsys.readouterr().out
    again = lw.Learner("jan.csv", store="jan.laal")
    assert (len(again.predict()), answers(again)) == (30, {0: "small", 19: "large"})


def test_repeats_are_found_among_cells_that_hold_lists():
    table = pd.DataFrame({"vector": [[row, row**2] for row in range(8)], "tags": [["a"]] * 8})
    with pytest.warns(UserWarning, match="3 of the 3 rows of the added table repeat"):
        lw.Learner(table, add=table[:3], features="vector")


@pytest.mark.parametrize("source", ["corrected", "bulk"])
def test_only_answers_are_answers_whatever_is_typed_as_a_source(source, recwarn):
    table = pd.read_csv("out.csv").rename(columns=str.capitalize)
    table.loc[3, "Source"] = source
    table.to_csv("out.csv", index=False)
    assert answers(lw.Learner("out.csv", labels="label")) == {0: "small", 19: "large"}
    assert any("(row 3: small)" in str(one.message) for one in recwarn) == (source != "bulk")


def test_an_export_without_its_sources_is_warned_of():
    table = pd.read_csv("out.csv").drop(columns="source")
    with pytest.warns(UserWarning, match="some are guesses"):
        lw.Learner(table, labels="label")


@pytest.mark.parametrize("sources", [["web", "unknown"], ["answered", "missed"]])
def test_a_table_of_ones_own_is_no_export(sources):
    table = pd.DataFrame({"x": range(6), "label": list("ababab"), "source": sources * 3})
    assert len(lw.Learner(table, labels="label").history) == 6


def test_a_conflict_is_settled_in_an_export(job):
    for name, label in ("North", "small"), ("South", "large"):
        lw.Learner("jan.csv", store="jan.laal", annotator=name).tell(9, label)
    job.export("out.csv")
    type_in("out.csv", {9: "large"})
    again = lw.Learner("out.csv", store="jan.laal", annotator="North")
    assert (answers(again)[9], len(again.conflicts())) == ("large", 0)
    again.undo()
    assert len(lw.Learner("out.csv", store="jan.laal").conflicts()) == 1


def test_a_conflict_that_the_export_did_not_show_stays_open(job):
    for name, label in ("North", "small"), ("South", "large"):
        lw.Learner("jan.csv", store="jan.laal", annotator=name).tell(9, label)
    type_in("out.csv", {9: "large"})
    with pytest.warns(UserWarning, match="row 9: large"):
        assert len(lw.Learner("out.csv", store="jan.laal").conflicts()) == 1


def test_an_audited_row_is_confirmed_in_an_export(job):
    row = job.start_audit(3).pending[0]
    type_in("out.csv", {row: job.predict()[row]})
    again = lw.Learner("out.csv", store="jan.laal")
    assert row in answers(again)
    assert len(again.audit.pending) == 2


@pytest.mark.filterwarnings("error:.*another label")
def test_going_back_to_an_earlier_label_is_named_but_an_old_export_is_not(job):
    job.tell(0, "large")
    assert answers(lw.Learner("out.csv", store="jan.laal"))[0] == "large"
    table = job.export()
    table.loc[[0, 19], "label"] = "small", None
    table.to_csv("out.csv", index=False)
    os.utime("out.csv", (time.time() + 1,) * 2)
    with pytest.warns(UserWarning, match=r"\(row 0: small; row 19: empty\)"):
        assert answers(lw.Learner("out.csv", store="jan.laal")) == {0: "large", 19: "large"}


@pytest.mark.filterwarnings("error:Not taken")
def test_someone_elses_guesses_are_not_taken_for_edits(job):
    table = job.export()
    is_guess = table.source == "inferred"
    table.loc[is_guess, ["label", "score"]] = "large", 0.123
    assert len(lw.Learner(table).history) == 2


@pytest.mark.parametrize("cleared", [{}, {9: "huge"}])
def test_a_guess_that_was_typed_over_among_new_rows_is_named(job, cleared):
    job.export("feb-out.csv", new="feb.csv")
    table = pd.read_csv("feb-out.csv")
    table.loc[0, "label"] = "medium"
    table.to_csv("feb-out.csv", index=False)
    type_in("feb-out.csv", cleared)
    with pytest.warns(UserWarning, match=r"Not taken.*\(row 20: medium\)"):
        assert 20 not in answers(lw.Learner("jan.csv", add="feb-out.csv", store="jan.laal"))
