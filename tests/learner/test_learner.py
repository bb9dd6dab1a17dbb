import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.learner.learner import engine_of
from laal_widgets.learner.oracle import Oracle


def blobs(centres=((0, 0), (50, 0), (0, 50)), each=40):
    rng = np.random.default_rng(0)
    return np.concatenate([rng.normal(centre, 1, (each, 2)) for centre in centres])


def play(learner, answers):
    for _ in range(answers):
        Oracle().answer(learner)
    return learner


def test_a_blob_without_answers_is_unknown_and_asked_first():
    learner = lw.Learner(blobs())
    learner.tell(0, "a")
    learner.tell(40, "b")
    assert set(learner.predict()[80:]) == {None}
    assert not learner.hypothesis[80:].any()
    assert set(learner.export().source[80:]) == {"unknown"}
    query = learner.ask()
    assert (query.row >= 80, query.phase) == (True, "exploration")


def test_no_answers_then_one_class_then_a_late_third():
    X, y = lw.datasets.xor(400, cells=2)
    learner = lw.Learner(X)
    assert learner.hypothesis.shape == (400, 0)
    assert set(learner.predict()) == {None}
    assert list(learner.history.columns[:3]) == ["row", "label", "phase"]
    for _ in range(10):
        learner.tell(learner.ask().row, "only")
    assert learner.ask().phase == "exploration"
    for _ in range(19):
        row = learner.ask().row
        learner.tell(row, "other" if y[row] else "only")
    learner.tell(learner.ask().row, "aardvark")
    assert learner.classes == ["only", "other", "aardvark"]
    assert learner.hypothesis.shape == (400, 3)


def test_labels_keep_their_types_also_in_the_store(tmp_path):
    known = ["billing", -1, None, np.nan, pd.NA, np.int64(1), True, 2.5, *[None] * 112]
    first = lw.Learner(blobs(), labels=known, store=tmp_path / "a.laal")
    first.tell(50, False)
    first.tell(51, 0)
    expected = ["billing", -1, 1, True, 2.5, False, 0]
    for learner in (first, lw.Learner(blobs(), store=tmp_path / "a.laal")):
        for labels in (learner.history.label, learner.predict()[learner.history.row]):
            assert [(type(v), v) for v in labels] == [(type(v), v) for v in expected]


def test_rows_are_positions_and_the_export_keeps_the_index():
    frame = pd.DataFrame(blobs(), columns=["x", "y"], index=[f"t{119 - i}" for i in range(120)])
    learner = lw.Learner(frame.assign(label="theirs"))
    learner.tell(0, "a")
    assert learner.to_frame().loc["t119"].tolist() == ["a", "answered", 1.0]
    exported = learner.export()
    assert exported.index.equals(frame.index)
    assert list(exported.columns) == ["x", "y", "label", "laal_label", "laal_source", "laal_score"]


def test_copies_wait_until_other_rows_are_done():
    X = np.repeat(np.random.default_rng(0).random((15, 3)), 12, axis=0)
    learner = lw.Learner(X)
    assert len({query.row // 12 for query in learner.ask_many(15)}) == 15
    assert len({query.row for query in learner.ask_many(999)}) == 180
    for count in range(15):
        learner.tell(learner.ask().row, count % 2)
    assert learner.history.row.floordiv(12).nunique() == 15
    assert learner.ask() is not None


@pytest.mark.parametrize("n", [1, 2, 10])
def test_tiny_data_runs_to_its_end(n):
    learner = lw.Learner(np.random.default_rng(0).random((n, 3)))
    learner.skip(learner.ask().row)
    while query := learner.ask():
        learner.tell(query.row, query.row % 2)
    assert len(learner.history) == n - 1
    assert learner.ask_many(3) == []


def test_only_the_pool_is_asked_but_any_row_can_be_told():
    learner = lw.Learner(blobs(), pool=range(5))
    learner.tell(100, "a")
    assert {query.row for query in learner.ask_many(50)} == set(range(5))


def test_truth_gives_the_classes_but_does_not_steer():
    X, y = lw.datasets.xor(500)
    honest, misled = lw.Learner(X, truth=y), lw.Learner(X, truth=1 - y)
    assert honest.classes == [0, 1]
    for _ in range(15):
        assert honest.ask() == misled.ask()
        row = honest.ask().row
        honest.tell(row, y[row])
        misled.tell(row, y[row])


def test_accuracy_counts_unanswered_rows_and_unreached_as_wrong():
    X, y = lw.datasets.xor(2000)
    learner = play(lw.Learner(X, truth=y), 4)
    rest = learner.to_frame().source != "answered"
    assert None in learner.predict()
    assert (
        engine_of(learner).snapshot().measures["accuracy"] == (learner.predict() == y)[rest].mean()
    )


def test_flips_count_the_predictions_that_an_answer_changed():
    X, y = lw.datasets.xor(600)
    learner = play(lw.Learner(X, truth=y), 12)
    before, row = learner.predict(), learner.ask().row
    learner.tell(row, y[row])
    assert (
        engine_of(learner).snapshot().measures["flips"]
        == np.delete(before != learner.predict(), row).sum()
        > 0
    )


def test_merging_classes_is_undoable_and_keeps_colours():
    learner = lw.Learner(blobs())
    learner.tell_many({0: "a", 40: "b", 80: "c"})
    learner.rename_class("a", "c")
    assert learner.classes == ["b", "c"]
    assert engine_of(learner).state.colours == [1, 2]
    assert list(learner.predict()[[1, 41, 81]]) == ["c", "b", "c"]
    learner.undo()
    assert list(learner.predict()[[1, 41, 81]]) == ["a", "b", "c"]


def test_the_oracle_follows_renamed_classes():
    X, y = lw.datasets.moons(200)
    learner = lw.Learner(X, truth=y)
    learner.rename_class(0, "top")
    learner.rename_class("top", "upper")
    play(learner, 15)
    assert learner.classes == ["upper", 1]
    assert engine_of(learner).snapshot().measures["accuracy"] > 0.95


def test_a_noisy_oracle_errs_at_its_rate_and_sticks_to_its_errors():
    X, y = lw.datasets.xor(2000)
    learner, oracle = lw.Learner(X, truth=y), Oracle(noise=0.2)
    said = [oracle.label(engine_of(learner).state, row) for row in range(2000)]
    assert np.mean(said != y) == pytest.approx(0.2, abs=0.03)
    assert said[:50] == [oracle.label(engine_of(learner).state, row) for row in range(50)]


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_actions_equals_a_fresh_learner_on_its_answers(seed, tmp_path):
    rng, (X, _) = np.random.default_rng(seed), lw.datasets.xor(150, seed=seed)
    options = {"classes": list("abc"), "store": tmp_path / "a.laal"}
    learner = lw.Learner(X, **options)
    states, undone = [({}, frozenset())], []
    for _ in range(50):
        (answers, skipped), row = states[-1], int(rng.integers(20))
        action = rng.choice(["tell", "tell", "tell", "skip", "retract", "undo", "undo", "redo"])
        if action == "undo":
            assert learner.undo() == (len(states) > 1)
            undone += [states.pop()] if len(states) > 1 else []
        elif action == "redo":
            assert learner.redo() == bool(undone)
            states += [undone.pop()] if undone else []
        elif action != "retract" or row in answers:
            others = {r: label for r, label in answers.items() if r != row}
            label = str(rng.choice(list("abc")))
            after = {
                "tell": (others | {row: label}, skipped - {row}),
                "skip": (answers, skipped | {row}),
                "retract": (others, skipped),
            }
            getattr(learner, action)(*((row, label) if action == "tell" else (row,)))
            states, undone = [*states, after[action]], []
        history = learner.history
        assert list(zip(history.row, history.label, strict=True)) == list(states[-1][0].items())
    fresh = lw.Learner(X, classes=list("abc"))
    fresh.tell_many(states[-1][0])
    for row in states[-1][1]:
        fresh.skip(row)
    for other in (fresh, lw.Learner(X, **options)):
        np.testing.assert_allclose(other.hypothesis, learner.hypothesis, atol=1e-12)
        assert other.ask() == learner.ask()


@pytest.mark.parametrize("strategy", ["laal", "random", "ams", "ams-loo", "auto"])
def test_undo_branch_and_resume_all_repeat_the_run(strategy, tmp_path):
    X, y = lw.datasets.moons(150, noise=0.2)
    options = {"truth": y, "strategy": strategy, "seed": 3, "store": tmp_path / "a.laal"}
    learner, asked = lw.Learner(X, **options), []
    for _ in range(8):
        asked.append(learner.ask())
        play(learner, 1)
    resumed = lw.Learner(X, **options)
    assert resumed.ask() == learner.ask()
    pd.testing.assert_frame_equal(resumed.history, learner.history)
    assert [learner.branch(step).ask() for step in range(8)] == asked
    for query in reversed(asked):
        learner.undo()
        assert learner.ask() == query


def test_a_branch_leaves_its_origin_alone_and_remembers_the_old_strategy(tmp_path):
    X, y = lw.datasets.moons(150)
    learner = play(lw.Learner(X, truth=y, store=tmp_path / "a.laal"), 4)
    learner.strategy = "ams-loo"
    play(learner, 2)
    stored = learner.store.read_bytes()
    branch = play(learner.branch(2), 5)
    assert (len(branch.history), len(learner.history)) == (7, 6)
    assert (branch.strategy, branch.store) == (lw.LAAL(), None)
    assert learner.store.read_bytes() == stored
    assert learner.history.sigma.notna().tolist() == [False] * 3 + [True] * 3


def test_threads_can_share_a_learner():
    learner = lw.Learner(blobs())
    threads = [
        threading.Thread(target=lambda s=start: [learner.tell(r, r % 2) for r in range(s, 60, 3)])
        for start in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(learner.history.row) == list(range(60))


def test_a_users_own_strategy_is_held_to_the_candidates():
    class Backwards(lw.LAAL):
        def rank(self, problem, belief):
            return (lw.Query(row) for row in reversed(range(problem.space.n)))

    learner = lw.Learner(blobs(), strategy=Backwards())
    learner.tell(119, "a")
    learner.skip(118)
    assert learner.ask().row == 117


def test_mistakes_puts_the_planted_one_first():
    X, y = lw.datasets.moons(400)
    learner = lw.Learner(X)
    learner.tell_many({row: y[row] for row in range(80)})
    assert learner.mistakes().empty
    learner.tell(200, 1 - y[200])
    worst = learner.mistakes().iloc[0]
    assert (worst.row, worst.suggested) == (200, y[200])


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda x: lw.Learner(x, classes=["a", "b"]).tell(0, "c"), ValueError, r"\['a', 'b'\]"),
        (lambda x: lw.Learner(x).tell(120, "a"), ValueError, "0 to 119"),
        (lambda x: lw.Learner(x).tell(-1, "a"), ValueError, "0 to 119"),
        (lambda x: lw.Learner(x).tell("t1", "a"), TypeError, "position"),
        (lambda x: lw.Learner(x).tell(0, None), ValueError, "skip"),
        (lambda x: lw.Learner(x).tell(0, ["a"]), TypeError, "text, a number"),
        (lambda x: lw.Learner(x).retract(0), ValueError, "no answer"),
        (lambda x: lw.Learner(x).branch(1), ValueError, "no step 1"),
        (lambda x: lw.Learner(x, strategy="lal"), ValueError, "laal"),
        (lambda x: lw.Learner(x, strategy=lw.LAAL), TypeError, r"LAAL\(\)"),
        (lambda x: lw.Learner(x, truth=[1, 2]), ValueError, "2 entries.*120 rows"),
        (lambda x: lw.Learner(x, classes="ab"), TypeError, "list"),
        (lambda x: lw.Learner(x, classes=["a"], labels=["b"] * 120), ValueError, "'b'"),
        (lambda x: lw.Learner(x, pool=[True]), ValueError, "pool"),
        (lambda x: lw.Learner(x[:0]), ValueError, "no rows|empty"),
    ],
)
def test_bad_input_names_its_cause(action, error, message):
    with pytest.raises(error, match=message):
        action(blobs())


def test_the_xor_demo_loads_neither_numba_nor_umap():
    script = """
import sys
import laal_widgets as lw
X, y = lw.datasets.xor()
for widget in (lw.explore(X, truth=y), lw.side_by_side(X, truth=y)):
    widget._receive(widget, {"id": "1", "action": "hello"}, [])
    widget.session.run(4)
    assert len(widget.learner.history) == 4
assert not {"numba", "umap", "pynndescent"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
