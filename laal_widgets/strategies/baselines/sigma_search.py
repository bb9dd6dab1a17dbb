"""The AMS paper's other ways to choose σ. All share AMS's graph, classifier and bounds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import entr

from laal_widgets.arrays import Floats
from laal_widgets.checks import require_choice
from laal_widgets.strategies.ams import AMS, objectives
from laal_widgets.strategies.ams.fit import fitted_answers, ladder_of, spread_answers
from laal_widgets.strategies.ams.ladder import RUNGS, Ladder
from laal_widgets.strategies.baselines.rules import at_random, least_certain
from laal_widgets.strategies.protocol import Belief, Problem, Query

PAPER = AMS()
# Every second rung, from 0.29 s₀ outwards: the first of equally good ones wins.
GRID = sorted(range(0, len(RUNGS), 2), key=lambda rung: abs(rung - 8))
ENTROPY_SMOOTHING = 0.01
LABEL_NOISE = 0.01


@dataclass(frozen=True)
class SIC:
    """Simple Iterative Combination: AMS's descent on Q, with "traditional active learning".

    The paper doesn't say which; this asks the row of least |f|.
    """

    def classify(self, problem: Problem) -> Belief:
        return PAPER.classify(problem)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        return least_certain(problem, belief, belief.scores, "Its score is the closest to zero.")


@dataclass(frozen=True)
class LLGC:
    """Zhou et al.'s classifier with random queries, and σ the best of 11 by some criterion.

    The paper cites the criteria without giving them, and the originals descend on one σ for each
    feature. Here one σ is searched on a grid from 0.05 s₀ to 4 s₀.

    Args:
        criterion: "errors" counts leave-one-out mistakes: the paper's "tuned by grid search".
            "entropy" is MinEnt, "leave-one-out" is LOO and "evidence" is LEM; the function of
            each name says what it measures.
    """

    criterion: Literal["errors", "entropy", "leave-one-out", "evidence"] = "errors"

    def __post_init__(self) -> None:
        require_choice("criterion", self.criterion, tuple(CRITERIA))

    def classify(self, problem: Problem) -> Belief:
        ladder, criterion = ladder_of(problem, PAPER.graph, PAPER.k, PAPER.alpha), self.criterion
        best = GRID[0]
        if problem.known_classes > 1:
            best = min(GRID, key=lambda rung: CRITERIA[criterion](ladder, rung, problem))
        model = ladder.rung_model(best)
        return Belief.from_mass(spread_answers(model, problem), traces={"sigma": model.sigma})

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        return at_random(problem, belief)


def errors(ladder: Ladder, rung: int, problem: Problem) -> float:
    """How many answers the others get wrong or fail to reach. Lone answers don't count."""
    rows, labels = fitted_answers(problem)
    truth = objectives.memberships(labels)
    mass = (ladder.coupling(rung, rows).values * (1 - np.eye(len(rows)))) @ truth
    wrong = (mass * truth).max(axis=1) <= (mass * (1 - truth)).max(axis=1)
    return float(wrong[truth @ truth.sum(axis=0) > 1].sum())


def entropy(ladder: Ladder, rung: int, problem: Problem) -> float:
    """Zhu's MinEnt: the total entropy of the unanswered rows' class shares.

    Alone it would be least as σ → 0, where each row copies its nearest answer. So every row also
    gets, split evenly among the classes, 1 % of the label that an even spread would bring it.
    """
    mass = spread_answers(ladder.rung_model(rung), problem)[:, np.unique(problem.labels)]
    mass += ENTROPY_SMOOTHING * len(problem.rows) / mass.size
    shares: Floats = np.delete(mass / mass.sum(axis=1, keepdims=True), problem.rows, axis=0)
    return float(entr(shares).sum())


def leave_one_out(ladder: Ladder, rung: int, problem: Problem) -> float:
    """After Zhang and Lee's LOO: the squared error of each answer predicted by the others.

    It is the repaired AMS's score without its prior.
    """
    rows, labels = fitted_answers(problem)
    return objectives.brier(ladder.coupling(rung, rows), labels).value


def evidence(ladder: Ladder, rung: int, problem: Problem) -> float:
    """After Kapoor et al.'s LEM: −2 ln p(answers) under the prior N(0, c (I − αS)⁻¹).

    The ±1 answers are taken as Gaussian observations, with noise at 1 % of the prior's mean
    variance, in place of the original's expectation propagation. The scale c is at its best.
    """
    rows, labels = fitted_answers(problem)
    y = objectives.one_against_all(objectives.memberships(labels))
    prior = ladder.coupling(rung, rows).values
    covariance = prior + LABEL_NOISE * prior.diagonal().mean() * np.eye(len(rows))
    scale = (y * np.linalg.solve(covariance, y)).mean()
    return float(y.size * np.log(scale) + y.shape[1] * np.linalg.slogdet(covariance)[1])


CRITERIA = {
    "errors": errors,
    "entropy": entropy,
    "leave-one-out": leave_one_out,
    "evidence": evidence,
}
