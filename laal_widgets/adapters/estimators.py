"""LAAL's and AMS's classifiers as scikit-learn semi-supervised estimators."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from laal_widgets.arrays import METRICS, Bools, Floats, Matrix, Metric
from laal_widgets.checks import require_choice
from laal_widgets.graph.metrics import PAIRWISE, Distances, as_points
from laal_widgets.graph.space import DEFAULT_K, Space
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Belief, Problem

UNLABELLED = -1


class _GraphClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    k: int
    metric: Metric
    random_state: Any

    @abstractmethod
    def _classify(self, problem: Problem) -> Belief: ...

    def fit(self, X: Any, y: Any) -> Self:
        """Spread the labels over all of `X`. As elsewhere in scikit-learn, −1 means unlabelled."""
        require_choice("metric", self.metric, METRICS)
        if isinstance(y, list | tuple) and any(isinstance(label, str) for label in y):
            y = np.array(y, dtype=object)  # or −1 would become the class "-1"
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, order="C", copy=True
        )
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            X.sum_duplicates()
            X.eliminate_zeros()
        labelled = _labelled(y)
        check_classification_targets(y[labelled])
        self.classes_, labels = np.unique(y[labelled], return_inverse=True)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        space, rows = Space(X, self.metric, seed=seed), np.flatnonzero(labelled)
        problem = Problem(space, rows, labels, len(self.classes_), ~labelled, seed)
        belief = self._classify(problem)

        mass = np.maximum(belief.scores + belief.evidence[:, None], 0)
        mass[rows] = problem.one_hot()[rows]
        self.reached_ = mass.any(axis=1)
        shares = mass / np.where(self.reached_, mass.sum(axis=1), 1)[:, None]
        if not self.reached_.all():
            extension = self._interpolator(X[self.reached_], shares[self.reached_])
            shares[~self.reached_] = extension.predict(X[~self.reached_])
        self.label_distributions_ = shares
        self.transduction_ = self.classes_[shares.argmax(axis=1)]
        self._extension = self._interpolator(X, shares)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The class shares of the k nearest fitted rows, weighted by inverse distance."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.asarray(self._extension.predict(X))

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _interpolator(self, features: Matrix, shares: Floats) -> Any:
        if self.metric in PAIRWISE:
            return _PairwiseInterpolator(features, shares, self.k, self.metric)
        neighbours = KNeighborsRegressor(
            min(self.k, len(shares)), weights="distance", algorithm="brute", metric=self.metric
        )
        return neighbours.fit(features, shares)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class _PairwiseInterpolator:
    """`KNeighborsRegressor` by inverse distance, which lacks these metrics for sparse rows."""

    def __init__(self, features: Matrix, shares: Floats, k: int, metric: Metric) -> None:
        self._measure = Distances(as_points(features, metric), metric)
        self._shares, self._k = shares, k

    def predict(self, features: Matrix) -> Floats:
        if sparse.issparse(self._measure.points):
            features = sparse.csr_array(features).tocoo().tocsr()  # without repeated entries
            features.eliminate_zeros()
        elif sparse.issparse(features):
            features = features.toarray()
        points = as_points(features, self._measure.metric)
        indices, distances = self._measure.nearest(points, self._k)
        is_copy = distances == 0
        with np.errstate(divide="ignore"):
            weights = np.where(is_copy.any(axis=1, keepdims=True), is_copy, 1 / distances)
        votes = np.einsum("ij,ijk->ik", weights, self._shares[indices])
        votes[~weights.any(axis=1)] = self._shares.mean(axis=0)
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def _labelled(y: NDArray[Any]) -> Bools:
    labelled = np.asarray(y != UNLABELLED)
    if not labelled.any():
        raise ValueError("Every label is −1, which means unlabelled. Label at least one row.")
    if not labelled.all() and (y[labelled] == 1).all():
        warnings.warn(
            "y holds only −1 and +1, so they are taken as two classes. To leave rows unlabelled, "
            "mark them −1 and number the classes from 0.",
            stacklevel=3,
        )
        return np.ones_like(labelled)
    return labelled


class LAALClassifier(_GraphClassifier):
    """Diffusion with a label-adapted kernel. The parameters are `lw.LAAL`'s.

    Attributes:
        classes_, transduction_, label_distributions_: As in scikit-learn's `LabelSpreading`.
        reached_: Whether a label reached each fitted row. The others are treated as new rows.
    """

    def __init__(
        self,
        k: int = DEFAULT_K,
        *,
        t: int | None = None,
        sigma2: float | Literal["median"] = 1.0,
        adapt: bool | Literal["agreement"] = True,
        metric: Metric = "euclidean",
        random_state: Any = 0,
    ) -> None:
        self.k, self.t, self.sigma2, self.adapt = k, t, sigma2, adapt
        self.metric, self.random_state = metric, random_state

    def _classify(self, problem: Problem) -> Belief:
        return LAAL(k=self.k, t=self.t, sigma2=self.sigma2, adapt=self.adapt).classify(problem)


class AMSClassifier(_GraphClassifier):
    """Label spreading with σ fitted to the labels. The parameters are `lw.AMS`'s.

    The default objective is the repaired one, "loo". The attributes are `LAALClassifier`'s, and
    `sigma_`, the σ in force.
    """

    def __init__(
        self,
        objective: Literal["published", "loo"] = "loo",
        *,
        sigma: float | None = None,
        alpha: float = 0.99,
        graph: Literal["auto", "dense", "knn"] = "auto",
        k: int = DEFAULT_K,
        metric: Metric = "euclidean",
        random_state: Any = 0,
    ) -> None:
        self.objective, self.sigma, self.alpha, self.graph = objective, sigma, alpha, graph
        self.k, self.metric, self.random_state = k, metric, random_state

    def _classify(self, problem: Problem) -> Belief:
        strategy = AMS(
            objective=self.objective, sigma=self.sigma, alpha=self.alpha, graph=self.graph, k=self.k
        )
        belief = strategy.classify(problem)
        self.sigma_ = belief.traces["sigma"]
        return belief
