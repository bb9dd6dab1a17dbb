"""What the teaching views show of AMS. Each function takes a belief that `strategy` gave."""

from dataclasses import dataclass

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.strategies.ams.fit import objective_curve
from laal_widgets.strategies.ams.ladder import RUNGS
from laal_widgets.strategies.ams.selection import Trial
from laal_widgets.strategies.ams.strategy import AMS, explorations, gains_and_shortlist, judge
from laal_widgets.strategies.protocol import Belief, Problem

CURVE_POINTS = 81


@dataclass(frozen=True)
class Curves:
    """Both objectives over `sigmas`, and each descent's iterates as (σ, value) pairs."""

    sigmas: list[float]
    published: list[float]
    """Q(σ)."""
    loo: list[float]
    """The leave-one-out score, with its prior."""
    descent_published: list[tuple[float, float]]
    descent_loo: list[tuple[float, float]]


def curves(strategy: AMS, problem: Problem, belief: Belief) -> Curves:
    """The objectives from σ's lower bound to its upper, evenly in ln σ."""
    ladder = belief.details.ladder
    positions = np.linspace(RUNGS[0], RUNGS[-1], CURVE_POINTS).tolist()
    published, loo = (objective_curve(ladder, problem, name) for name in ("published", "loo"))

    def descent(name: str) -> list[tuple[float, float]]:
        curve = published if name == "published" else loo
        sigmas = np.atleast_1d(belief.traces[f"descent_{name}"]).tolist()
        return [(sigma, curve(ladder.position(sigma)).value) for sigma in sigmas]

    return Curves(
        sigmas=[ladder.sigma(position) for position in positions],
        published=[published(position).value for position in positions],
        loo=[loo(position).value for position in positions],
        descent_published=descent("published"),
        descent_loo=descent("loo"),
    )


def gains(strategy: AMS, problem: Problem, belief: Belief) -> Floats:
    """(n,) the gain of asking each row: zero for answered rows, and for all before any answer."""
    if not len(problem.rows):
        return np.zeros(problem.space.n)
    values, _ = gains_and_shortlist(strategy, belief, problem.candidates & belief.reached)
    values[problem.rows] = 0
    return values


def rejections(strategy: AMS, problem: Problem, belief: Belief) -> list[Trial]:
    """The candidates turned down before the next query: (row, gain, delta_q, probability) each.

    There are none while AMS explores before looking at gains, or at temperature zero.
    """
    if problem.known_classes < 2 or any(explorations(strategy, problem, belief)):
        return []
    ranked = gains_and_shortlist(strategy, belief, problem.candidates)
    return judge(strategy, problem, belief, *ranked).rejected
