"""The data as a strategy sees it: features, and the graphs built on them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from laal_widgets.arrays import Ints, Matrix, Metric, Sparse
from laal_widgets.graph.copies import find_originals
from laal_widgets.graph.metrics import as_points, warn_if_unsuited
from laal_widgets.graph.neighbours import Neighbours, find_neighbours
from laal_widgets.graph.weights import checked_graph, locally_scaled_weights

T = TypeVar("T")

DEFAULT_K = 10


class Space:
    """Features and a metric. Each graph is built on first use and shared by all its learners."""

    def __init__(
        self, features: Matrix, metric: Metric = "euclidean", graph: Any = None, seed: int = 0
    ) -> None:
        self.features = features
        self.metric = metric
        self.seed = seed
        self.n: int = features.shape[0]
        self.graph: Sparse | None = None if graph is None else checked_graph(graph, self.n)
        if graph is None:
            warn_if_unsuited(features, metric)
        self._memo: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, run once for each key. For results that don't depend on the answers."""
        # A lock for each key, so that a slow layout never holds up an answer.
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._memo:
                self._memo[key] = compute()
            return cast(T, self._memo[key])

    @property
    def originals(self) -> Ints:
        """For each row, the first row with the same features, or under Jaccard the same set."""
        return self.memo("originals", lambda: find_originals(self._compared()))

    def _compared(self) -> Matrix:
        return as_points(self.features, self.metric) if self.metric == "jaccard" else self.features

    def neighbours(self, k: int = DEFAULT_K) -> Neighbours:
        return self.memo(
            ("neighbours", k),
            lambda: find_neighbours(self.features, k, self.metric, self.originals, self.seed),
        )

    def weights(self, k: int = DEFAULT_K, printed: bool = False) -> Sparse:
        """The user's own W if there is one, else the locally scaled kNN graph."""
        if self.graph is not None:
            return self.graph
        return self.memo(
            ("weights", k, printed), lambda: locally_scaled_weights(self.neighbours(k), printed)
        )
