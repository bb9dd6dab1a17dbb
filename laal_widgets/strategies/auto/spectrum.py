"""The graph's smoothest eigenvectors, and the embedding that they give."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components, dijkstra, reverse_cuthill_mckee

from laal_widgets import cache
from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.graph.neighbours import CACHED_ABOVE_ROWS
from laal_widgets.graph.threads import in_chunks, serial_blas
from laal_widgets.progress import progress

ROUNDS = 4
MOST_DEGREE = 40
# A filter that amplifies more than e^8 would drown the last vectors in rounding error.
AMPLIFICATION = 8.0
# A larger graph is solved on groups of this many rows, and the result smoothed.
GROUPED_ABOVE_ROWS, GROUP_ROWS = 20_000, 12
SMOOTHING_DEGREE, SMOOTHING_EDGE = 8, 0.8
BLOCK_COLUMNS = 48


def smoothest(weights: Sparse, count: int) -> tuple[Floats, Floats]:
    """About the `count` least eigenvalues of the normalised Laplacian, and their vectors."""
    if weights.shape[0] <= CACHED_ABOVE_ROWS:
        found = _solve(weights, count)
    else:
        key = cache.content_key("spectrum", weights, count, ROUNDS, MOST_DEGREE, GROUP_ROWS)
        found = cache.cached(key, lambda: _solve(weights, count))
    return found["values"], found["vectors"]


def embedding(values: Floats, vectors: Floats, tau: float) -> Floats:
    """Rows whose products are (L + τI)⁻², cut to these eigenvectors, at unit diagonal."""
    rows = vectors / (np.maximum(values, 0) + tau).astype(np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6))


def _solve(weights: Sparse, count: int) -> cache.Arrays:
    degrees = weights.sum(axis=1)
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    scale = sparse.diags_array(1 / roots)
    similarity = sparse.csr_array(scale @ weights @ scale, dtype=np.float32)
    similarity.data[similarity.data < 1e-12] = 0  # subnormal products are very slow
    if len(roots) <= GROUPED_ABOVE_ROWS:
        return _subspace_iteration(similarity, count)
    # With neighbours close in memory, a product takes half the time.
    order = reverse_cuthill_mckee(similarity, symmetric_mode=True)
    with serial_blas():
        found = _by_groups(similarity[order][:, order], roots[order], count)
    return {"values": found["values"], "vectors": found["vectors"][np.argsort(order)]}


def _by_groups(similarity: Sparse, roots: Floats, count: int) -> cache.Arrays:
    """Smooth vectors hardly vary within a small group of rows, so a smaller graph has them too."""
    n, groups = len(roots), _groups(similarity)
    group_roots = np.sqrt(np.bincount(groups, roots**2))
    shares = (roots / group_roots[groups]).astype(np.float32)
    spread = sparse.csr_array((shares, (np.arange(n), groups)))  # its columns are orthonormal
    coarse = sparse.csr_array(spread.T @ similarity @ spread)
    if GROUPED_ABOVE_ROWS < len(group_roots) < n / 2:
        start = _by_groups(coarse, group_roots, count)["vectors"]
    else:
        start = _subspace_iteration(coarse, count)["vectors"]
    vectors, images = np.empty((2, n, start.shape[1]), dtype=np.float32)

    def smooth(columns: slice) -> None:
        block = _filtered(similarity, spread @ start[:, columns], SMOOTHING_EDGE, SMOOTHING_DEGREE)
        block /= np.sqrt(np.einsum("ij,ij->j", block, block))
        vectors[:, columns], images[:, columns] = block, similarity @ block

    in_chunks(smooth, start.shape[1], BLOCK_COLUMNS)
    sizes, axes = np.linalg.eigh((vectors.T @ vectors).astype(float))
    kept = sizes > 1e-4 * sizes[-1]  # smoothing may have made some of them alike
    whitening = axes[:, kept] / np.sqrt(sizes[kept])
    values, turns = np.linalg.eigh(whitening.T @ (vectors.T @ images) @ whitening)
    turns = (whitening @ turns[:, ::-1]).astype(np.float32)
    return {"values": (1 - values[::-1]).astype(np.float32), "vectors": vectors @ turns}


def _groups(similarity: Sparse) -> Ints:
    """Each row joins the nearest of some random rows, with weak edges counting as long."""
    n, lengths = similarity.shape[0], similarity.astype(float)
    lengths.eliminate_zeros()
    lengths.data = 1 / lengths.data
    leaders = np.random.default_rng(0).permutation(n)[: n // GROUP_ROWS]
    nearest = dijkstra(lengths, indices=leaders, min_only=True, return_predecessors=True)[2]
    if (nearest < 0).any():  # an island without a leader is one group
        nearest = np.where(nearest < 0, n + connected_components(lengths)[1], nearest)
    return np.asarray(np.unique(nearest, return_inverse=True)[1])


def _subspace_iteration(similarity: Sparse, count: int) -> cache.Arrays:
    """Chebyshev-filtered. Unlike Lanczos it finds repeated eigenvalues, and in a bounded time."""
    n = similarity.shape[0]
    vectors = np.random.default_rng(0).standard_normal((n, min(count, n)), dtype=np.float32)
    edge = 0.0
    for _ in progress(range(ROUNDS), "Studying the graph"):
        if count < n:
            vectors = _filtered(similarity, vectors, edge, MOST_DEGREE)
        vectors = linalg.qr(vectors, mode="economic", check_finite=False)[0]
        values, turns = np.linalg.eigh(vectors.T @ (similarity @ vectors))
        vectors = vectors @ turns
        edge = float(np.clip(values[0], 0, 0.999))
    return {"values": 1 - values[::-1], "vectors": vectors[:, ::-1].copy()}


def _filtered(similarity: Sparse, vectors: Floats, edge: float, most_degree: int) -> Floats:
    """Damp the eigenvalues in [−1, edge], and amplify those above."""
    centre, half = (edge - 1) / 2, (edge + 1) / 2
    degree = min(most_degree, int(AMPLIFICATION / np.arccosh((1 - centre) / half)))
    identity = sparse.eye_array(similarity.shape[0], dtype=np.float32)
    doubled = (similarity - centre * identity) * (2 / half)
    before, vectors = vectors, doubled @ vectors / 2
    for _ in range(degree - 1):
        after = doubled @ vectors
        after -= before
        before, vectors = vectors, after
    return np.asarray(vectors)
