"""Each row's nearest neighbours: exact where that is quick, approximate above."""

import numpy as np
from scipy import sparse

from laal_widgets import cache
from laal_widgets.arrays import Bools, Ints, Matrix, Metric
from laal_widgets.graph.copies import copy_rank
from laal_widgets.graph.search import Neighbours, quickest_search

__all__ = ["CACHED_ABOVE_ROWS", "Neighbours", "find_neighbours", "unit_rows"]

CACHED_ABOVE_ROWS = 10_000
# A million points in the plane take seconds to search, and 120 MB to keep.
CACHED_ABOVE_COLUMNS = 2
LISTED_COPIES = 2
# Part of the cache key: raise it whenever the same data would get other neighbours.
RECIPE = 2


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
    if listed.all() and n > k:
        indices, distances = _search(features, k, seed)
    else:
        indices, distances = _search_among(features, np.flatnonzero(listed), k, seed)
        surplus = np.flatnonzero(usable & ~listed)
        first = originals[surplus]
        indices[surplus] = np.column_stack([first, indices[first, :-1]])
        distances[surplus] = np.column_stack([np.zeros(len(first)), distances[first, :-1]])

    if metric == "cosine":
        distances = distances**2 / 2  # between unit vectors, ‖a − b‖² = 2 (1 − cos)
        unrelated = distances > 1 - 1e-6
        indices[unrelated], distances[unrelated] = -1, np.inf
    return Neighbours(indices, distances)


def unit_rows(features: Matrix) -> tuple[Matrix, Bools]:
    """The rows at unit length, and which of them have a direction at all."""
    lengths = np.sqrt((features * features).sum(axis=1))
    scale = 1 / np.where(lengths > 0, lengths, 1)
    if sparse.issparse(features):
        return sparse.csr_array(sparse.diags_array(scale) @ features), lengths > 0
    return features * scale[:, None], lengths > 0


def _search_among(features: Matrix, rows: Ints, k: int, seed: int) -> Neighbours:
    """Lists for `rows` that name only `rows`, and gaps for the rest."""
    indices = np.full((features.shape[0], k), -1, dtype=np.int32)
    distances = np.full(indices.shape, np.inf)
    width = min(k, len(rows) - 1)
    if width > 0:
        found = _search(features[rows], width, seed)
        indices[rows, :width] = np.where(found.indices < 0, -1, rows[found.indices])
        distances[rows, :width] = found.distances
    return Neighbours(indices, distances)


def _search(points: Matrix, k: int, seed: int) -> Neighbours:
    def compute() -> cache.Arrays:
        return quickest_search(points, k)(points, k, seed)._asdict()

    if points.shape[0] <= CACHED_ABOVE_ROWS or points.shape[1] <= CACHED_ABOVE_COLUMNS:
        return Neighbours(**compute())
    key = cache.content_key("neighbours", points, k, seed, RECIPE)
    return Neighbours(**cache.cached(key, compute))
