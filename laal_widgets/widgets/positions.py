"""Where the points are drawn: as given, or by PCA until UMAP is ready."""

import threading
from typing import Any

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.graph.layout import UmapJob, pca_layout
from laal_widgets.learner.task import Task as Setting

# Two columns whose ranges differ more than this are in different units, and each fills the map.
MOST_LOPSIDED = 4


class Positions:
    """`current` is replaced whole, so another thread always reads a kind with its own points."""

    def __init__(self, setting: Setting, coords: Any = None) -> None:
        self.progress: tuple[str, float | None] | None = None
        self.failure: str | None = None
        self._job: UmapJob | None = None
        space, plane = setting.space, setting.dataset.plane
        if coords is not None or plane is not None:
            given = _checked(plane if coords is None else coords, space.n)
            self.current = "given", _in_unit_square(given)
            return
        job = UmapJob(space) if UmapJob.worthwhile(space) else None
        if job and (ready := job.cached()) is not None:
            self.current = "UMAP", _in_unit_square(ready)
        else:
            self.current = "PCA", _in_unit_square(pca_layout(space))
            self._job = job

    def start(self) -> None:
        """Begin UMAP, if it is due. Nobody waits for it, and without a viewer it never runs."""
        if self._job and self.progress is None:
            self.progress = "Starting UMAP", None
            threading.Thread(target=self._compute, args=(self._job,), daemon=True).start()

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = self.progress = None

    def _compute(self, job: UmapJob) -> None:
        def report(stage: str, share: float | None) -> None:
            self.progress = (stage, share) if self._job else None

        try:
            layout = job.run(report)
            if layout is not None:
                self.current = "UMAP", _in_unit_square(layout)
        except Exception as error:  # a thread has no caller: the widget shows it
            self.failure = f"The map stays as PCA. {error}"
        self._job = self.progress = None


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
