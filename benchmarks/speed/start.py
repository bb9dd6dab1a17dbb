"""From a table to the first question, against the time that faiss takes for the neighbours."""

import os
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

import laal_widgets as lw
from benchmarks.speed.measuring import (
    Row,
    has_set,
    in_fresh_process,
    real_set,
    recall,
    row,
    seconds,
)
from laal_widgets.arrays import Floats
from laal_widgets.graph.space import DEFAULT_K, Space
from laal_widgets.learner.learner import engine_of

AT_MOST_TIMES_FAISS = {"laal": 1.5, "auto": 3}
REPEATS = 3


class Start(NamedTuple):
    seconds: float
    cpu_seconds: float
    recall: float
    next_seconds: float = 0.0
    """From the first answer to the second question."""


def first_question(data: Any, strategy: str = "laal") -> Start:
    """In a new process, as on a new installation: numba has compiled nothing either."""
    with (
        tempfile.TemporaryDirectory() as kernels,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=kernels),
    ):
        return in_fresh_process(_first_question, data, strategy)


def _first_question(data: Any, strategy: str) -> Start:
    started = _clocks()
    learner = lw.Learner(data, strategy=strategy)
    query = learner.ask()
    wall, cpu = _clocks() - started
    assert query is not None
    learner.tell(query.row, "any")
    following = seconds(learner.ask)
    return Start(wall, cpu, recall(engine_of(learner).task.space), following)


def _clocks() -> Floats:
    return np.array([time.perf_counter(), time.process_time()])


def compared(what: str, ours: list[Start], baseline: list[Start], most: float) -> list[Row]:
    """Medians by the clock, and in CPU time, which other work on the machine disturbs less."""
    mine, theirs = (Start(*np.median(runs, axis=0).tolist()) for runs in (ours, baseline))
    return [
        row(what, mine.seconds, theirs.seconds, "s", 1 / most),
        row("the same", mine.cpu_seconds, theirs.cpu_seconds, "s of CPU", 1 / most),
        row("the question after that", mine.next_seconds, None, "s"),
    ]


def _hnsw(points: Floats) -> Start:
    import faiss

    single = points.astype(np.float32)
    started = _clocks()
    index = faiss.IndexHNSWFlat(points.shape[1], 16)
    index.hnsw.efConstruction, index.hnsw.efSearch = 40, 32
    index.add(single)
    indices = index.search(single, DEFAULT_K + 1)[1]
    wall, cpu = _clocks() - started
    return Start(wall, cpu, recall(Space(points), indices[:, 1:]))


def measure(folder: Path | None) -> list[Row]:
    if folder is None or not has_set("covertype", folder):
        return []
    points = real_set("covertype", folder)[0]
    runs: dict[str, list[Start]] = {name: [] for name in ("faiss", *AT_MOST_TIMES_FAISS)}
    for _ in range(REPEATS):  # in turns, so that all meet the same load
        runs["faiss"].append(in_fresh_process(_hnsw, points))
        for strategy in AT_MOST_TIMES_FAISS:
            runs[strategy].append(first_question(points, strategy))
    lines = []
    for strategy, most in AT_MOST_TIMES_FAISS.items():
        what = (
            f'the first question, "{strategy}", covertype (recall {runs[strategy][0].recall:.3f}), '
            f"against faiss's neighbours (recall {runs['faiss'][0].recall:.3f})"
        )
        lines += compared(what, runs[strategy], runs["faiss"], most)
    return lines
