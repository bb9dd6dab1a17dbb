"""`tell` + `ask` and `undo` + `ask` through a Learner, against LAClassifier in plain SciPy."""

import math
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

import laal_widgets as lw
from benchmarks.speed.measuring import (
    Row,
    answer_seconds,
    answers_of,
    has_set,
    median_seconds,
    real_set,
    row,
)
from laal_widgets.arrays import Floats, Ints, Matrix, Sparse
from laal_widgets.graph.space import Space
from laal_widgets.learner.learner import run_of


class PlainSciPy:
    """2t sparse products and one reweighting. What doesn't depend on the answers is done once."""

    def __init__(self, weights: Sparse) -> None:
        self.weights, self.n = weights, weights.shape[0]
        self.heads = np.repeat(np.arange(self.n), np.diff(weights.indptr))
        self.kernel = self._normalised(weights.data)

    def classify(self, rows: Ints, signs: Floats) -> Floats:
        """`signs` has a row of ±1 for each answer, or a single ±1 in the paper's binary form."""
        first = self._diffuse(self.kernel, rows, signs)
        squares = np.zeros(self.weights.nnz)
        for column in first.reshape(self.n, -1).T.copy():
            squares = np.maximum(squares, (column[self.heads] - column[self.weights.indices]) ** 2)
        return self._diffuse(self._normalised(self.weights.data * np.exp(-squares)), rows, signs)

    def _normalised(self, values: Floats) -> Sparse:
        values = values / np.bincount(self.heads, values)[self.heads]
        parts = values, self.weights.indices, self.weights.indptr
        return sparse.csr_array(parts, shape=self.weights.shape)

    def _diffuse(self, kernel: Sparse, rows: Ints, signs: Floats) -> Floats:
        values = np.zeros((self.n, *signs.shape[1:]))
        values[rows] = signs
        for _ in range(round(math.log(self.n))):
            values = kernel @ values
            values[rows] = signs
        return values


def against_plain(
    name: str, learner: lw.Learner, truth: Ints, target: float | None, count: int = 100
) -> list[Row]:
    """`learner` has no answers yet, and its classes are the numbers in `truth`."""
    space: Space = run_of(learner).task.space
    ours = answer_seconds(learner, truth, count)
    rows, labels = answers_of(learner)
    signs = np.where(labels[:, None] == np.array(learner.classes), 1.0, -1.0)
    plain = PlainSciPy(space.weights())
    np.testing.assert_allclose(plain.classify(rows, signs), learner.hypothesis, atol=1e-9)
    baseline = median_seconds(partial(plain.classify, rows, signs), 3)
    undo = median_seconds(lambda: (learner.undo(), learner.ask()), count // 5)
    lines = [
        row(f"an answer, {name}", 1e3 * ours, 1e3 * baseline, "ms", target),
        row(f"an undo, {name}", 1e3 * undo, 1e3 * baseline, "ms", target),
    ]
    if signs.shape[1] == 2:
        lean = median_seconds(partial(plain.classify, rows, signs[:, 0]), 3)
        lines.append(row(f"an answer, {name}, one-column baseline", 1e3 * ours, 1e3 * lean, "ms"))
    return lines


def _on(name: str, features: Matrix, truth: Ints, target: float | None) -> list[Row]:
    metric = "cosine" if sparse.issparse(features) else "euclidean"
    learner = lw.Learner(features, truth=truth, metric=metric)  # type: ignore[arg-type]
    return against_plain(name, learner, truth, target)


def measure(folder: Path | None) -> list[Row]:
    lines = _on("XOR 560,000", *lw.datasets.xor(560_000), 100)
    for name, target in {"magic": 2, "covertype": 2, "banking77": None}.items():
        if folder and has_set(name, folder):
            features, truth = real_set(name, folder)
            title = f"{name} ({len(truth):,} rows, {truth.max() + 1} classes)"
            lines += _on(title, features, truth, target)
    return lines
