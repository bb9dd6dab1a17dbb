"""A graph renumbered so that neighbours lie close in memory."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import reverse_cuthill_mckee

from laal_widgets.arrays import Bools, Ints, Sparse
from laal_widgets.graph.threads import in_chunks
from laal_widgets.strategies.laal import diffusion

# Enough edges times columns for a chunk to outweigh handing it to another thread.
CHUNK_WORK = 600_000
MOST_CHUNKS = 32
# Within this many rows, those with equally many edges come together. The CPU then predicts where
# each row's loop ends.
SORTED_ROWS = 256
# How far ahead of the current edge the kernels may read `tails`.
PREFETCHED_EDGES = 64


class OrderedGraph:
    """Read-only, so every learner on a space shares one. Row i here is row `order[i]` there."""

    def __init__(self, weights: Sparse) -> None:
        self.n: int = weights.shape[0]
        order = reverse_cuthill_mckee(weights, symmetric_mode=True)
        counts = np.diff(weights.indptr)[order]
        order = order[np.lexsort((counts, np.arange(self.n) // SORTED_ROWS))]
        self.order: Ints = order.astype(np.uint32)
        self.everything: Ints = np.arange(self.n, dtype=np.uint32)
        self.position: Ints = np.empty_like(self.order)
        self.position[order] = self.everything
        # Each row keeps its edges in their old order, and so its sums keep their rounding.
        rows = weights[order]
        self.pointers: Ints = rows.indptr.astype(np.uint32)
        self.tails: Ints = np.pad(self.position[rows.indices], (0, PREFETCHED_EDGES))
        self.weights = rows.data
        self.degrees = diffusion.degrees(weights)[order]
        self.kernel = rows.data / np.repeat(self.degrees, np.diff(rows.indptr))

    def sweep(self, rows: Ints, columns: int, work: Callable[[Ints, Bools], object]) -> Ints:
        """Run `work(rows, changed)` on chunks of `rows`. Returns the rows that it flags."""
        changed = np.empty(len(rows), dtype=bool)
        self.share(len(rows), columns, lambda start, end: work(rows[start:end], changed[start:end]))
        if rows is self.everything and self.is_most(int(np.count_nonzero(changed))):
            return rows
        return rows[changed]

    def share(self, rows: int, columns: int, work: Callable[[int, int], object]) -> None:
        """Call `work(start, end)` on even chunks of range(rows), on several threads if it pays."""
        chunks = min(rows * len(self.tails) * columns // (self.n * CHUNK_WORK), MOST_CHUNKS)
        if chunks < 2:
            work(0, rows)
        else:
            ends = [rows * chunk // chunks for chunk in range(chunks + 1)]
            in_chunks(lambda one: work(ends[one.start], ends[one.stop]), chunks, 1)

    def is_most(self, count: int) -> bool:
        """Whether so many rows make it quicker to sweep all in order than to list neighbours."""
        return 8 * count > self.n
