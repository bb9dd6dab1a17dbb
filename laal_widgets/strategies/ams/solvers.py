"""Ways to apply G = (I − αS)⁻¹, each the quickest for one kind of graph."""

from contextlib import nullcontext
from importlib.util import find_spec
from typing import Protocol

import numpy as np
from scipy import linalg, sparse
from scipy.linalg.blas import daxpy, ddot, dscal
from scipy.sparse.linalg import splu

from laal_widgets.arrays import Floats, Matrix, Sparse
from laal_widgets.graph.threads import serial_blas
from laal_widgets.strategies.ams.edges import Edges, SparseEdges
from laal_widgets.strategies.ams.precision import FINE, TINY

# A sparse factor stays small while width² ≤ this many times n, as it is for a surface.
FLAT = 25
# OpenBLAS splits longer vectors among threads, which is slower here and starves the browser.
THREADED_ROWS = 10_000


class Solver(Protocol):
    width: int
    """How many columns cost little more than one, and are each rounded as they would be alone."""
    noise: float
    """Values below this share of the right-hand side's size are not to be trusted."""

    def solve(self, columns: Floats, tolerance: float = FINE) -> Floats:
        """G · columns. Only an iterative solver makes use of the tolerance."""


def solver_for(edges: Edges, smoother: Matrix, alpha: float, degrees: Floats) -> Solver:
    if not isinstance(edges, SparseEdges):
        return Cholesky(smoother, alpha)
    if edges.width**2 <= FLAT * edges.n:
        return SparseFactor(smoother, alpha)
    if find_spec("numba") is None:
        return ConjugateGradients(smoother, alpha)
    from laal_widgets.strategies.ams.panels import PanelGradients  # loading numba takes a second

    return PanelGradients(smoother, alpha, degrees)


class Cholesky:
    width, noise = 1, TINY * 1e15

    def __init__(self, smoother: Floats, alpha: float) -> None:
        system = np.maximum(smoother, TINY) * -alpha
        np.fill_diagonal(system, 1)
        self._factor = linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)

    def solve(self, columns: Floats, tolerance: float = FINE) -> Floats:
        return np.asarray(linalg.cho_solve(self._factor, columns, check_finite=False))


class SparseFactor:
    """Eliminating from I − αS adds terms of one sign, so even the tiniest values are accurate."""

    width, noise = 1, 0.0

    def __init__(self, smoother: Sparse, alpha: float) -> None:
        # The system is positive definite, so it needs no pivoting. Narrow panels suit thin factors.
        self._factor = splu(
            _system(smoother, alpha).T,
            "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            relax=4,
            panel_size=4,
            options={"SymmetricMode": True, "Equil": False},
        )

    def solve(self, columns: Floats, tolerance: float = FINE) -> Floats:
        return np.asarray(self._factor.solve(columns))


class ConjugateGradients:
    """Where numba isn't installed. SciPy's `cg` takes twice as long on a few thousand rows."""

    width, noise = 1, FINE * 100

    def __init__(self, smoother: Sparse, alpha: float) -> None:
        self._system = _system(smoother, alpha)
        self._system.data[np.abs(self._system.data) < FINE**2] = 0
        self._system.eliminate_zeros()

    def solve(self, columns: Floats, tolerance: float = FINE) -> Floats:
        solutions = np.zeros(columns.shape)
        with serial_blas() if len(columns) > THREADED_ROWS else nullcontext():
            for index, column in enumerate(columns.T):
                if size := np.abs(column).max():
                    solutions[:, index] = size * self._solve_one(column / size, tolerance)
        return solutions

    def _solve_one(self, residual: Floats, tolerance: float) -> Floats:
        solution, direction = np.zeros_like(residual), residual.copy()
        error = ddot(residual, residual)
        while error > tolerance**2:
            image = self._system @ direction
            length = error / ddot(direction, image)
            solution = daxpy(direction, solution, a=length)
            residual = daxpy(image, residual, a=-length)
            before, error = error, ddot(residual, residual)
            direction = daxpy(residual, dscal(error / before, direction))
        return solution


def _system(smoother: Sparse, alpha: float) -> Sparse:
    return sparse.eye_array(smoother.shape[0], format="csr") - alpha * smoother
