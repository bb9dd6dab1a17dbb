"""Walking a graph outwards from some rows."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from laal_widgets.arrays import Bools, Ints, Sparse


def rings(weights: Sparse, rows: Ints) -> Iterator[Ints]:
    """Yield `rows`, then the rows one hop away, then two, until there are no more."""
    seen = np.zeros(weights.shape[0], dtype=bool)
    while len(rows):
        seen[rows] = True
        yield rows
        beyond = weights[rows].indices
        rows = np.unique(beyond[~seen[beyond]])


def within_hops(weights: Sparse, rows: Ints, hops: int) -> Bools:
    inside = np.zeros(weights.shape[0], dtype=bool)
    for ring in islice(rings(weights, rows), hops + 1):
        inside[ring] = True
    return inside
