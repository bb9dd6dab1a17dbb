"""§3.1: gradient descent on ln σ, with a line search and bounds."""

import math
from collections.abc import Callable

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.strategies.ams.objectives import Point

FIRST_STEP, LONGEST_STEP, SHORTEST_STEP = 0.05, 0.8, 0.002
MOST_STEPS = 50
LEVEL = 1e-9


def descend(objective: Callable[[float], Point], start: float, rungs: Floats) -> list[float]:
    """The iterates from `start` to a local minimum or a bound, each lower than the last.

    `rungs` are evenly spaced from one bound to the other. Long steps land on them, because the
    objective is cheapest there.

    The gradient gives the direction and the line search the length: Q is nearly level at small σ,
    where steps in proportion to the gradient would never arrive.
    """
    path, here, step = [start], objective(start), FIRST_STEP
    while step >= SHORTEST_STEP and abs(here.slope) > LEVEL and len(path) <= MOST_STEPS:
        trial = float(np.clip(path[-1] - math.copysign(step, here.slope), rungs[0], rungs[-1]))
        if step > 0.75 * (rungs[1] - rungs[0]):
            trial = float(rungs[np.abs(rungs - trial).argmin()])
        if trial == path[-1]:
            break
        there = objective(trial)
        if there.value < here.value:
            overshot = there.slope * here.slope < 0
            step = step / 2 if overshot else min(2 * step, LONGEST_STEP)
            path.append(trial)
            here = there
        else:
            step /= 2
    return path
