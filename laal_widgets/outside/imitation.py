"""A classifier's scores for rows that it has never seen, learned from those it gave the others.

Graph methods score only the rows of their graph. So three regressions learn the classifier's output
on those, and are blended by how well each foresees rows that it was not shown. This needs nothing
from a strategy.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.optimize import nnls

from laal_widgets.arrays import Bools, Floats, Ints, Matrix
from laal_widgets.graph.search import Neighbours
from laal_widgets.outside.nearest import Nearest

KERNEL_ROWS = 2500
RIDGE = 0.02
TREES = 48
# A tree keeps a number for each class at each node.
TREE_ROWS, TREE_NUMBERS, TREE_COLUMNS = 20_000, 100_000, 512
LEAST_TREE_ROWS = 20


class Scored(NamedTuple):
    scores: Floats
    evidence: Floats
    reached: Bools


class _Regression(NamedTuple):
    predict: Callable[[Matrix], Floats]
    unseen: Floats
    """Each row of the kernel's sample, as predicted without it."""


class Imitation:
    def __init__(self, nearest: Nearest, old: Scored, answered: Ints, seed: int) -> None:
        self._old, self._weights = old, np.ones(1)
        self._regressions: list[_Regression] = []
        leanings = old.scores / np.where(old.evidence > 0, old.evidence, 1)[:, None]
        rows = _answered_first(np.flatnonzero(old.reached), answered, seed)
        self._mean = leanings[rows].mean(axis=0) if len(rows) else 0.0
        self._targets = targets = leanings - self._mean
        sample, points = rows[:KERNEL_ROWS], nearest.points
        if len(sample) < 2 or not targets[sample].any():
            return
        self._regressions.append(_kernel_ridge(points[sample], targets[sample]))
        # One column of an embedding, or one word, says too little for a tree to split on.
        has_columns = not (nearest.is_angular or sparse.issparse(points))
        if has_columns and points.shape[1] <= TREE_COLUMNS and len(rows) >= LEAST_TREE_ROWS:
            rows = rows[: max(min(TREE_ROWS, TREE_NUMBERS // targets.shape[1]), len(sample))]
            self._regressions.append(_trees(points[rows], targets[rows], len(sample), seed))
        unseen = [
            _mean_of(targets, *self._reached(nearest.to_own(sample))),
            *(regression.unseen for regression in self._regressions),
        ]
        weights = nnls(np.column_stack([one.ravel() for one in unseen]), targets[sample].ravel())[0]
        self._weights = weights if weights.any() else np.eye(len(weights))[0]

    def __call__(self, points: Matrix, neighbours: Neighbours) -> Scored:
        indices, weights = self._reached(neighbours)
        leanings = self._mean + self._weights[0] * _mean_of(self._targets, indices, weights)
        for weight, regression in zip(self._weights[1:], self._regressions, strict=True):
            if weight:
                leanings += weight * regression.predict(points)
        evidence = (self._old.evidence[indices] * weights).sum(axis=1)
        reached = weights.sum(axis=1) > 0
        return Scored(leanings.clip(-1, 1) * evidence[:, None], evidence, reached)

    def _reached(self, neighbours: Neighbours) -> tuple[Ints, Floats]:
        """Weights fade to 0 at the last neighbour, so a tie for that place changes nothing."""
        indices, distances = neighbours
        is_listed = np.isfinite(distances)
        farthest = np.where(is_listed, distances, 0).max(axis=1, keepdims=True)
        closeness = (1 - (distances / np.where(farthest > 0, farthest, 1)) ** 2).clip(0)
        closeness[closeness < 1e-9] = 0
        usable = is_listed & self._old.reached[indices]
        weights = closeness * usable
        weights = np.where(weights.any(axis=1, keepdims=True), weights, usable)
        return indices, weights / weights.sum(axis=1, keepdims=True).clip(1e-300)


def _mean_of(targets: Floats, indices: Ints, weights: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ijk->ik", weights, targets[indices]))


def _answered_first(rows: Ints, answered: Ints, seed: int) -> Ints:
    """In a random order, but with the answers early: a rare class may have few other rows."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    is_early = np.isin(shuffled, answered)
    is_early &= is_early.cumsum() <= KERNEL_ROWS // 2
    return np.concatenate([shuffled[is_early], shuffled[~is_early]])


def _kernel_ridge(points: Matrix, targets: Floats) -> _Regression:
    from sklearn.metrics.pairwise import euclidean_distances

    points = points.astype(np.float64)
    distances = euclidean_distances(points)
    reach = float(np.median(distances[::8])) or float(distances.max()) or 1.0

    def matern(apart: Floats) -> Floats:
        scaled = apart * (2 / reach)
        return np.asarray((1 + scaled) * np.exp(-scaled))

    gram = matern(distances) + RIDGE * np.eye(len(distances))
    root = linalg.lapack.dtrtri(linalg.cholesky(gram, lower=True), lower=True)[0]
    coefficients = root.T @ (root @ targets)

    def predict(new: Matrix) -> Floats:
        apart = euclidean_distances(new.astype(np.float64), points)
        return np.asarray(matern(apart) @ coefficients)

    # Leaving a row out changes its fit by its coefficient over the inverse's diagonal.
    return _Regression(predict, targets - coefficients / np.square(root).sum(axis=0)[:, None])


def _trees(points: Floats, targets: Floats, sampled: int, seed: int) -> _Regression:
    from sklearn.ensemble import ExtraTreesRegressor

    peaks = np.abs(points).max(axis=0).clip(1e-300)  # trees work in single precision
    forest = ExtraTreesRegressor(
        TREES, max_features=0.5, bootstrap=True, oob_score=True, random_state=seed % 2**32
    ).fit(points / peaks, targets.squeeze())

    def predict(new: Floats) -> Floats:
        return np.asarray(forest.predict(new.clip(-peaks, peaks) / peaks).reshape(len(new), -1))

    return _Regression(predict, forest.oob_prediction_.reshape(targets.shape)[:sampled])
