"""How many inferred labels are wrong: the classifier's forecast, corrected by the blind checks.

The forecast may be off by a factor, and may miss errors among the rows that it is sure of, such
as a class that was never met. Both get a prior, and the checks a likelihood.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from laal_widgets.arrays import Bools, Floats

LOG_FACTORS = np.linspace(-2, 2, 33)
FACTOR_DEVIATION = 0.45
BLIND_SPOTS = np.append(0, np.geomspace(1e-3, 0.9, 24))
CHANCE_OF_BLIND_SPOT = 0.3
MOST_GROUPS = 100

_FACTOR_PRIOR = softmax(-0.5 * (LOG_FACTORS / FACTOR_DEVIATION) ** 2)
_SPOT_PRIOR = np.append(1 - CHANCE_OF_BLIND_SPOT, np.full(24, CHANCE_OF_BLIND_SPOT / 24))
_LOG_PRIOR = np.log(np.outer(_FACTOR_PRIOR, _SPOT_PRIOR)).ravel()
_FACTORS, _SPOTS = (grid.ravel() for grid in np.meshgrid(LOG_FACTORS, BLIND_SPOTS, indexing="ij"))


class Correction(NamedTuple):
    posterior: Floats

    @classmethod
    def by(cls, risks: Floats, wrong: Bools) -> "Correction":
        """From the checks: each one's forecast, and what came of it."""
        chances = _corrected(risks, _FACTORS[:, None], _SPOTS[:, None])
        fit = np.log(np.where(wrong, chances, 1 - chances) + 1e-12).sum(axis=1)
        return cls(softmax(_LOG_PRIOR + fit))

    def applied(self, risks: Floats) -> Floats:
        return _corrected(risks, self.posterior @ _FACTORS, self.posterior @ _SPOTS)

    def errors(self, risks: Floats, rows: int, confidence: float) -> tuple[float, float, float]:
        """The fewest, the likeliest and the most errors in `rows` rows with risks like these."""
        groups = np.array_split(np.sort(risks), min(MOST_GROUPS, len(risks)))
        means, sizes = np.array([(group.mean(), len(group)) for group in groups]).T
        rates = _corrected(means, _FACTORS[:, None], _SPOTS[:, None]) @ sizes / len(risks)
        order, tail = np.argsort(rates), (1 - confidence) / 2
        places = np.searchsorted(self.posterior[order].cumsum(), [tail, 0.5, 1 - tail])
        low, middle, high = rows * rates[order][places.clip(max=len(rates) - 1)]
        # The count is random even at a known rate.
        luck = 4 * (middle + 1) * (1 - middle / rows)
        fewest, most = (np.sqrt((end - middle) ** 2 + luck) for end in (low, high))
        return max(middle - fewest, 0), middle, min(middle + most, rows)


def _corrected(risks: Floats, log_factor: Floats, spot: Floats) -> Floats:
    odds = risks * np.exp(log_factor)
    return np.asarray(spot + (1 - spot) * odds / (odds + 1 - risks))
