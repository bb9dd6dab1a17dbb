"""Where the true classes meet: as lines on a map, and as each row's distance from there."""

import numpy as np
from scipy.spatial import QhullError, Voronoi
from scipy.spatial.distance import cdist

from laal_widgets.arrays import Floats, Ints
from laal_widgets.graph.metrics import PAIRWISE, distances_among
from laal_widgets.log.task import Task

# Larger data is sampled, which moves a border by about the gap between the sampled rows.
MOST_ROWS = 20_000
TYPICAL_ROWS = 200


def border_lines(task: Task, points: Floats) -> Floats:
    """(lines, 4): the two ends of each line that parts neighbouring points of different classes."""
    rows = _sample(task, MOST_ROWS)
    assert task.truth is not None
    try:
        cells = Voronoi(points[rows])
    except (QhullError, ValueError):  # too few points, or all on one line
        return np.empty((0, 4))
    sides, corners = task.truth.codes[rows][cells.ridge_points], np.array(cells.ridge_vertices)
    ends = cells.vertices[corners[(sides[:, 0] != sides[:, 1]) & (corners >= 0).all(axis=1)]]
    inside = ((ends >= points.min(axis=0)) & (ends <= points.max(axis=0))).all(axis=(1, 2))
    lines: Floats = ends[inside].reshape(-1, 4)
    return lines


def border_distances(task: Task, rows: list[int]) -> list[float]:
    """How far each row is from the nearest row of another true class. NaN if there is none."""
    known: dict[int, float] = task.space.memo(("border distances", id(task.truth)), dict)
    if missing := [row for row in rows if row not in known]:
        assert task.truth is not None
        codes, others = task.truth.codes, _sample(task, MOST_ROWS)
        for part in np.array_split(missing, 1 + len(missing) // TYPICAL_ROWS):
            gaps = _distances(task, part, others)
            gaps[(codes[part, None] == codes[others]) | (codes[part, None] < 0)] = np.inf
            nearest = gaps.min(axis=1, initial=np.inf)
            known.update(
                zip(part.tolist(), np.where(nearest < np.inf, nearest, np.nan), strict=True)
            )
    return [float(known[row]) for row in rows]


def typical_distance(task: Task) -> float | None:
    """The median of those distances, over rows drawn at random."""
    distances = np.array(border_distances(task, _sample(task, TYPICAL_ROWS).tolist()))
    finite = distances[np.isfinite(distances)]
    return float(np.median(finite)) if len(finite) else None


def _sample(task: Task, most: int) -> Ints:
    def draw() -> Ints:
        assert task.truth is not None
        return np.random.default_rng(0).permutation(np.flatnonzero(task.truth.codes >= 0))

    return task.space.memo(("rows with a truth", id(task.truth)), draw)[:most]


def _distances(task: Task, rows: Ints, others: Ints) -> Floats:
    features, metric = task.space.features, task.space.metric
    if metric in PAIRWISE:
        return distances_among(features, rows, others, metric)
    if isinstance(features, np.ndarray) and features.shape[1] <= 16:
        return np.asarray(cdist(features[rows], features[others], metric))
    from sklearn.metrics import pairwise_distances  # slow to import, so not for the toys

    return np.asarray(pairwise_distances(features[rows], features[others], metric))
