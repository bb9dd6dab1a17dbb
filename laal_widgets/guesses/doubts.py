"""The answers that the others contradict, by the learner's own classifier and by diffusion."""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.guesses.consensus import (
    DIFFUSION_FOLDS,
    by_diffusion,
    by_folds,
    by_shortcut,
    folds_of,
    pooled,
)
from laal_widgets.guesses.guided import Guided
from laal_widgets.strategies.laal import LAAL, diffusion
from laal_widgets.strategies.protocol import Problem, Strategy

# Diffusing for longer than LAAL does lets far-apart answers weigh in, and ranks mistakes higher.
STEPS_PER_T = 3


class Doubt(NamedTuple):
    row: int
    suggested: int
    """The number of the class that the other answers favour."""
    disagreement: float
    """From 0 to 1."""


Judge = Callable[[Strategy, Problem], list[Doubt]]


def mistakes(strategy: Strategy, problem: Problem) -> list[Doubt]:
    """The most doubtful first. A class's only answer is never listed: nothing could agree."""
    is_laal = isinstance(strategy, LAAL) and type(strategy).classify is LAAL.classify
    return _by_laal(cast(LAAL, strategy), problem) if is_laal else slips(strategy, problem)


def slips(strategy: Strategy, problem: Problem) -> list[Doubt]:
    """Here the disagreement is the chance that the answer is wrong."""
    if problem.known_classes < 2:
        return []
    rows, labels = problem.rows, problem.labels
    consensus = pooled([by_diffusion(problem, rows), *_held_out(strategy, problem)], labels)
    own = np.arange(len(rows)), labels
    wrong = 1 - consensus.given(problem.one_hot()[rows])[own]
    is_outvoted = consensus.chances.max(axis=1) > 1.001 * consensus.chances[own]
    listed = np.flatnonzero(is_outvoted & (np.bincount(labels)[labels] > 1))
    return [
        Doubt(int(rows[place]), int(consensus.chances[place].argmax()), float(wrong[place]))
        for place in listed[np.argsort(-wrong[listed], kind="stable")]
    ]


def _by_laal(method: LAAL, problem: Problem) -> list[Doubt]:
    """Hold out each tenth of the answers, and see by how much the rest favour another class."""
    transition, marks = diffusion.kernel(method.weights(problem.space)), problem.one_hot()
    folds = folds_of(problem.labels, DIFFUSION_FOLDS)
    supported = np.bincount(problem.labels)[problem.labels] > 1
    doubts, steps = [], STEPS_PER_T * method.steps(problem.space)
    for fold in np.unique(folds):
        held, start = folds == fold, marks.copy()
        start[problem.rows[held]] = 0
        mass = diffusion.diffuse(transition, start, problem.rows[~held], steps)
        judged = held & supported
        for row, given in zip(problem.rows[judged], problem.labels[judged], strict=True):
            if (lead := mass[row].max() - mass[row, given]) > 0:
                doubts.append(Doubt(int(row), int(mass[row].argmax()), float(lead)))
    return sorted(doubts, key=lambda doubt: -doubt.disagreement)


def _held_out(strategy: Strategy, problem: Problem) -> list[Floats]:
    if isinstance(strategy, Guided):
        return [strategy.by_guesses(problem), *_held_out(strategy.strategy, problem)]
    return by_shortcut(strategy, problem, problem.rows) or [by_folds(strategy, problem)]
