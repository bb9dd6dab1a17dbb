"""From the answers to each row's class scores, and the doubt about them."""

import math
from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto.calibration import gap_scale
from laal_widgets.strategies.auto.models import models_of
from laal_widgets.strategies.auto.process import Process
from laal_widgets.strategies.auto.trust import TRUST_ANSWERS, Trust, learn_trust
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.protocol import Problem

# The process holds a number for each answer and row: at most 1.2 GB.
MOST_ENTRIES = 300_000_000
MOST_ANSWERS = 4096
# Answers from the boundary of two classes say little of their sizes, so these are evened a bit.
# With more classes the sizes are seldom alike, and evening them costs accuracy.
BALANCE = 0.3


class Posterior(NamedTuple):
    process: Process
    trust: Trust
    classes: Ints
    """The classes that have an answer."""
    means: Floats
    """(classes, n) estimates of the one-hot label."""
    variance: Floats
    spread: Floats
    """The standard deviation of the gap between two of a row's `means`."""


def last_checkpoint(answers: int, capacity: int) -> int:
    """The number of answers at which trust was last learned.

    New trust means a new process, at a cost that grows with the answers. So it comes ever more
    rarely, and past `TRUST_ANSWERS` only when the process is full and needs a new sample of them.
    """
    last, following = 0, 1
    while following <= answers:
        if not TRUST_ANSWERS < following <= capacity:
            last = following
        following = math.ceil(following * (1.15 if following < 128 else 1.5))
    return last


def infer(problem: Problem) -> Posterior:
    capacity = min(problem.space.n, MOST_ANSWERS, MOST_ENTRIES // problem.space.n)
    checkpoint = last_checkpoint(len(problem.rows), capacity)
    order = np.arange(len(problem.rows))
    if len(order) > capacity:  # only the first will fit, and known labels often come sorted
        checkpoint = max(checkpoint, capacity)
        order[:checkpoint] = np.random.default_rng(0).permutation(checkpoint)
    rows, labels = problem.rows[order], problem.labels[order]

    key = (rows[:checkpoint].tolist(), labels[:checkpoint].tolist())
    if problem.scratch.get("auto", [None])[0] != key:
        problem.scratch.pop("auto", None)
        trust = learn_trust(models_of(problem.space), rows[:checkpoint], labels[:checkpoint])
        room = min(capacity, 2 * checkpoint + 1) if 2 * checkpoint < TRUST_ANSWERS else capacity
        problem.scratch["auto"] = key, trust, Process(trust.kernel, trust.noise, room)
    _, trust, process = problem.scratch["auto"]

    classes = np.unique(labels)
    targets = (labels[:, None] == classes).astype(np.float32) - 1 / max(1, len(classes))
    fit = process.fit(rows[:capacity], targets[:capacity])
    balance = BALANCE if len(classes) == 2 else 0
    means = fit.means - balance * fit.means.mean(axis=1, keepdims=True)
    if len(rows) > capacity:
        means += _spread_residuals(problem, rows, targets - means[:, rows].T).T
    spread = gap_scale(targets[:capacity], fit.surprises, fit.deviations) * np.sqrt(fit.variance)
    return Posterior(process, trust, classes, means, fit.variance, spread)


def _spread_residuals(problem: Problem, rows: Ints, residuals: Floats) -> Floats:
    """Answers beyond the process's capacity still correct their neighbourhood in the graph."""
    start = np.zeros((problem.space.n, residuals.shape[1]), dtype=np.float32)
    start[rows] = residuals
    transition = diffusion.kernel(problem.space.weights()).astype(np.float32)
    return diffusion.diffuse(transition, start, rows, 3)
