"""A Gaussian process's posterior at every row, extended a few answers at a time."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto.kernels import ALL, Kernel

LARGE_BLOCK = 64
SMALL_BLOCK = 4


class Fit(NamedTuple):
    means: Floats
    """(columns of the targets, n)"""
    variance: Floats
    """Of an answer at each row, noise included."""
    surprises: Floats
    """Each target less its prediction from those before it, in units of its `deviations`."""
    deviations: Floats


class Process:
    """With LLᵀ = K(answers, answers) + noise·I, it holds L and the basis L⁻¹ K(answers, all).

    The answers are cut into blocks by their number alone, and a block that changes is computed
    afresh. So the result is the same to the last bit, whatever answers came and went before.
    """

    def __init__(self, kernel: Kernel, noise: float, capacity: int) -> None:
        self.kernel = kernel
        self.noise = noise
        self._basis = np.empty((capacity, len(kernel.diagonal)), dtype=np.float32)
        self._factor = np.zeros((capacity, capacity), dtype=np.float32)
        self._blocks: list[list[int]] = []
        self._settled: tuple[object, Fit] | None = None

    def fit(self, rows: Ints, targets: Floats) -> Fit:
        settled = len(rows) - len(rows) % LARGE_BLOCK
        edges = [*range(0, settled, LARGE_BLOCK), *range(settled, len(rows), SMALL_BLOCK)]
        for number, (start, stop) in enumerate(pairwise([*edges, len(rows)])):
            if self._blocks[number : number + 1] != [rows[start:stop].tolist()]:
                del self._blocks[number:]
                self._extend(start, rows[start:stop])
                self._blocks.append(rows[start:stop].tolist())
        del self._blocks[len(edges) :]

        key = (rows[:settled].tobytes(), targets[:settled].tobytes(), targets.shape[1])
        if self._settled is None or self._settled[0] != key:
            means = np.zeros((targets.shape[1], self._basis.shape[1]), dtype=np.float32)
            prior = Fit(means, self.kernel.diagonal + self.noise, targets[:0], np.empty(0))
            self._settled = key, self._updated(prior, targets[:settled])
        return self._updated(self._settled[1], targets[settled:])

    def covariance(self, rows: Ints, columns: Ints) -> Floats:
        """Given the answers of the last `fit`."""
        basis = self._basis[: sum(map(len, self._blocks))]
        explained = basis.take(rows, axis=1).T @ basis.take(columns, axis=1)
        return np.asarray(self.kernel.block(rows, columns) - explained)

    def _updated(self, fit: Fit, targets: Floats) -> Fit:
        """`fit`, after the answers that come next."""
        if not len(targets):
            return fit
        start, stop = len(fit.surprises), len(fit.surprises) + len(targets)
        factor, basis = self._factor[start:stop], self._basis[start:stop]
        errors = targets - factor[:, :start] @ fit.surprises
        surprises = solve_triangular(factor[:, start:stop], errors, lower=True, check_finite=False)
        return Fit(
            means=fit.means + surprises.T @ basis,
            variance=np.maximum(fit.variance - np.einsum("ij,ij->j", basis, basis), self.noise),
            surprises=np.concatenate([fit.surprises, surprises]),
            deviations=self._factor.diagonal()[:stop].copy(),
        )

    def _extend(self, start: int, rows: Ints) -> None:
        stop, earlier = start + len(rows), self._basis[:start]
        overlap = earlier.take(rows, axis=1).T
        residual = self.kernel.block(rows, ALL)
        residual -= overlap @ earlier
        # Rounding can push an eigenvalue below zero, where rows are near copies.
        values, vectors = np.linalg.eigh(residual[:, rows].astype(float))
        corner = np.linalg.cholesky(vectors * (np.maximum(values, 0) + self.noise) @ vectors.T)
        self._factor[start:stop, :start] = overlap
        self._factor[start:stop, start:stop] = corner
        np.matmul(np.linalg.inv(corner).astype(np.float32), residual, out=self._basis[start:stop])
