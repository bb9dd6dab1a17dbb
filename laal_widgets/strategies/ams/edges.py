"""What AMS's graph keeps as σ changes: which pairs are joined, and how far apart they are."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial.distance import pdist, squareform

from laal_widgets.arrays import Floats, Matrix, Sparse
from laal_widgets.graph.metrics import PAIRWISE, distances_among, farthest_neighbour, unit_rows
from laal_widgets.graph.space import Space
from laal_widgets.graph.weights import symmetric_graph
from laal_widgets.strategies.laal.diffusion import with_values

GraphKind: TypeAlias = Literal["auto", "dense", "knn"]

DENSE_ROWS = 1000
MOST_DENSE_ROWS = 5000
SCALE_NEIGHBOUR = 10
# A user's own graph comes back at σ = 1, and this s₀ puts the repaired objective's prior there.
OWN_GRAPH_SCALE = 4.0
# The squared length, in units of s₀², that stands for "no edge". Infinity would give 0 · ∞.
FAR = 1e12


class Edges(ABC):
    """One value for each edge, stored densely or sparsely behind the same few operations."""

    n: int
    scale: float
    """s₀, in the data's units."""
    squares: Floats
    """(d / s₀)² on each edge."""
    nearest: Floats
    """(n,) each row's least square; 0 for a row without edges."""

    @abstractmethod
    def at_heads(self, values: Floats) -> Floats:
        """values[i] on each edge (i, j)."""

    @abstractmethod
    def at_tails(self, values: Floats) -> Floats:
        """values[j] on each edge (i, j)."""

    @abstractmethod
    def matrix(self, values: Floats) -> Matrix:
        """The (n, n) matrix with `values` on the edges."""

    @cached_property
    def beyond_head(self) -> Floats:
        """Each square less the least one of its row."""
        return self.squares - self.at_heads(self.nearest)

    @cached_property
    def beyond_both(self) -> Floats:
        """Each square less the mean of its two ends' least ones."""
        return self.squares - (self.at_heads(self.nearest) + self.at_tails(self.nearest)) / 2


class DenseEdges(Edges):
    def __init__(self, distances: Floats, scale: float) -> None:
        self.n, self.scale = len(distances), scale
        self.squares = np.minimum((distances / scale) ** 2, FAR)
        np.fill_diagonal(self.squares, FAR)
        least = self.squares.min(axis=1)
        self.nearest = np.where(least < FAR, least, 0)

    def at_heads(self, values: Floats) -> Floats:
        return values[:, None]

    def at_tails(self, values: Floats) -> Floats:
        return values[None, :]

    def matrix(self, values: Floats) -> Matrix:
        return values


class SparseEdges(Edges):
    def __init__(self, pattern: Sparse, distances: Floats, scale: float) -> None:
        self.n, self.scale, self.pattern = pattern.shape[0], scale, pattern
        self.squares = np.minimum((distances / scale) ** 2, FAR)
        self._counts = np.diff(pattern.indptr)
        self.nearest = np.zeros(self.n)
        joined = self._counts > 0
        self.nearest[joined] = np.minimum.reduceat(self.squares, pattern.indptr[:-1][joined])

    def at_heads(self, values: Floats) -> Floats:
        return np.repeat(values, self._counts)

    def at_tails(self, values: Floats) -> Floats:
        return np.asarray(values.take(self.pattern.indices))

    def matrix(self, values: Floats) -> Matrix:
        return with_values(self.pattern, values)

    @cached_property
    def width(self) -> float:
        """About how many rows must go to cut the graph in two. It predicts a factor's fill."""
        if not self.pattern.nnz:
            return 0.0
        place = np.argsort(reverse_cuthill_mckee(self.pattern, symmetric_mode=True))
        spans = np.repeat(place, self._counts) - place[self.pattern.indices]
        return float(np.quantile(np.abs(spans), 0.9))


def edges_of(space: Space, kind: GraphKind, k: int) -> Edges:
    if space.graph is not None:
        return space.memo("ams own edges", lambda: _own_edges(space.graph))
    if kind == "knn" or (kind == "auto" and space.n > DENSE_ROWS):
        return space.memo(("ams knn edges", k), lambda: _knn_edges(space, k))
    if space.n > MOST_DENSE_ROWS:
        raise ValueError(
            f'graph="dense" takes at most {MOST_DENSE_ROWS:,} rows, not {space.n:,}. '
            'Use graph="knn".'
        )
    return space.memo(
        "ams dense edges", lambda: DenseEdges(_all_distances(space), typical_distance(space))
    )


def typical_distance(space: Space) -> float:
    """s₀: the median non-zero distance to the tenth neighbour, or else to the last."""
    distances = space.neighbours(SCALE_NEIGHBOUR).distances
    farthest = np.where(np.isfinite(distances), distances, 0).max(axis=1)
    return float(np.median(farthest[farthest > 0])) if farthest.any() else 1.0


def _own_edges(weights: Sparse) -> Edges:
    """Lengths at which Eq. 2 gives W^(1/σ²), up to a factor that S ignores."""
    logs = np.log(weights.data)
    return SparseEdges(weights, np.sqrt(2 * (logs.max(initial=-np.inf) - logs)), OWN_GRAPH_SCALE)


def _knn_edges(space: Space, k: int) -> Edges:
    indices, distances = space.neighbours(k)
    # Copies are at distance 0, which a sparse matrix would drop.
    lengths = symmetric_graph(indices, np.maximum(distances[indices >= 0], np.finfo(float).tiny))
    return SparseEdges(lengths, lengths.data, typical_distance(space))


def _all_distances(space: Space) -> Floats:
    """As in the neighbour search, rows with nothing in common are infinitely far apart."""
    features = space.features.astype(float)
    distances: Floats
    if space.metric == "cosine":
        distances = np.maximum(1 - _products(unit_rows(features)[0]), 0)
    elif space.metric in PAIRWISE:
        distances = distances_among(features, slice(None), slice(None), space.metric)
    elif sparse.issparse(features):
        products = _products(features)
        lengths = products.diagonal()
        distances = np.sqrt(np.maximum(np.add.outer(lengths, lengths) - 2 * products, 0))
    else:
        distances = squareform(pdist(features))
    distances[distances > farthest_neighbour(space.metric)] = np.inf
    return distances


def _products(features: Matrix) -> Floats:
    products = features @ features.T
    return np.asarray(products.toarray() if sparse.issparse(products) else products)
