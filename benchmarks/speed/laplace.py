"""`tell` + `ask` against one fit of GraphLearning's Laplace learner, on its own kNN graph."""

from pathlib import Path

import laal_widgets as lw
from benchmarks.speed.measuring import (
    Row,
    answer_seconds,
    answers_of,
    in_fresh_process,
    median_seconds,
    row,
)


def _against_laplace(n: int, fits: int) -> Row:
    points, truth = lw.datasets.xor(n)
    learner = lw.Learner(points, truth=truth)
    ours = answer_seconds(learner, truth)

    import graphlearning

    model = graphlearning.ssl.laplace(graphlearning.weightmatrix.knn(points, 10))
    rows, labels = answers_of(learner)
    baseline = median_seconds(lambda: model.fit(rows, labels), fits)
    return row(f"an answer against a Laplace fit, XOR {n:,}", 1e3 * ours, 1e3 * baseline, "ms", 50)


def measure(folder: Path | None) -> list[Row]:
    return [in_fresh_process(_against_laplace, *size) for size in ((6400, 9), (100_000, 1))]
