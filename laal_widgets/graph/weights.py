"""The locally scaled kNN graph (Kushnir, Eq. 2–3), and checks on a user's own graph."""

from typing import Any

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.graph.neighbours import Neighbours

# An edge whose weight underflowed to zero would change what an answer reaches.
SMALLEST_WEIGHT = 1e-100
CHUNK_ROWS = 4096


def local_scales(neighbours: Neighbours) -> Floats:
    """Eq. 3: for each listed pair, the median of both ends' neighbour distances."""
    indices, distances = neighbours
    n, k = indices.shape
    counts = (indices >= 0).sum(axis=1)
    scales = np.empty((n, k))
    for start in range(0, n, CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        pooled = np.empty((len(indices[rows]), k, 2 * k))
        pooled[:, :, :k] = distances[rows, None, :]
        pooled[:, :, k:] = distances[indices[rows]]
        pooled.sort(axis=2)
        size = (counts[rows, None] + counts[indices[rows]])[:, :, None]
        middle = np.concatenate([np.maximum(size - 1, 0) // 2, size // 2], axis=2)
        scales[rows] = np.take_along_axis(pooled, middle, axis=2).mean(axis=2)
    if not scales.all():  # among copies the median is zero
        apart = distances[(distances > 0) & np.isfinite(distances)]
        scales[scales == 0] = np.median(apart) if len(apart) else 1.0
    return scales


def locally_scaled_weights(neighbours: Neighbours, printed: bool = False) -> Sparse:
    """Eq. 2: W = exp(−ρ²/s²), with an edge wherever either end lists the other.

    The paper prints exp(−ρ²/s), which depends on the data's units; `printed` selects that form.
    """
    listed = neighbours.indices >= 0
    scales = local_scales(neighbours)[listed]
    exponents = neighbours.distances[listed] ** 2 / (scales if printed else scales**2)
    return symmetric_graph(neighbours.indices, np.maximum(np.exp(-exponents), SMALLEST_WEIGHT))


def symmetric_graph(indices: Ints, values: Floats) -> Sparse:
    """The matrix with the positive `values` on each listed pair, in both directions."""
    listed = indices >= 0
    pointers = np.concatenate([[0], np.cumsum(listed.sum(axis=1))]).astype(np.int32)
    one_way = sparse.csr_array((values, indices[listed], pointers), shape=(len(indices),) * 2)
    one_way.sort_indices()
    return one_way.maximum(one_way.T)


def checked_graph(graph: Any, n: int) -> Sparse:
    """A user's weight matrix as a symmetric CSR array without a diagonal."""
    try:
        weights = sparse.csr_array(graph, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"graph= must be a sparse matrix of weights: {error}") from error
    if weights.shape != (n, n):
        raise ValueError(f"graph= has shape {weights.shape}, but {n} rows need ({n}, {n}).")
    if not np.isfinite(weights.data).all() or (weights.data < 0).any():
        raise ValueError("graph= holds a negative, NaN or infinite weight. Use weights ≥ 0.")
    weights = weights.maximum(weights.T)
    weights = sparse.csr_array(weights - sparse.diags_array(weights.diagonal()))
    weights.eliminate_zeros()
    weights.sort_indices()
    return weights
