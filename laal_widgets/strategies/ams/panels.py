"""Preconditioned conjugate gradients, for eight columns at a time.

The preconditioner is the incomplete Cholesky factor that changes only the diagonal. With the rows
in order of rising degree it is nearly exact for the small islands that a narrow σ leaves, which are
what slows plain conjugate gradients.

Scaled by its pivots P, the system is A = P⁻¹ − L − Lᵀ, with L strictly lower, and the iteration
runs on (I − L)⁻¹A(I − Lᵀ)⁻¹. By Eisenstat's identity, that matrix times p is
t + (I − L)⁻¹(p − (2 − P⁻¹)t), where t = (I − Lᵀ)⁻¹p. So an iteration still visits each edge once.
"""

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Sparse
from laal_widgets.graph.threads import in_chunks
from laal_widgets.strategies.ams import passes
from laal_widgets.strategies.ams.passes import WIDTH, Triangle
from laal_widgets.strategies.ams.precision import FINE

CACHE_LINE = 64


class PanelGradients:
    width, noise = WIDTH, FINE * 100

    def __init__(self, smoother: Sparse, alpha: float, degrees: Floats) -> None:
        """Only the order of `degrees` matters, and only to the speed."""
        self._place = np.argsort(np.argsort(degrees, kind="stable"))
        heads = np.repeat(self._place, np.diff(smoother.indptr))
        tails = self._place[smoother.indices]
        kept = np.flatnonzero((tails < heads) & (smoother.data >= FINE**2))
        edges = alpha * smoother.data[kept], (heads[kept], tails[kept])
        lower = sparse.csr_array(edges, shape=smoother.shape)
        pivots = passes.pivots(_triangle(lower), 1 - alpha)
        roots = pivots**-0.5
        lower.data *= np.repeat(roots, np.diff(lower.indptr)) * roots[lower.indices]
        self._lower, self._upper = _triangle(lower), _triangle(lower.T.tocsr())
        self._roots, self._excess = roots, 2 - 1 / pivots

    def solve(self, columns: Floats, tolerance: float = FINE) -> Floats:
        columns, solutions = np.ascontiguousarray(columns, dtype=float), np.empty(columns.shape)

        def solve_part(part: slice) -> None:
            sides, *work = _panels(5, len(columns))
            place = self._place, self._roots, part.start, part.stop
            sizes = passes.pack(columns, *place, sides)
            passes.unpack(self._solve_panel(sides, work, tolerance), sizes, *place, solutions)

        in_chunks(solve_part, columns.shape[1], WIDTH)
        return solutions

    def _solve_panel(self, direction: Floats, work: list[Floats], tolerance: float) -> Floats:
        """`direction` begins as the right-hand sides, and `work` as four panels of zeros."""
        solution, residual, step, rest = work
        passes.forward(self._lower, self._excess, direction, step, residual)
        kept = np.zeros(WIDTH)
        error = passes.advance(kept, step, rest, solution, residual)
        # The original system's residual can be about twice as long as this one.
        while (unsolved := error > (tolerance / 2) ** 2).any():
            passes.backward(self._upper, residual, kept, direction, step)
            curvature = passes.forward(self._lower, self._excess, direction, step, rest)
            lengths = np.divide(error, curvature, out=np.zeros(WIDTH), where=unsolved)
            before, error = error, passes.advance(lengths, step, rest, solution, residual)
            kept = np.divide(error, before, out=np.zeros(WIDTH), where=unsolved)
        return solution


def _triangle(matrix: Sparse) -> Triangle:
    """Unsigned indices spare numba its check for negative ones."""
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


def _panels(count: int, n: int) -> Floats:
    """Panels of zeros, whose rows each begin a cache line."""
    memory = np.zeros((count * n + 1) * WIDTH)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + count * n * WIDTH].reshape(count, n, WIDTH)
