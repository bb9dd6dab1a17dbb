"""From the answers to each row's class scores, and the doubt about them."""

import math
from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto.calibration import gap_scale
from laal_widgets.strategies.auto.columns import columns_of
from laal_widgets.strategies.auto.forest import Forest
from laal_widgets.strategies.auto.process import Process
from laal_widgets.strategies.auto.trust import TRUST_ANSWERS, Trust, centred, learn_trust
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.protocol import Problem

# The process holds a number for each answer and row: at most 1.2 GB.
MOST_ENTRIES = 300_000_000
MOST_ANSWERS = 4096
FOREST_GROWTH = 1.08
BALANCE = 0.4


class Posterior(NamedTuple):
    process: Process
    trust: Trust
    forest: Forest | None
    """None while trees have no trust."""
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
        trust = learn_trust(problem.space, rows[:checkpoint], labels[:checkpoint], problem.seed)
        room = min(capacity, 2 * checkpoint + 1) if 2 * checkpoint < TRUST_ANSWERS else capacity
        problem.scratch["auto"] = key, trust, Process(trust.kernel, trust.noise, room)
    _, trust, process = problem.scratch["auto"]

    classes = np.unique(labels)
    targets = centred(labels)
    fit = process.fit(rows[:capacity], targets[:capacity])
    means, forest = fit.means, None
    if (share := trust.families["trees"]) and (columns := columns_of(problem.space)):
        forest, leaves = _forest(problem, columns.values, rows, labels)
        by_trees = forest.means(leaves, forest.votes(leaves[rows], targets))
        means = (1 - share) * means + share * by_trees.T
    means = _evened(means)
    if len(rows) > capacity:
        means = means + _spread_residuals(problem, rows, targets - means[:, rows].T).T
    spread = gap_scale(targets[:capacity], fit.surprises, fit.deviations) * np.sqrt(fit.variance)
    return Posterior(process, trust, forest, classes, means, fit.variance, spread)


def _forest(problem: Problem, values: Floats, rows: Ints, labels: Ints) -> tuple[Forest, Ints]:
    """With the leaves of all rows. The number of answers alone decides which it was grown on."""
    grown = following = 1
    while following <= len(rows):
        grown, following = following, max(following + 3, math.ceil(following * FOREST_GROWTH))
    key = rows[:grown].tobytes(), labels[:grown].tobytes()
    if problem.scratch.get("auto forest", [None])[0] != key:
        forest = Forest(values[rows[:grown]], centred(labels[:grown]), problem.seed)
        problem.scratch["auto forest"] = key, forest, forest.leaves(values)
    _, forest, leaves = problem.scratch["auto forest"]
    return forest, leaves


def _evened(means: Floats) -> Floats:
    """Answers from the boundary of two classes say little of their sizes, so even these a bit.

    That costs accuracy where one class has nearly all rows, or where there are more classes.
    """
    if len(means) != 2:
        return means
    lean = means.mean(axis=1, keepdims=True)
    skew = abs(lean[0, 0]) / (np.abs(means[0]).mean() or 1)
    return np.asarray(means - BALANCE * (1 - skew**2) * lean)


def _spread_residuals(problem: Problem, rows: Ints, residuals: Floats) -> Floats:
    """Answers beyond the process's capacity still correct their neighbourhood in the graph."""
    start = np.zeros((problem.space.n, residuals.shape[1]), dtype=np.float32)
    start[rows] = residuals
    transition = diffusion.kernel(problem.space.weights()).astype(np.float32)
    return diffusion.diffuse(transition, start, rows, 3)
