"""How many inferred labels are wrong: the classifier's forecast, corrected by the blind checks.

The forecast may be off by a factor, and may miss errors among the rows that it is sure of, such
as a class that was never met. Both get a prior, and the checks a likelihood.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

from laal_widgets.arrays import Bools, Floats

LOG_FACTORS = np.linspace(-2, 2, 33)
# A blind spot only adds errors, so the factor leans the other way.
FACTOR_MEAN, FACTOR_DEVIATION = -0.15, 0.45
BLIND_SPOTS = np.append(0, np.geomspace(1e-3, 0.9, 24))
CHANCE_OF_BLIND_SPOT = 0.3
MOST_GROUPS = 100
# The checks judged earlier classifiers, so today's log-odds of an error stay in doubt: by this
# deviation for each e-fold that errors are rare, since a rarer error is further extrapolated.
DRIFT = 0.17

_FACTOR_PRIOR = softmax(-0.5 * ((LOG_FACTORS - FACTOR_MEAN) / FACTOR_DEVIATION) ** 2)
_SPOT_PRIOR = np.append(1 - CHANCE_OF_BLIND_SPOT, np.full(24, CHANCE_OF_BLIND_SPOT / 24))
_LOG_PRIOR = np.log(np.outer(_FACTOR_PRIOR, _SPOT_PRIOR)).ravel()
_FACTORS, _SPOTS = (grid.ravel() for grid in np.meshgrid(LOG_FACTORS, BLIND_SPOTS, indexing="ij"))


class Correction(NamedTuple):
    posterior: Floats

    @classmethod
    def by(cls, risks: Floats, wrong: Bools, weights: Floats) -> "Correction":
        """From the checks: each one's forecast, what came of it, and how much it still counts."""
        chances = _corrected(risks, _FACTORS[:, None], _SPOTS[:, None])
        fit = np.log(np.where(wrong, chances, 1 - chances) + 1e-12) @ weights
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
        quantiles = rates[order][places.clip(max=len(rates) - 1)].clip(1e-6, 1 - 1e-6)
        odds, deviations = logit(quantiles), -ndtri(tail)
        spread = np.hypot(odds - odds[1], deviations * DRIFT * np.log(quantiles[1]))
        low, middle, high = rows * expit(odds[1] + spread * [-1, 0, 1])
        # The count is random even at a known rate.
        luck = deviations**2 * (middle + 1) * (1 - middle / rows)
        fewest, most = (np.sqrt((end - middle) ** 2 + luck) for end in (low, high))
        return max(middle - fewest, 0), middle, min(middle + most, rows)


def _corrected(risks: Floats, log_factor: Floats, spot: Floats) -> Floats:
    odds = risks * np.exp(log_factor)
    return np.asarray(spot + (1 - spot) * odds / (odds + 1 - risks))
