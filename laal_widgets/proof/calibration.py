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
# The coefficients of `signs`. With no answers to go by, shares are taken at nearly face value.
PRIOR_MEANS = np.array([0.0, 1.0, 0.0])
PRIOR_DEVIATIONS = np.array([0.6, 0.4, 0.3])
TIE_BREAK = 1e-9


def signs(scores: Floats, evidence: Floats) -> Floats:
    """(rows, 3): a constant, the runner-up's log-odds, and how faint the evidence is."""
    shares = np.pad(_shares(scores, evidence), ((0, 0), (1, 0)))
    second, best = np.partition(shares, -2, axis=1)[:, -2:].T
    against = np.log((second + LEAST_SHARE) / (best + LEAST_SHARE))
    faintness = np.log1p(-np.log(np.clip(evidence.astype(float), 1e-30, 1)))
    return np.column_stack([np.ones(len(best)), against, faintness])


@dataclass(frozen=True, eq=False)
class Calibration:
    """It treats each row by itself, so it serves rows outside the data too."""

    coefficients: Floats
    frequencies: Floats
    """Each class's probability where no label reaches."""

    @classmethod
    def fitted(
        cls, seen: Floats, wrong: Bools, weights: Floats, excess: Floats, counts: Floats
    ) -> "Calibration":
        """A logistic regression of `wrong` on the `signs` that were `seen`, held near the prior.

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
        return cls(beta, (counts + 1) / (counts + 1).sum())

    def risks_of(self, seen: Floats) -> Floats:
        """The chance that the best class is wrong, from `signs`."""
        return np.asarray(expit(seen @ self.coefficients))

    def probabilities(self, scores: Floats, evidence: Floats) -> Floats:
        """(rows, classes), each row summing to 1. The best class stays the likeliest."""
        classes = len(self.frequencies)
        if classes < 2:
            return np.ones((len(scores), classes))
        best = np.arange(len(scores)), best_classes(scores)
        logs = np.log(_shares(scores, evidence) + LEAST_SHARE / classes)
        logs *= max(float(self.coefficients[1]), 0)
        logs[best] = -np.inf
        others = softmax(logs, axis=1)
        level = 1 / (1 + others.max(axis=1)) - TIE_BREAK
        risks = np.minimum(self.risks_of(signs(scores, evidence)), level)
        result: Floats = others * risks[:, None]
        result[best] = 1 - risks
        result[~(evidence > 0)] = self.frequencies
        return result


def _shares(scores: Floats, evidence: Floats) -> Floats:
    """Each class's part of a row's evidence."""
    mass = np.nan_to_num(scores.astype(float) + evidence[:, None]).clip(0)
    total = mass.sum(axis=1, keepdims=True)
    return np.asarray(mass / np.where(total > 0, total, 1))
