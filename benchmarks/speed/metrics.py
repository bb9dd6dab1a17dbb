"""The first question under the metrics that pynndescent serves, with the graph's recall."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import laal_widgets as lw
from benchmarks.speed.measuring import (
    Row,
    has_set,
    in_fresh_process,
    noise_18,
    real_set,
    recall,
    row,
)
from laal_widgets.arrays import Metric
from laal_widgets.learner.learner import engine_of

ROWS = 50_000


def _kinds(folder: Path | None) -> Iterator[tuple[Metric, str, Any]]:
    rng = np.random.default_rng(0)
    yield "correlation", "18 columns of noise", noise_18(ROWS)[0]
    yield "hamming", "18 independent columns of 3 values", rng.integers(3, size=(ROWS, 18))
    if folder and has_set("covertype", folder):
        yield "manhattan", "covertype", real_set("covertype", folder)[0]
    if folder and has_set("banking77", folder):
        texts = pd.read_csv(folder / "banking77.csv.gz")["text"].to_numpy(object)
        first, second = rng.integers(len(texts), size=(2, ROWS))
        yield "jaccard", "the words of two texts", list(texts[first] + " " + texts[second])


def _first_questions(folder: Path | None) -> list[Row]:
    lines = []
    for metric, name, data in _kinds(folder):
        started = sum(os.times()[:4])  # with pynndescent's process
        learner = lw.Learner(data, metric=metric)
        learner.ask()
        taken = sum(os.times()[:4]) - started
        what = f"the first question, {metric}, {name}, {len(data):,} rows"
        found = recall(engine_of(learner).task.space)
        lines.append(row(f"{what} (recall {found:.3f})", taken, None, "s of CPU"))
    return lines


def measure(folder: Path | None) -> list[Row]:
    return in_fresh_process(_first_questions, folder)
