"""Three ways to find each point's k nearest others, by Euclidean distance."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph import worker
from laal_widgets.graph.threads import in_chunks
from laal_widgets.progress import progress

TREE_DIMENSIONS = 10
# Brute force costs about n² (d + 30); up to here it beats compiling and running pynndescent.
BRUTE_FORCE_WORK = 1e12
SPARSE_BRUTE_FORCE_ROWS = 60_000
CHUNK_ROWS = 2048
TREE_LEAF_ROWS = 32
TREE_CHUNK_ROWS = 65_536
# pynndescent's result depends on the number of threads, so it is the same on every machine.
DESCENT_THREADS = 4


class Neighbours(NamedTuple):
    """Two (n, k) arrays, nearest first, without the row itself. A gap is −1 at distance ∞."""

    indices: Ints
    distances: Floats


def quickest_search(points: Matrix) -> Callable[[Matrix, int, int], Neighbours]:
    """A function of the points, k and a seed."""
    n, d = points.shape
    if sparse.issparse(points):
        return by_brute_force if n <= SPARSE_BRUTE_FORCE_ROWS else by_descent
    if d <= TREE_DIMENSIONS:
        return by_tree
    return by_brute_force if n * n * (d + 30) <= BRUTE_FORCE_WORK else by_descent


def by_tree(points: Floats, k: int, seed: int) -> Neighbours:
    tree = KDTree(points, leafsize=TREE_LEAF_ROWS, balanced_tree=False)
    found = Neighbours(np.empty((tree.n, k), dtype=np.int32), np.empty((tree.n, k)))
    # In the tree's own order, one query finds the last one's points still in the CPU's cache.
    for start in progress(range(0, tree.n, TREE_CHUNK_ROWS), "Finding neighbours"):
        _query(tree, tree.indices[start : start + TREE_CHUNK_ROWS], found)
    return found


def _query(tree: KDTree, rows: Ints, found: Neighbours) -> None:
    def query(part: slice) -> None:
        some = rows[part]
        distances, indices = tree.query(tree.data[some], found.indices.shape[1] + 1)
        found.indices[some], found.distances[some] = _without_self(indices, distances, some)

    in_chunks(query, len(rows), CHUNK_ROWS)


def by_brute_force(points: Matrix, k: int, seed: int) -> Neighbours:
    from sklearn.neighbors import NearestNeighbors

    index = NearestNeighbors(n_neighbors=k + 1, algorithm="brute").fit(points := _centred(points))
    chunks = [
        index.kneighbors(points[start : start + CHUNK_ROWS])
        for start in progress(range(0, points.shape[0], CHUNK_ROWS), "Finding neighbours")
    ]
    distances, indices = (np.concatenate(part) for part in zip(*chunks, strict=True))
    return _without_self(indices, distances, np.arange(len(indices)))


def by_descent(points: Matrix, k: int, seed: int) -> Neighbours:
    """pynndescent, in another process: its compiled loops can't be interrupted in this one."""
    request = worker.pack_matrix(_centred(points).astype(np.float32))
    request |= {"count": np.array(k + 1), "seed": np.array(seed % 2**32)}
    settings = {"NUMBA_NUM_THREADS": str(DESCENT_THREADS)}
    with worker.Worker("laal_widgets.graph.descent_worker", settings) as process:
        reply = process.call_with_bar(request, "Finding neighbours")
    indices = reply["indices"]
    distances = np.where(indices < 0, np.inf, reply["distances"].astype(float))
    return _without_self(indices, distances, np.arange(len(indices)))


def _centred(points: Matrix) -> Matrix:
    """Far from the origin, an expanded ‖a − b‖² or single precision would lose the distances."""
    return points if sparse.issparse(points) else points - points.mean(axis=0)


def _without_self(indices: Ints, distances: Floats, rows: Ints) -> Neighbours:
    """Drop each row from its own list. Among copies it need not come first, or at all."""
    if (indices[:, 0] == rows).all():
        return Neighbours(indices[:, 1:].astype(np.int32), distances[:, 1:].astype(float))
    keep = indices != rows[:, None]
    keep[keep.all(axis=1), -1] = False
    indices, distances = (part[keep].reshape(len(rows), -1) for part in (indices, distances))
    return Neighbours(indices.astype(np.int32), distances.astype(float))
