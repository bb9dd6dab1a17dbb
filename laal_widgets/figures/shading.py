"""Scores and quantities as shades (see `palette`)."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.figures.palette import CLASS_SLOTS, FAINT, LEVELS, QUANTITY
from laal_widgets.strategies.protocol import Belief, agreement, best_classes, margins

Shades: TypeAlias = NDArray[np.uint16]

FAINT_SHADE = FAINT * LEVELS
SOLID = 2 / 3
"""The strength at which a class's ramp shows its own colour."""
# Evidence fades over this many powers of ten, to a tint that still shows the class.
FADE_DECADES = 8
FAINTEST = 0.25


def shades(slots: Ints | int, strength: Floats | float, shown: Bools) -> Shades:
    levels = np.rint(np.clip(strength, 0, 1) * (LEVELS - 1)).astype(np.uint16)
    return np.where(shown, slots * LEVELS + levels, FAINT_SHADE).astype(np.uint16)


def class_slots(colours: list[int], numbers: Ints) -> Ints:
    """The ramp of each class number. Negative numbers get an arbitrary one."""
    slots: Ints = (np.array(colours or [0]) % CLASS_SLOTS)[np.maximum(numbers, 0)]
    return slots


def by_agreement(belief: Belief, colours: list[int]) -> Shades:
    """Hue and strength from χ̂ ÷ evidence, faded by the evidence's logarithm.

    χ̂ itself spans many powers of ten, so that a linear scale leaves the map blank.
    """
    evidence = belief.evidence / (belief.evidence.max() or 1)
    span = _fade_decades(evidence, belief.reached)
    decades = np.log10(np.maximum(evidence, 10.0**-span))
    fade = 1 + (1 - FAINTEST) * decades / span
    strength = agreement(belief.scores, belief.evidence) * fade
    return shades(class_slots(colours, best_classes(belief.scores)), strength, belief.reached)


def by_raw_score(belief: Belief, colours: list[int]) -> Shades:
    sizes = margins(belief.scores)
    slots = class_slots(colours, best_classes(belief.scores))
    return shades(slots, sizes / (sizes.max() or 1), belief.reached)


def by_quantity(values: Floats | Ints, shown: Bools) -> tuple[Shades, float, float]:
    """A sequential ramp over the shown values, and the values at its two ends."""
    low, high = (float(end(values[shown])) if shown.any() else 0.0 for end in (np.min, np.max))
    return shades(QUANTITY, np.where(shown, values - low, 0) / (high - low or 1), shown), low, high


def _fade_decades(evidence: Floats, reached: Bools) -> int:
    """Widened for a method whose labels reach everywhere but faintly, or its map would be dim."""
    sample = slice(None, None, 1 + len(evidence) // 2000)
    if reached[sample].mean() < 0.99:
        return FADE_DECADES
    typical = -math.log10(max(float(np.median(evidence[sample])), 1e-100))
    # In whole multiples, so that the scale seldom moves.
    return FADE_DECADES * max(1, round(2.5 * typical / FADE_DECADES))
