"""Building W with an empty cache, against the bare search that it begins with."""

import os
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

import laal_widgets as lw
from benchmarks.speed.measuring import Row, has_set, real_set, row, seconds
from laal_widgets.arrays import Floats
from laal_widgets.graph.space import DEFAULT_K, Space

AT_MOST_TIMES_BARE = 1.3
RECALL_ROWS = 500


def recall(space: Space) -> float:
    """The share of listed neighbours that are as near as the true k-th, over a sample of rows."""
    rows = np.random.default_rng(0).choice(space.n, RECALL_ROWS, replace=False)
    points = space.features
    index = NearestNeighbors(n_neighbors=DEFAULT_K + 1, algorithm="brute").fit(points)
    furthest = index.kneighbors(points[rows])[0][:, -1:]
    listed = space.neighbours().indices[rows]
    distances = np.linalg.norm(points[listed] - points[rows, None], axis=2)
    return float(np.mean((listed >= 0) & (distances <= furthest * (1 + 1e-6))))


def graph_rows(name: str, space: Space, ours: float, bare: float) -> list[Row]:
    what = f"building the graph, {name} (recall {recall(space):.3f}, at least 0.9 wanted)"
    return [row(what, ours, bare, "s", 1 / AT_MOST_TIMES_BARE)]


def _against(name: str, points: Floats, bare: Callable[[Floats], object], times: int) -> list[Row]:
    ours, theirs = [], []
    for _ in range(times):
        space = Space(points)
        with (
            tempfile.TemporaryDirectory() as cache,
            mock.patch.dict(os.environ, LAAL_WIDGETS_CACHE=cache),
        ):
            ours.append(seconds(space.weights))
        theirs.append(seconds(lambda: bare(points)))
    return graph_rows(name, space, statistics.median(ours), statistics.median(theirs))


def _tree(points: Floats) -> object:
    return KDTree(points).query(points, DEFAULT_K + 1, workers=-1)


def _brute_force(points: Floats) -> object:
    return NearestNeighbors(n_neighbors=DEFAULT_K, algorithm="brute").fit(points).kneighbors()


def measure(folder: Path | None) -> list[Row]:
    lines = _against("XOR 560,000, k-d tree", lw.datasets.xor(560_000)[0], _tree, 3)
    if folder and has_set("magic", folder):
        lines += _against("magic, k-d tree", real_set("magic", folder)[0], _tree, 3)
    if folder and has_set("covertype", folder):
        points = real_set("covertype", folder)[0]
        lines += _against("covertype, brute force", points, _brute_force, 1)
    return lines
