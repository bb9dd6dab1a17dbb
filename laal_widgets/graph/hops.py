"""Walking a graph outwards from some rows."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import dijkstra

from laal_widgets.arrays import Bools, Floats, Ints, Sparse


def edges_of(weights: Sparse, rows: Ints) -> Ints:
    """Where the edges of `rows` are in `weights.data`, row after row."""
    ends = weights.indptr[rows + 1]
    counts = ends - weights.indptr[rows]
    edges: Ints = np.repeat(ends - counts.cumsum(dtype=np.intp), counts) + np.arange(counts.sum())
    return edges


def rings(weights: Sparse, rows: Ints) -> Iterator[Ints]:
    """Yield `rows`, then the rows one hop away, then two, until there are no more."""
    seen = np.zeros(weights.shape[0], dtype=bool)
    while len(rows):
        seen[rows] = True
        yield rows
        # By hand, since `weights[rows]` and `np.unique` each take several times as long.
        beyond = weights.indices[edges_of(weights, rows)]
        fresh = np.sort(beyond[~seen[beyond]])
        rows = fresh[np.diff(fresh, prepend=-1) > 0]


def hop_counts(weights: Sparse, rows: Ints, most: int) -> Floats:
    """Each row's distance in hops from the nearest of `rows`: ∞ beyond `most`."""
    if not len(rows):
        return np.full(weights.shape[0], np.inf)
    counts: Floats = dijkstra(weights, indices=rows, unweighted=True, limit=most, min_only=True)
    return counts


def within_hops(weights: Sparse, rows: Ints, hops: int) -> Bools:
    return hop_counts(weights, rows, hops) <= hops
