import re
from functools import partial
from xml.etree import ElementTree

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import laal_widgets as lw
from laal_widgets.experiments.statistics import mean_with_interval

X, Y = lw.datasets.xor(300, cells=2)
BOTH = ["laal", "random"]


def race(strategies=BOTH, budget=12, seeds=2, truth=Y, **options):
    return lw.compare(X, truth, strategies, budget, seeds, **options)


def answers(result, strategy, seed):
    history = result.learner(strategy, seed).history
    return dict(zip(history["row"], history["label"], strict=True))


def test_the_frame_is_tidy_and_the_result_unpacks():
    result = race()
    frame, figure = result
    assert frame is result.frame
    assert figure is result.figure
    assert frame[["strategy", "seed", "answers"]].to_numpy().tolist() == [
        [name, seed, count] for name in BOTH for seed in (0, 1) for count in range(1, 13)
    ]
    assert "random" in result._repr_mimebundle_()["text/plain"]
    assert result._repr_mimebundle_()["image/png"].startswith("iVBOR")  # a PNG, in base64


@pytest.mark.parametrize("strategy", ["laal", "random", "ams-loo"])
def test_a_run_is_what_a_learner_does_by_hand_and_reopens_as_such(strategy):
    result = race(strategy, budget=6, seeds=[3], start=0)
    learner, accuracies = lw.Learner(X, strategy=strategy, truth=Y, seed=3), [0.0]
    for _ in range(6):
        row = learner.ask().row
        learner.tell(row, Y[row])
        accuracies.append(np.delete(learner.predict() == Y, learner.history["row"]).mean())
    assert result.frame["accuracy"].tolist() == pytest.approx(accuracies)

    reopened = result.learner(strategy, 3)
    pd.testing.assert_frame_equal(reopened.history, learner.history)
    assert reopened.ask() == learner.ask()
    reopened.undo()
    assert len(result.learner(strategy, 3).history) == 6


def test_a_seed_gives_every_strategy_the_same_start_split_and_lies():
    result = race(budget=300, batch=100, holdout=0.2, noise=0.3, start="each")
    laal, random = (answers(result, name, 0) for name in BOTH)
    assert laal == random
    assert len(laal) == 240
    assert list(laal)[:2] == list(random)[:2]
    assert Y[list(laal)[:2]].tolist() == list(laal.values())[:2] == [0, 1]
    assert 0.2 < np.mean([label != Y[row] for row, label in laal.items()]) < 0.4
    assert set(laal) != set(answers(result, "laal", 1))

    held_out = np.setdiff1d(range(300), list(laal))
    right = result.learner("laal", 0).predict() == Y
    assert result.frame.query("strategy == 'laal' and seed == 0")["accuracy"].iloc[-1] == (
        right[held_out].mean()
    )


def test_the_last_batch_is_cut_to_the_budget():
    assert race("laal", seeds=1, batch=5).frame["answers"].tolist() == [1, 6, 11, 12]


def test_a_guess_scores_unreached_rows_by_the_predicted_shares():
    result = race(lw.LAAL(t=1), budget=5, seeds=1, start=5, unreached="guess")
    learner = result.learner(lw.LAAL(t=1), 0)
    predicted = pd.Series(learner.predict())
    shares = predicted.value_counts(normalize=True)
    credit = np.where(predicted.isna(), [shares.get(label, 0) for label in Y], predicted == Y)
    assert predicted.isna().any()
    assert result.frame["accuracy"][0] == pytest.approx(
        np.delete(credit, learner.history["row"]).mean()
    )


def test_a_table_with_gaps_in_its_truth_a_pool_and_known_labels():
    table = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "kind": np.array(["x", "y"])[Y]})
    table.loc[::2, "kind"] = None
    known = [None] * 299 + ["x"]
    result = lw.compare(table, "kind", "random", 50, 1, labels=known, pool=range(20))
    assert set(answers(result, "random", 0)) == {*range(1, 20, 2), 299}


def test_strategies_get_distinct_names_that_stay_text():
    assert race([lw.LAAL(), lw.LAAL(k=5), "laal"], 2, 1).summary.index.tolist() == [
        "laal",
        "LAAL(k=5)",
        "laal.1",
    ]
    assert race({"<b>": "laal"}, 2, 1).figure.data[1].name == "&lt;b&gt;"


def test_bands_and_leads_are_student_intervals():
    result = race(seeds=5)
    runs = result.frame.pivot(index=["strategy", "answers"], columns="seed", values="accuracy")
    laal, random = runs.loc["laal"], runs.loc["random"]
    paired = stats.ttest_rel(random.mean(), laal.mean()).confidence_interval()
    assert result.summary.loc["random", ["lead_low", "lead_high"]].tolist() == pytest.approx(paired)

    band, line = result.figure.data[:2]
    low, high = stats.ttest_1samp(laal.loc[12], 0).confidence_interval()
    assert line.y == pytest.approx(laal.mean(axis=1).tolist())
    assert band.y[11:13] == pytest.approx((min(high, 1), low))
    assert mean_with_interval(laal[[0]])["low"].isna().all()


def test_processes_give_the_same_frame():
    pd.testing.assert_frame_equal(race(noise=0.1, n_jobs=2).frame, race(noise=0.1).frame)


def test_a_dask_cluster_runs_them_and_gives_the_same_frame():
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster, Client(cluster) as c:
        with joblib.parallel_config(backend="dask"):
            remote = race()
        assert sum(c.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    pd.testing.assert_frame_equal(remote.frame, race().frame)
    assert len(remote.learner("laal", 1).history) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": []}, "is empty"),
        ({"strategies": ["lal"]}, "Unknown strategy"),
        ({"truth": None}, "true labels"),
        ({"budget": 0}, "budget"),
        ({"seeds": [1, 1]}, "no repeats"),
        ({"seeds": 2.5}, "whole number"),
        ({"holdout": 300}, "Leave some"),
        ({"holdout": 1.5}, "share below 1"),
        ({"start": 13}, "Raise budget"),
        ({"noise": 2}, "share"),
        ({"pool": []}, "No row can be asked"),
        ({"score": "auc"}, "balanced"),
        ({"score": lambda truth, predicted: truth}, "one number"),
        ({"store": "a.laal"}, "save"),
    ],
)
def test_bad_arguments_are_explained(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        race(**options)


def test_an_unknown_run_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"\['laal', 'random'\], and the seeds \[0, 1\]"):
        race(budget=1).learner("laal", 7)


@pytest.mark.filterwarnings("ignore:y_pred contains")
@pytest.mark.parametrize("budget", [4, 25])
def test_scores_are_scikit_learns_also_while_rows_are_unreached(budget):
    truth = np.array(["a", "b", "rare"])[np.where(X[:, 0] > 0.95, 2, Y)]
    references = {
        "accuracy": metrics.accuracy_score,
        "balanced": metrics.balanced_accuracy_score,
        "f1": partial(metrics.f1_score, average="macro", labels=["a", "b", "rare"]),
    }
    for score, reference in references.items():
        result = race(lw.LAAL(t=3), budget, 1, truth, score=score, start=budget)
        learner = result.learner(lw.LAAL(t=3))
        predicted = pd.Series(learner.predict()).drop(learner.history.row)
        expected = reference(truth[predicted.index], predicted.fillna("none"))
        assert result.frame.score[0] == result.summary.final.iloc[0] == pytest.approx(expected)


def test_a_function_scores_labels_without_gaps_and_on_its_own_scale():
    result = race(truth=np.array(["a", "b"])[Y], score=metrics.accuracy_score)
    assert result.frame.reached.min() < 1
    assert result.frame.score.tolist() == pytest.approx(result.frame.accuracy.tolist())
    errors = race(seeds=1, score=lambda truth, predicted: (truth != predicted).sum())
    assert errors.figure.data[1].y == tuple(errors.frame.score[:12])
    assert errors.figure.layout.yaxis.range is None
    assert "score" not in race(budget=1).frame


def test_each_strategys_causes_are_its_runs():
    result = race(noise=0.3)
    frame, figure = result.causes()
    for (name, seed), run in frame.groupby(["strategy", "seed"]):
        causes = result.learner(name, seed).causes()
        assert run.answers.tolist() == [*range(13)]
        assert run.iloc[-1, 3:].to_dict() == {c: causes.eq(c).mean() for c in frame.columns[3:]}
    band = next(trace for trace in figure.data if trace.name == "misled")
    means = frame.query("strategy == 'laal'").groupby("answers").misled.mean()
    assert band.y == pytest.approx(means.tolist())


def test_savefig_repeats_and_tells_the_lines_apart_without_colour(tmp_path):
    result = race({"_$a$": "laal", "<b>": "random", "c": lw.LAAL(t=1)})
    for name in ("a.svg", "b.svg"):
        result.savefig(tmp_path / name)
    text = (tmp_path / "a.svg").read_text()
    assert text == (tmp_path / "b.svg").read_text()
    assert {"_$a$", "<b>", "answers"} <= set(ElementTree.fromstring(text).itertext())
    assert len(set(re.findall("stroke-dasharray: ([^;]*)", text))) == 2
