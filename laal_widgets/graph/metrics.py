"""What each metric sees of a row, and the distances of the metrics that aren't Euclidean.

Euclidean and cosine distance are the ordinary distance between `as_points`, so trees, cells and
matrix products find their neighbours. The others are measured pair by pair, by `Distances`.
"""

import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist

from laal_widgets.arrays import Bools, Floats, Ints, Matrix, Metric, Sparse
from laal_widgets.graph.threads import in_chunks, serial_blas

PAIRWISE = ("manhattan", "correlation", "hamming", "jaccard")
ANGULAR = ("cosine", "correlation")
# These compare what two rows share. Rows that share nothing are 1 or more apart, and no neighbours.
SIMILARITIES = ("cosine", "correlation", "jaccard")
UNRELATED = 1 - 1e-6
ROUNDING = 1e-12
CHUNK_DISTANCES = 2_000_000
INSPECTED_ROWS, FEWEST_INSPECTED_ROWS = 500, 20


def as_points(features: Matrix, metric: Metric) -> Matrix:
    """The rows without what the metric ignores. One that it can't compare at all is zero."""
    if metric == "cosine":
        return unit_rows(features)[0]
    if metric == "correlation":
        return _standardised_rows(features.astype(float))
    return (features != 0).astype(np.float32) if metric == "jaccard" else features


def unit_rows(features: Matrix) -> tuple[Matrix, Bools]:
    """The rows at unit length, and which of them have a direction at all."""
    lengths = np.sqrt((features * features).sum(axis=1))
    return _scaled(features, 1 / np.where(lengths > 0, lengths, 1)), lengths > 0


def _standardised_rows(features: Matrix) -> Matrix:
    """At unit length about their own mean. Only dense rows lose it: sparse ones would fill up."""
    if not sparse.issparse(features):
        shifted = features - features[:, :1]  # so that a constant row becomes exactly zero
        return unit_rows(shifted - shifted.mean(axis=1, keepdims=True))[0]
    squares = (features * features).sum(axis=1)
    spreads = squares - features.sum(axis=1) ** 2 / features.shape[1]
    varies = spreads > ROUNDING * squares
    return _scaled(features, varies / np.sqrt(np.where(varies, spreads, 1)))


def _scaled(features: Matrix, scales: Floats) -> Matrix:
    if sparse.issparse(features):
        return sparse.csr_array(sparse.diags_array(scales) @ features)
    return features * scales[:, None]


def are_comparable(points: Matrix, metric: Metric) -> Bools:
    """False for the rows that can have no neighbour, such as an empty text."""
    if metric not in SIMILARITIES:
        return np.ones(points.shape[0], dtype=bool)
    return np.asarray((points * points).sum(axis=1) > 0)


def warn_if_unsuited(features: Matrix, metric: Metric) -> None:
    """Some metrics give a graph for any data, but a meaningless one for most."""
    n, d = features.shape
    if metric not in PAIRWISE or n < FEWEST_INSPECTED_ROWS:
        return
    sample, cause = features[:: -(-n // INSPECTED_ROWS)], ""
    is_full = (sample != 0).sum(axis=0) == sample.shape[0]
    if metric == "correlation" and d < 3:
        cause = "needs at least three features: with fewer, every correlation is 1, −1 or undefined"
    elif metric == "jaccard" and 2 * is_full.sum() > d:
        cause = f"sees only whether a value is 0, and {is_full.sum():,} of {d:,} features never are"
    elif metric == "hamming" and 2 * is_full.sum() > d:
        values = np.sort(sample.toarray() if sparse.issparse(sample) else sample, axis=0)
        unique = ((np.diff(values, axis=0) > 0).mean(axis=0) > 0.9).sum()
        if 2 * unique > d:
            cause = (
                f"sees only whether values are equal, and {unique:,} of {d:,} features rarely are"
            )
    if cause:
        warnings.warn(
            f'metric="{metric}" {cause}. The graph may mean little: try metric="manhattan".',
            stacklevel=4,
        )


class Distances:
    """From any rows to fixed `points`, under a `PAIRWISE` metric. Both come from `as_points`."""

    def __init__(self, points: Matrix, metric: Metric) -> None:
        self.points, self.metric = points, metric
        self._is_sparse = sparse.issparse(points)
        if metric in SIMILARITIES:
            self._sums = points.sum(axis=1, dtype=float)
            self._columns = points.T.tocsr() if self._is_sparse else points.T
        elif self._is_sparse and metric == "hamming":
            self._entries = pd.Index(points.indices + 1j * points.data).unique()
            self._columns = self._marks(points).T.tocsr()
        elif self._is_sparse:
            self.points = _with_short_indices(points)
        else:
            self.points = points.astype(float, copy=False)  # or cdist would, at every call

    def __call__(self, rows: Matrix) -> Floats:
        """(rows, points)."""
        if self.metric in SIMILARITIES:
            products, sums = rows @ self._columns, rows.sum(axis=1, dtype=float)[:, None]
            products = products.toarray() if self._is_sparse else products
            return self._from_products(products, sums, self._sums)
        if not self._is_sparse:
            name = "cityblock" if self.metric == "manhattan" else self.metric
            return np.asarray(cdist(rows, self.points, name))
        if self.metric == "manhattan":
            from sklearn.metrics.pairwise import manhattan_distances

            return np.asarray(manhattan_distances(_with_short_indices(rows), self.points))
        stored = np.add.outer(np.diff(rows.indptr), np.diff(self.points.indptr))
        return np.asarray((stored - (self._marks(rows) @ self._columns).toarray()) / rows.shape[1])

    def between(self, rows: Ints, others: Ints) -> Floats:
        """From the point `rows[i]` to the point `others[i]`."""
        left, right = self.points[rows], self.points[others]
        if self.metric == "manhattan":
            return np.asarray(abs(left - right).sum(axis=1))
        if self.metric == "hamming":
            return np.asarray((left != right).sum(axis=1) / left.shape[1])
        return self._from_products((left * right).sum(axis=1), self._sums[rows], self._sums[others])

    def nearest(self, rows: Matrix, k: int) -> tuple[Ints, Floats]:
        """The k nearest points to each of `rows`, nearest first. A gap is −1 at distance ∞."""
        indices, distances = np.full((rows.shape[0], k), -1), np.full((rows.shape[0], k), np.inf)
        n = self.points.shape[0]
        # Counting gives many ties. Given to the earlier row, they would favour the first class
        # of sorted data.
        precedence = np.random.default_rng(0).permutation(n)
        last, farthest = min(k, n) - 1, farthest_neighbour(self.metric)

        def fill(part: slice) -> None:
            for row, apart in enumerate(self(rows[part]), part.start):
                near = np.flatnonzero(apart <= min(np.partition(apart, last)[last], farthest))
                near = near[np.lexsort((precedence[near], apart[near]))[:k]]
                indices[row, : len(near)], distances[row, : len(near)] = near, apart[near]

        with serial_blas():
            in_chunks(fill, rows.shape[0], max(1, CHUNK_DISTANCES // n))
        return indices, distances

    def _from_products(self, products: Floats, sums: Floats, other_sums: Floats) -> Floats:
        if self.metric == "jaccard":
            return np.asarray(1 - products / np.maximum(sums + other_sums - products, 1))
        distances = 1 - products + sums * (other_sums / self.points.shape[1])
        return np.where(distances > ROUNDING, distances, 0)

    def _marks(self, rows: Sparse) -> Sparse:
        """Two rows' product counts the columns that both store, plus those where they agree."""
        entries = self._entries.get_indexer(pd.Index(rows.indices + 1j * rows.data))
        shape = rows.shape[0], len(self._entries) + 1
        known = sparse.csr_array((entries >= 0, entries.clip(0), rows.indptr), shape=shape)
        stored = sparse.csr_array((np.ones(rows.nnz), rows.indices, rows.indptr), shape=rows.shape)
        return sparse.hstack([stored, known], format="csr", dtype=float)


def _with_short_indices(rows: Sparse) -> Sparse:
    """scikit-learn takes only 32 bits."""
    indices, pointers = sparse.safely_cast_index_arrays(rows, np.int32)
    return sparse.csr_array((rows.data, indices, pointers), shape=rows.shape)


def farthest_neighbour(metric: Metric) -> float:
    """The greatest distance at which two rows may be joined."""
    return UNRELATED if metric in SIMILARITIES else np.inf


def distances_among(
    features: Matrix, rows: Ints | slice, others: Ints | slice, metric: Metric
) -> Floats:
    """(rows, others), under a `PAIRWISE` metric."""
    return Distances(as_points(features[others], metric), metric)(as_points(features[rows], metric))
