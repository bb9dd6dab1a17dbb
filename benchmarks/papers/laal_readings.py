"""The readings that the LAAL paper allows, including two that `lw.LAAL` has no setting for."""

from collections.abc import Iterator
from dataclasses import dataclass

import laal_widgets as lw
from laal_widgets.graph.hops import within_hops
from laal_widgets.strategies import baselines
from laal_widgets.strategies.baselines.rules import least_certain
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.protocol import Belief, Problem, Query


@dataclass(frozen=True)
class Continued(lw.LAAL):
    """The second diffusion goes on from χ̄, and so labels reach 2t edges.

    Fig. 2 passes the same χ to both diffusions, but Fig. 1 overwrites the χ that it is passed.
    """

    def classify(self, problem: Problem) -> Belief:
        weights, t = self.weights(problem.space), self.steps(problem.space)
        mass = diffusion.diffuse(diffusion.kernel(weights), problem.one_hot(), problem.rows, t)
        adapted = diffusion.adapted_weights(weights, diffusion.guide(mass), self.sigma2)
        mass = diffusion.diffuse(diffusion.kernel(adapted), mass, problem.rows, t)
        return Belief.from_mass(mass, reached=within_hops(weights, problem.rows, 2 * t))


@dataclass(frozen=True)
class UncertainLLGC(baselines.PlusExplore):
    """Zhou et al.'s classifier on LAAL's graph, asking its least certain row.

    §5.1 describes Fig. 5's control as a geometric kernel "as in [32, 33]", and this is [32].
    """

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        return least_certain(problem, belief, belief.scores, "Its score is the closest to zero.")


READINGS: dict[str, lw.LAAL] = {
    "LAAL": lw.LAAL(),
    "t = 3": lw.LAAL(t=3),
    "k = 5": lw.LAAL(k=5),
    "σ₂ = median": lw.LAAL(sigma2="median"),
    "Eq. 2 as printed": lw.LAAL(scaling="printed"),
    "χ̂ goes on from χ̄": Continued(),
}
