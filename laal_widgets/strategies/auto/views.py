"""Ways of seeing the rows, each a narrow single-precision matrix that needs no answers."""

import numpy as np
from scipy import linalg, sparse

from laal_widgets.arrays import Floats, Matrix, Sparse
from laal_widgets.graph.neighbours import Neighbours
from laal_widgets.strategies.laal import diffusion

MOST_COLUMNS = 256
SAMPLE_ROWS = 4000
# Rows beyond this many times the usual radius are pulled in, or one of them would set the scale.
OUTLYING = 5.0


def standardised(points: Floats) -> Floats:
    """Centred, with a total variance of 1, or all zero if the rows are alike."""
    points = points - np.median(points[sample(len(points))], axis=0)
    radii = np.linalg.norm(points, axis=1)
    if not radii.any():
        return np.zeros(points.shape, dtype=np.float32)
    usual = np.quantile(radii[radii > 0], 0.9)
    points = points / np.maximum(radii / OUTLYING, usual)[:, None]
    points -= points.mean(axis=0)
    return np.asarray(points / np.sqrt(np.square(points).sum(axis=1).mean()), dtype=np.float32)


def sample(n: int) -> slice:
    """Evenly spaced rows, enough for a statistic."""
    return slice(None, None, -(-n // SAMPLE_ROWS))


def narrowed(features: Matrix) -> Floats:
    """Dense features: the leading principal components, if there are too many columns."""
    if features.shape[1] <= MOST_COLUMNS:
        return np.asarray(features.toarray() if sparse.issparse(features) else features)
    features = features.astype(np.float32)
    centre = np.asarray(features.mean(axis=0))

    def project(axes: Floats) -> Floats:
        return np.asarray(features @ axes - centre @ axes)

    shape = (features.shape[0], min(MOST_COLUMNS, features.shape[0]))
    scores = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    for _ in range(3):
        scores = linalg.qr(scores, mode="economic")[0]
        scores = project(features.T @ scores - np.outer(centre, scores.sum(axis=0)))
    scores = linalg.qr(scores, mode="economic")[0]
    axes = features.T @ scores - np.outer(centre, scores.sum(axis=0))
    variances, turns = np.linalg.eigh((axes.T @ axes).astype(float))
    return np.asarray(scores @ (turns * np.sqrt(np.maximum(variances, 0))).astype(np.float32))


def principal(points: Floats) -> Floats:
    """The directions of large variance, stretched further: noise lies in the others."""
    variances, axes = np.linalg.eigh((points.T @ points).astype(float))
    return standardised(points @ (axes * np.sqrt(np.maximum(variances, 0))).astype(np.float32))


def whitened(points: Floats, neighbours: Neighbours, ridge: float) -> Floats:
    """The directions in which neighbours differ, shrunk: neighbours mostly share a class."""
    rows = sample(len(points))
    listed = neighbours.indices[rows, :5]
    steps = (points[rows, None] - points[listed])[listed >= 0]
    if not steps.any():
        return points
    variances, axes = np.linalg.eigh((steps.T @ steps).astype(float))
    scales = np.sqrt(np.maximum(variances, 0) + ridge * variances.mean())
    return standardised(points @ (axes / scales).astype(np.float32))


def smoothed(points: Floats, weights: Sparse, steps: int) -> Floats:
    """Each row moved towards its neighbours, which draws clusters together."""
    transition = diffusion.kernel(weights).astype(np.float32)
    for _ in range(steps):
        points = (points + transition @ points) / 2
    return standardised(points)


def ranks(points: Floats) -> Floats:
    """Each column's ranks, scaled so that two rows are about 1 apart in the L1 distance."""
    ranked = np.empty(points.shape, dtype=np.float32)
    for column, values in enumerate(points.T):
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranked[:, column] = (counts.cumsum() - counts / 2)[which]
    shuffled = ranked[np.random.default_rng(0).permutation(len(ranked))]
    return np.asarray(ranked / (np.abs(ranked - shuffled).sum(axis=1).mean() or 1))


def sparseness(neighbours: Neighbours) -> Floats:
    """One column: the log of the distance to a row's neighbours."""
    listed = neighbours.indices >= 0
    distances = np.where(listed, neighbours.distances, neighbours.distances[listed].max(initial=0))
    radii = distances.mean(axis=1, keepdims=True)
    return standardised(np.log(radii + (0.1 * np.median(radii) or 0.1 * radii.mean() or 1)))
