"""The kernel machine, and the two pure query rules that the LAAL paper runs on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from laal_widgets.arrays import Floats, Ints
from laal_widgets.checks import require_positive
from laal_widgets.graph.space import Space
from laal_widgets.strategies.ams.objectives import memberships
from laal_widgets.strategies.baselines import geometry
from laal_widgets.strategies.baselines.rules import farthest_first, least_certain, over_all_classes
from laal_widgets.strategies.protocol import Belief, Problem, Query


@dataclass(frozen=True)
class KernelMachine:
    """One-against-all SVMs with the kernel exp(−gamma · d² / the data's total variance).

    Args:
        gamma: Larger is narrower. It doesn't depend on the data's units.
        cost: The SVM's C.
    """

    gamma: float = 1.0
    cost: float = 10.0

    def __post_init__(self) -> None:
        require_positive("gamma", self.gamma)
        require_positive("cost", self.cost)

    def classify(self, problem: Problem) -> Belief:
        decisions = self.decisions(problem)
        return Belief.from_mass(soft_votes(problem, decisions), details=decisions)

    def kernel(self, space: Space, rows: Ints, others: Ints) -> Floats:
        return self._gaussian(space, geometry.squared_distances(space, rows, others))

    def decisions(self, problem: Problem) -> Floats:
        """(n, classes with an answer): positive on the class's side, and 1 on its margin."""
        space, rows = problem.space, problem.rows
        if problem.known_classes < 2:
            return np.ones((space.n, problem.known_classes))
        gram, members = self.kernel(space, rows, rows), memberships(problem.labels)
        if members.shape[1] == 2:  # one machine serves both classes
            duals = np.outer(self._duals(gram, members[:, 0]), [1, -1])
        else:
            duals = np.column_stack([self._duals(gram, column) for column in members.T])
        chunks = geometry.distance_chunks(space, rows)
        sums = np.concatenate([self._gaussian(space, part) @ duals[:-1] for part in chunks])
        return np.asarray(sums + duals[-1])

    def _duals(self, gram: Floats, inside: Floats) -> Floats:
        """Each answer's coefficient, then the intercept."""
        from sklearn.svm import SVC

        machine = SVC(C=self.cost, kernel="precomputed", random_state=0).fit(gram, inside)
        duals = np.zeros(len(inside) + 1)
        duals[machine.support_], duals[-1] = machine.dual_coef_[0], machine.intercept_[0]
        return duals

    def _gaussian(self, space: Space, squares: Floats) -> Floats:
        total = geometry.total_variance(space) or 1.0
        return np.asarray(np.exp(squares * (-self.gamma / total)))


def soft_votes(problem: Problem, decisions: Floats) -> Floats:
    """(n, classes) summing to one. With two classes, the belief's score is tanh(decision)."""
    return over_all_classes(problem, softmax(decisions, axis=1) if decisions.size else decisions)


def nearest_boundary(problem: Problem, belief: Belief) -> Iterator[Query]:
    return least_certain(problem, belief, belief.details, "It is closest to the SVM's boundary.")


@dataclass(frozen=True)
class Simple(KernelMachine):
    """Tong and Koller's SIMPLE: ask the row closest to the SVM's boundary.

    With many classes, that is the row whose two best machines are closest. The kernel is not
    given in the LAAL paper; `KernelMachine` describes this one.
    """

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        return nearest_boundary(problem, belief)


@dataclass(frozen=True)
class FarthestFirst(KernelMachine):
    """Kernel farthest-first (Baram, El-Yaniv and Luz): ask the row farthest from every answer.

    A Gaussian kernel's distance rises with the plain one, which is used instead because it
    doesn't saturate. The SVM only classifies.
    """

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        return farthest_first(problem)
