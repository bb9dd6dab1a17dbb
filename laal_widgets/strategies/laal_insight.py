"""What the teaching views show of one LAAL classification, all from the plain path."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.strategies import diffusion
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Belief, Problem, margins


class Classification:
    """The stages of LAClassifier. Like `diffusion`, it works in mass: χ = 2·mass − evidence."""

    def __init__(self, strategy: LAAL, problem: Problem) -> None:
        self.strategy = strategy
        self.problem = problem
        self.weights = strategy.weights(problem.space)
        self.t = strategy.steps(problem.space)

    def steps(self, weights: Sparse) -> Iterator[Floats]:
        start, rows = self.problem.one_hot(), self.problem.rows
        return diffusion.diffusion_steps(diffusion.kernel(weights), start, rows, self.t)

    @cached_property
    def first_mass(self) -> Floats:
        """The mass behind χ̄."""
        start, rows = self.problem.one_hot(), self.problem.rows
        return diffusion.diffuse(diffusion.kernel(self.weights), start, rows, self.t)

    @cached_property
    def adapted(self) -> Sparse:
        """The weights of the second diffusion, on the same edges as `weights`."""
        if not self.strategy.adapt:
            return self.weights
        return self.strategy._adapted(self.weights, self.first_mass)

    def contributions(self, row: int) -> Floats:
        """For each answer, the chance that a walk of t steps from `row` meets it first.

        χ̂ at `row` is exactly the sum of these, each times its answer's ±1.
        """
        answered, backwards = self.problem.rows, diffusion.kernel(self.adapted).T
        walk = np.zeros(self.problem.space.n)
        walk[row] = 1
        absorbed = np.zeros(len(answered))
        for step in range(self.t + 1):
            walk = backwards @ walk if step else walk
            absorbed += walk[answered]
            walk[answered] = 0
        return absorbed


def query_order(strategy: LAAL, problem: Problem, belief: Belief) -> Ints:
    """Every candidate, best first, as the paper's rule ranks them one at a time."""
    degrees = strategy.weights(problem.space).sum(axis=1)
    doubt = belief.evidence if problem.known_classes < 2 else margins(belief.scores)
    order = np.lexsort((np.where(belief.reached, doubt, -degrees), belief.reached))
    return order[problem.candidates[order]]
