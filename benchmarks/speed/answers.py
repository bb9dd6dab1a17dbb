"""`tell` + `ask` and `undo` + `ask` through a Learner, against LAClassifier in plain SciPy."""

import math
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

import laal_widgets as lw
from benchmarks.speed.measuring import (
    Row,
    Times,
    answer,
    answers_of,
    both_clocks,
    has_set,
    real_set,
    row,
)
from laal_widgets.arrays import Floats, Ints, Matrix, Sparse
from laal_widgets.learner.learner import engine_of

TURN = 5
WARMING_BYTES = 32_000_000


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
    name: str, learner: lw.Learner, truth: Ints, target: float, count: int = 100
) -> list[Row]:
    """Over the second half of `count` answers. The learner's classes are the numbers in `truth`.

    Ours and the baseline take turns, so that both meet the same load on the machine.
    """
    import laal_widgets.strategies.laal.incremental.compiled  # noqa: F401 - not timed

    plain = PlainSciPy(engine_of(learner).task.space.weights())
    # Once a large block has been freed, glibc keeps smaller ones. The baseline gains most by it.
    np.ones(WARMING_BYTES, dtype=np.uint8)
    for _ in range(count // 2):
        answer(learner, truth)
    ours: list[Times] = []
    theirs: list[Times] = []
    for _ in range(count // 2 // TURN):
        ours += [both_clocks(partial(answer, learner, truth)) for _ in range(TURN)]
        rows, labels = answers_of(learner)
        signs = np.where(labels[:, None] == np.array(learner.classes), 1.0, -1.0)
        signs = signs[:, 0] if signs.shape[1] == 2 else signs
        theirs += [both_clocks(partial(plain.classify, rows, signs)) for _ in range(2)][1:]
    scores = plain.classify(rows, signs).reshape(plain.n, -1)
    np.testing.assert_allclose(scores, learner.hypothesis[:, : scores.shape[1]], atol=1e-9)
    undos = [both_clocks(lambda: (learner.undo(), learner.ask())) for _ in range(count // 5)]
    (wall, cpu), (plain_wall, plain_cpu), (undo, _) = (
        1e3 * np.median(times, axis=0) for times in (ours, theirs, undos)
    )
    return [
        row(f"an answer, {name}", wall, plain_wall, "ms", target),
        row(f"an answer's CPU time, {name}", cpu, plain_cpu, "ms"),
        row(f"an undo, {name}", undo, plain_wall, "ms"),
    ]


def _on(name: str, features: Matrix, truth: Ints, target: float) -> list[Row]:
    metric = "cosine" if sparse.issparse(features) else "euclidean"
    learner = lw.Learner(features, truth=truth, metric=metric)  # type: ignore[arg-type]
    return against_plain(name, learner, truth, target)


def measure(folder: Path | None) -> list[Row]:
    lines = _on("XOR 560,000", *lw.datasets.xor(560_000), 100)
    for name in ("magic", "covertype", "banking77"):
        if folder and has_set(name, folder):
            features, truth = real_set(name, folder)
            title = f"{name} ({len(truth):,} rows, {truth.max() + 1} classes)"
            lines += _on(title, features, truth, 1.5)
    return lines
