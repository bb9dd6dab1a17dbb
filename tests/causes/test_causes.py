"""The causes against a plain reading of their definitions, on the traps, and their remedies."""

import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.causes.diagnosis import CAUSES
from laal_widgets.causes.history import History
from laal_widgets.causes.remedies import remedy
from laal_widgets.learner.learner import engine_of
from laal_widgets.learner.oracle import Oracle

X, Y = lw.datasets.xor(500, cells=3)


def played(points, truth, answers, noise=0.0, **options):
    learner = lw.Learner(points, truth=truth, **options)
    for _ in range(answers):
        Oracle(noise).answer(learner)
    return learner


def plain_causes(learner, points, truth, reach):
    neighbours = [set(np.flatnonzero(row)) for row in learner.graph.toarray()]
    given = dict(zip(learner.history.row, learner.history.label, strict=True))
    honest = lw.Learner(points, truth=truth, strategy=learner.strategy)
    honest.tell_many({row: truth[row] for row in given})

    def walk(row, edges, allowed):
        seen = {row}
        for _ in range(edges):
            seen |= {other for one in seen for other in neighbours[one] if allowed(other)}
        return seen

    def cause(row, predicted, corrected):
        own = truth[row]
        if own is None or predicted == own:
            return None
        if predicted is None:
            return "unreached"
        if corrected == own:
            return "misled"
        if all(
            given.get(one) != own for one in walk(row, reach, lambda o: truth[o] in (own, None))
        ):
            return "undiscovered"
        near = {truth[one] for one in walk(row, 2, lambda _: True)}
        return "border" if near - {own, None} else "leak"

    return [*map(cause, range(len(truth)), learner.predict(), honest.predict())]


def test_each_cause_is_as_defined_whatever_the_strategy_and_gaps_in_the_truth():
    points, classes = lw.datasets.xor(800, cells=2)
    names = ["abc"[y + (x > 0.9)] for x, y in zip(points[:, 0], classes, strict=True)]
    gappy, seen = [None if row % 5 == 0 else name for row, name in enumerate(names)], set()
    for strategy, truth, reach in (
        (lw.LAAL(t=2), names, 2),
        ("laal", gappy, 7),
        ("ams-loo", names, 7),
    ):
        learner = played(points, truth, 10, noise=0.2, strategy=strategy)
        expected = plain_causes(learner, points, truth, reach)
        assert learner.causes().tolist() == expected
        seen.update(expected)
    assert seen == {None, *CAUSES}


def test_on_xor_the_unreached_go_first_then_the_undiscovered_then_the_leaks():
    points = History(engine_of(played(*lw.datasets.xor(3000), 120))).whole()
    gone = {c: max((p.step for p in points if p.shares[c] > 0.01), default=0) for c in CAUSES}
    assert 0 == gone["misled"] < gone["unreached"] < gone["undiscovered"] < gone["leak"] < 120
    assert gone["border"] == 120


def test_the_hidden_pocket_is_undiscovered():
    points, truth = lw.datasets.pocket()
    in_pocket = (truth == 1) & (points[:, 0] < 0)
    assert played(points, truth, 20).causes().eq("undiscovered").tolist() == in_pocket.tolist()


def test_the_rare_class_is_undiscovered():
    points, truth = lw.datasets.rare_class()
    assert set(played(points, truth, 30).causes()[truth == 2]) == {"undiscovered"}


def test_an_oracle_who_errs_misleads():
    points, truth = lw.datasets.moons(800)
    assert played(points, truth, 40, noise=0.2).causes().value_counts(True)["misled"] > 0.9
    assert "misled" not in set(played(points, truth, 40).causes())


def test_false_labels_in_bulk_mislead_too_also_beside_guesses():
    learner = lw.Learner(X, truth=Y, guesses=Y)
    lassoed = np.flatnonzero((X < 0.3).all(axis=1))
    learner.tell_many(dict.fromkeys(lassoed.tolist(), 1), bulk=True)
    engine = engine_of(learner)
    assert set(learner.causes()[lassoed]) == {"misled"}
    assert remedy(engine, engine.snapshot(), lassoed[0]).answers == [lassoed[0]]
    assert History(engine).whole()[-1].shares["misled"] == learner.causes().eq("misled").mean()


def test_it_has_the_tables_index_and_needs_the_truth():
    table = pd.DataFrame(X, index=[f"r{row}" for row in range(500)], columns=["a", "b"])
    causes = lw.Learner(table, truth=Y).causes()
    assert causes.index.equals(table.index)
    assert set(causes) == {"unreached"}
    with pytest.raises(ValueError, match="truth="):
        lw.Learner(X).causes()


def test_merged_classes_are_one_and_a_class_that_is_not_allowed_is_undiscovered():
    learner = played(X, Y, 20)
    learner.rename_class(0, 1)
    assert learner.causes().isna().all()
    assert set(played(X, Y, 60, classes=[0]).causes()[Y == 1]) <= {"undiscovered", "unreached"}


@pytest.mark.parametrize("strategy", ["laal", "ams-loo"])
def test_the_history_is_what_the_learner_said_at_each_step(strategy):
    learner, said = lw.Learner(X, truth=Y, strategy=strategy), []
    for step in range(9):
        if step == 6:
            learner.strategy = lw.LAAL(t=2)
        said.append({cause: learner.causes().eq(cause).mean() for cause in CAUSES})
        Oracle(0.3).answer(learner)
    assert [point.shares for point in History(engine_of(learner), last=8).whole()] == said


@pytest.mark.parametrize("strategy", ["laal", "ams-loo"])
def test_a_remedy_does_in_a_branch_just_what_it_says(strategy):
    learner = played(X, Y, 9, noise=0.3, strategy=strategy)
    engine, causes, was_right = engine_of(learner), learner.causes(), learner.predict() == Y
    assert remedy(engine, engine.snapshot(), int(was_right.argmax())) is None
    assert {"misled", "undiscovered"} <= set(causes)
    for row, cause in causes.dropna().groupby(causes).tail(2).items():
        found, branch = remedy(engine, engine.snapshot(), row), learner.branch()
        branch.tell_many({one: Y[one] for one in found.answers})
        is_right = branch.predict() == Y
        assert is_right[row]
        assert found.cause == cause
        assert (found.mended, found.spoiled) == (
            sum(is_right > was_right),
            sum(is_right < was_right),
        )
        assert (set(found.answers) <= set(learner.history.row)) == (cause == "misled")


def test_a_remedy_asks_only_rows_of_the_pool():
    engine = engine_of(lw.Learner(X, truth=Y, pool=np.flatnonzero(Y == 0)))
    assert remedy(engine, engine.snapshot(), int(Y.argmax())).answers == []
