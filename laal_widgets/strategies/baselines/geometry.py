"""The features as points in a Euclidean space, for the methods that use no graph."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph.neighbours import unit_rows
from laal_widgets.graph.space import Space

CHUNK_CELLS = 2_000_000


def points_of(space: Space) -> Matrix:
    """Rows at unit length under cosine. Dense ones are centred, to keep products precise."""

    def compute() -> Matrix:
        points = space.features.astype(float)
        if space.metric == "cosine":
            points = unit_rows(points)[0]
        return points if sparse.issparse(points) else points - points.mean(axis=0)

    return space.memo("baseline points", compute)


def variances(space: Space) -> Floats:
    points = points_of(space)
    spreads: Floats = space.memo(
        "baseline variances",
        lambda: np.maximum((points * points).mean(axis=0) - points.mean(axis=0) ** 2, 0),
    )
    return spreads


def squared_distances(space: Space, rows: Ints | slice, others: Ints) -> Floats:
    """(rows, others)."""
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
