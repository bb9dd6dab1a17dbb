"""The locally scaled kNN graph (Kushnir, Eq. 2–3), and checks on a user's own graph."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.graph.neighbours import Neighbours
from laal_widgets.graph.threads import in_chunks, thread_count, together

# An edge whose weight underflowed to zero would change what an answer reaches.
SMALLEST_WEIGHT = 1e-100
CHUNK_ROWS = 2048
BAND_ROWS = 100_000


def local_scales(neighbours: Neighbours) -> Floats:
    """Eq. 3: for each listed pair, the median of both ends' neighbour distances."""
    indices, distances = neighbours
    scales = np.empty(indices.shape)
    short = indices[:, -1] < 0
    any_short = short.any()

    def fill(rows: slice) -> None:
        scales[rows] = _medians_of_full_lists(distances[rows], distances, indices[rows])
        if any_short:
            uneven = rows.start + np.flatnonzero(short[rows] | short[indices[rows]].any(axis=1))
            scales[uneven] = _medians(distances[uneven], distances[indices[uneven]])

    in_chunks(fill, len(indices), CHUNK_ROWS)
    if not scales.all():  # among copies the median is zero
        apart = distances[(distances > 0) & np.isfinite(distances)]
        scales[scales == 0] = np.median(apart) if len(apart) else 1.0
    return scales


def _medians(own: Floats, theirs: Floats) -> Floats:
    """The median of the finite entries of `own[i]` and `theirs[i, j]` together."""
    pooled = np.concatenate([np.broadcast_to(own[:, None], theirs.shape), theirs], axis=2)
    pooled.sort(axis=2)
    size = np.isfinite(pooled).sum(axis=2, keepdims=True)
    middle = np.concatenate([np.maximum(size - 1, 0) // 2, size // 2], axis=2)
    medians: Floats = np.take_along_axis(pooled, middle, axis=2).mean(axis=2)
    return medians


def _medians_of_full_lists(own: Floats, distances: Floats, indices: Ints) -> Floats:
    """`_medians` without a sort, for lists without gaps.

    Pair one sorted list with the other reversed: the smaller of each pair make up the lower half.
    """
    theirs = distances.take(indices.T, axis=0)
    lower, upper = np.zeros(indices.T.shape), np.full(indices.T.shape, np.inf)
    for rank, mine in enumerate(np.ascontiguousarray(own.T[::-1])):
        other = theirs[:, :, rank].copy()
        np.maximum(lower, np.minimum(mine, other), out=lower)
        np.minimum(upper, np.maximum(mine, other), out=upper)
    medians: Floats = (lower + upper) / 2
    return medians.T


def locally_scaled_weights(neighbours: Neighbours, printed: bool = False) -> Sparse:
    """Eq. 2: W = exp(−ρ²/s²), with an edge wherever either end lists the other.

    The paper prints exp(−ρ²/s), which depends on the data's units; `printed` selects that form.
    """
    indices, distances = neighbours
    values = local_scales(neighbours)

    def weigh(rows: slice) -> None:
        with np.errstate(invalid="ignore", over="ignore"):  # gaps, which are dropped below
            exponents = distances[rows] / values[rows]
            exponents *= distances[rows] if printed else exponents
        values[rows] = np.maximum(np.exp(-exponents), SMALLEST_WEIGHT)

    in_chunks(weigh, len(indices), CHUNK_ROWS)
    return symmetric_graph(indices, values[indices >= 0] if indices.min() < 0 else values.ravel())


def symmetric_graph(indices: Ints, values: Floats) -> Sparse:
    """The matrix with the positive `values` on each listed pair, in both directions."""
    one_way = listed_graph(indices, values)
    n = len(indices)
    if n <= BAND_ROWS:
        return one_way.sorted_indices().maximum(one_way.T.tocsr())

    def band(rows: slice) -> Sparse:
        return one_way[rows].sorted_indices().maximum(one_way[:, rows].T.tocsr())

    # Transposing writes all over memory, and is the slow part. Bands share it among threads.
    size = -(-n // max(2, thread_count()))
    bands = (partial(band, slice(start, start + size)) for start in range(0, n, size))
    return sparse.vstack(together(*bands), format="csr")


def listed_graph(indices: Ints, values: Floats) -> Sparse:
    """The matrix with `values` on each listed pair, in that direction only."""
    n, k = indices.shape
    if len(values) == n * k:
        tails, pointers = indices.ravel(), np.arange(n + 1) * k
    else:
        listed = indices >= 0
        tails, pointers = indices[listed], np.concatenate([[0], np.cumsum(listed.sum(axis=1))])
    return sparse.csr_array((values, tails, pointers.astype(np.int32)), shape=(n, n))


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
    # Older releases of SciPy walk a graph only if its indices have 32 bits.
    weights.indices, weights.indptr = (
        a.astype(np.int32) for a in (weights.indices, weights.indptr)
    )
    return weights
