"""The strategy itself: its belief, and the order and reasons of its queries."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.special import ndtr

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.auto import insight, reach
from laal_widgets.strategies.auto.held_out import held_out
from laal_widgets.strategies.auto.posterior import Posterior, infer
from laal_widgets.strategies.auto.queries import most_informative
from laal_widgets.strategies.offers import Offers
from laal_widgets.strategies.ordering import ascending, near_crowd, spread_out
from laal_widgets.strategies.protocol import Belief, Problem, Query

# A logistic curve this steep is close to the normal distribution function.
PROBIT_SLOPE = 1.7
LEAST_DOUBT = 1e-12
# Within so many answers of the last new class, one query in so many looks for another.
PERIODS = ((10, 2), (64, 8), (np.inf, 32))


@dataclass(frozen=True)
class Auto:
    """Blend several models, and weigh the columns, by how well they explain the answers."""

    def classify(self, problem: Problem) -> Belief:
        posterior = infer(problem)
        mass = np.zeros((problem.space.n, problem.n_classes), order="F")
        if len(problem.rows):
            evidence = reach.evidence(problem.space, problem.rows)
            mass[:, posterior.classes] = (_probabilities(posterior) * evidence).T
            mass[problem.rows] = 0
            mass[problem.rows, problem.labels] = 1
        traces = {f"trust_{name}": share for name, share in posterior.trust.families.items()}
        return Belief.from_mass(mass, traces=traces, details=posterior)

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        left = problem.candidates.copy()
        for query in _queries(problem, belief):
            if left[query.row]:
                left[query.row] = False
                yield query

    def offers(self, problem: Problem, belief: Belief) -> Offers:
        return insight.offers(problem, belief)

    def held_out(self, problem: Problem, rows: Ints) -> list[Floats]:
        """Its models' class shares for `rows`, each row scored without its own answer."""
        return held_out(problem, rows)


def _queries(problem: Problem, belief: Belief) -> Iterator[Query]:
    """Best first. A row may come more than once."""
    unreached = problem.candidates & ~belief.reached
    if unreached.any():
        for row in reach.island_centres(problem.space, unreached):
            yield Query(int(row), "exploration", "No label reaches its part of the graph.")
    exploring, refining = _exploring(problem, belief), _refining(problem, belief)
    firsts = np.unique(problem.labels, return_index=True)[1]
    for turn in count(len(problem.rows)):
        period = next(every for until, every in PERIODS if turn < firsts.max(initial=0) + until)
        query = next(exploring if len(firsts) < 2 or turn % period == 0 else refining, None)
        if query is None:  # either order lists every candidate
            return
        yield query


def _exploring(problem: Problem, belief: Belief) -> Iterator[Query]:
    weights = problem.space.weights()
    # Among rows that are all out of range, the densest comes first.
    degrees = weights.sum(axis=1)
    cost = np.where(belief.evidence > reach.FAINTEST * 2, belief.evidence, -degrees)
    remote = spread_out(ascending(cost, problem.candidates), near_crowd(weights))
    unusual = spread_out(
        ascending(-belief.details.variance, problem.candidates), near_crowd(weights)
    )
    one_class = problem.known_classes == 1
    for turn in count(len(problem.rows)):
        # A second class may be a cluster of its own, or only the outliers of the first.
        if one_class and turn % 2 == 0:
            row, cause = next(unusual, None), "It is the least like any answered row"
        else:
            row, cause = next(remote, None), "It is far from every answer"
        if row is None:
            return
        yield Query(row, "exploration", f"{cause}, so it may be of a new class.")


def _refining(problem: Problem, belief: Belief) -> Iterator[Query]:
    posterior: Posterior = belief.details
    doubt = _doubt(problem, posterior)
    for row in most_informative(
        posterior, doubt, problem.candidates, len(problem.rows), problem.rng()
    ):
        yield Query(row, "refinement", "Its answer should settle the most doubt about other rows.")
    crowd = near_crowd(problem.space.weights())
    for row in spread_out(ascending(-doubt, problem.candidates), crowd):
        yield Query(row, "refinement", "It is among the least certain rows.")


def _probabilities(posterior: Posterior) -> Floats:
    leads = posterior.means - posterior.means.max(axis=0)
    odds = np.exp(np.maximum(leads * (PROBIT_SLOPE / posterior.spread), -30))
    return np.asarray(odds / odds.sum(axis=0))


def _doubt(problem: Problem, posterior: Posterior) -> Floats:
    """The chance that a row's second class in truth beats its first."""
    if len(posterior.classes) < 2:
        doubt = posterior.variance / posterior.variance.max()
    else:
        best, second = np.sort(posterior.means[:2], axis=0)[::-1]
        for means in posterior.means[2:]:
            second = np.maximum(second, np.minimum(best, means))
            best = np.maximum(best, means)
        doubt = ndtr((second - best) / posterior.spread)
    doubt[problem.rows] = 0
    return np.asarray(doubt.astype(float) + LEAST_DOUBT)
