"""One AMS answer (the descent on σ, then the query) against the paper written densely.

Alone: python -m benchmarks.speed --only ams
"""

import math
import statistics
import tracemalloc
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.special import expit

import laal_widgets as lw
from benchmarks.speed import ams_release
from benchmarks.speed.measuring import Row, answer, row, seconds
from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.ams.descent import descend
from laal_widgets.strategies.ams.ladder import RUNGS
from laal_widgets.strategies.ams.objectives import Point

ROWS, LARGE_ROWS = 2000, 50_000
WARM_UP, TIMED, TIMED_DENSE = 20, 30, 5
ALPHA = 0.99
PROMPT_SECONDS = 0.2


class DenseAMS:
    """The paper on its n × n graph, written with care for speed.

    It has our warm start, bounds and line search, computes distances once, factorises once for
    each σ, forms only B's diagonal, and is kept clear of slow subnormal numbers.
    """

    def __init__(self, points: Floats, traces: dict[str, float]) -> None:
        self.squares = cdist(points, points, "sqeuclidean")
        self.rungs = np.log(np.geomspace(traces["sigma_low"], traces["sigma_high"], len(RUNGS)))
        self.log_sigma = math.log(traces["sigma_published"])

    def answer(self, y: Floats) -> int:
        graph = lru_cache(maxsize=2)(self._graph)

        def objective(log_sigma: float) -> Point:  # Eq. 4 and 5
            factor, slope = graph(log_sigma)
            u = linalg.cho_solve(factor, y, check_finite=False)
            return Point(y @ y - (1 - ALPHA) * y @ u, -ALPHA * (1 - ALPHA) * u @ slope @ u)

        self.log_sigma = descend(objective, self.log_sigma, self.rungs)[-1]
        factor, slope = graph(self.log_sigma)
        inverse = linalg.cho_solve(factor, np.eye(len(y)), check_finite=False)
        f, half = (1 - ALPHA) * inverse @ y, inverse @ slope
        by, b_kk = -ALPHA * half @ f, -ALPHA * (1 - ALPHA) * np.einsum("ij,ji->i", half, inverse)
        gains = expit(f) * np.abs(b_kk + 2 * by) + expit(-f) * np.abs(b_kk - 2 * by)  # Eq. 14
        return int(np.argmax(np.where(y == 0, gains, -1)))

    def _graph(self, log_sigma: float) -> tuple[Any, Floats]:
        """The factor of I − αS, and Eq. 6–8."""
        lengths = self.squares * math.exp(-2 * log_sigma)
        weights = np.exp(np.maximum(lengths / -2, -200))
        np.fill_diagonal(weights, 0)
        degrees = weights.sum(axis=1)
        means = np.einsum("ij,ij->i", weights, lengths) / degrees / 2
        smoother = weights * np.outer(degrees**-0.5, degrees**-0.5)
        factor = linalg.cho_factor(np.eye(len(degrees)) - ALPHA * smoother, check_finite=False)
        return factor, smoother * (lengths - means[:, None] - means)


def answer_times(learner: lw.Learner, truth: Ints, count: int) -> list[float]:
    return [seconds(partial(answer, learner, truth)) for _ in range(count)]


def against_dense(name: str, points: Floats, truth: Ints) -> list[Row]:
    """The mean time, so that the answers at which σ moves far are counted too."""
    learners = {strategy: lw.Learner(points, strategy=strategy) for strategy in ("ams", "ams-loo")}
    ours = {
        strategy: statistics.mean(answer_times(learner, truth, WARM_UP + TIMED)[WARM_UP:])
        for strategy, learner in learners.items()
    }
    history = learners["ams"].history
    dense, y, times = DenseAMS(points, dict(history.iloc[WARM_UP])), np.zeros(len(truth)), []
    for step, asked in enumerate(history["row"][: WARM_UP + TIMED_DENSE]):
        y[asked] = 2 * truth[asked] - 1
        if step >= WARM_UP - 1:
            times.append(seconds(partial(dense.answer, y)))
    baseline = statistics.mean(times[1:])  # the first only settles its σ
    return [
        row(f'an "{strategy}" answer, {name}', taken, baseline, "s", 20)
        for strategy, taken in ours.items()
    ]


def on_the_demo() -> Row:
    points, truth = lw.datasets.xor()
    times = answer_times(lw.Learner(points, strategy="ams-loo"), truth, WARM_UP + TIMED)
    what = f'an "ams-loo" answer, XOR {len(truth):,}, against what still feels prompt'
    return row(what, statistics.mean(times[WARM_UP:]), PROMPT_SECONDS, "s", 1)


def at_scale() -> Row:
    """tracemalloc sees NumPy's arrays, where an n × n matrix would be, but not SuperLU's own."""
    points, truth = lw.datasets.xor(LARGE_ROWS)
    tracemalloc.start()
    answer_times(lw.Learner(points, strategy="ams-loo"), truth, 10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    what = f"AMS's arrays over 10 answers, XOR {LARGE_ROWS:,}, against one n × n matrix"
    return row(what, peak / 1e6, LARGE_ROWS**2 * 8 / 1e6, "MB", 1)


def measure() -> list[Row]:
    return [
        *against_dense(f"XOR {ROWS:,}", *lw.datasets.xor(ROWS)),
        *against_dense(f"{ROWS:,} × 18", *lw.datasets.xor(ROWS, cells=2, dimensions=18)),
        *ams_release.measure(),
        on_the_demo(),
        at_scale(),
    ]
