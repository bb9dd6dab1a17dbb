"""Building W with an empty cache, against the bare search that it begins with."""

import os
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

from scipy.spatial import KDTree

import laal_widgets as lw
from benchmarks.speed.measuring import Row, has_set, real_set, row, seconds
from laal_widgets.arrays import Floats
from laal_widgets.graph.space import DEFAULT_K, Space

AT_MOST_TIMES_BARE = 1.3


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
    medians = statistics.median(ours), statistics.median(theirs)
    return [row(f"building the graph, {name}", *medians, "s", 1 / AT_MOST_TIMES_BARE)]


def _tree(points: Floats) -> object:
    return KDTree(points).query(points, DEFAULT_K + 1, workers=-1)


def measure(folder: Path | None) -> list[Row]:
    lines = _against("XOR 560,000, k-d tree", lw.datasets.xor(560_000)[0], _tree, 3)
    if folder and has_set("magic", folder):
        lines += _against("magic, k-d tree", real_set("magic", folder)[0], _tree, 3)
    return lines
