from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from benchmarks.papers import churn, laal, sets
from benchmarks.papers.__main__ import main
from benchmarks.papers.ams_dense import Dense, shared_ladder
from benchmarks.papers.runs import Runs
from benchmarks.papers.study import Effort, Entry, race
from laal_widgets.graph.space import Space
from laal_widgets.strategies.ams import insight, selection
from laal_widgets.strategies.protocol import Problem


@pytest.fixture
def openml(monkeypatch, tmp_path):
    """A stand-in for OpenML: USPS's labels are the texts 1 to 10, for the digits 0 to 9."""
    requests = []

    def fetch(**request):
        requests.append(request)
        digits = np.arange(200) % 10
        pixels = digits[:, None] + np.random.default_rng(0).normal(0, 0.01, (200, 3))
        data = pd.DataFrame(pixels, columns=["a", "b", "c"]).assign(ID=range(200))
        return SimpleNamespace(
            data=data, target=pd.Series(digits + 1).astype(str).astype("category")
        )

    def fetch_news(categories, **_):
        target = np.arange(200) % 4
        texts = [f"topic{label} word{row % 7} post" for row, label in enumerate(target)]
        return SimpleNamespace(data=texts, target=target, target_names=categories)

    monkeypatch.setenv("LAAL_WIDGETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(datasets, "fetch_openml", fetch)
    monkeypatch.setattr(datasets, "fetch_20newsgroups", fetch_news)
    return requests


def test_a_set_is_downloaded_once_and_keeps_its_digits(openml):
    sets.read("usps", None)
    _, features, truth, *_ = sets.read("usps", None, rows=30, classes=[1, 9])
    assert openml == [{"data_id": 41082, "as_frame": True}]
    assert features.shape == (30, 3)
    assert set(truth) == {1, 9}
    assert features[:, 0].round().tolist() == truth.tolist()


def test_the_command_prints_tables_writes_curves_and_resumes(openml, tmp_path, capsys, monkeypatch):
    command = ["--only", "ams-4", "--seeds", "1", "--rows", "16", "--out", str(tmp_path)]
    main(command)
    printed = capsys.readouterr().out
    assert "| rec newsgroups (16) |" in printed
    curves = pd.read_csv(tmp_path / "ams-4.csv")
    assert len(curves.groupby(["task", "strategy"])) == 22
    assert set(curves["answers"]) == {4, 12, 16}
    assert (tmp_path / "ams-4.png").read_bytes().startswith(b"\x89PNG")

    monkeypatch.setattr(lw, "compare", None)
    main(command)
    assert capsys.readouterr().out == printed


def test_an_interrupted_experiment_runs_only_the_seeds_that_it_lacks(tmp_path):
    data, asked = DataSet("set", np.eye(3), np.arange(3)), []

    def run(seeds):
        asked.append(seeds)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return [seed**2 for seed in seeds]

    with pytest.raises(KeyboardInterrupt):
        Runs(tmp_path / "runs").results(data, "squares", 12, run)
    runs = Runs(tmp_path / "runs")
    assert runs.results(data, "squares", 12, run) == [seed**2 for seed in range(12)]
    runs.results(data._replace(features=2 * np.eye(3)), "squares", 1, run)
    runs.results(data, "cubes", 1, run)
    assert asked == [list(range(10)), [10, 11], [10, 11], [0], [0]]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_dense_transcription_agrees_with_the_library(classes):
    points, truth = np.random.default_rng(0).normal(size=(90, 4)), np.arange(90) % classes
    problem = Problem(Space(points), np.arange(9), truth[:9], classes, np.arange(90) >= 9)
    dense = Dense(8).classify(problem)
    library = lw.AMS(sigma=dense.traces["sigma"])
    belief = library.classify(problem)
    np.testing.assert_allclose(dense.scores, belief.scores, atol=1e-12)
    np.testing.assert_allclose(dense.details.b.diagonal(), belief.details.model.b_diagonal)
    curves = insight.curves(library, problem, belief)
    grid = 4 * np.array(shared_ladder(problem.space).grid)  # the curves have four points a rung
    assert 0 < grid.min() < 32
    least = curves.sigmas[min(grid, key=curves.published.__getitem__)]
    assert Dense().classify(problem).traces["sigma"] == pytest.approx(least)

    # The best gain is asked as often as the library would accept it.
    gains, shortlist = selection.published_gains(belief.details, problem.candidates)
    chance = next(selection._trials(belief.details, gains, shortlist, 0.91)).probability
    asked = [next(Dense(8).rank(replace(problem, seed=seed), dense)).row for seed in range(1000)]
    assert np.mean(np.equal(asked, shortlist[0])) == pytest.approx(chance, abs=0.04)


def test_random_queries_score_the_same_in_batches(tmp_path):
    data, effort = laal.board(60), Effort(None, Runs(tmp_path / "runs"), 2, 60)
    strategy = Dense("leave-one-out", "random")
    frame = race("", data, {"each": strategy, "batch": Entry(strategy, 7)}, effort, 2, budget=16)
    both = frame.pivot(index=["seed", "answers"], columns="strategy", values="accuracy")
    assert len(both) == 6
    assert both["each"].equals(both["batch"])


def test_the_error_saved_is_a_share_of_the_controls():
    runs = [("control", 0, 0.8), ("control", 1, 0.7), ("new", 0, 0.851), ("new", 1, 0.749)]
    assert (
        laal.error_saved(
            pd.DataFrame(runs, columns=["strategy", "seed", "accuracy"]).assign(answers=9)
        )
        == "+20.0 ▲"
    )


def test_a_missing_file_and_a_failed_download_name_the_remedy(openml, monkeypatch, tmp_path):
    with pytest.raises(SystemExit, match=r"has no musk1\.csv\.gz"):
        main(["--only", "laal-6", "--data", str(tmp_path), "--out", str(tmp_path)])

    def offline(**_):
        raise OSError("no network")

    monkeypatch.setattr(datasets, "fetch_openml", offline)
    with pytest.raises(SystemExit, match="Use --data"):
        main(["--only", "laal-6", "--out", str(tmp_path)])


def test_the_churn_split_is_the_papers():
    churned = (np.arange(7043) < 1869).astype(int)
    test, training, pool = churn.split(churned, np.random.default_rng(0))
    assert (churned[test].mean(), churned[training].mean(), len(pool)) == (0.03, 0.5, 5000)
    assert len({*test, *training, *pool}) == len(test) + len(training) + len(pool)


def test_lift_is_the_top_tenths_rate_over_the_whole_rate():
    churned = np.isin(np.arange(100), [99, 95, 91, 3]).astype(int)
    assert churn.top_decile_lift(np.arange(100.0), churned) == pytest.approx(0.3 / 0.04)


def test_the_boards_rim_is_no_boundary():
    points = np.array([[0.26, 0.1], [0.1, 0.74], [0.001, 0.999], [0.4, 0.6]])
    assert laal.near_boundary(points).tolist() == [True, True, False, False]
