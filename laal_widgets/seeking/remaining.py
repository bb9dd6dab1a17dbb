"""How many hits remain, from how the rate of hits has fallen. It works on plain arrays.

A row's *position* is the number of answers after which it would be asked, likeliest first. With
x = log(position / answers so far), its chance of being a hit is taken to be

    floor + (1 − floor) · expit(level − fall · x − bend · max(x, 0)²)

The floor is the hits that look like misses. The four parameters have a prior on a grid.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, pdtr, softmax

from laal_widgets.arrays import Bools, Floats, Ints

LEVELS = np.linspace(-9, 4, 27)
FALLS = np.array([-1, 0, 0.5, 1, 1.5, 2, 3, 4, 6, 9])
BENDS, BEND_PRIOR = np.array([0.15, 0.5, 1.5]), np.array([0.3, 1, 1])
FLOORS = np.append(0, np.geomspace(3e-5, 0.2, 12))
CHANCE_OF_A_FLOOR = 0.5
# Before any answer, n rows are thought to hold 1.3 √n hits, give or take this many e-folds.
USUAL_HITS, HITS_DEVIATION = 1.3, 1.4
# Hits come in runs and the classifier changes, so an answer counts for less than an independent
# trial would, and for less still as it ages.
WEIGHT, FADING = 0.7, 1.5
BINS, QUANTILES = 12, 200

_LEVEL, _FALL, _BEND, _FLOOR = (
    grid.reshape(-1, 1) for grid in np.meshgrid(LEVELS, FALLS, BENDS, FLOORS, indexing="ij")
)
_FALL_PRIOR = np.exp(-0.5 * ((FALLS - 1.5) / 1.5) ** 2) * np.gradient(FALLS)
_FLOOR_PRIOR = np.where(FLOORS > 0, CHANCE_OF_A_FLOOR / (len(FLOORS) - 1), 1 - CHANCE_OF_A_FLOOR)
_LOG_PRIOR = np.log(
    np.einsum("a,b,c,d->abcd", np.ones(len(LEVELS)), _FALL_PRIOR, BEND_PRIOR, _FLOOR_PRIOR).ravel()
)


@dataclass(frozen=True, eq=False)
class Remaining:
    asked: Bools
    """Whether each row that was asked as the likeliest was a hit, in order."""
    check_ranks: Ints
    """Each blind check's place, from 0, among the rows that were unread when it was drawn."""
    check_hits: Bools
    unread_ranks: Ints
    """The same for each row that is still unread."""
    found: int
    n: int

    def count(self, confidence: float) -> tuple[int, int, int]:
        """The fewest, the likeliest and the most hits among the unread rows."""
        order = np.argsort(self._expected)
        places = (np.arange(QUANTILES) + 0.5) / QUANTILES
        means = self._expected[order][np.searchsorted(self._posterior[order].cumsum()[:-1], places)]
        counts, tail = range(len(self.unread_ranks)), (1 - confidence) / 2
        low, middle, high = (
            bisect_left(counts, share, key=lambda count: pdtr(count, means).mean())
            for share in (tail, 0.5, 1 - tail)
        )
        return low, middle, high

    def chances(self, ranks: Ints) -> Floats:
        """That rows at these ranks are hits. The few fits with very many hits are left out."""
        knots = np.geomspace(1, ranks.max(initial=0) + 2, 2 * BINS) - 1
        order = np.argsort(self._expected)
        usual = order[: np.searchsorted(self._posterior[order].cumsum(), 0.8) + 1]
        rates = np.average(_rates(self._ahead(knots))[usual], 0, self._posterior[usual])
        return np.interp(ranks, knots, rates)

    @cached_property
    def _expected(self) -> Floats:
        """The hits that remain, for each point of the grid."""
        x, rows, _ = _binned(self._ahead(self.unread_ranks), None, 2 * BINS)
        return np.asarray(_rates(x) @ rows)

    @cached_property
    def _posterior(self) -> Floats:
        past = np.log(np.arange(1, len(self.asked) + 1) / self._answers)
        x, rows, hits = _binned(past.clip(-2.5), self.asked, BINS)
        fit = _log_likelihoods(x, rows, hits) @ (WEIGHT * np.exp(FADING * x))
        checks = _binned(self._ahead(self.check_ranks), self.check_hits, BINS)
        fit += _log_likelihoods(*checks).sum(axis=1)
        size = np.log((self._expected + max(self.found, 1)) / (USUAL_HITS * np.sqrt(self.n)))
        return np.asarray(softmax(_LOG_PRIOR + fit - 0.5 * (size / HITS_DEVIATION) ** 2))

    @property
    def _answers(self) -> int:
        return max(len(self.asked), 5)

    def _ahead(self, ranks: Ints | Floats) -> Floats:
        return np.asarray(np.log1p((ranks + 1) / self._answers))


def _rates(x: Floats) -> Floats:
    """(grid, len(x))"""
    odds = _LEVEL - _FALL * x - _BEND * np.maximum(x, 0) ** 2
    return np.asarray(_FLOOR + (1 - _FLOOR) * expit(odds))


def _log_likelihoods(x: Floats, rows: Floats, hits: Floats) -> Floats:
    rates = _rates(x).clip(1e-12, 1 - 1e-12)
    return np.asarray(hits * np.log(rates) + (rows - hits) * np.log1p(-rates))


def _binned(x: Floats, is_hit: Bools | None, bins: int) -> tuple[Floats, Floats, Floats]:
    """The mean of x, the rows and the hits in each of some equal bins that has any rows."""
    rows, edges = np.histogram(x, bins)
    sums, hits = np.histogram(x, edges, weights=x)[0], np.histogram(x[is_hit], edges)[0]
    used = rows > 0
    return sums[used] / rows[used], rows[used].astype(float), hits[used].astype(float)
