"""AMS behind the strategy protocol."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from laal_widgets.checks import require_choice, require_count, require_positive
from laal_widgets.graph.space import DEFAULT_K
from laal_widgets.strategies.ams import insight, selection
from laal_widgets.strategies.ams.asking import (
    apart,
    explorations,
    gains_and_shortlist,
    judge,
    temperature,
)
from laal_widgets.strategies.ams.edges import GraphKind
from laal_widgets.strategies.ams.fit import Fit, ladder_of, sigma_descent, spread_answers
from laal_widgets.strategies.ams.ladder import RUNGS
from laal_widgets.strategies.ams.objectives import OBJECTIVES
from laal_widgets.strategies.offers import Offers
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Belief, Problem, Query


@dataclass(frozen=True)
class AMS:
    """Fit the Gaussian graph's σ to the answers, and ask the row that would move σ most.

    Args:
        objective: "published" minimises the paper's Q, which tends to drive σ to its lower bound.
            "loo" is the repair: a leave-one-out score, balanced classes, a visit to each region
            that labels barely reach, and a gain that favours uncertain rows.
        sigma: A fixed σ, in the data's units. None fits it.
        alpha: How far labels spread, between 0 and 1.
        budget: The paper's l: the number of answers at which the temperature reaches zero.
        graph: "dense" joins every pair and "knn" only neighbours. "auto" is dense up to 1,000
            rows. A learner's own `graph=` overrides it, and is weighted W^(1/σ²).
        k: Neighbours of each row in the "knn" graph.
    """

    objective: Literal["published", "loo"] = "published"
    sigma: float | None = None
    alpha: float = 0.99
    budget: int = 100
    graph: GraphKind = "auto"
    k: int = DEFAULT_K

    def __post_init__(self) -> None:
        require_choice("objective", self.objective, tuple(OBJECTIVES))
        if self.sigma is not None:
            require_positive("sigma", self.sigma)
        require_positive("alpha", self.alpha)
        if self.alpha >= 1:
            raise ValueError(f"alpha must be below 1, not {self.alpha}. The paper uses 0.99.")
        require_count("budget", self.budget)
        require_choice("graph", self.graph, ("auto", "dense", "knn"))
        require_count("k", self.k)

    def classify(self, problem: Problem) -> Belief:
        """Descend on both objectives, so that they can be compared, and classify with one."""
        ladder = ladder_of(problem, self.graph, self.k, self.alpha)
        descents = {name: sigma_descent(ladder, problem, name) for name in OBJECTIVES}
        model = ladder.model(float(self.sigma or descents[self.objective][-1]))
        mass = spread_answers(model, problem, balanced=self.objective == "loo")
        traces: dict[str, float | list[float]] = {
            "sigma": model.sigma,
            **{f"sigma_{name}": path[-1] for name, path in descents.items()},
            **{f"descent_{name}": path for name, path in descents.items()},
            "sigma_low": ladder.sigma(RUNGS[0]),
            "sigma_high": ladder.sigma(RUNGS[-1]),
            "temperature": temperature(self, problem),
        }
        fit = Fit(ladder, model, mass[:, np.unique(problem.labels)])
        return Belief.from_mass(mass, traces=traces, details=fit)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        """The rows to explore, then the accepted row, then the rest by falling gain."""
        allowed = problem.candidates.copy()
        for query in explorations(self, problem, belief):
            yield query
            allowed[query.row] = False
        if not allowed.any():
            return
        gains, shortlist = gains_and_shortlist(self, belief, allowed)
        verdict = judge(self, problem, belief, gains, shortlist)
        first = int(shortlist[0]) if verdict.accepted is None else verdict.accepted.row
        allowed[shortlist] = False
        listed = [first, *(int(row) for row in shortlist if row != first)]
        faint = selection.faint_rows(belief.evidence)
        for row in apart(chain(listed, ascending(-gains, allowed)), problem, self.k):
            reason = self._reason(gains[row]) + (_outcome(verdict) if row == first else "")
            yield Query(row, "exploration" if faint[row] else "refinement", reason)

    def offers(self, problem: Problem, belief: Belief) -> Offers:
        # With a graph of the user's own, σ is an exponent and no length.
        return insight.offers(self, problem, belief, has_length=problem.space.graph is None)

    def _reason(self, gain: float) -> str:
        if self.objective == "loo":
            return f"It is uncertain, and its score is sensitive to σ: gain {gain:.1e}."
        return f"Its answer is expected to pull hard on σ: gain {gain:.1e}."


def _outcome(verdict: selection.Verdict) -> str:
    count = len(verdict.rejected)
    if not count:
        return ""
    if verdict.accepted is None:
        return " Chance turned down every candidate, so the best gain is asked."
    return f" Chance turned down {count} with a higher gain."
