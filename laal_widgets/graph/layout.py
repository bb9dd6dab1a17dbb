"""Where each row goes on the map: PCA at once, and UMAP when another process has it ready."""

import importlib.util
import threading
from collections.abc import Callable

import numpy as np
from scipy import sparse

from laal_widgets import cache
from laal_widgets.arrays import Floats, Matrix
from laal_widgets.graph import umap_process
from laal_widgets.graph.metrics import as_points
from laal_widgets.graph.space import Space
from laal_widgets.graph.umap_layout import pack

PCA_SAMPLE_ROWS = 20_000
PCA_BLOCK = 12
PCA_ITERATIONS = 6
STRIP_HEIGHT = 0.15
FEWEST_UMAP_ROWS = 50
# Part of the cache key: raise it whenever the same data would get another layout.
UMAP_RECIPE = 2


def pca_layout(space: Space) -> Floats:
    """(n, 2): the two principal components. Two columns stay as they are; one becomes a strip."""
    return space.memo("pca", lambda: _pca(space)).copy()


def _pca(space: Space) -> Floats:
    features = space.features
    if features.shape[1] <= 2:
        columns = np.array(features.toarray() if sparse.issparse(features) else features, float)
        return columns if columns.shape[1] == 2 else _strip(columns.sum(axis=1))
    features = as_points(features, space.metric)
    sample = features
    if space.n > PCA_SAMPLE_ROWS:
        sample = features[np.random.default_rng(0).choice(space.n, PCA_SAMPLE_ROWS, replace=False)]
    mean = np.asarray(sample.mean(axis=0), dtype=float)
    axes = _principal_axes(sample, mean)
    layout: Floats = features @ axes - mean @ axes
    return layout


def _strip(values: Floats) -> Floats:
    """Points on one line would hide each other, so give them a height that means nothing."""
    heights = np.random.default_rng(0).random(len(values)) * STRIP_HEIGHT * np.ptp(values)
    return np.column_stack([values, heights])


def _principal_axes(rows: Matrix, mean: Floats) -> Floats:
    """(d, 2), by subspace iteration: it keeps sparse rows sparse, and needs no slow import."""
    if not sparse.issparse(rows):
        rows, mean = rows - mean, np.zeros_like(mean)
    basis = np.random.default_rng(0).normal(size=(len(mean), min(PCA_BLOCK, len(mean))))
    for _ in range(PCA_ITERATIONS):
        # The projections sum to zero, so the transposed product needs no centring.
        basis = np.linalg.qr(rows.T @ (rows @ basis - mean @ basis)).Q
    projected = rows @ basis - mean @ basis
    axes = basis @ np.linalg.eigh(projected.T @ projected).eigenvectors[:, :-3:-1]
    signed: Floats = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    return signed


class UmapJob:
    """The UMAP layout of a space, computed by a low-priority process and cached by content.

    Jobs for the same content share one process, which ends when the last of them is cancelled.
    """

    def __init__(self, space: Space) -> None:
        self._space = space
        self._cancelled = threading.Event()

    @staticmethod
    def worthwhile(space: Space) -> bool:
        """False where PCA already shows all there is: few distinct rows, or two columns.

        Also where UMAP isn't installed, as on a platform that numba has left.
        """
        if space.features.shape[1] <= 2 or importlib.util.find_spec("umap") is None:
            return False
        return int((space.originals == np.arange(space.n)).sum()) >= FEWEST_UMAP_ROWS

    def cached(self) -> Floats | None:
        arrays = cache.load(self._key())
        return None if arrays is None else arrays["layout"].astype(float)

    def run(self, on_progress: Callable[[str, float | None], None]) -> Floats | None:
        """Block until the (n, 2) layout is ready, or return None once cancelled.

        `on_progress` gets a stage's name and the share of it done, if that is known. The layout
        is turned and scaled to lie closest to `pca_layout`. A failure raises RuntimeError.
        """
        if self._cancelled.is_set():
            return None
        layout = self.cached()
        if layout is None:
            layout = umap_process.wait_for(self._key(), self._inputs, on_progress, self._cancelled)
        return layout

    def cancel(self) -> None:
        self._cancelled.set()

    def _key(self) -> str:
        space = self._space
        parts = (space.features, space.metric, space.seed, UMAP_RECIPE)
        return space.memo("umap key", lambda: cache.content_key("umap", *parts))

    def _inputs(self) -> cache.Arrays:
        return pack(self._space, pca_layout(self._space))
