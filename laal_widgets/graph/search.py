"""Three ways to find each point's k nearest others, by Euclidean distance."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from threadpoolctl import ThreadpoolController

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph import approximate
from laal_widgets.graph.threads import in_chunks, serial_blas, thread_count, together
from laal_widgets.progress import progress

# Up to here every search is exact, and takes a few seconds at most.
EXACT_ROWS = 10_000
# Brute force costs about n² (d + 30). Up to here that is as quick as approximating.
BRUTE_FORCE_WORK = 1.5e10
# A k-d tree is near-linear in a few dimensions, and in a few more only for a while.
ALWAYS_TREE_DIMENSIONS = 5
TREE_DIMENSIONS, TREE_ROWS = 10, 20_000
# Longer lists outgrow the approximate search's cells.
MOST_APPROXIMATE_K = 200
CHUNK_ROWS = 2048
TREE_LEAF_ROWS = 32
TREE_CHUNK_ROWS = 65_536


class Neighbours(NamedTuple):
    """Two (n, k) arrays, nearest first, without the row itself. A gap is −1 at distance ∞."""

    indices: Ints
    distances: Floats


def quickest_search(points: Matrix, k: int) -> Callable[[Matrix, int, int], Neighbours]:
    """A function of the points, k and a seed."""
    n, d = points.shape
    exact = n <= EXACT_ROWS or k > MOST_APPROXIMATE_K
    if sparse.issparse(points):
        return by_brute_force if exact else by_approximation
    if d <= TREE_DIMENSIONS:
        suits = exact or n <= TREE_ROWS or d <= ALWAYS_TREE_DIMENSIONS
        return by_tree if suits else by_approximation
    return by_brute_force if exact or n * n * (d + 30) <= BRUTE_FORCE_WORK else by_approximation


def by_tree(points: Floats, k: int, seed: int, power: int = 2) -> Neighbours:
    """At `power` 1, by Manhattan distance."""
    tree = KDTree(points, leafsize=TREE_LEAF_ROWS, balanced_tree=False)
    found = Neighbours(np.empty((tree.n, k), dtype=np.int32), np.empty((tree.n, k)))
    # In the tree's own order, one query finds the last one's points still in the CPU's cache.
    for start in progress(range(0, tree.n, TREE_CHUNK_ROWS), "Finding neighbours"):
        _query(tree, tree.indices[start : start + TREE_CHUNK_ROWS], power, found)
    return found


def _query(tree: KDTree, rows: Ints, power: int, found: Neighbours) -> None:
    def query(part: slice) -> None:
        some = rows[part]
        distances, indices = tree.query(tree.data[some], found.indices.shape[1] + 1, p=power)
        found.indices[some], found.distances[some] = without_self(indices, distances, some)

    in_chunks(query, len(rows), CHUNK_ROWS)


def by_brute_force(points: Matrix, k: int, seed: int) -> Neighbours:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=k + 1, algorithm="brute").fit(points := _centred(points))
    libraries = ThreadpoolController().select(user_api="openmp")

    def query(start: int) -> tuple[Floats, Ints]:
        # On its own threads, scikit-learn would break ties according to their number.
        with libraries.limit(limits=1):
            found: tuple[Floats, Ints] = index.kneighbors(points[start : start + CHUNK_ROWS])
        return found

    starts, chunks = range(0, points.shape[0], CHUNK_ROWS), []
    # Some OpenMP libraries keep one limit for all threads, so it is set around them too.
    with serial_blas(), libraries.limit(limits=1):
        for first in progress(range(0, len(starts), thread_count()), "Finding neighbours"):
            some = starts[first : first + thread_count()]
            chunks += together(*(partial(query, start) for start in some))
    distances, indices = (np.concatenate(part) for part in zip(*chunks, strict=True))
    return without_self(indices, distances, np.arange(len(indices)))


def by_approximation(points: Matrix, k: int, seed: int) -> Neighbours:
    return Neighbours(*approximate.search(points, k, seed))


def _centred(points: Matrix) -> Matrix:
    """Far from the origin, an expanded ‖a − b‖² would lose the distances."""
    return points if sparse.issparse(points) else points - points.mean(axis=0)


def without_self(indices: Ints, distances: Floats, rows: Ints) -> Neighbours:
    """Drop each row from its own list. Among copies it need not come first, or at all."""
    if (indices[:, 0] == rows).all():
        return Neighbours(indices[:, 1:].astype(np.int32), distances[:, 1:].astype(float))
    keep = indices != rows[:, None]
    keep[keep.all(axis=1), -1] = False
    indices, distances = (part[keep].reshape(len(rows), -1) for part in (indices, distances))
    return Neighbours(indices.astype(np.int32), distances.astype(float))
