"""Which answered rows resemble a given one."""

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Ints
from laal_widgets.graph.metrics import PAIRWISE, Distances, as_points, unit_rows
from laal_widgets.graph.space import Space


def nearest_answered(space: Space, answered: Ints, row: int, count: int) -> list[int]:
    """The answered rows closest to `row` in the data's space, nearest first."""
    others = answered[answered != row]
    if space.metric in PAIRWISE and len(others):
        points = as_points(space.features[np.append(others, row)], space.metric)
        listed = Distances(points[:-1], space.metric).nearest(points[[-1]], count)[0]
        return [int(other) for other in others[listed[listed >= 0]]]
    points = space.features[np.append(others, row)]
    if space.metric == "cosine":
        points = unit_rows(points)[0]
    target = points[[-1]].toarray()[0] if sparse.issparse(points) else points[-1]
    products = points[:-1] @ target
    if space.metric == "cosine":
        others, distances = others[products > 0], -products[products > 0]
    elif sparse.issparse(points):
        distances = (points[:-1] * points[:-1]).sum(axis=1) - 2 * products
    else:
        distances = ((points[:-1] - target) ** 2).sum(axis=1)
    return [int(other) for other in others[np.argsort(distances, kind="stable")[:count]]]
