"""The candidate models, and the trust that each has before any answer."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from laal_widgets.graph.metrics import as_points
from laal_widgets.graph.space import Space
from laal_widgets.strategies.auto import spectrum, views
from laal_widgets.strategies.auto.kernels import Kernel, Laplacian, Linear, Matern

FAMILIES = ("graph", "clusters", "distance", "linear", "ranks", "density", "columns")
MOST_RANKED_COLUMNS = 128


class Model(NamedTuple):
    family: str
    prior: float
    kernel: Kernel


def models_of(space: Space) -> list[Model]:
    return space.memo("auto models", lambda: _build(space))


def _build(space: Space) -> list[Model]:
    features = as_points(space.features, space.metric)
    points = views.standardised(views.narrowed(features))
    weights, neighbours = space.weights(), space.neighbours()
    # Squaring favours the nearest neighbours, which cross between classes least.
    sharpened = weights**2 if space.graph is None else weights
    values, vectors = spectrum.smoothest(sharpened, int(np.clip(space.n // 16, 128, 192)))
    principal = views.principal(points)
    models = [
        Model("graph", 0.15, Linear(spectrum.embedding(values, vectors, 0.02))),
        Model("clusters", 0.15, Matern(views.smoothed(points, weights, 4), 0.6)),
        Model("clusters", 0.1, Matern(principal, 0.6)),
        Model("distance", 0.15, Matern(points, 0.8)),
        Model("distance", 0.2, Matern(views.whitened(points, neighbours, 0.05), 0.6)),
        Model("linear", 0.1, Linear(points)),
        Model("linear", 0.05, Linear(principal)),
        Model("density", 0.04, Matern(views.sparseness(neighbours), 1.0)),
    ]
    if sparse.issparse(features):
        size = np.sqrt((features * features).sum() / space.n) or 1
        models.append(Model("linear", 0.2, Linear((features / size).astype(np.float32))))
    elif features.shape[1] <= MOST_RANKED_COLUMNS:
        models.append(Model("ranks", 0.2, Laplacian(views.ranks(features))))
    return models
