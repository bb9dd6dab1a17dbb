"""The control: LAAL's classifier, with rows asked in a random order."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from laal_widgets.strategies.laal.strategy import LAAL
from laal_widgets.strategies.protocol import Belief, Phase, Problem, Query


@dataclass(frozen=True)
class RandomQueries(LAAL):
    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        space, seed = problem.space, problem.seed
        order = space.memo(
            ("shuffled", seed), lambda: np.random.default_rng(seed).permutation(space.n)
        )
        for row in order[problem.candidates[order]]:
            phase: Phase = "refinement" if belief.reached[row] else "exploration"
            yield Query(int(row), phase, "It was drawn at random.")
