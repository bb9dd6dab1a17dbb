"""A user's scoring function as a strategy, over LAAL's classifier."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.laal.strategy import LAAL
from laal_widgets.strategies.offers import Layer, Offers
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Belief, Phase, Problem, Query

Score: TypeAlias = Callable[[Problem, Belief], Any]


@dataclass(frozen=True)
class ScoredQueries(LAAL):
    """Ask the row with the highest score. Ties go to the earlier row, and NaN comes last."""

    score: Score = field(kw_only=True)

    @property
    def title(self) -> str:
        name = getattr(self.score, "__name__", "<lambda>")
        return "Your rule" if name == "<lambda>" else name

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        scores = self._scores(problem, belief)
        for row in ascending(np.where(np.isnan(scores), np.inf, -scores), problem.candidates):
            phase: Phase = "refinement" if belief.reached[row] else "exploration"
            yield Query(row, phase, f"{self.title} gives it the highest score: {scores[row]:.3g}.")

    def offers(self, problem: Problem, belief: Belief) -> Offers:
        def ranking() -> Ints:
            order = np.argsort(-self._scores(problem, belief), kind="stable")
            return order[problem.candidates[order]]

        inherited = super().offers(problem, belief)
        caption = "The highest is asked first."
        layer = Layer(f"{self.title}'s score", lambda: self._scores(problem, belief), caption)
        return replace(inherited, layers={**inherited.layers, "score": layer}, ranking=ranking)

    def _scores(self, problem: Problem, belief: Belief) -> Floats:
        given = self.score(problem, belief)
        scores = np.asarray(given)
        if scores.shape != (problem.space.n,) or scores.dtype.kind not in "biuf":
            raise ValueError(
                f"{self.title} must return a number for each of the {problem.space.n:,} rows, but "
                f"gave {type(given).__name__} of shape {scores.shape} and type {scores.dtype}."
            )
        return scores.astype(float)
