"""Scores and quantities as shades (see `palette`)."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.figures.palette import AGREEMENTS, CLASS_SLOTS, FADES, GAP, LEVELS, QUANTITY
from laal_widgets.strategies.protocol import Belief, agreement, best_classes, margins
from laal_widgets.strategies.standing import evidence_scale

Shades: TypeAlias = NDArray[np.uint16]

GAP_SHADE = GAP * LEVELS


def shades(
    slots: Ints | int, strength: Floats | float, shown: Bools, agreed: Floats | float = 1.0
) -> Shades:
    """Each slot's colour, paler as `strength` falls from 1 and greyer as `agreed` does."""
    levels = _step(agreed, AGREEMENTS) * FADES + _step(strength, FADES)
    return np.where(shown, slots * LEVELS + levels, GAP_SHADE).astype(np.uint16)


def class_slots(colours: list[int], numbers: Ints) -> Ints:
    """The slot of each class number. Negative numbers get an arbitrary one."""
    slots: Ints = (np.array(colours or [0]) % CLASS_SLOTS)[np.maximum(numbers, 0)]
    return slots


def by_agreement(belief: Belief, colours: list[int]) -> Shades:
    """χ̂ itself spans many powers of ten, so that a linear scale leaves the map blank."""
    slots = class_slots(colours, best_classes(belief.scores))
    agreed = np.where(belief.evidence > 0, agreement(belief.scores, belief.evidence), 1)
    return shades(slots, evidence_scale(belief).place(belief.evidence), belief.reached, agreed)


def by_raw_score(belief: Belief, colours: list[int]) -> Shades:
    sizes = margins(belief.scores)
    slots = class_slots(colours, best_classes(belief.scores))
    return shades(slots, sizes / (sizes.max() or 1), belief.reached)


def by_quantity(values: Floats, shown: Bools) -> tuple[Shades, float, float]:
    """A sequential ramp over the shown values, and the values at its two ends."""
    low, high = (float(end(values[shown])) if shown.any() else 0.0 for end in (np.min, np.max))
    # Halved first, so that the widest range of floats doesn't overflow.
    places = (np.where(shown, values, low) / 2 - low / 2) / (high / 2 - low / 2 or 1)
    levels = QUANTITY * LEVELS + _step(places, LEVELS)
    return np.where(shown, levels, GAP_SHADE).astype(np.uint16), low, high


def _step(share: Floats | float, steps: int) -> Ints:
    return np.rint(np.clip(np.nan_to_num(share), 0, 1) * (steps - 1)).astype(np.uint16)
