"""Each row's nearest neighbours: exact where that is quicker, pynndescent above."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from laal_widgets import cache
from laal_widgets.arrays import Floats, Ints, Matrix, Metric
from laal_widgets.graph.copies import copy_rank
from laal_widgets.progress import progress

TREE_DIMENSIONS = 10
# Brute force costs about n² (d + 30); up to here it beats compiling and running pynndescent.
BRUTE_FORCE_WORK = 1e12
SPARSE_BRUTE_FORCE_ROWS = 60_000
CACHED_ABOVE_ROWS = 10_000
LISTED_COPIES = 2
CHUNK_ROWS = 2048


class Neighbours(NamedTuple):
    """Two (n, k) arrays, nearest first, without the row itself. A gap is −1 at distance ∞."""

    indices: Ints
    distances: Floats


def find_neighbours(
    features: Matrix, k: int, metric: Metric, originals: Ints, seed: int = 0
) -> Neighbours:
    """The k nearest rows to each row. `originals` names the first copy of each row.

    Only two copies of a row can be listed: a crowd of copies would otherwise fill one another's
    lists and form an island. Under cosine distance, rows with nothing in common are no neighbours.
    """
    n = features.shape[0]
    usable = np.ones(n, dtype=bool)
    if metric == "cosine":
        features, usable = unit_rows(features)
    listed = usable & (copy_rank(originals) < LISTED_COPIES)
    base = np.flatnonzero(listed)

    indices = np.full((n, k), -1, dtype=np.int32)
    distances = np.full((n, k), np.inf)
    width = min(k, len(base) - 1)
    if width > 0:
        found = _search(features if len(base) == n else features[base], width, seed)
        indices[base, :width] = np.where(found.indices < 0, -1, base[found.indices])
        distances[base, :width] = found.distances

    surplus = np.flatnonzero(usable & ~listed)
    first = originals[surplus]
    indices[surplus] = np.column_stack([first, indices[first, :-1]])
    distances[surplus] = np.column_stack([np.zeros(len(first)), distances[first, :-1]])

    if metric == "cosine":
        distances = distances**2 / 2  # between unit vectors, ‖a − b‖² = 2 (1 − cos)
        unrelated = distances > 1 - 1e-6
        indices[unrelated], distances[unrelated] = -1, np.inf
    return Neighbours(indices, distances)


def unit_rows(features: Matrix) -> tuple[Matrix, np.ndarray]:
    """The rows at unit length, and which of them have a direction at all."""
    lengths = np.sqrt((features * features).sum(axis=1))
    scale = 1 / np.where(lengths > 0, lengths, 1)
    if sparse.issparse(features):
        return sparse.csr_array(sparse.diags_array(scale) @ features), lengths > 0
    return features * scale[:, None], lengths > 0


def _search(points: Matrix, k: int, seed: int) -> Neighbours:
    n, d = points.shape
    if not sparse.issparse(points) and d <= TREE_DIMENSIONS:
        search = _by_tree
    elif sparse.issparse(points):
        search = _by_brute_force if n <= SPARSE_BRUTE_FORCE_ROWS else _by_descent
    else:
        search = _by_brute_force if n * n * (d + 30) <= BRUTE_FORCE_WORK else _by_descent

    def compute() -> cache.Arrays:
        return _without_self(search(points, k + 1, seed))._asdict()

    if n <= CACHED_ABOVE_ROWS:
        return Neighbours(**compute())
    return Neighbours(**cache.cached(cache.content_key("neighbours", points, k, seed), compute))


def _by_tree(points: Floats, count: int, seed: int) -> Neighbours:
    distances, indices = KDTree(points).query(points, count, workers=-1)
    return Neighbours(indices.astype(np.int32), distances)


def _by_brute_force(points: Matrix, count: int, seed: int) -> Neighbours:
    from sklearn.neighbors import NearestNeighbors

    if not sparse.issparse(points):
        # The search expands ‖a − b‖², which loses all precision far from the origin.
        points = points - points.mean(axis=0)
    index = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(points)
    starts = range(0, points.shape[0], CHUNK_ROWS)
    chunks = [
        index.kneighbors(points[start : start + CHUNK_ROWS])
        for start in progress(starts, "Finding neighbours")
    ]
    distances, indices = (np.concatenate(part) for part in zip(*chunks, strict=True))
    return Neighbours(indices.astype(np.int32), distances)


def _by_descent(points: Matrix, count: int, seed: int) -> Neighbours:
    from pynndescent import NNDescent

    if sparse.issparse(points):
        points = sparse.csr_matrix(points)
    # One thread, because the result depends on their number as well as on the seed.
    index = NNDescent(points, n_neighbors=max(count, 20), random_state=seed, n_jobs=1)
    indices, distances = (part[:, :count] for part in index.neighbor_graph)
    return Neighbours(indices, np.where(indices < 0, np.inf, distances.astype(float)))


def _without_self(found: Neighbours) -> Neighbours:
    """Drop each row from its own list. Among copies it need not come first, or at all."""
    n, count = found.indices.shape
    drop = found.indices == np.arange(n)[:, None]
    drop[~drop.any(axis=1), -1] = True
    return Neighbours(*(part[~drop].reshape(n, count - 1) for part in found))
