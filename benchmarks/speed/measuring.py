"""What the speed benchmarks share: data, clocks, fresh processes and the rows of the table."""

import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from sklearn.metrics import pairwise_distances

import laal_widgets as lw
from benchmarks.labels.sets import load
from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph.metrics import PAIRWISE, distances_among
from laal_widgets.graph.space import Space

T = TypeVar("T")
Row = dict[str, Any]
Times = tuple[float, float]

ANSWERS = 100
RECALL_ROWS = 500


def row(
    what: str,
    ours: float,
    baseline: float | None,
    unit: str,
    target: float | None = None,
) -> Row:
    """`ratio` is baseline ÷ ours, and meets `target` when it is at least that."""
    ratio = None if baseline is None else baseline / ours
    cells = what, ours, baseline, unit, ratio, target
    return dict(zip(("what", "ours", "baseline", "unit", "ratio", "target"), cells, strict=True))


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def both_clocks(action: Callable[[], object]) -> Times:
    """Seconds on the wall clock, and CPU seconds summed over the threads."""
    start = time.process_time()
    return seconds(action), time.process_time() - start


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(action) for _ in range(repeats))


def answer(learner: lw.Learner, truth: Ints) -> None:
    query = learner.ask()
    assert query is not None
    learner.tell(query.row, int(truth[query.row]))
    learner.ask()


def answer_seconds(learner: lw.Learner, truth: Ints, count: int = ANSWERS) -> float:
    """The median time of `tell` + `ask` over the second half of `count` answers."""
    import laal_widgets.strategies.laal.incremental.compiled  # noqa: F401 - not timed

    times = [seconds(lambda: answer(learner, truth)) for _ in range(count)]
    return statistics.median(times[count // 2 :])


def answers_of(learner: lw.Learner) -> tuple[Ints, Ints]:
    return learner.history["row"].to_numpy(int), learner.history["label"].to_numpy(int)


def recall(space: Space, indices: Ints | None = None) -> float:
    """The share of listed neighbours that are as near as the true k-th, over a sample of rows."""
    rows = np.random.default_rng(1).choice(space.n, RECALL_ROWS, replace=False)
    listed = (space.neighbours().indices if indices is None else indices)[rows]
    shares = []
    for part in np.array_split(np.arange(RECALL_ROWS), 20):
        if space.metric in PAIRWISE:  # scikit-learn has few of them for sparse rows
            distances = distances_among(space.features, rows[part], slice(None), space.metric)
        else:
            distances = pairwise_distances(space.features[rows[part]], space.features, space.metric)
        furthest = np.partition(distances, listed.shape[1])[:, [listed.shape[1]]]
        near = np.take_along_axis(distances, listed[part], axis=1) <= furthest + 1e-6
        shares.append(np.mean(near & (listed[part] >= 0)))
    return float(np.mean(shares))


def noise_18(n: int) -> tuple[Floats, Ints]:
    """SUSY's shape, at its hardest for a graph: 18 independent normal columns, two classes."""
    points = np.random.default_rng(0).normal(size=(n, 18))
    return points, (points[:, 0] + points[:, 1] * points[:, 2] > 0).astype(int)


def real_set(name: str, folder: Path, rows: int = 10**9) -> tuple[Matrix, Ints]:
    return load(name, folder, rows)[1:3]


def has_set(name: str, folder: Path | None) -> bool:
    return folder is not None and (folder / f"{name}.csv.gz").exists()


def in_fresh_process(function: Callable[..., T], *arguments: Any) -> T:
    """So that no result owes anything to an earlier one's memory or cache."""
    with (
        tempfile.TemporaryDirectory() as cache,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
    ):
        return process.submit(_with_cache, cache, function, *arguments).result()


def _with_cache(cache: str, function: Callable[..., T], *arguments: Any) -> T:
    os.environ["LAAL_WIDGETS_CACHE"] = cache
    return function(*arguments)


@contextmanager
def jupyterlab() -> Iterator[Any]:
    """A real JupyterLab in Chromium, in an empty folder, as the browser tests drive it."""
    harness = import_module("tests.browser.lab")
    with (
        tempfile.TemporaryDirectory() as notebooks,
        harness.chromium() as browser,
        harness.Lab(browser, notebooks) as lab,
    ):
        yield lab
