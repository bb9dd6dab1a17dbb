"""Which rows to ask: those whose answers would settle the most doubt elsewhere."""

from collections.abc import Iterator

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.strategies.auto.posterior import Posterior

SHORTLIST = 100
WITNESSES = 300
GREEDY_PICKS = 25
# As answers mount, each teaches less about other rows, so the row's own doubt counts for more.
SHARPENING_ANSWERS = 64
SHARPEST = 3


def most_informative(
    posterior: Posterior, doubt: Floats, allowed: Bools, answers: int, rng: np.random.Generator
) -> Iterator[int]:
    """The best few of a shortlist, each chosen as if those before it had been answered.

    A row's gain is a power of its own doubt times the doubt of all rows, each weighted by its
    squared posterior correlation with that row. A sample of witnesses stands in for all rows.
    """
    sharpness = np.clip(answers / SHARPENING_ANSWERS, 1, SHARPEST)
    rows = np.flatnonzero(allowed)
    if len(rows) > SHORTLIST:  # a sample without replacement, weighted by doubt
        waits = rng.exponential(size=len(rows)) / doubt[rows] ** (2 * sharpness)
        rows = np.sort(rows[np.argpartition(waits, SHORTLIST)[:SHORTLIST]])
    if not len(rows):
        return
    witnesses, weights = _witnesses(doubt, rng)
    columns = np.concatenate([rows, witnesses])
    covariance = posterior.process.covariance(rows, columns).astype(float)
    variance = posterior.variance[rows].astype(float)
    shares = (rows[:, None] != witnesses) * weights / posterior.variance[witnesses]
    left = np.ones(len(rows), dtype=bool)
    for _ in range(min(GREEDY_PICKS, len(rows))):
        settled = (covariance[:, len(rows) :] ** 2 * shares).sum(axis=1) / variance + doubt[rows]
        best = int(np.argmax(np.where(left, settled * doubt[rows] ** sharpness, -1)))
        yield int(rows[best])
        left[best] = False
        step = covariance[best] / np.sqrt(variance[best])
        covariance -= np.outer(step[: len(rows)], step)
        variance = np.maximum(variance - step[: len(rows)] ** 2, posterior.process.noise)


def _witnesses(doubt: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """A systematic sample in proportion to doubt, and how much doubt each row stands for."""
    running = np.cumsum(doubt)
    step = running[-1] / WITNESSES
    drawn = np.searchsorted(running[:-1], (np.arange(WITNESSES) + rng.random()) * step)
    rows, counts = np.unique(drawn, return_counts=True)
    return rows, counts * step
