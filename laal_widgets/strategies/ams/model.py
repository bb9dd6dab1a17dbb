"""The graph at one σ, and the paper's matrices on it. Derivatives are with respect to ln σ."""

from functools import cached_property

import numpy as np

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.strategies.ams.edges import DenseEdges, Edges
from laal_widgets.strategies.ams.solvers import FINE, ROUGH, Solver, solver_for

# exp(−650) is 1e-282: a weight below it is no edge, and evidence below it is none.
LEAST_EXPONENT = -650.0
LEAST_EVIDENCE = 1e-280
MOST_SWEEPS = 200
PROBES, PROBE_TOLERANCE = 32, 1e-2


class Model:
    """Eq. 2 at one σ, in the data's units."""

    def __init__(self, edges: Edges, sigma: float, alpha: float) -> None:
        self.edges, self.sigma, self.alpha = edges, sigma, alpha
        self._precision = float(np.clip(edges.scale / sigma, 1e-4, 1e50)) ** 2
        # Each row is measured from its nearest neighbour, or a small σ would give 0/0.
        relative = self._gaussian(edges.beyond_head)
        self._sums = np.maximum(edges.matrix(relative).sum(axis=1), 1)
        self._mean_beyond = edges.matrix(relative * edges.beyond_head).sum(axis=1) / self._sums
        roots = self._sums**-0.5
        self._values = self._gaussian(edges.beyond_both)
        self._values *= edges.at_heads(roots) * edges.at_tails(roots)
        self._diagonals: dict[int, tuple[float, float]] = {}
        self.smoother: Matrix = edges.matrix(self._values)
        """S = D^−½ W D^−½."""

    @cached_property
    def smoother_slope(self) -> Matrix:
        """Eq. 6–8: ∂S/∂ln σ."""
        edges, half = self.edges, self._mean_beyond / 2
        lengths = edges.beyond_both - edges.at_heads(half) - edges.at_tails(half)
        return edges.matrix(self._values * lengths * self._precision)

    @cached_property
    def log_degrees(self) -> Floats:
        """ln D, which is −∞ for a row without edges."""
        logs = np.log(self._sums) - self.edges.nearest * self._precision / 2
        return np.where(self.smoother.sum(axis=1) > 0, logs, -np.inf)

    @cached_property
    def solver(self) -> Solver:
        return solver_for(self.edges, self.smoother, self.alpha)

    def spread(self, labels: Floats) -> Floats:
        """§2: f = (1 − α)(I − αS)⁻¹y, for columns y within [0, 1].

        Far from the answers f is smaller than the solver's error. There it is filled in by
        Zhou's iteration f ← αSf + (1 − α)y, which only adds positive terms.
        """
        mass = self.solver.solve(labels)
        mass[mass < max(self.solver.noise, LEAST_EVIDENCE)] = 0
        missing = -1
        for _ in range(MOST_SWEEPS):
            before, missing = missing, int(np.count_nonzero(mass == 0))
            if missing in (0, before):
                break
            mass = self.alpha * (self.smoother @ mass) + labels
            mass[mass < LEAST_EVIDENCE] = 0
        return (1 - self.alpha) * mass

    def slope_of(self, spread: Floats, tolerance: float = FINE) -> Floats:
        """∂f/∂ln σ for f = `spread`. It is −By, with the B of §3.2."""
        return self.alpha * self.solver.solve(self.smoother_slope @ spread, tolerance)

    def influence(self, rows: Ints, tolerance: float = FINE) -> Floats:
        """(n, rows): the f that one unit of label on each of `rows` would give."""
        units = np.zeros((self.edges.n, len(rows)))
        units[rows, np.arange(len(rows))] = 1 - self.alpha
        return self.solver.solve(units, tolerance)

    def diagonals(self, row: int) -> tuple[float, float]:
        """A_kk of Eq. 4 and B_kk of Eq. 11, for k = `row`."""
        if row not in self._diagonals:
            column = self.influence(np.array([row]), ROUGH)
            self._diagonals[row] = float(1 - column[row, 0]), float(self._b_among(column)[0])
        return self._diagonals[row]

    @cached_property
    def b_diagonal(self) -> Floats:
        """Every B_kk: exact on the dense graph, and Hutchinson's estimate on a sparse one."""
        if isinstance(self.edges, DenseEdges):
            return self._b_among(self.influence(np.arange(self.edges.n)))
        probes = np.random.default_rng(0).choice([-1.0, 1.0], (self.edges.n, PROBES))
        spread = (1 - self.alpha) * self.solver.solve(probes, PROBE_TOLERANCE)
        return np.asarray(-(probes * self.slope_of(spread, PROBE_TOLERANCE)).mean(axis=1))

    def _b_among(self, influences: Floats) -> Floats:
        bends = (influences * (self.smoother_slope @ influences)).sum(axis=0)
        return np.asarray(-self.alpha / (1 - self.alpha) * bends)

    def _gaussian(self, squares: Floats) -> Floats:
        exponents = squares * (-self._precision / 2)
        weights = np.zeros_like(squares)
        np.exp(exponents, out=weights, where=exponents > LEAST_EXPONENT)
        return weights
