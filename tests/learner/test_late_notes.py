"""`tell` doesn't classify, and what is computed late equals what is computed at once."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.learner.learner import engine_of

X, Y = lw.datasets.moons(120, noise=0.12)


@dataclass(frozen=True)
class Counting(lw.LAAL):
    calls: list = field(default_factory=list)

    def classify(self, problem):
        self.calls.append(len(problem.rows))
        if 2 in problem.labels:
            raise ZeroDivisionError("three classes")
        return super().classify(problem)


def act(learner, rng):
    kind, row = rng.choice(["tell"] * 6 + ["skip", "undo", "redo", "two"]), int(rng.integers(119))
    if kind == "tell":
        learner.tell(row, Y[row])
    elif kind == "two":
        learner.tell_many({row: Y[row], row + 1: Y[row + 1]})
    elif kind == "skip":
        learner.skip(row)
    else:
        getattr(learner, kind)()


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.history, other.history)
    np.testing.assert_array_equal(one.hypothesis, other.hypothesis)
    assert one.ask_many(3) == other.ask_many(3)


def test_tell_classifies_nothing_and_ask_skips_to_the_newest_state():
    learner = lw.Learner(X, strategy=Counting())
    for row in range(5):
        learner.tell(row, Y[row])
    assert learner.strategy.calls == []
    learner.ask()
    learner.predict()
    assert learner.strategy.calls == [5]


@pytest.mark.parametrize("strategy", ["laal", "ams-loo", "comb"])
@pytest.mark.parametrize("seed", [0, 1])
def test_asking_always_sometimes_or_after_reopening_gives_one_run(strategy, seed, tmp_path):
    def opened(name):
        return lw.Learner(X, strategy=strategy, classes=[0, 1], store=tmp_path / name)

    eager, lazy, whims = opened("eager.laal"), opened("lazy.laal"), np.random.default_rng(seed)
    for turn in range(14):
        eager.ask()
        for learner in (eager, lazy):
            act(learner, np.random.default_rng([seed, turn]))
        whim = whims.random()
        if whim < 0.2:
            lazy.predict()
        elif whim < 0.4:
            lazy = opened("lazy.laal")
    assert_same(lazy, eager)
    assert_same(lazy.branch(3), eager.branch(3))
    assert_same(opened("lazy.laal"), eager)


def test_a_step_is_noted_by_the_strategy_that_it_was_taken_under(tmp_path):
    eager, lazy = lw.Learner(X, strategy="ams"), lw.Learner(X, strategy="ams", store=tmp_path / "a")
    for row in range(6):
        eager.ask()
        for learner in (eager, lazy):
            learner.tell(row, Y[row])
            if row == 3:
                learner.strategy = "laal"
    assert eager.history.sigma.notna().tolist() == [True] * 3 + [False] * 3
    assert_same(lazy.branch(), eager)
    assert_same(lw.Learner(X, store=tmp_path / "a"), eager)


def test_late_notes_reach_the_store_with_the_next_event(tmp_path):
    first = lw.Learner(X, strategy=Counting(), store=tmp_path / "a.laal")
    for row in range(4):
        first.tell(row, Y[row])
    phases = first.history.phase.tolist()
    first.skip(50)
    again = lw.Learner(X, strategy=Counting(), store=tmp_path / "a.laal")
    assert (again.history.phase.tolist(), again.strategy.calls) == (phases, [4])


def test_a_classifier_that_raises_loses_nothing(tmp_path):
    learner = lw.Learner(X, strategy=Counting(), store=tmp_path / "a.laal")
    for row, label in enumerate("abca"):
        learner.tell(row, label)
    with pytest.raises(ZeroDivisionError):
        learner.ask()
    with pytest.warns(UserWarning, match="three classes"):
        assert learner.history.label.tolist() == list("abca")
    learner.strategy = "ams-loo"
    assert learner.ask().row > 3
    assert lw.Learner(X, store=tmp_path / "a.laal").history.label.tolist() == list("abca")


def test_belief_features_and_graph_are_read_only_and_stay_as_they_were():
    learner = lw.Learner(X, strategy=lw.LAAL(k=5), classes=[0, 1])
    learner.tell(0, 1)
    belief, scores = learner.belief, learner.hypothesis
    learner.tell(1, 0)
    learner.ask()
    np.testing.assert_array_equal(belief.scores, scores)
    np.testing.assert_array_equal(learner.features, X)
    for array in (belief.scores, belief.evidence, learner.features):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 7
    learner.graph.data[:] = 0
    assert (learner.graph != engine_of(learner).task.space.weights(5)).nnz == 0


def test_a_function_is_a_strategy_over_laals_classifier():
    def rightmost(problem, belief):
        return problem.space.features[:, 0]

    learner, laal = lw.Learner(X, strategy=rightmost), lw.Learner(X)
    order = np.argsort(-X[:, 0]).tolist()
    for one in (learner, laal):
        one.tell(order[0], "a")
    assert [query.row for query in learner.ask_many(3)] == order[1:4]
    np.testing.assert_array_equal(learner.hypothesis, laal.hypothesis)
    assert "rightmost" in repr(learner)
    with pytest.raises(ValueError, match="a number for each of the 120 rows"):
        lw.Learner(X, strategy=lambda problem, belief: belief.scores).ask()
    with pytest.raises(TypeError, match=r"function\(problem, belief\)"):
        lw.Learner(X, strategy=lambda belief: 0)


def test_only_an_unused_class_can_be_removed():
    learner = lw.Learner(X, classes=["tpyo", "a"])
    learner.tell(0, "a")
    with pytest.raises(ValueError, match="has answers"):
        learner.remove_class("a")
    learner.remove_class("tpyo")
    assert (learner.classes, learner.predict()[0], learner.hypothesis.shape) == (
        ["a"],
        "a",
        (120, 1),
    )
    learner.undo()
    assert learner.classes == ["tpyo", "a"]
