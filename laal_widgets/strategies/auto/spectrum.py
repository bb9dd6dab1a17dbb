"""The graph's smoothest eigenvectors, and the embedding that they give."""

import numpy as np
from scipy import linalg, sparse

from laal_widgets import cache
from laal_widgets.arrays import Floats, Sparse
from laal_widgets.graph.neighbours import CACHED_ABOVE_ROWS
from laal_widgets.progress import progress

ROUNDS = 4
MOST_DEGREE = 40
# A filter that amplifies more than e^8 would drown the last vectors in rounding error.
AMPLIFICATION = 8.0


def smoothest(weights: Sparse, count: int) -> tuple[Floats, Floats]:
    """About the `count` least eigenvalues of the normalised Laplacian, and their vectors."""
    if weights.shape[0] <= CACHED_ABOVE_ROWS:
        found = _subspace_iteration(weights, count)
    else:
        key = cache.content_key("spectrum", weights, count, ROUNDS, MOST_DEGREE)
        found = cache.cached(key, lambda: _subspace_iteration(weights, count))
    return found["values"], found["vectors"]


def embedding(values: Floats, vectors: Floats, tau: float) -> Floats:
    """Rows whose products are (L + τI)⁻², cut to these eigenvectors, at unit diagonal."""
    rows = vectors / (np.maximum(values, 0) + tau).astype(np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6))


def _subspace_iteration(weights: Sparse, count: int) -> cache.Arrays:
    """Chebyshev-filtered. Unlike Lanczos it finds repeated eigenvalues, and in a bounded time."""
    n = weights.shape[0]
    degrees = weights.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(np.where(degrees > 0, degrees, 1)))
    similarity = sparse.csr_array(scale @ weights @ scale, dtype=np.float32)
    similarity.data[similarity.data < 1e-12] = 0  # subnormal products are very slow
    vectors = np.random.default_rng(0).standard_normal((n, min(count, n)), dtype=np.float32)
    edge = 0.0
    for _ in progress(range(ROUNDS), "Studying the graph"):
        if count < n:
            vectors = _filtered(similarity, vectors, edge)
        vectors = linalg.qr(vectors, mode="economic", check_finite=False)[0]
        values, turns = np.linalg.eigh(vectors.T @ (similarity @ vectors))
        vectors = vectors @ turns
        edge = float(np.clip(values[0], 0, 0.999))
    return {"values": 1 - values[::-1], "vectors": vectors[:, ::-1].copy()}


def _filtered(similarity: Sparse, vectors: Floats, edge: float) -> Floats:
    """Damp the eigenvalues in [−1, edge], and amplify those above."""
    centre, half = (edge - 1) / 2, (edge + 1) / 2
    degree = min(MOST_DEGREE, int(AMPLIFICATION / np.arccosh((1 - centre) / half)))
    identity = sparse.eye_array(similarity.shape[0], dtype=np.float32)
    doubled = (similarity - centre * identity) * (2 / half)
    before, vectors = vectors, doubled @ vectors / 2
    for _ in range(degree - 1):
        after = doubled @ vectors
        after -= before
        before, vectors = vectors, after
    return np.asarray(vectors)
