"""How well a belief knows a row. The map's colours, the card and the timeline all go by this."""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.strategies.protocol import Belief, agreement

Standing: TypeAlias = Literal["unreached", "faint", "contested", "sure"]

# A row is contested below this agreement, and faint below this place on the evidence's scale.
CONTESTED = 0.5
FAINT = 0.4
SAMPLED_ROWS = 2000
# The scale runs between these quantiles of the evidence, over at least this many powers of ten.
SCALE_QUANTILES = (0.03, 0.85)
LEAST_DECADES = 1.0


class EvidenceScale(NamedTuple):
    """Two powers of ten. Evidence has no unit, and spans more of them the fewer the answers are."""

    low: float
    high: float

    def place(self, evidence: Floats) -> Floats:
        """From 0, as faint as any, to 1."""
        decades = np.log10(np.maximum(evidence, 10.0**self.low))
        places: Floats = np.minimum((decades - self.low) / (self.high - self.low), 1)
        return places


def evidence_scale(belief: Belief) -> EvidenceScale:
    sample = belief.evidence[:: 1 + len(belief.evidence) // SAMPLED_ROWS]
    sample = np.sort(sample[sample > 0])
    if not len(sample):
        return EvidenceScale(-LEAST_DECADES, 0)
    # In quarters of a decade, so that the scale seldom moves and most points keep their colour.
    low, high = (
        round(4 * math.log10(max(sample[int(share * len(sample))], 1e-300))) / 4
        for share in SCALE_QUANTILES
    )
    return EvidenceScale(min(low, high - LEAST_DECADES), high)


def standing(belief: Belief, row: int) -> Standing:
    if not belief.reached[row]:
        return "unreached"
    scores, evidence = belief.scores[[row]], belief.evidence[[row]]
    if evidence[0] > 0 and agreement(scores, evidence)[0] < CONTESTED:
        return "contested"
    return "faint" if evidence_scale(belief).place(evidence)[0] < FAINT else "sure"
