"""The objectives at any σ, without solving the graph afresh at each step of the descent.

Values and analytic gradients are exact on a fixed ladder of σ, and a cubic joins the rungs. Each
rung remembers its answers, so that a new answer costs it two solves.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from laal_widgets.arrays import Ints
from laal_widgets.strategies.ams.edges import DenseEdges, Edges
from laal_widgets.strategies.ams.model import Model
from laal_widgets.strategies.ams.objectives import Coupling, Objective, Point

LOWEST, HIGHEST = 0.05, 4.0  # × s₀
RUNGS = np.linspace(math.log(LOWEST), math.log(HIGHEST), 21)
SPACING = float(RUNGS[1] - RUNGS[0])
# The rungs used last keep their models, up to about this much memory.
KEPT_BYTES = 300e6


class Ladder:
    """A position on it is ln(σ / s₀). No result depends on what it was asked before."""

    def __init__(self, edges: Edges, alpha: float) -> None:
        self.edges, self.alpha = edges, alpha
        model_bytes = edges.squares.size * (24 if isinstance(edges, DenseEdges) else 70)
        self._room = max(4, KEPT_BYTES // max(model_bytes, 1))
        self._models: dict[int, Model] = {}
        self._couplings: dict[int, tuple[Ints, Coupling]] = {}

    def sigma(self, position: float) -> float:
        return self.edges.scale * math.exp(position)

    def position(self, sigma: float) -> float:
        """Within the bounds, and exactly on a rung if only rounding keeps it off."""
        position = float(np.clip(math.log(sigma / self.edges.scale), RUNGS[0], RUNGS[-1]))
        rung = float(RUNGS[_nearest_rung(position)])
        return rung if abs(position - rung) < 1e-9 else position

    def model(self, sigma: float) -> Model:
        rung = _nearest_rung(self.position(sigma))
        if sigma == self.sigma(RUNGS[rung]):
            return self.rung_model(rung)
        return Model(self.edges, sigma, self.alpha)

    def model_near(self, sigma: float) -> Model:
        return self.rung_model(_nearest_rung(self.position(sigma)))

    def curve(self, objective: Objective, rows: Ints, labels: Ints) -> Callable[[float], Point]:
        """The objective as a function of the position."""

        @cache
        def on_rung(rung: int) -> Point:
            return objective(self.coupling(rung, rows), labels)

        def anywhere(position: float) -> Point:
            below = int(np.searchsorted(RUNGS, position, side="right")) - 1
            share = (position - float(RUNGS[below])) / SPACING
            return _hermite(on_rung(below), on_rung(below + 1), share) if share else on_rung(below)

        return anywhere

    def rung_model(self, rung: int) -> Model:
        model = self._models.pop(rung, None)
        self._models[rung] = model or Model(self.edges, self.sigma(RUNGS[rung]), self.alpha)
        if len(self._models) > self._room:
            del self._models[next(iter(self._models))]
        return self._models[rung]

    def coupling(self, rung: int, rows: Ints) -> Coupling:
        size = len(rows)
        coupling = Coupling(np.empty((size, size)), np.empty((size, size)), float(RUNGS[rung]))
        known = 0
        if rung in self._couplings:
            old_rows, old = self._couplings[rung]
            kept = _shared_start(old_rows, rows)
            known = len(kept)
            coupling.values[:known, :known] = old.values[np.ix_(kept, kept)]
            coupling.slopes[:known, :known] = old.slopes[np.ix_(kept, kept)]
        if known < size:
            _fill(coupling, self.rung_model(rung), rows, known)
        self._couplings[rung] = (rows.copy(), coupling)
        return coupling


def _fill(coupling: Coupling, model: Model, rows: Ints, known: int) -> None:
    """Each pair comes from its later row, so that its rounding is the same after a resume."""
    for block in model.blocks(np.arange(known, len(rows))):
        columns = model.influence(rows[block])
        for matrix, source in zip(coupling[:2], (columns, model.slope_of(columns)), strict=True):
            for index, column in zip(block, source[rows].T, strict=True):
                matrix[index, : index + 1] = matrix[: index + 1, index] = column[: index + 1]


def _nearest_rung(position: float) -> int:
    return round((position - float(RUNGS[0])) / SPACING)


def _shared_start(old: Ints, new: Ints) -> Ints:
    """Where in `old` the first rows of `new` are, for as long as they keep their order."""
    kept = np.flatnonzero(np.isin(old, new))
    return kept[np.logical_and.accumulate(old[kept] == new[: len(kept)])]


def _hermite(left: Point, right: Point, share: float) -> Point:
    """The cubic with both rungs' values and slopes, `share` of the way from one to the other."""
    rise, first, last = right.value - left.value, left.slope * SPACING, right.slope * SPACING
    square, cube = 3 * rise - 2 * first - last, first + last - 2 * rise
    value = left.value + share * (first + share * (square + share * cube))
    return Point(value, (first + share * (2 * square + 3 * share * cube)) / SPACING)
