"""Three ways to apply G = (I − αS)⁻¹, each the quickest for one kind of graph."""

import math
from typing import Protocol

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from laal_widgets.arrays import Floats, Matrix, Sparse
from laal_widgets.strategies.ams.edges import Edges, SparseEdges

# Entries this small are raised or dropped before factorising, because their products would be
# subnormal numbers, on which a processor is many times slower.
TINY = 1e-100
TOLERANCE = 1e-10
# A sparse factor stays small while width² ≤ this many times n, as it is for a surface.
FLAT = 25


class Solver(Protocol):
    noise: float
    """Values below this share of the right-hand side's size are not to be trusted."""

    def solve(self, columns: Floats) -> Floats:
        """G · columns."""


def solver_for(edges: Edges, smoother: Matrix, alpha: float) -> Solver:
    if not isinstance(edges, SparseEdges):
        return Cholesky(smoother, alpha)
    if edges.width**2 <= FLAT * edges.n:
        return SparseFactor(smoother, alpha)
    return Chebyshev(smoother, alpha)


class Cholesky:
    noise = TINY * 1e15

    def __init__(self, smoother: Floats, alpha: float) -> None:
        system = np.maximum(smoother, TINY) * -alpha
        np.fill_diagonal(system, 1)
        self._factor = linalg.cho_factor(system.T, overwrite_a=True, check_finite=False)

    def solve(self, columns: Floats) -> Floats:
        return np.asarray(linalg.cho_solve(self._factor, columns, check_finite=False))


class SparseFactor:
    noise = TINY * 1e15

    def __init__(self, smoother: Sparse, alpha: float) -> None:
        system = sparse.eye_array(smoother.shape[0], format="csr") - alpha * _pruned(smoother, TINY)
        # The system is positive definite, so it needs no pivoting.
        self._factor = splu(
            system.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )

    def solve(self, columns: Floats) -> Floats:
        return np.asarray(self._factor.solve(columns))


class Chebyshev:
    """Chebyshev's iteration. S's eigenvalues lie in [−1, 1], so the steps are known in advance."""

    noise = TOLERANCE * 10

    def __init__(self, smoother: Sparse, alpha: float) -> None:
        self._step, self._alpha = alpha * _pruned(smoother, TOLERANCE**2), alpha
        rate = alpha / (1 + math.sqrt(1 - alpha**2))
        self._count = math.ceil(math.log(TOLERANCE * (1 - alpha) / 2) / math.log(rate))

    def solve(self, columns: Floats) -> Floats:
        before, now, weight = np.zeros_like(columns), columns, 2.0
        for _ in range(self._count):
            weight = 1 / (1 - self._alpha**2 * weight / 4)
            after = self._step @ now
            after += columns
            after -= before
            after *= weight
            after += before
            before, now = now, after
        return now


def _pruned(matrix: Sparse, least: float) -> Sparse:
    kept = matrix.copy()
    kept.data[kept.data < least] = 0
    kept.eliminate_zeros()
    return kept
