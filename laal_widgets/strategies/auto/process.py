"""A Gaussian process's posterior at every row, extended a few answers at a time."""

import numpy as np
from scipy.linalg import solve_triangular

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto.kernels import ALL, Kernel

SETTLED_BLOCK = 64
RECENT_BLOCK = 4


class Process:
    """With LLᵀ = K(answers, answers) + noise·I, it holds L and `basis` = L⁻¹ K(answers, all).

    The answers are cut into blocks by position alone, and a block that changes is computed afresh.
    So the result is the same to the last bit, whatever answers came and went before.
    """

    def __init__(self, kernel: Kernel, noise: float, settled: int, capacity: int) -> None:
        self.kernel = kernel
        self.noise = noise
        self._starts = np.r_[0:settled:SETTLED_BLOCK, settled:capacity:RECENT_BLOCK]
        self._basis = np.empty((capacity, len(kernel.diagonal)), dtype=np.float32)
        self._factor = np.zeros((capacity, capacity), dtype=np.float32)
        self._blocks: list[list[int]] = []
        self.basis = self._basis[:0]

    def condition(self, rows: Ints) -> None:
        """Make `rows` the answered rows."""
        starts = self._starts[self._starts < len(rows)]
        for number, (start, block) in enumerate(
            zip(starts, np.split(rows, starts)[1:], strict=True)
        ):
            if self._blocks[number : number + 1] != [block.tolist()]:
                del self._blocks[number:]
                self._extend(start, block)
                self._blocks.append(block.tolist())
        self.basis = self._basis[: len(rows)]

    def whiten(self, targets: Floats) -> Floats:
        """L⁻¹ · targets. Its transpose times `basis` is the posterior mean."""
        if not len(targets):
            return targets
        factor = self._factor[: len(targets), : len(targets)]
        return np.asarray(solve_triangular(factor, targets, lower=True, check_finite=False))

    def variance(self) -> Floats:
        """Of an answer at each row, noise included."""
        explained = np.einsum("ij,ij->j", self.basis, self.basis)
        return np.asarray(np.maximum(self.kernel.diagonal - explained, 0) + self.noise)

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        explained = self.basis.take(rows, axis=1).T @ self.basis.take(columns, axis=1)
        return np.asarray(self.kernel.block(rows, columns) - explained)

    def _extend(self, start: int, rows: Ints) -> None:
        stop, earlier = start + len(rows), self._basis[:start]
        overlap = earlier[:, rows].T
        residual = self.kernel.block(rows, ALL)
        residual -= overlap @ earlier
        # Rounding can push an eigenvalue below zero, where rows are near copies.
        values, vectors = np.linalg.eigh(residual[:, rows].astype(float))
        corner = np.linalg.cholesky(vectors * (np.maximum(values, 0) + self.noise) @ vectors.T)
        self._factor[start:stop, :start] = overlap
        self._factor[start:stop, start:stop] = corner
        np.matmul(np.linalg.inv(corner).astype(np.float32), residual, out=self._basis[start:stop])
