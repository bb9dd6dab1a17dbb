"""Uncertainty sampling with a Bayes classifier: "US" in the LAAL paper."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from laal_widgets.arrays import Floats
from laal_widgets.strategies.ams.objectives import memberships
from laal_widgets.strategies.baselines.geometry import points_of, variances
from laal_widgets.strategies.baselines.rules import least_certain, over_all_classes
from laal_widgets.strategies.protocol import Belief, Problem, Query

WORD_SMOOTHING = 0.1


@dataclass(frozen=True)
class BayesUncertainty:
    """Naive Bayes, asking the row whose two likeliest classes are closest in log odds.

    The paper names no model. This one is multinomial for sparse, non-negative features under
    cosine (text), and Gaussian otherwise. A class's variances count the whole data's as one extra
    answer, so that a single answer gives a usable class.
    """

    def classify(self, problem: Problem) -> Belief:
        if not len(problem.rows):
            return Belief.from_mass(problem.one_hot())
        points = points_of(problem.space)
        is_text = problem.space.metric == "cosine" and sparse.issparse(points) and points.min() >= 0
        logs = _multinomial(problem) if is_text else _gaussian(problem)
        return Belief.from_mass(over_all_classes(problem, softmax(logs, axis=1)), details=logs)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        reason = "The Bayes classifier is least sure of it."
        return least_certain(problem, belief, belief.details, reason)


def _multinomial(problem: Problem) -> Floats:
    from sklearn.naive_bayes import MultinomialNB

    points = points_of(problem.space)
    model = MultinomialNB(alpha=WORD_SMOOTHING).fit(points[problem.rows], problem.labels)
    return np.asarray(model.predict_joint_log_proba(points))


def _gaussian(problem: Problem) -> Floats:
    """ln p(x, class). scikit-learn's version takes neither a prior variance nor sparse rows."""
    points, members = points_of(problem.space), memberships(problem.labels)
    answered, counts = points[problem.rows], members.sum(axis=0)
    means = answered.T @ members / counts
    scatter = np.maximum((answered * answered).T @ members - counts * means**2, 0)
    overall = variances(problem.space)[:, None]
    varies = overall > 1e-20 * overall.max()
    precisions = varies / np.where(varies, (scatter + overall) / counts, 1)
    squares = (points * points) @ precisions - 2 * (points @ (means * precisions))
    constants = (means**2 * precisions - np.log(np.where(varies, precisions, 1))).sum(axis=0)
    return np.asarray(np.log(counts) - (squares + constants) / 2)
