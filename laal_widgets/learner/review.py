"""Help in judging answers: which look wrong, and which answered rows resemble a given one."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Ints
from laal_widgets.graph.metrics import PAIRWISE, Distances, as_points, unit_rows
from laal_widgets.graph.space import Space
from laal_widgets.strategies.laal import LAAL, diffusion
from laal_widgets.strategies.protocol import Problem

FOLDS = 10
# Diffusing for longer than LAAL does lets far-apart answers weigh in, and ranks mistakes higher.
STEPS_PER_T = 3


class Doubt(NamedTuple):
    row: int
    suggested: int
    """The number of the class that the other answers favour."""
    disagreement: float
    """By how much they favour it over the given class, from 0 to 1."""


def doubtful_answers(problem: Problem) -> list[Doubt]:
    """Hold out each tenth of the answers in turn, and diffuse the rest to them.

    A class's only answer is never listed: nothing could have agreed with it.
    """
    space, method = problem.space, LAAL()
    transition, marks = diffusion.kernel(method.weights(space)), problem.one_hot()
    folds = np.empty(len(problem.rows), dtype=int)
    folds[np.argsort(problem.labels, kind="stable")] = np.arange(len(folds)) % FOLDS
    supported = np.bincount(problem.labels)[problem.labels] > 1
    doubts, steps = [], STEPS_PER_T * method.steps(space)
    for fold in np.unique(folds):
        held, start = folds == fold, marks.copy()
        start[problem.rows[held]] = 0
        mass = diffusion.diffuse(transition, start, problem.rows[~held], steps)
        judged = held & supported
        for row, given in zip(problem.rows[judged], problem.labels[judged], strict=True):
            lead = mass[row].max() - mass[row, given]
            if lead > 0:
                doubts.append(Doubt(int(row), int(mass[row].argmax()), float(lead)))
    return sorted(doubts, key=lambda doubt: -doubt.disagreement)


def nearest_answered(space: Space, answered: Ints, row: int, count: int) -> list[int]:
    """The answered rows closest to `row` in the data's space, nearest first."""
    others = answered[answered != row]
    if space.metric in PAIRWISE and len(others):
        points = as_points(space.features[np.append(others, row)], space.metric)
        listed = Distances(points[:-1], space.metric).nearest(points[[-1]], count)[0]
        return [int(other) for other in others[listed[listed >= 0]]]
    points = space.features[np.append(others, row)]
    if space.metric == "cosine":
        points = unit_rows(points)[0]
    target = points[[-1]].toarray()[0] if sparse.issparse(points) else points[-1]
    products = points[:-1] @ target
    if space.metric == "cosine":
        others, distances = others[products > 0], -products[products > 0]
    elif sparse.issparse(points):
        distances = (points[:-1] * points[:-1]).sum(axis=1) - 2 * products
    else:
        distances = ((points[:-1] - target) ** 2).sum(axis=1)
    return [int(other) for other in others[np.argsort(distances, kind="stable")[:count]]]
