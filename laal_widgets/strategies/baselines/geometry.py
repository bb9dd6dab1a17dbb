"""The features as points in a Euclidean space, for the methods that use no graph."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph.metrics import PAIRWISE, Distances, as_points
from laal_widgets.graph.space import Space

CHUNK_CELLS = 2_000_000
SAMPLE_ROWS = 1000


def points_of(space: Space) -> Matrix:
    """The rows as the metric sees them. Dense ones are centred, to keep products precise."""

    def compute() -> Matrix:
        points = as_points(space.features.astype(float), space.metric).astype(float, copy=False)
        return points if sparse.issparse(points) else points - points.mean(axis=0)

    return space.memo("baseline points", compute)


def variances(space: Space) -> Floats:
    points = points_of(space)
    spreads: Floats = space.memo(
        "baseline variances",
        lambda: np.maximum((points * points).mean(axis=0) - points.mean(axis=0) ** 2, 0),
    )
    return spreads


def total_variance(space: Space) -> float:
    """Half the mean of `squared_distances`."""
    if space.metric not in PAIRWISE:
        return float(variances(space).sum())

    def compute() -> float:
        sample = np.random.default_rng(0).permutation(space.n)[:SAMPLE_ROWS]
        return float(squared_distances(space, sample, sample).mean() / 2)

    return space.memo("baseline total variance", compute)


def squared_distances(space: Space, rows: Ints | slice, others: Ints) -> Floats:
    """(rows, others). A `PAIRWISE` distance is not squared again.

    It is already the square of a Euclidean distance in some space, which a Gaussian kernel needs.
    """
    if space.metric in PAIRWISE:
        compared = space.memo("compared points", lambda: as_points(space.features, space.metric))
        return Distances(compared[others], space.metric)(compared[rows])
    points = points_of(space)
    lengths = space.memo("baseline lengths", lambda: (points * points).sum(axis=1))
    products = points[rows] @ points[others].T
    if sparse.issparse(products):
        products = products.toarray()
    return np.asarray(np.maximum(lengths[rows, None] + lengths[others] - 2 * products, 0))


def distance_chunks(space: Space, others: Ints) -> Iterator[Floats]:
    """The squared distances from every row to `others`, a few rows at a time."""
    size = max(1, CHUNK_CELLS // len(others))
    for start in range(0, space.n, size):
        yield squared_distances(space, slice(start, start + size), others)
