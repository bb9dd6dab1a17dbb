"""What the other rows' labels say of each row, and how many labels are mere noise.

The labels may be guesses or answers. A label is taken to be drawn from the consensus, except that
a share of all labels, the *noise*, is drawn at random. Both are fitted to the labels themselves.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.protocol import Belief, Problem, Strategy, checked_belief

DIFFUSION_FOLDS, DIFFUSION_STEPS = 10, 6
CLASSIFIER_FOLDS = 5
# A model that gives a class less than this is no surer for it.
FLOOR = 0.03
# The prior's mean and deviation for the noise's log-odds, and for the sum of the weights.
NOISE_PRIOR, WEIGHT_PRIOR = (-2.5, 1.5), (1.5, 3.0)
MOST_FITTED = 3000


class Consensus(NamedTuple):
    chances: Floats
    """(rows, classes): each class's probability, without the row's own label."""
    noise: float

    def given(self, marks: Floats) -> Floats:
        """The probabilities once each row's own label counts too: one-hot, soft, or all zero."""
        meant = (1 - self.noise) * (self.chances * (marks == marks.max(axis=1)[:, None])).max(1)
        is_meant = (meant / (meant + self.noise / marks.shape[1]) * marks.any(axis=1))[:, None]
        return np.asarray(is_meant * marks + (1 - is_meant) * self.chances, dtype=np.float32)

    def coherence(self, labels: Ints) -> float:
        """The share of the commonest label's errors that the consensus avoids, noise aside."""
        known = labels[labels >= 0]
        right = (self.chances[labels >= 0].argmax(axis=1) == known).mean()
        by_chance = np.bincount(known).max() / len(known)
        room = (1 - by_chance) * (1 - min(self.noise, 0.5))
        return float(np.clip((right - by_chance) / room, 0, 1)) if room else 1.0


def pooled(opinions: list[Floats], labels: Ints) -> Consensus:
    """A weighted product of `opinions`, each (rows, classes), fitted to the rows with a label."""
    logs = np.log(np.array(opinions, dtype=np.float32) + np.float32(FLOOR))
    count, _, classes = logs.shape
    known = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))[:MOST_FITTED]
    seen, own = logs[:, known].astype(float), (np.arange(len(known)), labels[known])
    prior, deviations = np.array([NOISE_PRIOR, *[np.divide(WEIGHT_PRIOR, count)] * count]).T

    def loss(point: Floats) -> tuple[float, Floats]:
        noise, chances = expit(point[0]), softmax(np.tensordot(point[1:], seen, 1), axis=1)
        meant = (1 - noise) * chances[own]
        likelihoods = meant + noise / classes
        is_meant = meant / likelihoods
        chances[own] -= 1
        by_weight = np.tensordot(seen, chances * is_meant[:, None], 2)
        slopes = np.array([(noise - 1 + is_meant).sum(), *by_weight])
        moves = (point - prior) / deviations
        return float(moves @ moves / 2 - np.log(likelihoods).sum()), slopes + moves / deviations

    bounds = [(-8, 8), *[(0, 12)] * count]
    best = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    chances = softmax(np.tensordot(best[1:].astype(np.float32), logs, 1), axis=1)
    return Consensus(chances, float(expit(best[0])))


def by_diffusion(problem: Problem, wanted: Ints) -> Floats:
    """Each class's share of the labels that diffuse to a row from outside its own fold."""
    space = problem.space
    transition = diffusion.kernel(space.weights()).astype(np.float32)
    marks = problem.one_hot().astype(np.float32)
    folds = np.random.default_rng(0).permutation(space.n) % DIFFUSION_FOLDS
    mass = np.full_like(marks, 1e-20)
    for fold in np.unique(folds[wanted]):
        is_held = folds == fold
        values = marks * ~is_held[:, None]
        for _ in range(DIFFUSION_STEPS):
            values = transition @ values
            mass[is_held] += values[is_held]
    return np.asarray(mass[wanted] / mass[wanted].sum(axis=1, keepdims=True))


def by_shortcut(strategy: Strategy, problem: Problem, wanted: Ints) -> list[Floats]:
    """From a strategy that can leave each row out by itself, through its method `held_out`."""
    method = getattr(strategy, "held_out", None)
    return list(method(problem, wanted)) if method and problem.known_classes > 1 else []


def by_folds(strategy: Strategy, problem: Problem) -> Floats:
    """What any strategy makes of each answered row, when a fifth of the answers is held out."""
    folds = folds_of(problem.labels, CLASSIFIER_FOLDS)
    shares = np.empty((len(folds), problem.n_classes), dtype=np.float32)
    for fold in np.unique(folds):
        rest = with_answers(replace(problem, scratch={}), folds != fold)
        belief = checked_belief(strategy.classify(rest), rest)
        shares[folds == fold] = shares_of(belief, problem.rows[folds == fold])
    return shares


def folds_of(labels: Ints, count: int) -> Ints:
    """A fold for each label, with every class spread evenly over them."""
    folds = np.empty(len(labels), dtype=int)
    folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % count
    return folds


def with_answers(problem: Problem, kept: Ints | Bools | slice) -> Problem:
    """The problem with only some of its answers, and no memory of the others."""
    rows, candidates = problem.rows[kept], np.ones(problem.space.n, dtype=bool)
    candidates[rows] = False
    labels = problem.labels[kept]
    return replace(problem, rows=rows, labels=labels, candidates=candidates, previous={})


def shares_of(belief: Belief, rows: Ints | slice = slice(None)) -> Floats:
    """Each class's part of a row's evidence. All are equal where there is none."""
    mass = np.fmax(belief.scores[rows] + belief.evidence[rows, None], 0)  # NaN becomes 0
    mass[~(mass.any(axis=1) & belief.reached[rows])] = 1
    return np.asarray(mass / mass.sum(axis=1, keepdims=True), dtype=np.float32)
