"""From the answers to each row's class scores, and the doubt about them."""

import math
from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies import diffusion
from laal_widgets.strategies.auto.models import models_of
from laal_widgets.strategies.auto.process import Process
from laal_widgets.strategies.auto.trust import Trust, learn_trust
from laal_widgets.strategies.protocol import Problem

# The process holds a number for each answer and row: at most 1.2 GB.
MOST_ENTRIES = 300_000_000
MOST_ANSWERS = 4096
# Queries crowd the boundaries, so the answers misstate the classes' sizes. This evens them a bit.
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


def checkpoints(answers: int) -> tuple[int, int]:
    """The counts of answers at which trust was last learned, and will next be.

    New trust means a new process, which costs more as the answers grow, so it comes more rarely.
    """
    last, following = 0, 1
    while following <= answers:
        last, following = following, math.ceil(following * (1.15 if following < 128 else 1.5))
    return last, following


def infer(problem: Problem) -> Posterior:
    settled, following = checkpoints(len(problem.rows))
    # Known labels often come sorted by class, and only the first of them may be used.
    order = np.r_[np.random.default_rng(0).permutation(settled), settled : len(problem.rows)]
    rows, labels = problem.rows[order], problem.labels[order]
    capacity = min(following, MOST_ANSWERS, MOST_ENTRIES // problem.space.n)

    key = (rows[:settled].tolist(), labels[:settled].tolist())
    if problem.scratch.get("auto", [None])[0] != key:
        problem.scratch.pop("auto", None)
        trust = learn_trust(models_of(problem.space), rows[:settled], labels[:settled])
        process = Process(trust.kernel, trust.noise, min(settled, capacity), capacity)
        problem.scratch["auto"] = key, trust, process
    _, trust, process = problem.scratch["auto"]

    classes = np.unique(labels)
    targets = (labels[:, None] == classes).astype(np.float32) - 1 / max(1, len(classes))
    process.condition(rows[:capacity])
    whitened = process.whiten(targets[:capacity])
    means = whitened.T @ process.basis
    means -= BALANCE * means.mean(axis=1, keepdims=True)
    if len(rows) > capacity:
        means += _spread_residuals(problem, rows, targets - means[:, rows].T).T
    variance = process.variance()
    freedom = len(whitened) * (len(classes) - 1)
    amplitude = float(np.square(whitened).sum()) / freedom if freedom > 0 else 1.0
    return Posterior(process, trust, classes, means, variance, np.sqrt(2 * amplitude * variance))


def _spread_residuals(problem: Problem, rows: Ints, residuals: Floats) -> Floats:
    """Answers beyond the process's capacity still correct their neighbourhood in the graph."""
    start = np.zeros((problem.space.n, residuals.shape[1]), dtype=np.float32)
    start[rows] = residuals
    transition = diffusion.kernel(problem.space.weights()).astype(np.float32)
    return diffusion.diffuse(transition, start, rows, 3)
