"""The cheapest candidate, without looking at every row's cost."""

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.strategies.laal.incremental import kernels
from laal_widgets.strategies.laal.incremental.ordered_graph import OrderedGraph

BLOCK_ROWS = 128


class QueryQueue:
    """Keeps the minimum of each block of rows. An answer's rows are near, so they share blocks."""

    def __init__(self, graph: OrderedGraph) -> None:
        self._graph = graph
        self.costs = np.zeros(graph.n)
        """In the graph's order. Whoever writes to it calls `touch`."""
        self._candidates = np.ones(graph.n, dtype=bool)
        self._allowed = np.ones(graph.n, dtype=bool)
        blocks = -(-graph.n // BLOCK_ROWS)
        self._least = np.empty(blocks)
        self._best = np.empty(blocks, dtype=np.uint32)
        self._stale = np.ones(blocks, dtype=bool)

    def touch(self, rows: Ints) -> None:
        self._stale[slice(None) if rows is self._graph.everything else rows // BLOCK_ROWS] = True

    def first(self, candidates: Bools) -> int | None:
        """The candidate of least cost, then least position."""
        flipped = np.flatnonzero(candidates != self._candidates)
        moved = self._graph.position[flipped]
        self._allowed[moved] = self._candidates[flipped] = candidates[flipped]
        self.touch(moved)
        stale = np.flatnonzero(self._stale).astype(np.uint32)
        kernels.block_minima(
            self.costs, self._allowed, self._graph.order, BLOCK_ROWS, self._least, self._best, stale
        )
        self._stale[stale] = False
        least = self._least.min()
        return int(self._best[self._least == least].min()) if least < np.inf else None
