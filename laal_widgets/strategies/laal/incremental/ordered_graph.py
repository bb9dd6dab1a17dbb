"""A graph renumbered so that neighbours lie close in memory."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from laal_widgets.arrays import Bools, Ints, Sparse
from laal_widgets.graph.threads import in_chunks
from laal_widgets.strategies.laal import diffusion

# Enough edges times columns for a chunk to outweigh handing it to another thread.
CHUNK_WORK = 250_000
MOST_CHUNKS = 32


class OrderedGraph:
    """Read-only, so every learner on a space shares one. Row i here is row `order[i]` there."""

    def __init__(self, weights: Sparse) -> None:
        self.n: int = weights.shape[0]
        order = reverse_cuthill_mckee(weights, symmetric_mode=True)
        self.order: Ints = order.astype(np.uint32)
        self.everything: Ints = np.arange(self.n, dtype=np.uint32)
        self.position: Ints = np.empty_like(self.order)
        self.position[order] = self.everything
        # Each row keeps its edges in their old order, and so its sums keep their rounding.
        rows = weights[order]
        self.pointers: Ints = rows.indptr.astype(np.uint32)
        self.tails: Ints = self.position[rows.indices]
        self.weights = rows.data
        self.degrees = diffusion.degrees(weights)[order]
        self.kernel = rows.data / np.repeat(self.degrees, np.diff(rows.indptr))

    def sweep(self, rows: Ints, columns: int, work: Callable[[Ints, Bools], object]) -> Ints:
        """Run `work(rows, changed)` on chunks of `rows`. Returns the rows that it flags."""
        changed = np.empty(len(rows), dtype=bool)
        work_a_row = max(1, len(self.tails) * columns // self.n)
        chunk = max(CHUNK_WORK // work_a_row, len(rows) // MOST_CHUNKS, 1)
        in_chunks(lambda part: work(rows[part], changed[part]), len(rows), chunk)
        if rows is self.everything and self.is_most(int(np.count_nonzero(changed))):
            return rows
        return rows[changed]

    def is_most(self, count: int) -> bool:
        """Whether so many rows make it quicker to sweep all in order than to list neighbours."""
        return 8 * count > self.n
