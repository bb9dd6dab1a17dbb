"""The AMS paper's methods on its own dense graph, which the library keeps for small data.

Each σ of a grid gets its n × n matrices once, and every run on that data looks its answers up in
them. That makes the paper's sizes affordable, and is a second implementation of its algorithm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.linalg import lapack
from sklearn.metrics import pairwise_distances

from benchmarks.labels.sets import DataSet
from benchmarks.papers.runs import fingerprint
from laal_widgets.arrays import Floats, Ints
from laal_widgets.graph.space import Space
from laal_widgets.strategies.ams import objectives, selection
from laal_widgets.strategies.ams.edges import DenseEdges, Edges, typical_distance
from laal_widgets.strategies.ams.ladder import RUNGS, Ladder
from laal_widgets.strategies.ams.model import Model
from laal_widgets.strategies.ams.precision import TINY
from laal_widgets.strategies.ams.solvers import Cholesky
from laal_widgets.strategies.baselines.rules import at_random, least_certain
from laal_widgets.strategies.baselines.sigma_search import CRITERIA, GRID
from laal_widgets.strategies.protocol import Belief, Problem, Query

ALPHA = 0.99
# The paper gives σ no bounds. One is left out if labels underflow between this share of the pairs,
# since rounding would then decide the classes.
MOST_CUT_OFF = 0.01


class Inverted(Model):
    """Keeps the two matrices that the paper's equations read, and no other."""

    def __init__(self, edges: Edges, sigma: float, alpha: float) -> None:
        self.edges, self.sigma, self.alpha = edges, sigma, alpha
        system = np.maximum(Model(edges, sigma, alpha).smoother, TINY) * -alpha
        np.fill_diagonal(system, 1)
        half = np.triu(lapack.dpotri(lapack.dpotrf(system.T, overwrite_a=True)[0])[0])
        self.spreader: Floats = np.ascontiguousarray((1 - alpha) * (half + np.triu(half, 1).T))
        """(1 − α)(I − αS)⁻¹, which is I − A."""

    @cached_property
    def b(self) -> Floats:
        """The B of §3.2."""
        slope = Model(self.edges, self.sigma, self.alpha).smoother_slope
        slope[np.abs(slope) < TINY] = 0
        return np.asarray(self.spreader @ slope @ self.spreader * (-self.alpha / (1 - self.alpha)))

    def spread(self, labels: Floats) -> Floats:
        rows = np.flatnonzero(labels.any(axis=1))
        return self.spreader[rows].T @ labels[rows]


class InvertedLadder(Ladder):
    def __init__(self, edges: Edges) -> None:
        super().__init__(edges, ALPHA)
        self._inverted = {rung: Inverted(edges, self.sigma(RUNGS[rung]), ALPHA) for rung in GRID}
        self.grid = [
            rung
            for rung, model in self._inverted.items()
            if np.mean(model.spreader < Cholesky.noise) < MOST_CUT_OFF
        ]
        """The rungs that σ may be chosen from."""

    def rung_model(self, rung: int) -> Inverted:
        return self._inverted[rung]

    def coupling(self, rung: int, rows: Ints) -> objectives.Coupling:
        """Without slopes: on a grid, only the objectives' values are compared."""
        values = self._inverted[rung].spreader[np.ix_(rows, rows)]
        return objectives.Coupling(values, np.zeros_like(values), float(RUNGS[rung]))


_latest: dict[str, InvertedLadder] = {}


def shared_ladder(space: Space) -> InvertedLadder:
    """One for each data set, across comparisons. It can take 2 GB, so only the last is kept."""

    def find() -> InvertedLadder:
        key = fingerprint(DataSet(space.metric, space.features, np.arange(space.n)))
        if key not in _latest:
            _latest.clear()
            # Unlike the library, the paper joins even texts with no word in common.
            distances = pairwise_distances(space.features.astype(float), metric=space.metric)
            _latest[key] = InvertedLadder(DenseEdges(distances, typical_distance(space)))
        return _latest[key]

    return space.memo("inverted ladder", find)


@dataclass(frozen=True)
class Dense:
    """Zhou's classifier, with a way to choose σ and a way to ask. The defaults are AMS.

    Args:
        sigma: "Q" is the grid's least Q, a name of `CRITERIA` is that rival, and a number holds
            σ on that rung.
        asks: By Eq. 14 with Boltzmann acceptance, by the least |f|, or at random.
        signed: Many classes have ±1 columns, as the paper's two do, or else Zhou's 0/1 columns.
        budget: The paper's l.
    """

    sigma: str | int = "Q"
    asks: Literal["gain", "uncertainty", "random"] = "gain"
    signed: bool = True
    budget: int = 100

    def classify(self, problem: Problem) -> Belief:
        ladder = shared_ladder(problem.space)
        model = ladder.rung_model(self._rung(ladder, problem))
        mass = model.spread(problem.one_hot())
        return Belief.from_mass(mass, traces={"sigma": model.sigma}, details=model)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        if self.asks == "random" or problem.known_classes < 2:
            return at_random(problem, belief)
        if self.asks == "uncertainty":
            return least_certain(problem, belief, belief.scores, "Its score is closest to zero.")
        return self._accepted(problem, belief.details)

    def _columns(self, problem: Problem) -> Floats:
        members = objectives.memberships(problem.labels)
        return objectives.one_against_all(members) if self.signed else members

    def _rung(self, ladder: InvertedLadder, problem: Problem) -> int:
        if isinstance(self.sigma, int):
            return self.sigma
        if problem.known_classes < 2:
            return GRID[0]
        if self.sigma != "Q":
            criterion = CRITERIA[self.sigma]
            return min(ladder.grid, key=lambda rung: criterion(ladder, rung, problem))
        y = self._columns(problem)  # Q = yᵀy − yᵀ(I − A)y
        return max(
            ladder.grid, key=lambda rung: (y * (ladder.coupling(rung, problem.rows)[0] @ y)).sum()
        )

    def _accepted(self, problem: Problem, model: Inverted) -> Iterator[Query]:
        """§3.2: go down the candidates, again if need be, until one is accepted."""
        y = self._columns(problem)
        f, by = model.spreader[problem.rows].T @ y, model.b[problem.rows].T @ y
        order = np.argsort(-selection.expected_gain(f, by, model.b.diagonal()), kind="stable")
        order = order[problem.candidates[order]]
        changes = 1 - model.spreader.diagonal()[order, None] - 2 * np.tanh(f / 2)[order] * f[order]
        temperature = max(self.budget - len(problem.rows), 1) / self.budget
        chances = np.exp(-np.maximum(changes.mean(axis=1), 0) / (ALPHA * temperature))
        first = chances * np.r_[1, np.cumprod(1 - chances)[:-1]]
        yield Query(int(problem.rng().choice(order, p=first / first.sum())))
