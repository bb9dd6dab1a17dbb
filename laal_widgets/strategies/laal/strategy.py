"""LAAL behind the strategy protocol."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Literal

from laal_widgets.arrays import Floats, Sparse
from laal_widgets.checks import require_choice, require_count, require_positive
from laal_widgets.graph.hops import within_hops
from laal_widgets.graph.space import DEFAULT_K, Space
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.laal.incremental import choice
from laal_widgets.strategies.laal.insight import PHASES, Classification
from laal_widgets.strategies.offers import Offers, Slider
from laal_widgets.strategies.ordering import ascending, hop_crowd, near_crowd, spread_out
from laal_widgets.strategies.protocol import Belief, Problem, Query, agreement, margins
from laal_widgets.strategies.standing import CONTESTED


@dataclass(frozen=True)
class LAAL:
    """Diffuse the answers, weaken the edges that they disagree across, and diffuse again.

    Args:
        k: Neighbours of each row in the graph.
        t: Steps of each diffusion. None means round(ln n).
        sigma2: The scale σ₂ of Eq. 15, or "median".
        adapt: True adapts the kernel to χ̄, "agreement" to χ̄ ÷ evidence, and False not at all.
        scaling: "squared" is exp(−ρ²/s²). "printed" is the paper's exp(−ρ²/s), which depends on
            the data's units.
        batch: "spread" keeps a batch's rows apart in the graph; "lowest" is the paper's rule.
    """

    k: int = DEFAULT_K
    t: int | None = None
    sigma2: float | Literal["median"] = 1.0
    adapt: bool | Literal["agreement"] = True
    scaling: Literal["squared", "printed"] = "squared"
    batch: Literal["spread", "lowest"] = "spread"

    def __post_init__(self) -> None:
        require_count("k", self.k)
        if self.t is not None:
            require_count("t", self.t)
        if self.sigma2 != "median":
            require_positive("sigma2", self.sigma2)
        require_choice("adapt", self.adapt, (True, False, "agreement"))
        require_choice("scaling", self.scaling, ("squared", "printed"))
        require_choice("batch", self.batch, ("spread", "lowest"))

    def steps(self, space: Space) -> int:
        """The t in force."""
        return self.t or max(1, round(math.log(space.n)))

    def weights(self, space: Space) -> Sparse:
        """The W in force."""
        return space.weights(self.k, self.scaling == "printed")

    def classify(self, problem: Problem) -> Belief:
        """`classify_plainly`'s belief, recomputing only what the latest answers can change."""
        weights, t = self.weights(problem.space), self.steps(problem.space)
        belief = choice.classify(problem, weights, t, self.sigma2, self.adapt)
        return belief or self.classify_plainly(problem)

    def classify_plainly(self, problem: Problem) -> Belief:
        """Fig. 2, LAClassifier."""
        weights, t = self.weights(problem.space), self.steps(problem.space)
        start = problem.one_hot()
        mass = diffusion.diffuse(diffusion.kernel(weights), start, problem.rows, t)
        if self.adapt:
            adapted = self._adapted(weights, mass)
            mass = diffusion.diffuse(diffusion.kernel(adapted), start, problem.rows, t)
        # Reach comes from the graph: cancellation and underflow also give zeros.
        reached = within_hops(weights, problem.rows, t)
        return Belief(diffusion.signed(mass), diffusion.evidence(mass), reached)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        """§4.4: the unreached rows by falling degree, then the rest by rising |χ̂|."""
        row = choice.first_query(problem, belief)
        if row is not None:
            yield _explain(row, belief, problem.known_classes < 2)
        yield from islice(self._rank_plainly(problem, belief), int(row is not None), None)

    def offers(self, problem: Problem, belief: Belief) -> Offers:
        """A subclass keeps the offers that describe the methods which it leaves as they are."""
        weights, t = self.weights(problem.space), self.steps(problem.space)
        adapt = partial(self._adapted, weights) if self.adapt else None
        inside = Classification(problem, weights, t, adapt)
        sigma2 = 1.0 if isinstance(self.sigma2, str) else self.sigma2
        controls = [
            Slider("k", "k", self.k, 1, max(40, self.k), "Neighbours of each point in the graph."),
            Slider("t", "t", t, 1, max(30, t), "Diffusion steps: how far a label reaches."),
            Slider(
                "sigma2", "σ₂", sigma2, 1e-4, 10.0, "Smaller cuts harder where χ̄ changes.", True
            ),
        ]
        offers = Offers(controls=controls, graph=lambda: weights)
        if type(self).classify is LAAL.classify:
            offers = replace(
                offers,
                layers=inside.layers(belief),
                stages=inside.stages(),
                adapted=lambda: inside.adapted,
                hops=t,
                shares=inside.contributions,
            )
        if type(self).rank is LAAL.rank:
            phases = PHASES if problem.known_classes > 1 else {}
            offers = replace(offers, phases=phases, ranking=partial(inside.query_order, belief))
        return offers

    def _rank_plainly(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        weights = self.weights(problem.space)
        degrees = problem.space.memo(("degrees", id(weights)), lambda: diffusion.degrees(weights))
        unreached = problem.candidates & ~belief.reached
        reached = problem.candidates & belief.reached
        one_class = problem.known_classes < 2
        explore = ascending(-degrees, unreached)
        refine = ascending(belief.evidence if one_class else margins(belief.scores), reached)
        if self.batch == "spread":
            explore = spread_out(explore, hop_crowd(weights, self.steps(problem.space)))
            refine = spread_out(refine, near_crowd(weights))
        for row in chain(explore, refine):
            yield _explain(row, belief, one_class)

    def _adapted(self, weights: Sparse, mass: Floats) -> Sparse:
        guide = diffusion.guide(mass, relative=self.adapt == "agreement")
        return diffusion.adapted_weights(weights, guide, self.sigma2)


def _explain(row: int, belief: Belief, one_class: bool) -> Query:
    if not belief.reached[row]:
        return Query(row, "exploration", "No label reaches it, and it is the densest such point.")
    if one_class:
        reason = "Only one class is known, and this point has the least evidence for it."
        return Query(row, "exploration", reason)
    scores, evidence = belief.scores[[row]], belief.evidence[[row]]
    contested = agreement(scores, evidence)[0] < CONTESTED
    cause = "Two classes pull on it almost equally" if contested else "Labels barely reach it"
    size = margins(scores)[0]
    return Query(row, "refinement", f"{cause}, so it is the least certain: |χ̂| = {size:.1e}.")
