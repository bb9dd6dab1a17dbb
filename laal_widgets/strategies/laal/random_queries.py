"""The control: LAAL's classifier, with rows asked in a random order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from laal_widgets.strategies.laal.strategy import LAAL
from laal_widgets.strategies.offers import Offers
from laal_widgets.strategies.protocol import Belief, Phase, Problem, Query
from laal_widgets.strategies.standing import Standing

REASON = "It was drawn at random."


@dataclass(frozen=True)
class RandomQueries(LAAL):
    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        space, seed = problem.space, problem.seed
        order = space.memo(
            ("shuffled", seed), lambda: np.random.default_rng(seed).permutation(space.n)
        )
        for row in order[problem.candidates[order]]:
            phase: Phase = "refinement" if belief.reached[row] else "exploration"
            yield Query(int(row), phase, REASON)

    def offers(self, problem: Problem, belief: Belief) -> Offers:
        phases = dict.fromkeys(get_args(Standing), ("at random", REASON))
        return replace(super().offers(problem, belief), phases=phases)
