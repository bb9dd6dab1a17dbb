"""From any classifier's scores to probabilities, fitted to guesses made before their answers.

Asked rows are the doubtful ones, so their error rate says nothing of the other rows'. Their error
rate *at a given score* says much more, because the scores are most of what they were chosen by.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, softmax

from laal_widgets.arrays import Bools, Floats
from laal_widgets.strategies.protocol import best_classes

# A class's share of the evidence means no more below this.
LEAST_SHARE = 1e-3
# The coefficients of `Typical.signs`, before any answer. They are fitted to the design tables of
# benchmarks/calibration.py, under several strategies.
PRIOR_MEANS = np.array([0.25, 0.7, 1.25, -0.55, 0.43, 0.15, 0.4])
PRIOR_DEVIATIONS = np.array([0.55, 0.5, 0.3, 0.15, 0.07, 0.025, 0.15])
USUAL_ANSWERS, FEWEST_ANSWERS, MOST_ANSWERS = 200, 40, 400
MOST_SAMPLED = 5000
# A strategy knows more than the scores tell, so the rows that it singles out are wrong up to this
# much oftener, and each says only this much of the other rows.
EXCESS, WEIGHT_OF_A_PICK = 0.11, 0.3
# Picks whose ranks are this far from uniform, beyond chance, are singled out in full.
SINGLED_OUT = 0.15
TIE_BREAK = 1e-9


@dataclass(frozen=True, eq=False)
class Typical:
    """What is usual among all the rows that one fit of a classifier scored.

    The scale of scores swings from fit to fit, most of all where one class has nearly every row.
    A row's lead as a multiple of the usual lead carries over much better than the lead itself.
    """

    lead: float
    faintness: float
    sizes: Floats
    """Each class's share of the predictions."""
    answers: int

    @classmethod
    def of(cls, scores: Floats, evidence: Floats, answers: int) -> "Typical":
        rows = np.flatnonzero(evidence > 0)
        if len(rows) > MOST_SAMPLED:
            rows = np.random.default_rng(0).choice(rows, MOST_SAMPLED, replace=False)
        scores, evidence, count = scores[rows], evidence[rows], max(len(rows), 1)
        sizes = np.bincount(best_classes(scores), minlength=scores.shape[1]) / count
        lead, faintness = _leads(scores, evidence).sum(), _faintness(evidence).sum()
        return cls(float(lead / count + 0.1), float(faintness / count), sizes, answers)

    def signs(self, scores: Floats, evidence: Floats) -> Floats:
        """(rows, 7): what may tell that a row's best class is wrong."""
        lead, ones = _leads(scores, evidence), np.ones(len(scores))
        # The larger the predicted class, the fewer rows of other classes can hide in it.
        others = np.log(1.02 - self.sizes[best_classes(scores)])
        youth = np.log(USUAL_ANSWERS / np.clip(self.answers, FEWEST_ANSWERS, MOST_ANSWERS))
        faintness = _faintness(evidence) - self.faintness
        return np.column_stack(
            [ones, -lead, -lead / self.lead, faintness, others, -lead * others, youth * ones]
        )


def allowances(ranks: Floats, is_check: Bools) -> tuple[Floats, Floats]:
    """Each guess's `excess`, and a factor for its weight, from its margin's rank among all rows.

    Answers to rows that were picked at random have uniform ranks, and need no allowance.
    """
    picks = np.sort(ranks[~is_check])
    count = max(len(picks), 1)
    distance = np.abs(picks - (np.arange(len(picks)) + 0.5) / count).max(initial=0)
    selectivity = np.interp(distance - count**-0.5, (0, SINGLED_OUT), (0, 1)) * ~is_check
    return EXCESS * selectivity, 1 - (1 - WEIGHT_OF_A_PICK) * selectivity


@dataclass(frozen=True, eq=False)
class Calibration:
    """Of the fit that `typical` describes. It serves rows outside the data too."""

    coefficients: Floats
    typical: Typical
    frequencies: Floats
    """Each class's probability where no label reaches."""

    @classmethod
    def fitted(
        cls,
        seen: Floats,
        wrong: Bools,
        weights: Floats,
        excess: Floats,
        counts: Floats,
        typical: Typical,
    ) -> "Calibration":
        """A logistic regression of `wrong` on the signs that were `seen`, held near the prior.

        `excess` is each guess's chance of being wrong just for having been singled out, which
        other rows don't share. `counts` has the number of answers in each class.
        """
        precision = PRIOR_DEVIATIONS**-2
        log_excess = np.log(np.maximum(excess, 1e-300))

        def loss(beta: Floats) -> tuple[float, Floats]:
            odds, pull = seen @ beta, precision * (beta - PRIOR_MEANS)
            by_signs = np.log1p(-excess) + log_expit(odds)
            by_either = np.logaddexp(by_signs, log_excess)
            fit = weights @ np.where(wrong, by_either, log_expit(-odds))
            slopes = np.where(wrong, np.exp(by_signs - by_either) * expit(-odds), -expit(odds))
            return float(pull @ (beta - PRIOR_MEANS) / 2 - fit), pull - (weights * slopes) @ seen

        beta = minimize(loss, PRIOR_MEANS, jac=True, method="L-BFGS-B").x
        return cls(beta, typical, (counts + 1) / (counts + 1).sum())

    def risks_of(self, seen: Floats) -> Floats:
        """The chance that the best class is wrong, from `Typical.signs`."""
        return np.asarray(expit(seen @ self.coefficients))

    def probabilities(self, scores: Floats, evidence: Floats) -> Floats:
        """(rows, classes), each row summing to 1. The best class stays the likeliest."""
        classes = len(self.frequencies)
        if classes < 2:
            return np.ones((len(scores), classes))
        best = np.arange(len(scores)), best_classes(scores)
        logs = np.log(_shares(scores, evidence) + LEAST_SHARE / classes)
        logs *= max(float(self.coefficients[1] + self.coefficients[2] / self.typical.lead), 0)
        logs[best] = -np.inf
        others = softmax(logs, axis=1)
        level = 1 / (1 + others.max(axis=1)) - TIE_BREAK
        risks = np.minimum(self.risks_of(self.typical.signs(scores, evidence)), level)
        result: Floats = others * risks[:, None]
        result[best] = 1 - risks
        result[~(evidence > 0)] = self.frequencies
        return result


def _leads(scores: Floats, evidence: Floats) -> Floats:
    """The log-odds of each row's best class against its second."""
    shares = np.pad(_shares(scores, evidence), ((0, 0), (1, 0)))
    second, best = np.partition(shares, -2, axis=1)[:, -2:].T
    return np.asarray(np.log((best + LEAST_SHARE) / (second + LEAST_SHARE)))


def _faintness(evidence: Floats) -> Floats:
    return np.asarray(np.log1p(-np.log(np.clip(evidence.astype(float), 1e-30, 1))))


def _shares(scores: Floats, evidence: Floats) -> Floats:
    """Each class's part of a row's evidence."""
    mass = np.nan_to_num(scores.astype(float) + evidence[:, None]).clip(0)
    total = mass.sum(axis=1, keepdims=True)
    return np.asarray(mass / np.where(total > 0, total, 1))
