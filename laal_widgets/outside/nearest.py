"""The old rows nearest to a new one, and whether they are near enough for it to be familiar."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from laal_widgets.arrays import Bools, Floats, Ints, Matrix, Metric
from laal_widgets.graph.metrics import (
    ANGULAR,
    PAIRWISE,
    SIMILARITIES,
    Distances,
    are_comparable,
    as_points,
)
from laal_widgets.graph.search import Neighbours
from laal_widgets.graph.threads import serial_blas

NEIGHBOURS = 11
JUDGED_BY = 3
# The share of the old rows that would be unfamiliar if each were new.
FALSE_ALARMS = 0.05
SAMPLE_ROWS = 2500
# Rows this close, as a share of the data's spread, differ by rounding alone.
SAME = 1e-5


class Nearest:
    def __init__(self, features: Matrix, metric: Metric) -> None:
        from sklearn.neighbors import NearestNeighbors

        self._metric, self.is_angular = metric, metric in ANGULAR
        is_centred = not (metric in SIMILARITIES or sparse.issparse(features))
        # Far from the origin, an expanded ‖a − b‖² would lose the distances.
        self._centre = features.mean(axis=0) if is_centred else None
        self.points = self.placed(features)
        self._rows = np.flatnonzero(are_comparable(self.points, metric))
        usable = self.points if len(self._rows) == features.shape[0] else self.points[self._rows]
        self._index: Any = None
        if len(self._rows):
            is_pairwise = metric in PAIRWISE
            self._index = (
                Distances(usable, metric) if is_pairwise else NearestNeighbors().fit(usable)
            )
        self._spread = float(np.sqrt(_squares(self.points).mean()))

    def placed(self, features: Matrix) -> Matrix:
        """Features as the metric sees them. Under cosine, the distance is then Euclidean."""
        points = as_points(features.astype(np.float64, copy=False), self._metric)
        return points if self._centre is None else points - self._centre

    def to(self, points: Matrix, k: int = NEIGHBOURS) -> Neighbours:
        """Nearest first. A gap is at distance ∞, as is a text with no word in common."""
        n, width = points.shape[0], min(k, len(self._rows))
        found = Neighbours(np.zeros((n, k), dtype=np.intp), np.full((n, k), np.inf))
        if self._index is not None:
            search = self._index.nearest if self._metric in PAIRWISE else self._euclidean_search
            indices, found.distances[:, :width] = search(points, width)
            found.indices[:, :width] = self._rows[indices]
        return found

    def _euclidean_search(self, points: Matrix, k: int) -> tuple[Ints, Floats]:
        # With more threads, ties would be broken according to their number.
        with serial_blas(), threadpool_limits(1, "openmp"):
            indices = self._index.kneighbors(points, k, return_distance=False)
        columns = self._rows[indices].T
        distances = np.sqrt([_squares(points - self.points[column]) for column in columns]).T
        distances[distances <= SAME * self._spread] = 0
        if self.is_angular:
            is_empty = ~are_comparable(points, self._metric)
            distances[(distances**2 > 2 - 1e-6) | is_empty[:, None]] = np.inf
        order = np.lexsort((indices, distances))
        return np.take_along_axis(indices, order, 1), np.take_along_axis(distances, order, 1)

    def to_own(self, rows: Ints) -> Neighbours:
        """The same for some of the old rows, each as if it were new."""
        indices, distances = self.to(self.points[rows], NEIGHBOURS + 1)
        return Neighbours(indices[:, 1:], distances[:, 1:])

    def are_unfamiliar(self, points: Matrix, neighbours: Neighbours) -> Bools:
        is_copy = neighbours.distances[:, 0] == 0
        is_alone = np.isinf(neighbours.distances[:, 0])
        is_far = self.strangeness(points, neighbours) > self._usual
        return np.asarray((is_far | is_alone) & ~is_copy)

    def strangeness(self, points: Matrix, neighbours: Neighbours) -> Floats:
        width = int(np.clip(len(self._rows) - 1, 1, JUDGED_BY))
        distances = neighbours.distances[:, :width]
        unrelated = 1 if self._metric in PAIRWISE else np.sqrt(2)
        return np.asarray(np.where(np.isinf(distances), unrelated, distances).mean(axis=1))

    @cached_property
    def _usual(self) -> float:
        rows = np.sort(np.random.default_rng(0).permutation(self._rows)[:SAMPLE_ROWS])
        if len(rows) < 2:
            return 0.0
        own = self.strangeness(self.points[rows], self.to_own(rows))
        return float(np.quantile(own, 1 - FALSE_ALARMS, method="higher")) * (1 + 1e-9)


def _squares(rows: Matrix) -> Floats:
    return np.asarray((rows * rows).sum(axis=1))
