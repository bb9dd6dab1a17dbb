"""The process that runs UMAP."""

import io
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.cache import Arrays
from laal_widgets.graph.neighbours import Neighbours
from laal_widgets.graph.umap_layout import lay_out
from laal_widgets.graph.worker import Report, serve

# At UMAP's default of 0.1, dots in a cluster overlap too much to be clicked.
MIN_DIST = 0.5


def fit_umap(report: Report, neighbours: Neighbours, start: Floats, seed: int) -> Floats:
    report("Starting UMAP", None)
    _compile_on_demand()
    umap = import_module("umap")

    n, k = neighbours.indices.shape
    typical = neighbours.distances[np.isfinite(neighbours.distances)].mean() or 1.0
    # UMAP wants each row first in its own list, and works in single precision.
    indices = np.column_stack([np.arange(n), neighbours.indices]).astype(np.int32)
    distances = np.column_stack([np.zeros(n), neighbours.distances / typical]).astype(np.float32)
    start = (start - start.mean(axis=0)) / (start.std(axis=0).max() or 1.0)
    start = (start + np.random.default_rng(seed).normal(0, 1e-3, start.shape)).astype(np.float32)
    model = umap.UMAP(
        n_neighbors=k + 1,
        precomputed_knn=(indices, distances),
        init=start,
        min_dist=MIN_DIST,
        n_epochs=300 if n <= 10_000 else 200,
        compatibility_layout=True,
        random_state=seed % 2**32,
        n_jobs=1,
        tqdm_kwds={"disable": False, "file": _EpochReports(report), "bar_format": "{n}/{total}"},
    )
    layout: Floats = model.fit_transform(start)  # given neighbours, it reads only the row count
    return layout


def _compile_on_demand() -> None:
    """Make numba compile only the kernels that are called, for one thread, and keep them all.

    Importing umap otherwise compiles dozens that this fit never calls, which takes minutes.
    """
    import numba

    def on_demand(decorator: Callable[..., Any], **forced: bool) -> Callable[..., Any]:
        def decorate(*arguments: Any, **options: Any) -> Any:
            lazy = decorator(**options | forced)
            return lazy(arguments[0]) if arguments and callable(arguments[0]) else lazy

        return decorate

    numba.njit = on_demand(numba.njit, parallel=False, cache=True)
    numba.vectorize = on_demand(numba.vectorize)


class _EpochReports(io.StringIO):
    """Stands in for the terminal of UMAP's progress bar."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report

    def write(self, text: str) -> int:
        done, _, total = text.strip().partition("/")
        if done.isdigit() and total.isdigit() and int(done):
            self._report("Laying out with UMAP", int(done) / int(total))
        return len(text)


def _work(request: Arrays, report: Report) -> Arrays:
    return {"layout": lay_out(request, partial(fit_umap, report), report)}


if __name__ == "__main__":
    serve(_work)
