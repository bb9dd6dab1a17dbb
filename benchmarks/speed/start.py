"""From a table to the first question, against the time that faiss takes for the neighbours."""

import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import laal_widgets as lw
from benchmarks.speed.measuring import Row, has_set, in_fresh_process, real_set, recall, row
from laal_widgets.arrays import Floats
from laal_widgets.graph.space import DEFAULT_K, Space
from laal_widgets.learner.learner import run_of

AT_MOST_TIMES_FAISS = {"laal": 1.5, "auto": 3}
REPEATS = 3


class Start(NamedTuple):
    seconds: float
    recall: float


def first_question(data: Any, strategy: str = "laal") -> Start:
    """In a new process, as on a new installation: numba has compiled nothing either."""
    with (
        tempfile.TemporaryDirectory() as kernels,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=kernels),
    ):
        return in_fresh_process(_first_question, data, strategy)


def _first_question(data: Any, strategy: str) -> Start:
    started = time.perf_counter()
    learner = lw.Learner(data, strategy=strategy)
    learner.ask()
    return Start(time.perf_counter() - started, recall(run_of(learner).task.space))


def _hnsw(points: Floats) -> Start:
    import faiss

    single = points.astype(np.float32)
    started = time.perf_counter()
    index = faiss.IndexHNSWFlat(points.shape[1], 16)
    index.hnsw.efConstruction, index.hnsw.efSearch = 40, 32
    index.add(single)
    indices = index.search(single, DEFAULT_K + 1)[1]
    return Start(time.perf_counter() - started, recall(Space(points), indices[:, 1:]))


def measure(folder: Path | None) -> list[Row]:
    if folder is None or not has_set("covertype", folder):
        return []
    points = real_set("covertype", folder)[0]
    runs: dict[str, list[Start]] = {name: [] for name in ("faiss", *AT_MOST_TIMES_FAISS)}
    for _ in range(REPEATS):  # in turns, so that all meet the same load
        runs["faiss"].append(in_fresh_process(_hnsw, points))
        for strategy in AT_MOST_TIMES_FAISS:
            runs[strategy].append(first_question(points, strategy))
    times = {name: statistics.median(run.seconds for run in runs[name]) for name in runs}
    return [
        row(
            f'the first question, "{strategy}", covertype (recall {runs[strategy][0].recall:.3f}), '
            f"against faiss's neighbours (recall {runs['faiss'][0].recall:.3f})",
            times[strategy],
            times["faiss"],
            "s",
            1 / most,
        )
        for strategy, most in AT_MOST_TIMES_FAISS.items()
    ]
