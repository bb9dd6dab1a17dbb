"""The AMS paper's rival classifiers: random queries, and settings "tuned by grid search"."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import cg

from laal_widgets.arrays import Floats, Sparse
from laal_widgets.strategies.baselines.geometry import distance_chunks
from laal_widgets.strategies.baselines.rules import at_random
from laal_widgets.strategies.baselines.svm import KernelMachine, soft_votes
from laal_widgets.strategies.protocol import Belief, Problem, Query

FOLDS = 4
FEWEST_TUNED = 8
HARMONIC_TOLERANCE = 1e-8


class GridSearched(ABC):
    """The setting is chosen by four-fold cross-validation on the answers, never on the truth.

    It is chosen again each time the answers double, from 8. Until then, and on ties, the grid's
    earlier value wins.
    """

    setting: ClassVar[str]
    grid: ClassVar[tuple[float, ...]]

    @abstractmethod
    def votes(self, problem: Problem, value: float) -> Floats:
        """(n, classes) non-negative, given at least one answer."""

    def classify(self, problem: Problem) -> Belief:
        value = self._tuned(problem)
        mass = self.votes(problem, value) if len(problem.rows) else problem.one_hot()
        return Belief.from_mass(mass, traces={self.setting: float(value)})

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        return at_random(problem, belief)

    def _tuned(self, problem: Problem) -> float:
        if len(problem.rows) < FEWEST_TUNED:
            return self.grid[0]
        count = 1 << (len(problem.rows).bit_length() - 1)
        early = replace(problem, rows=problem.rows[:count], labels=problem.labels[:count])
        key = (self, problem.space, early.rows.tobytes(), early.labels.tobytes())
        if problem.scratch.get("grid searched") != key:
            problem.scratch["grid best"] = max(self.grid, key=lambda one: self._hits(early, one))
            problem.scratch["grid searched"] = key
        return float(problem.scratch["grid best"])

    def _hits(self, problem: Problem, value: float) -> int:
        rows, labels, hits = problem.rows, problem.labels, 0
        folds = np.argsort(np.argsort(labels, kind="stable")) % FOLDS  # each class dealt evenly
        for held in (folds == fold for fold in range(FOLDS)):
            mass = self.votes(replace(problem, rows=rows[~held], labels=labels[~held]), value)
            mass = mass[rows[held]]
            hits += int(((mass.argmax(axis=1) == labels[held]) & mass.any(axis=1)).sum())
        return hits


@dataclass(frozen=True)
class KNN(GridSearched):
    """The vote of the k nearest answers, for k among 1, 3, 5 and 9."""

    setting = "k"
    grid = (1, 3, 5, 9)

    def votes(self, problem: Problem, value: float) -> Floats:
        k = min(int(value), len(problem.rows))
        chunks = distance_chunks(problem.space, problem.rows)
        nearest = np.concatenate([np.argpartition(part, k - 1)[:, :k] for part in chunks])
        marks = np.eye(problem.n_classes)[problem.labels]
        return np.asarray(sum(marks[column] for column in nearest.T) / k)


@dataclass(frozen=True)
class SVM(GridSearched):
    """`KernelMachine` at C = 10, for gamma among five values from 1/16 to 16."""

    setting = "gamma"
    grid = (1, 1 / 4, 4, 1 / 16, 16)

    def votes(self, problem: Problem, value: float) -> Floats:
        return soft_votes(problem, KernelMachine(gamma=value).decisions(problem))


@dataclass(frozen=True)
class Harmonic(GridSearched):
    """Zhu's harmonic function, without class mass normalisation.

    It runs on the locally scaled kNN graph, for k among 5, 10 and 20: on a Gaussian graph of
    small σ its system is all but singular.
    """

    setting = "k"
    grid = (10, 5, 20)

    def votes(self, problem: Problem, value: float) -> Floats:
        return harmonic(problem.space.weights(int(value)), problem)


def harmonic(weights: Sparse, problem: Problem) -> Floats:
    """Each unanswered row is the weighted mean of its neighbours; zero if no answer is linked."""
    mass, (_, components) = problem.one_hot(), connected_components(weights)
    is_free = np.isin(components, components[problem.rows])
    is_free[problem.rows] = False
    free = np.flatnonzero(is_free)
    if not len(free):
        return mass
    degrees = weights.sum(axis=1)[free]
    laplacian = sparse.diags_array(degrees) - weights[free][:, free]
    jacobi, inflow = sparse.diags_array(1 / degrees), weights[free] @ mass
    for label in np.unique(problem.labels):
        solution, _ = cg(laplacian, inflow[:, label], rtol=HARMONIC_TOLERANCE, M=jacobi)
        mass[free, label] = np.clip(solution, 0, 1)
    return mass
