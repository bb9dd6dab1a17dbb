"""A row's class, from its guess and from the strategy's opinion, weighed by the answers so far.

    score = w₀ · log(cleaned guess × confusion) + Σ wₖ · signₖ,    probability = softmax(score)

The confusion and the weights are fitted to each answer *given* its guess and signs. Those are what
rows are chosen by, so asking the doubtful rows doesn't make the guesses look worse than they are.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.guesses.consensus import FLOOR

# The mean and deviation of each weight before any answer: w₀, the guesses', the strategy's.
PRIORS = {
    "confusion": (1.0, 0.3),
    "consensus": (0.1, 0.12),
    "confidence": (0.9, 0.3),
    "own guess": (0.0, 0.4),
    "strategy": (0.25, 0.35),
    "strategy, near answers": (1.7, 0.9),
    "no answer yet": (0.0, 0.7),
}
MEANS, DEVIATIONS = np.array(list(PRIORS.values())).T
BY_NEIGHBOURS = [name.startswith("strategy") for name in PRIORS]
# The confusion's prior, in answers: for the guessed class, over all classes, and for each class
# that is never guessed, whose rows must be under other names.
RIGHT, WRONG, NEVER_GUESSED = 6.0, 1.5, 3.0
EVALUATIONS = 60


class Guessed(NamedTuple):
    """What the guesses say of some rows."""

    cleaned: Floats
    """(rows, names): what the guess would be without its noise."""
    consensus: Floats
    """(rows, names): the same, from the other rows' guesses alone."""
    codes: Ints
    sureness: Floats
    coherence: float = 1.0
    """From 0 to 1: how well a row's guess follows from the other rows'."""

    def at(self, rows: Ints) -> "Guessed":
        cleaned, consensus, codes, sureness, coherence = self
        return Guessed(cleaned[rows], consensus[rows], codes[rows], sureness[rows], coherence)


class Opinion(NamedTuple):
    """What the strategy makes of some rows, from the answers alone."""

    shares: Floats
    """(rows, classes)"""
    nearness: Floats
    """From 0, where hardly any label arrives, to 1."""
    is_answered: Bools
    """(rows, classes): whether the class had an answer. False throughout for an unreached row."""

    def at(self, rows: Ints) -> "Opinion":
        return Opinion._make(field[rows] for field in self)

    def widened(self, classes: int) -> "Opinion":
        more = ((0, 0), (0, classes - self.shares.shape[1]))
        return Opinion(np.pad(self.shares, more), self.nearness, np.pad(self.is_answered, more))


def guess_signs(guessed: Guessed, meanings: Floats) -> list[Floats]:
    """Each is (rows, classes). `meanings` is (names, classes), with a 1 at each name's class."""
    own = meanings[guessed.codes] * (guessed.codes >= 0)[:, None]
    return [np.log(guessed.consensus @ meanings + FLOOR), own * guessed.sureness[:, None], own]


def strategy_signs(opinion: Opinion) -> list[Floats]:
    known = opinion.is_answered.sum(axis=1, keepdims=True, dtype=np.float32)
    # A strategy can't speak for or against a class that it has never met.
    speaks = opinion.is_answered & (known > 1)
    return [
        np.log(opinion.shares * known + FLOOR) * speaks,
        opinion.shares * opinion.nearness[:, None],
        (~opinion.is_answered & (known > 1)).astype(np.float32),
    ]


class Blend(NamedTuple):
    meanings: Floats
    weights: Floats
    confusion: Floats
    """(names, classes): the chance of each class, given a cleaned guess."""

    def by_guesses(self, guessed: Guessed) -> Floats:
        """Their part of the scores."""
        signs = [np.log(guessed.cleaned @ self.confusion), *guess_signs(guessed, self.meanings)]
        return np.asarray(sum(map(np.multiply, self.weights, signs)))

    def chances(self, by_guesses: Floats, opinion: Opinion) -> Floats:
        signs = strategy_signs(opinion)
        scores = sum(map(np.multiply, self.weights[-len(signs) :], signs), by_guesses)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class Posterior:
    """Of a blend, given answers and the opinion that the strategy had *before* each of them.

    A point of the search holds each weight's and each log confusion's move from the prior's mode,
    in units of its prior deviation.
    """

    def __init__(self, meanings: Floats, guessed: Guessed, opinion: Opinion, labels: Ints) -> None:
        names, classes = meanings.shape
        self.meanings, self.cleaned = meanings, guessed.cleaned.astype(float)
        self.signs = np.array([*guess_signs(guessed, meanings), *strategy_signs(opinion)], float)
        # Where neighbours say little of a row's guess, their answers will say little of its class.
        self.means = np.where(BY_NEIGHBOURS, MEANS * guessed.coherence, MEANS)
        self.own = np.arange(len(labels)), labels
        never = NEVER_GUESSED / names * ~meanings.any(axis=0)
        self.counts = RIGHT * meanings.astype(float) + WRONG / classes + never
        self.units = 1 / np.sqrt(self.counts + 0.3)
        self.size = len(MEANS) + meanings.size

    def likeliest(self) -> Blend:
        options = {"maxfun": EVALUATIONS, "ftol": 1e-5}
        start = np.zeros(self.size)
        best = minimize(self.surprise, start, jac=True, method="L-BFGS-B", options=options).x
        return Blend(self.meanings, *(one.astype(np.float32) for one in self.parameters(best)))

    def parameters(self, point: Floats) -> tuple[Floats, Floats]:
        moves = self.units * point[len(MEANS) :].reshape(self.counts.shape)
        return self.means + DEVIATIONS * point[: len(MEANS)], softmax(
            np.log(self.counts) + moves, 1
        )

    def surprise(self, point: Floats) -> tuple[float, Floats]:
        """The negative log posterior, and its gradient."""
        weights, confusion = self.parameters(point)
        mapped, moves = self.cleaned @ confusion, point[: len(MEANS)]
        logs = np.log(mapped)
        fit = log_softmax(weights[0] * logs + np.tensordot(weights[1:], self.signs, 1), axis=1)
        errors = np.exp(fit)
        errors[self.own] -= 1
        by_weight = np.array([(errors * logs).sum(), *np.tensordot(self.signs, errors, 2)])
        by_cell = weights[0] * confusion * (self.cleaned.T @ (errors / mapped)) - self.counts
        by_cell -= confusion * by_cell.sum(axis=1, keepdims=True)
        prior = moves @ moves / 2 - (self.counts * np.log(confusion)).sum()
        slopes = np.append(by_weight * DEVIATIONS + moves, by_cell * self.units)
        return float(prior - fit[self.own].sum()), slopes
