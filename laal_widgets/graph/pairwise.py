"""Neighbours under the `PAIRWISE` metrics: exact on small data, and by pynndescent on large."""

import importlib.util
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Matrix, Metric
from laal_widgets.graph import search
from laal_widgets.graph.approximate.search import report_recall
from laal_widgets.graph.metrics import Distances
from laal_widgets.graph.search import Neighbours
from laal_widgets.graph.worker import Worker, numba_settings, pack_matrix
from laal_widgets.progress import progress, stages

MODULE = "laal_widgets.graph.descent_worker"
POLL_SECONDS = 0.1
REPORTED_ROWS = 1024


def search_pairwise(points: Matrix, k: int, seed: int, metric: Metric) -> Neighbours:
    n, d = points.shape
    if sparse.issparse(points):
        d = points.nnz / n
    elif metric == "manhattan" and d <= search.ALWAYS_TREE_DIMENSIONS:
        return search.by_tree(points, k, seed, power=1)
    is_small = n <= search.EXACT_ROWS or n * n * (d + 30) <= search.BRUTE_FORCE_WORK
    if is_small or k > search.MOST_APPROXIMATE_K or not importlib.util.find_spec("pynndescent"):
        return by_every_pair(points, k, metric)
    return by_descent(points, k, seed, metric)


def by_every_pair(points: Matrix, k: int, metric: Metric) -> Neighbours:
    measure, starts = Distances(points, metric), range(0, points.shape[0], REPORTED_ROWS)
    chunks = [
        measure.nearest(points[start : start + REPORTED_ROWS], k + 1)
        for start in progress(starts, "Finding neighbours")
    ]
    indices, distances = map(np.concatenate, zip(*chunks, strict=True))
    return search.without_self(indices, distances, np.arange(len(indices)))


def by_descent(points: Matrix, k: int, seed: int, metric: Metric) -> Neighbours:
    """In another process, because a compiler can be neither interrupted nor asked for progress."""
    settings = {"metric": metric, "k": k, "seed": seed % 2**64}
    request = pack_matrix(points) | {name: np.array(value) for name, value in settings.items()}
    with Worker(MODULE, numba_settings("pynndescent")) as worker, ThreadPoolExecutor(1) as thread:
        reply = thread.submit(worker.call, request)
        try:
            with stages() as show:
                while not wait([reply], POLL_SECONDS).done:
                    show(*worker.progress or ("Starting pynndescent", None))
        finally:
            worker.kill()
    try:
        found = reply.result()
    except RuntimeError as error:
        raise RuntimeError(
            f"pynndescent failed: {error} Use fewer rows, another metric=, or your own graph=."
        ) from error
    report_recall(float(found["recall"]))
    return Neighbours(found["indices"], found["distances"])
