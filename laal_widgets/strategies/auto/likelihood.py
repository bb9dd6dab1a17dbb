"""The blend of kernels, and the relevance of columns, under which the answers are likeliest."""

import numpy as np
from scipy import linalg
from scipy.optimize import minimize
from scipy.special import softmax

from laal_widgets.arrays import Floats
from laal_widgets.strategies.auto.columns import Columns, WeightedGrams

CONSTANT = 0.3
JITTER = 0.0003
PRIOR_STRENGTH = 2.0
# The standard deviation of a column's log relevance, before any answer.
RELEVANCE_SPREAD = 1.2
EVALUATIONS = 15
FARTHEST_STEP = 8.0


class Likelihood:
    """The marginal likelihood of `targets` under Σ weight · gram, with the priors.

    With `columns`, their two weighted grams come first. A point of the search holds how far each
    log weight, and then each log relevance, has moved from its prior.
    """

    def __init__(
        self, grams: Floats, targets: Floats, prior: Floats, columns: Columns | None
    ) -> None:
        self.grams = grams.reshape(len(grams), -1)
        self.targets = targets
        self.prior = prior
        self.columns = columns
        self.size = len(prior) + (0 if columns is None else len(columns.variances))

    def likeliest(self) -> tuple[Floats, Floats]:
        """The weights and the relevances, after a short search."""
        best = minimize(
            self.surprise,
            np.zeros(self.size),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-FARTHEST_STEP, FARTHEST_STEP)] * self.size,
            options={"maxfun": EVALUATIONS},
        )
        return self.parameters(best.x)

    def parameters(self, point: Floats) -> tuple[Floats, Floats]:
        """Weights that sum to 1, and relevances that keep the columns' total variance at 1."""
        weights = softmax(np.log(self.prior) + point[: len(self.prior)])
        relevance = np.exp(RELEVANCE_SPREAD * point[len(self.prior) :])
        if self.columns is not None:
            relevance /= relevance @ self.columns.variances
        return weights, relevance

    def surprise(self, point: Floats) -> tuple[float, Floats]:
        """The negative log posterior, and its gradient."""
        weights, relevance = self.parameters(point)
        fixed = len(weights) - len(self.grams)
        gram = (weights[fixed:] @ self.grams).reshape(len(self.targets), -1) + CONSTANT
        if self.columns is not None:
            weighted = WeightedGrams(self.columns.values, relevance)
            gram += np.tensordot(weights[:fixed], weighted.grams, 1)
        misfit, slopes = _misfit(gram, self.targets)

        by_weight, by_relevance = self.grams @ slopes.ravel(), relevance
        if self.columns is not None:
            by_weight = np.r_[np.tensordot(weighted.grams, slopes, 2), by_weight]
            by_relevance = weighted.gradient(slopes, weights[:fixed])
            by_relevance -= by_relevance.sum() * relevance * self.columns.variances
        roots, moves = np.sqrt(weights), point[len(weights) :]
        penalty = PRIOR_STRENGTH * (self.prior / roots + roots).sum() + moves @ moves / 2
        by_weight = by_weight * weights + PRIOR_STRENGTH * (roots - self.prior / roots) / 2
        by_weight -= by_weight.sum() * weights
        return misfit + penalty, np.r_[by_weight, RELEVANCE_SPREAD * by_relevance + moves]


def _misfit(gram: Floats, targets: Floats) -> tuple[float, Floats]:
    """The negative log likelihood at the best overall scale, and its gradient in the gram.

    The C columns of one-hot targets are far from independent, so they count as √(C−1).
    """
    half_count = np.sqrt(targets.shape[1] - 1) / 2
    inverse, log_determinant = inverted(gram)
    duals = inverse @ targets
    energy = (duals * targets).sum()
    misfit = half_count * (log_determinant + len(gram) * np.log(energy))
    return misfit, half_count * (inverse - duals @ duals.T * (len(gram) / energy))


def inverted(gram: Floats) -> tuple[Floats, float]:
    """The inverse, and the log of the determinant."""
    factor, failed = linalg.lapack.dpotrf(gram + JITTER * np.eye(len(gram)), lower=True)
    if failed:  # rounding in single precision can leave a gram of near copies indefinite
        values, vectors = np.linalg.eigh(gram)
        values = np.maximum(values, 0) + JITTER
        return vectors / values @ vectors.T, np.log(values).sum()
    root = linalg.lapack.dtrtri(factor, lower=True)[0]
    return root.T @ root, 2 * np.log(factor.diagonal()).sum()
