"""The old rows nearest to a new one, and whether they are near enough for it to be familiar."""

from functools import cached_property

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from laal_widgets.arrays import Bools, Floats, Ints, Matrix, Metric
from laal_widgets.graph.neighbours import unit_rows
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

        self.is_angular = metric == "cosine"
        is_centred = not (self.is_angular or sparse.issparse(features))
        # Far from the origin, an expanded ‖a − b‖² would lose the distances.
        self._centre = features.mean(axis=0) if is_centred else None
        self.points = self.placed(features)
        self._rows = np.flatnonzero(self._is_usable(self.points))
        usable = self.points if len(self._rows) == features.shape[0] else self.points[self._rows]
        self._index = NearestNeighbors().fit(usable) if len(self._rows) else None
        self._spread = float(np.sqrt(_squares(self.points).mean()))

    def placed(self, features: Matrix) -> Matrix:
        """Features as points, between which the distance is Euclidean."""
        features = features.astype(np.float64, copy=False)
        if self.is_angular:
            return unit_rows(features)[0]
        return features if self._centre is None else features - self._centre

    def to(self, points: Matrix, k: int = NEIGHBOURS) -> Neighbours:
        """Nearest first. A gap is at distance ∞, as is a text with no word in common."""
        n, width = points.shape[0], min(k, len(self._rows))
        found = Neighbours(np.zeros((n, k), dtype=np.intp), np.full((n, k), np.inf))
        if self._index is None:
            return found
        # With more threads, ties would be broken according to their number.
        with serial_blas(), threadpool_limits(1, "openmp"):
            indices = self._rows[self._index.kneighbors(points, width, return_distance=False)]
        distances = np.sqrt([_squares(points - self.points[column]) for column in indices.T]).T
        distances[distances <= SAME * self._spread] = 0
        if self.is_angular:
            distances[(distances**2 > 2 - 1e-6) | ~self._is_usable(points)[:, None]] = np.inf
        order = np.lexsort((indices, distances))
        found.indices[:, :width] = np.take_along_axis(indices, order, axis=1)
        found.distances[:, :width] = np.take_along_axis(distances, order, axis=1)
        return found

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
        return np.asarray(np.where(np.isinf(distances), np.sqrt(2), distances).mean(axis=1))

    @cached_property
    def _usual(self) -> float:
        rows = np.sort(np.random.default_rng(0).permutation(self._rows)[:SAMPLE_ROWS])
        if len(rows) < 2:
            return 0.0
        own = self.strangeness(self.points[rows], self.to_own(rows))
        return float(np.quantile(own, 1 - FALSE_ALARMS, method="higher")) * (1 + 1e-9)

    def _is_usable(self, points: Matrix) -> Bools:
        """A text with no known word has no direction."""
        return np.asarray((_squares(points) > 0) | (not self.is_angular))


def _squares(rows: Matrix) -> Floats:
    return np.asarray((rows * rows).sum(axis=1))
