"""A table's columns on one scale, and the two kernels that weigh each by its relevance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Matrix
from laal_widgets.graph.metrics import ANGULAR
from laal_widgets.graph.space import Space
from laal_widgets.strategies.auto.kernels import Kernel, Linear, Matern
from laal_widgets.strategies.auto.views import sample

MOST_COLUMNS = 512
FARTHEST_Z = 4.0
# A step of this size gives an even 0/1 column about half the variance of a number.
FLAG_STEP = 1.5


class Columns(NamedTuple):
    values: Floats
    """(n, columns), centred, with a total variance of 1."""
    variances: Floats
    levelled: Callable[[Matrix], Floats]
    """Turns any rows of features into `values`."""


def has_columns(space: Space) -> bool:
    """In an embedding, a column means little by itself."""
    return bool(space.metric not in ANGULAR and space.features.shape[1] <= MOST_COLUMNS)


def columns_of(space: Space) -> Columns | None:
    """None unless it `has_columns`, and some of them vary."""
    if not has_columns(space):
        return None
    return space.memo("auto columns", lambda: _columns(space.features))


def _columns(features: Matrix) -> Columns | None:
    levellers = [_leveller(column) for column in _by_column(features)]

    def raw(rows: Matrix) -> Floats:
        pairs = zip(levellers, _by_column(rows), strict=True)
        return np.array([level(column) for level, column in pairs], dtype=np.float32).T

    values = raw(features)
    centre, variances = values.mean(axis=0, dtype=float), values.var(axis=0, dtype=float)
    if not variances.any():
        return None

    def scaled(levels: Floats) -> Floats:
        centred = np.subtract(levels, centre.astype(np.float32), order="C")
        return np.asarray(centred / np.float32(np.sqrt(variances.sum())))

    return Columns(scaled(values), variances / variances.sum(), lambda rows: scaled(raw(rows)))


def _by_column(features: Matrix) -> Floats:
    return np.ascontiguousarray(features.T.toarray() if sparse.issparse(features) else features.T)


def _leveller(column: Floats) -> Callable[[Floats], Floats]:
    """Halfway between z-scores, which keep the tails apart, and ranks, which open up the bulk."""
    low, high = float(column.min()), float(column.max())
    if ((column == low) | (column == high)).all():
        return lambda values: FLAG_STEP * (values > (low + high) / 2).astype(np.float32)
    knots, counts = np.unique(np.r_[low, column[sample(len(column))], high], return_counts=True)
    ranks = np.sqrt(12) * ((counts.cumsum() - counts / 2) / counts.sum() - 0.5)
    unit = (column - low) / (high - low)  # its squares can't overflow
    mean, deviation = low + unit.mean() * (high - low), unit.std() * (high - low)

    def level(values: Floats) -> Floats:
        scores = np.clip((values - mean) / deviation, -FARTHEST_Z, FARTHEST_Z)
        return np.asarray((scores + np.interp(values, knots, ranks)) / 2, dtype=np.float32)

    return level


def weighted_kernels(values: Floats, relevance: Floats) -> list[Kernel]:
    points = values * np.sqrt(relevance).astype(np.float32)
    return [Linear(points), Matern(points, 1.0)]


class WeightedGrams:
    """`weighted_kernels` among a few rows, and how they change with the relevance."""

    def __init__(self, values: Floats, relevance: Floats) -> None:
        self._points = values * np.sqrt(relevance)
        products = self._points @ self._points.T
        lengths = products.diagonal()
        distances = np.sqrt(np.maximum(lengths[:, None] + lengths - 2 * products, 0))
        self._decay = np.exp(-distances)
        self.grams = np.array([products, (1 + distances) * self._decay])

    def gradient(self, slopes: Floats, weights: Floats) -> Floats:
        """In each log relevance, of Σ slopes · Σ weight · gram. `slopes` is symmetric."""
        pulls = weights[1] * slopes * self._decay
        form = weights[0] * slopes + pulls - np.diag(pulls.sum(axis=1))
        return np.asarray((form @ self._points * self._points).sum(axis=0))
