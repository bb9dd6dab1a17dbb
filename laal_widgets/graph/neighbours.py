"""Each row's nearest neighbours: exact where that is quick, approximate above."""

import numpy as np

from laal_widgets import cache
from laal_widgets.arrays import Ints, Matrix, Metric
from laal_widgets.graph.copies import copy_rank
from laal_widgets.graph.metrics import PAIRWISE, UNRELATED, are_comparable, as_points, unit_rows
from laal_widgets.graph.pairwise import search_pairwise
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
    lists and form an island. Under a similarity, rows with nothing in common are no neighbours.
    """
    points = as_points(features, metric)
    usable = are_comparable(points, metric)
    listed = usable & (copy_rank(originals) < LISTED_COPIES)
    if listed.all() and len(listed) > k:
        indices, distances = _search(points, k, seed, metric)
    else:
        indices, distances = _search_among(points, np.flatnonzero(listed), k, seed, metric)
        surplus = np.flatnonzero(usable & ~listed)
        first = originals[surplus]
        indices[surplus] = np.column_stack([first, indices[first, :-1]])
        distances[surplus] = np.column_stack([np.zeros(len(first)), distances[first, :-1]])

    if metric == "cosine":
        distances = distances**2 / 2  # between unit vectors, ‖a − b‖² = 2 (1 − cos)
        unrelated = distances > UNRELATED
        indices[unrelated], distances[unrelated] = -1, np.inf
    return Neighbours(indices, distances)


def _search_among(features: Matrix, rows: Ints, k: int, seed: int, metric: Metric) -> Neighbours:
    """Lists for `rows` that name only `rows`, and gaps for the rest."""
    indices = np.full((features.shape[0], k), -1, dtype=np.int32)
    distances = np.full(indices.shape, np.inf)
    width = min(k, len(rows) - 1)
    if width > 0:
        found = _search(features[rows], width, seed, metric)
        indices[rows, :width] = np.where(found.indices < 0, -1, rows[found.indices])
        distances[rows, :width] = found.distances
    return Neighbours(indices, distances)


def _search(points: Matrix, k: int, seed: int, metric: Metric) -> Neighbours:
    def compute() -> cache.Arrays:
        if metric in PAIRWISE:
            return search_pairwise(points, k, seed, metric)._asdict()
        return quickest_search(points, k)(points, k, seed)._asdict()

    if points.shape[0] <= CACHED_ABOVE_ROWS or points.shape[1] <= CACHED_ABOVE_COLUMNS:
        return Neighbours(**compute())
    kind = f"{metric}-neighbours" if metric in PAIRWISE else "neighbours"
    key = cache.content_key(kind, points, k, seed, RECIPE)
    return Neighbours(**cache.cached(key, compute))
