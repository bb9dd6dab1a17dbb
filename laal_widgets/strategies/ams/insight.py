"""What the teaching views show of AMS. Each function takes a belief that `strategy` gave."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.strategies.ams.asking import Settings, explorations, gains_and_shortlist, judge
from laal_widgets.strategies.ams.fit import objective_curve
from laal_widgets.strategies.ams.ladder import RUNGS
from laal_widgets.strategies.ams.plots import objective_plot, sigma_plot
from laal_widgets.strategies.ams.selection import Trial
from laal_widgets.strategies.offers import Chart, Choice, Layer, Offers, Plot, Slider, Table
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


def curves(strategy: Settings, problem: Problem, belief: Belief) -> Curves:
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


def gains(strategy: Settings, problem: Problem, belief: Belief) -> Floats:
    """(n,) the gain of asking each row: zero for answered rows, and for all before any answer."""
    if not len(problem.rows):
        return np.zeros(problem.space.n)
    values, _ = gains_and_shortlist(strategy, belief, problem.candidates & belief.reached)
    values[problem.rows] = 0
    return values


def rejections(strategy: Settings, problem: Problem, belief: Belief) -> list[Trial]:
    """The candidates turned down before the next query: (row, gain, delta_q, probability) each.

    There are none while AMS explores before looking at gains, or at temperature zero.
    """
    if problem.known_classes < 2 or any(explorations(strategy, problem, belief)):
        return []
    ranked = gains_and_shortlist(strategy, belief, problem.candidates)
    return judge(strategy, problem, belief, *ranked).rejected


def offers(strategy: Settings, problem: Problem, belief: Belief, has_length: bool) -> Offers:
    traces: dict[str, Any] = dict(belief.traces)
    seen = strategy, problem, belief
    both = cache(partial(curves, *seen))

    def objective(name: str, _history: object) -> Plot:
        found = both()
        values, descent = getattr(found, name), getattr(found, f"descent_{name}")
        return objective_plot(name, found.sigmas, values, descent)

    def turned_down() -> Table:
        title = f"Turned down at temperature {traces['temperature']:.2f}"
        return Table(title, ("row", "gain", "ΔQ", "chance"), rejections(*seen))

    names = {"published": "published", "loo": "repaired"}
    bounds = traces["sigma_low"], traces["sigma_high"]
    gain = Layer("AMS's gain", partial(gains, *seen), "The gain of asking.", True, "no gain")
    return Offers(
        layers={"gain": gain},
        charts={
            "sigma": Chart("σ after each answer", partial(sigma_plot, in_use=strategy.objective)),
            "objective-published": Chart("Q(σ), as published", partial(objective, "published")),
            "objective-loo": Chart("Leave-one-out score", partial(objective, "loo")),
        },
        controls=[
            Choice("objective", "Objective", strategy.objective, names, "What chooses σ."),
            Slider("sigma", "Try σ", traces["sigma"], *bounds, log=True, trial=True),
        ],
        table=turned_down,
        radius=("σ", traces["sigma"]) if has_length else None,
    )
