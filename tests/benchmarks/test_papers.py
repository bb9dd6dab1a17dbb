from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from benchmarks.papers import churn, laal, sets
from benchmarks.papers.__main__ import main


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


def test_the_command_prints_tables_and_writes_curves(openml, tmp_path, capsys):
    main(["--only", "ams-1", "ams-4", "--seeds", "1", "--rows", "16", "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    assert "| moons (200) |" in printed
    assert "| rec newsgroups (16) |" in printed
    curves = pd.read_csv(tmp_path / "ams-4.csv")
    assert len(curves.groupby(["task", "strategy"])) == 12
    assert curves["answers"].min() == 4
    assert "Plotly.newPlot" in (tmp_path / "ams-1.html").read_text(encoding="utf-8")


def test_a_missing_file_and_a_failed_download_name_the_remedy(openml, monkeypatch, tmp_path):
    with pytest.raises(SystemExit, match=r"has no musk1\.csv\.gz"):
        main(["--only", "laal-6", "--data", str(tmp_path)])

    def offline(**_):
        raise OSError("no network")

    monkeypatch.setattr(datasets, "fetch_openml", offline)
    with pytest.raises(SystemExit, match="Use --data"):
        main(["--only", "laal-6"])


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
