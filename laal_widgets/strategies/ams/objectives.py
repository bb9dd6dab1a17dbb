"""What σ minimises. Each objective needs only how the answered rows bear on one another."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from laal_widgets.arrays import Floats, Ints

PRIOR_SIGMA = 0.25  # × s₀
# A held-out answer that receives much less label than this is scored as a blind guess.
BLIND = 1e-8


class Coupling(NamedTuple):
    """(1 − α)(I − αS)⁻¹ among the answered rows at one σ, and its derivative in ln σ."""

    values: Floats
    slopes: Floats
    log_sigma: float
    """ln(σ / s₀)."""


class Point(NamedTuple):
    """An objective's value, and its derivative in ln σ."""

    value: float
    slope: float


Objective: TypeAlias = Callable[[Coupling, Ints], Point]


def memberships(labels: Ints) -> Floats:
    """(answers, classes with an answer): 1 where the answer is of the class."""
    return np.asarray(labels[:, None] == np.unique(labels), dtype=float)


def one_against_all(mass: Floats) -> Floats:
    """The paper's ±1 columns. Two classes need only one."""
    columns: Floats = 2 * mass - mass.sum(axis=1, keepdims=True)
    return columns[:, :1] if mass.shape[1] == 2 else columns


def regulariser(coupling: Coupling, labels: Ints) -> Point:
    """Eq. 4 and 5: Q = yᵀAy and its derivative, summed over the columns."""
    y = one_against_all(memberships(labels))
    value = (y * (y - coupling.values @ y)).sum()
    return Point(float(value), -float((y * (coupling.slopes @ y)).sum()))


def brier(coupling: Coupling, labels: Ints) -> Point:
    """The Brier score of each answer as predicted by the others, summed.

    Each class's remaining answers weigh one in all. The only answer of a class isn't scored.
    """
    truth = memberships(labels)
    others = truth.sum(axis=0) - truth
    scored = (others > 0).all(axis=1)
    if not scored.any():
        return Point(0.0, 0.0)
    apart = 1 - np.eye(len(labels))
    mass, mass_slope = (
        ((matrix * apart) @ truth)[scored] / others[scored] for matrix in coupling[:2]
    )
    mass = np.maximum(mass, 0) + BLIND / truth.shape[1]
    total = mass.sum(axis=1, keepdims=True)
    shares = mass / total
    share_slopes = (mass_slope - shares * mass_slope.sum(axis=1, keepdims=True)) / total
    errors = shares - truth[scored]
    return Point(float((errors**2).sum()), float(2 * (errors * share_slopes).sum()))


def leave_one_out(coupling: Coupling, labels: Ints) -> Point:
    """The repaired objective: the Brier score, plus ½ ln²(σ / 0.25 s₀)."""
    score = brier(coupling, labels)
    offset = coupling.log_sigma - math.log(PRIOR_SIGMA)
    return Point(score.value + offset**2 / 2, score.slope + offset)


OBJECTIVES: dict[str, Objective] = {"published": regulariser, "loo": leave_one_out}
