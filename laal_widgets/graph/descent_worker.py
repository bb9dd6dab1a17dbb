"""The process that runs pynndescent, with ever longer lists until a sample of rows is right."""

import inspect
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix, Metric
from laal_widgets.cache import Arrays
from laal_widgets.graph.approximate.points import DensePoints, SparsePoints
from laal_widgets.graph.approximate.search import CHECKED_ROWS, DENSE_RECALL, SPARSE_RECALL
from laal_widgets.graph.metrics import Distances, farthest_neighbour
from laal_widgets.graph.worker import Report, serve, unpack_matrix

# In each round, how many more neighbours than k a row keeps. Longer lists are surer, but slower.
SPARE_NEIGHBOURS = (14, 40, 80)
MEASURED_ROWS = 1024
# The most distances that are spent on the rows which pynndescent leaves short of neighbours.
MOST_EXACT_DISTANCES = 10**9


def search(points: Matrix, metric: Metric, k: int, seed: int, report: Report) -> Arrays:
    """About the k nearest others of each row, their exact distances, and the recall in a sample."""
    n, rng = points.shape[0], np.random.default_rng(seed)
    measure, values = Distances(points, metric), _single_precision(points, metric)
    checked = rng.permutation(n)[:CHECKED_ROWS]
    true = measure.nearest(points[checked], k + 1)[1][:, 1:]
    # By distance, since one of two equally near rows is as good as the other.
    reach = np.where(np.isfinite(true), true, 0).max(axis=1, keepdims=True) * (1 + 1e-6)
    for number, spare in enumerate(SPARE_NEIGHBOURS, 1):
        report(f"Finding neighbours, round {number}", None)
        width = min(k + 1 + spare, n)
        lists = _descend(values, metric, width, int(rng.integers(2**32)))[:, : k + 1]
        found = _nearest_listed(measure, checked, lists[checked], k)[1]
        recall = 1 - (np.isfinite(true) & (found > reach)).sum() / max(np.isfinite(true).sum(), 1)
        if recall >= (SPARSE_RECALL if sparse.issparse(points) else DENSE_RECALL):
            break

    indices, distances = np.empty((n, k), dtype=np.int32), np.empty((n, k))
    for start in range(0, n, MEASURED_ROWS):
        report("Measuring distances", start / n)
        rows = np.arange(start, min(start + MEASURED_ROWS, n))
        indices[rows], distances[rows] = _nearest_listed(measure, rows, lists[rows], k)
    # Descent reaches a row only through neighbours, so it may never find one that has very few.
    counts = (indices >= 0).sum(axis=1)
    short = np.argsort(counts, kind="stable")[: min((counts < k).sum(), MOST_EXACT_DISTANCES // n)]
    for start in range(0, len(short), MEASURED_ROWS):
        report("Searching a few rows exactly", start / len(short))
        rows = short[start : start + MEASURED_ROWS]
        exact = measure.nearest(points[rows], k + 1)[0]
        indices[rows], distances[rows] = _nearest_listed(measure, rows, exact, k)
    return {"indices": indices, "distances": distances, "recall": np.array(recall)}


def _single_precision(points: Matrix, metric: Metric) -> Matrix:
    """pynndescent's own conversion would merge large codes, and overflow on large numbers."""
    if metric == "manhattan":
        return (SparsePoints if sparse.issparse(points) else DensePoints)(points).values
    values = points.astype(np.float32)
    if metric == "hamming" and sparse.issparse(points):
        values.data[:] = 1 + np.unique(points.data, return_inverse=True)[1]
    elif metric == "hamming":
        for column in range(points.shape[1]):
            values[:, column] = np.unique(points[:, column], return_inverse=True)[1]
    return values


def _descend(values: Matrix, metric: Metric, width: int, seed: int) -> Ints:
    """Each row's list, nearest first. It may hold the row itself, and −1 for a gap."""
    with warnings.catch_warnings(action="ignore"):  # of gaps, which `search` fills
        index = import_module("pynndescent").NNDescent(
            sparse.csr_matrix(values) if sparse.issparse(values) else values,
            metric=metric,
            n_neighbors=width,
            random_state=seed,
            n_jobs=1,  # its result depends on the number of threads
        )
        return np.asarray(index.neighbor_graph[0])


def _nearest_listed(measure: Distances, rows: Ints, lists: Ints, k: int) -> tuple[Ints, Floats]:
    """The k nearest other rows in each of `lists`, by distances in full precision."""
    distances = measure.between(rows.repeat(lists.shape[1]), lists.ravel()).reshape(lists.shape)
    is_gap = (
        (lists < 0) | (lists == rows[:, None]) | (distances > farthest_neighbour(measure.metric))
    )
    lists, distances = np.where(is_gap, -1, lists), np.where(is_gap, np.inf, distances)
    order = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(lists, order, axis=1), np.take_along_axis(distances, order, axis=1)


def _compile_on_demand() -> None:
    """Make numba compile only the kernels that are called, and for one thread.

    That takes a quarter of the time of importing and calling pynndescent as it is.
    """
    import numba

    njit = numba.njit

    def on_demand(*arguments: Any, **options: Any) -> Any:
        # Outside parallel code, numba fails on this variable's declared type.
        options.get("locals", {}).pop("max_updates", None)
        options["parallel"] = False
        if arguments and inspect.isfunction(arguments[0]):
            return njit(*arguments, **options)

        def decorate(function: Callable[..., Any]) -> Any:
            # A signature compiles at once. Those of the heaps must stay: they round distances.
            signatures = arguments if function.__module__ == "pynndescent.utils" else ()
            return njit(*signatures, **options)(function)

        return decorate

    numba.njit = on_demand


def _showing_compilation(report: Report) -> Report:
    """`report`, with a stage of its own for as long as numba compiles."""
    from numba.core import event

    stages: list[tuple[str, float | None]] = [("Starting pynndescent", None)]

    class Compilation(event.Listener):
        def on_start(self, _: object) -> None:
            stages.append(("Compiling pynndescent", None))
            report(*stages[-1])

        def on_end(self, _: object) -> None:
            stages.pop()
            report(*stages[-1])

    def reporting(stage: str, share: float | None) -> None:
        stages[0] = stage, share
        report(stage, share)

    event.register("numba:compile", Compilation())  # type: ignore[no-untyped-call]
    return reporting


def _work(request: Arrays, report: Report) -> Arrays:
    _compile_on_demand()
    metric, k, seed = (request[name].item() for name in ("metric", "k", "seed"))
    return search(unpack_matrix(request), metric, k, seed, _showing_compilation(report))


if __name__ == "__main__":
    serve(_work)
