"""The graph at one σ, and the paper's matrices on it. Derivatives are with respect to ln σ."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.strategies.ams.edges import DenseEdges, Edges
from laal_widgets.strategies.ams.precision import FINE, ROUGH
from laal_widgets.strategies.ams.solvers import Solver, solver_for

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
        self._solved: tuple[Floats, Floats] | None = None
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
        return solver_for(self.edges, self.smoother, self.alpha, self.log_degrees)

    def spread(self, labels: Floats) -> Floats:
        """§2: f = (1 − α)(I − αS)⁻¹y, for columns y within [0, 1].

        Far from the answers f is smaller than the solver's error. There it is filled in by
        Zhou's iteration f ← αSf + (1 − α)y, which only adds positive terms.
        """
        mass = self._solve_changed(labels)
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

    def blocks(self, rows: Ints) -> Iterator[Ints]:
        """`rows` in the groups that the solver takes at once."""
        width = self.solver.width
        return (rows[start : start + width] for start in range(0, len(rows), width))

    def diagonals(self, rows: Ints) -> Floats:
        """(rows, 2): A_kk of Eq. 4 and B_kk of Eq. 11."""
        for block in self.blocks(np.setdiff1d(rows, list(self._diagonals))):
            # Each column is summed by itself, so that its rounding doesn't depend on the others.
            for row, column in zip(block.tolist(), self.influence(block, ROUGH).T, strict=True):
                self._diagonals[row] = 1 - column[row], self._b_among(column[:, None])[0]
        return np.array([self._diagonals[row] for row in rows.tolist()]).reshape(-1, 2)

    @cached_property
    def b_diagonal(self) -> Floats:
        """Every B_kk: exact on the dense graph, and Hutchinson's estimate on a sparse one."""
        if isinstance(self.edges, DenseEdges):
            return self._b_among(self.influence(np.arange(self.edges.n)))
        probes = np.random.default_rng(0).choice([-1.0, 1.0], (self.edges.n, PROBES))
        spread = (1 - self.alpha) * self.solver.solve(probes, PROBE_TOLERANCE)
        return np.asarray(-(probes * self.slope_of(spread, PROBE_TOLERANCE)).mean(axis=1))

    def _solve_changed(self, labels: Floats) -> Floats:
        """While σ stays on a bound, an answer changes only its own class's column."""
        if self.solver.width == 1:  # a factor is quick, and may round a column by its neighbours
            return self.solver.solve(labels)
        if self._solved is None or self._solved[0].shape != labels.shape:
            self._solved = np.zeros_like(labels), np.zeros_like(labels)
        before, solutions = self._solved[0], self._solved[1].copy()
        changed = (labels != before).any(axis=0)
        solutions[:, changed] = self.solver.solve(labels[:, changed])
        self._solved = labels.copy(), solutions
        return solutions.copy()

    def _b_among(self, influences: Floats) -> Floats:
        bends = (influences * (self.smoother_slope @ influences)).sum(axis=0)
        return np.asarray(-self.alpha / (1 - self.alpha) * bends)

    def _gaussian(self, squares: Floats) -> Floats:
        exponents = squares * (-self._precision / 2)
        weights = np.zeros_like(squares)
        np.exp(exponents, out=weights, where=exponents > LEAST_EXPONENT)
        return weights
