"""What the views show of the guesses: as they came, as they diffuse, and where they lost."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Ints
from laal_widgets.guesses.consensus import DIFFUSION_STEPS
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.offers import Chart, Layer, Line, Offers, Plot, Stage, trace
from laal_widgets.strategies.protocol import Belief, Problem, Traces, best_classes

PICTURED_STEPS = (1, DIFFUSION_STEPS)
# Among noisy guesses, three votes to one is a clear majority, and is drawn as one.
MAJORITY_POWER = 3


def offers(
    own: Offers, problem: Problem, belief: Belief, guessed: Ints, classes: Sequence[Any]
) -> Offers:
    """The strategy's `own`, less those that explain a map or an order which is no longer shown.

    `guessed` is each row's guess as a class number, or −1.
    """

    def named(numbers: Ints) -> Any:
        """As categories, so that classes which are numbers get their own colours too."""
        return pd.Categorical.from_codes(numbers.tolist(), pd.Index([*classes], dtype=object))

    def overruled() -> Any:
        best = best_classes(belief.scores)
        return named(np.where((guessed >= 0) & (best != guessed), best, -1))

    caption = "Where the label is no longer the guess, in the label's colour."
    layers = {
        "guesses": Layer("Guesses", lambda: named(guessed), "As they came.", gap="no guess"),
        "overruled": Layer("Overruled guesses", overruled, caption, gap="not overruled"),
    }
    return replace(
        own,
        layers={**layers, **own.layers},
        charts={"guesses": Chart("How often the guesses are right", _trust_plot), **own.charts},
        stages=_stages(problem, belief, guessed),
        phases={},
        hops=None,
        shares=None,
        ranking=None,
    )


def _trust_plot(history: Sequence[Traces]) -> Plot:
    line = Line("", trace(history, "trust_guesses"))
    return Plot([line], y_scale="share", y_range=(0, 1), note="As the learner believes: no proof.")


def _stages(problem: Problem, belief: Belief, guessed: Ints) -> list[Stage]:
    def diffused(steps: int) -> Belief:
        mass = (guessed[:, None] == np.arange(problem.n_classes)).astype(float)
        transition = diffusion.kernel(problem.space.weights())
        for _ in range(steps):
            mass = transition @ mass
        mass **= MAJORITY_POWER
        return Belief.from_mass(mass / np.maximum(mass.sum(axis=1, keepdims=True), 1e-300))

    stages = [Stage("guesses", "The guesses, as they came.", partial(diffused, 0), None, True)]
    for step in range(1, DIFFUSION_STEPS + 1):
        caption = f"Step {step}: each point takes the mean of its neighbours, and noise cancels."
        is_pictured = step in PICTURED_STEPS
        stages.append(Stage(f"step {step}", caption, partial(diffused, step), None, is_pictured))
    caption = "Each guess, its neighbours' and the answers, weighed by how well each has done."
    return [*stages, Stage("weighed", caption, lambda: belief, None, True)]
