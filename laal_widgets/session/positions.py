"""Where the points are drawn: as given, or by PCA until UMAP is ready."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats
from laal_widgets.graph.layout import UmapJob, pca_layout
from laal_widgets.log.task import Task

# Two columns whose ranges differ more than this are in different units, and each fills the map.
MOST_LOPSIDED = 4


class Positions:
    """`current` is replaced whole, so another thread always reads a kind with its own points."""

    def __init__(self, task: Task, coords: Any = None) -> None:
        self.progress: tuple[str, float | None] | None = None
        self.failure: str | None = None
        self._task = task
        self._job: UmapJob | None = None
        self._current: tuple[str, Floats] | None = None
        given = task.dataset.plane if coords is None else coords
        if given is not None:
            self._current = "given", _in_unit_square(_checked(given, task.space.n))

    @property
    def current(self) -> tuple[str, Floats]:
        """The kind of layout, and (n, 2) points within the unit square, y upwards."""
        if self._current is None:
            space = self._task.space
            job = UmapJob(space) if UmapJob.worthwhile(space) else None
            if job and (ready := job.cached()) is not None:
                self._current = "UMAP", _in_unit_square(ready)
            else:
                self._current, self._job = ("PCA", _in_unit_square(pca_layout(space))), job
        return self._current

    @cached_property
    def unit(self) -> tuple[float, float] | None:
        """The width and height of one unit of the features, if the map shows just those."""
        space, (kind, points) = self._task.space, self.current
        if kind != "given" or space.metric != "euclidean" or space.features.shape[1] != 2:
            return None
        if sparse.issparse(space.features) or not np.ptp(space.features, axis=0).all():
            return None
        scales = np.ptp(points, axis=0) / np.ptp(space.features, axis=0)
        shifts = points - space.features * scales
        return (float(scales[0]), float(scales[1])) if np.ptp(shifts, axis=0).max() < 1e-4 else None

    def start(self, on_change: Callable[[], None]) -> None:
        """Begin UMAP, if it is due. Nobody waits for it, and without a viewer it never runs."""
        if self.current and self._job and self.progress is None:
            self.progress = "Starting UMAP", None
            threading.Thread(target=self._compute, args=(self._job, on_change), daemon=True).start()

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self.progress = None

    def _compute(self, job: UmapJob, on_change: Callable[[], None]) -> None:
        def report(stage: str, share: float | None) -> None:
            progress = (stage, share and round(share, 2)) if self._job else None
            if progress != self.progress:
                self.progress = progress
                on_change()

        try:
            layout = job.run(report)
            if layout is not None:
                self._current = "UMAP", _in_unit_square(layout)
        except Exception as error:  # a thread has no caller: the widget shows it
            self.failure = f"The map stays as PCA. {error}"
        self._job = self.progress = None
        on_change()


def _checked(coords: Any, n: int) -> Floats:
    try:
        points = np.array(coords, dtype=float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"coords= takes an (n, 2) array of numbers: {error}") from error
    if points.shape != (n, 2):
        raise ValueError(f"coords= has shape {points.shape}, but {n:,} rows need ({n}, 2).")
    if not np.isfinite(points).all():
        row = np.argwhere(~np.isfinite(points))[0, 0]
        raise ValueError(f"coords= holds NaN or inf, first in row {row}. Give each row a place.")
    return points


def _in_unit_square(points: Floats) -> Floats:
    """Centred, and with its proportions kept."""
    low, extents = points.min(axis=0), np.ptp(points, axis=0)
    lopsided = extents.max() > MOST_LOPSIDED * extents.min()
    scales = extents if lopsided else np.full(2, extents.max())
    fitted: Floats = 0.5 + (points - low - extents / 2) / np.where(scales > 0, scales, 1)
    return fitted
