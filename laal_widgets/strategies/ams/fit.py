"""The graph reconstruction step: choosing σ from the answers, and classifying with it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.ams.descent import LEVEL, descend
from laal_widgets.strategies.ams.edges import GraphKind, edges_of
from laal_widgets.strategies.ams.ladder import RUNGS, Ladder
from laal_widgets.strategies.ams.model import Model
from laal_widgets.strategies.ams.objectives import OBJECTIVES, Point
from laal_widgets.strategies.protocol import Problem

# σ is one number: more answers than this would cost solves without moving it much.
MOST_FITTED = 500
# At wide σ, Q is a plateau with shallow dips, which would hold a descent for good although the
# paper asks for Q's minimum. Such a descent starts again from here, about 0.23 s₀, if Q is lower.
NARROW = float(RUNGS[7])


@dataclass(frozen=True, eq=False)
class Fit:
    """What AMS's classifier hands to its query rule."""

    ladder: Ladder
    model: Model
    mass: Floats
    """(n, classes with an answer): each class's labels, spread."""


def ladder_of(problem: Problem, graph: GraphKind, k: int, alpha: float) -> Ladder:
    edges = edges_of(problem.space, graph, k)
    ladder = problem.scratch.get("ams ladder")
    if ladder is None or ladder.edges is not edges or ladder.alpha != alpha:
        ladder = problem.scratch["ams ladder"] = Ladder(edges, alpha)
    return ladder


def fitted_answers(problem: Problem) -> tuple[Ints, Ints]:
    """The rows and labels that choose σ: all, or a seeded sample that changes slowly."""
    if len(problem.rows) <= MOST_FITTED:
        return problem.rows, problem.labels
    lots = np.random.default_rng(problem.seed).random(problem.space.n)[problem.rows]
    drawn = np.sort(np.argsort(lots)[:MOST_FITTED])
    return problem.rows[drawn], problem.labels[drawn]


def objective_curve(ladder: Ladder, problem: Problem, objective: str) -> Callable[[float], Point]:
    return ladder.curve(OBJECTIVES[objective], *fitted_answers(problem))


def sigma_descent(ladder: Ladder, problem: Problem, objective: str) -> list[float]:
    """The iterates of σ, from the last answer's minimiser or else from a seeded random start."""
    last = problem.previous.get(f"sigma_{objective}")
    if isinstance(last, float) and 0 < last < np.inf:
        start = ladder.position(last)
    else:
        start = float(problem.rng().uniform(RUNGS[0], RUNGS[-1]))
    curve = objective_curve(ladder, problem, objective)
    path = descend(curve, start, RUNGS)
    stalled = objective == "published" and path[-1] > NARROW
    if stalled and curve(NARROW).value < curve(path[-1]).value - LEVEL:
        path += descend(curve, NARROW, RUNGS)
    return [ladder.sigma(position) for position in path]


def spread_answers(model: Model, problem: Problem, balanced: bool = False) -> Floats:
    """(n, classes): each class's labels, spread. `balanced` gives each class one unit in all."""
    counts = np.bincount(problem.labels, minlength=problem.n_classes)
    mass, known = problem.one_hot(), counts > 0
    if known.any():
        mass[:, known] = model.spread(mass[:, known]) / (counts[known] if balanced else 1)
    return mass
