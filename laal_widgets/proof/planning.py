"""How many answers a proof is likely to take, and how to weight its draw.

A poor forecast costs answers. It can't make a certificate wrong.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from laal_widgets.arrays import Floats, Ints
from laal_widgets.proof.betting import STAKES, WEIGHTS, Sample

GROUPS = 24
TYPICAL = 1000
# The log wealth that a proof loses by splitting its stakes, and by overshooting.
OVERHEAD = 0.3
# No row is trusted to be safer than this share of the average.
HEDGE = 0.15
# The classifier's forecast of errors counts for as much as finding this many.
TRUST = 2.5
# Further learning that is weighed, as shares of the answers so far.
HORIZONS = np.array([0.08, 0.2, 0.45, 1, 2, 4, 10])
# The errors are expected to fall as this power of the number of answers.
FALL = 0.7
# A proof begun too early costs far more than one begun too late, and early forecasts are the most
# hopeful. So plans allow for more errors: twice as many at this number of answers, fewer later.
CAUTION, FEW_ANSWERS = 60, 20

# A weight r suits the risk p at which a bet grows by p · slope(r) a check.
_SLOPES = np.log1p(-1 / WEIGHTS) + 1 / (WEIGHTS - 1)
_GROWTHS = np.geomspace(1e-4, 1, 19)
_SPANS = np.geomspace(2e-4, 3, 36)


class Design(NamedTuple):
    checks: float
    growth: float
    """Of the log wealth, a check. It settles every row's weight."""


class Plan(NamedTuple):
    learning: float
    """The answers to give before the proof starts."""
    checks: float

    @property
    def answers(self) -> float:
        return self.learning + self.checks


def plan(risks: Floats, rows: int, allowed: int, risk: float, answers: int) -> Plan:
    """Learn until an answer saves less than one check.

    `risks` is a sample of the chances that the `rows` open rows are wrong.
    """
    chances, shares = _grouped(risks)
    chances = chances * (1 + CAUTION / max(answers, FEW_ANSWERS))

    def after(more: float) -> Plan:
        fewer = chances / (1 + more / max(answers, 1)) ** FALL * rows / (rows - more)
        return Plan(more, _design(fewer.clip(max=1), (rows - more) * shares, allowed, risk).checks)

    best = after(0)
    for more in answers * HORIZONS:
        if more < min(best.answers, rows - allowed):
            best = min(best, after(more), key=lambda one: one.answers)
    return best


def design(risks: Floats, allowed: int, risk: float) -> tuple[Ints, float]:
    """A grade for each row, under which the wealth grows fastest, and the checks to expect."""
    chances, shares = _grouped(risks)
    best = _design(chances, len(risks) * shares, allowed, risk)
    return _grades(risks, float(risks.mean()), best.growth), best.checks


class Underway(NamedTuple):
    """An attempt, with the rows that are still to be drawn counted by their grade."""

    sample: Sample
    forecast: Floats
    """The risk that was expected of each row, in the order of the draw."""
    unknown: Floats
    known_right: Floats
    known_wrong: Floats
    risk_by_grade: Floats

    @property
    def surprise(self) -> float:
        """How many times more errors there seem to be than were forecast."""
        wrong = self.sample.wrong
        return float((TRUST + wrong.sum()) / (TRUST + self.forecast[: len(wrong)].sum()))

    def typical_risks(self) -> Floats:
        """Of an even sample of the rows that have no answer."""
        places = (np.arange(TYPICAL) + 0.5) / TYPICAL * self.unknown.sum()
        risks = self.risk_by_grade[np.searchsorted(self.unknown.cumsum(), places)]
        return np.asarray((self.surprise * risks).clip(max=1))

    def checks_left(self, refuted: int, risk: float) -> float:
        """Until the population is shown to have had fewer than `refuted` wrong."""
        rows = self.unknown + self.known_right + self.known_wrong
        used = rows > 0
        rows, unknown, weights = rows[used], self.unknown[used], WEIGHTS[used]
        hidden = unknown * (self.surprise * self.risk_by_grade[used]).clip(max=1)
        errors = hidden + self.known_wrong[used]
        spans = _SPANS / weights.min(initial=np.inf)
        drawn = -np.expm1(-np.outer(spans, weights))
        mended = drawn @ hidden
        gap = refuted - self.sample.wrong.sum() + mended - errors.sum()
        gains = np.outer(gap * spans + mended * (1 / self.sample.weight_left).sum(), STAKES)
        odds = np.outer(1 / weights, STAKES)
        losses = (drawn * errors) @ (odds + np.log1p(-odds))
        now = self.sample.log_wealths(refuted)[-1]
        later = logsumexp(now + gains + losses, axis=1)
        goal = -math.log(risk) + OVERHEAD / 3
        return float(_crossing(drawn @ unknown, later, goal, float(logsumexp(now))))


def implied_risks(counts: Floats, errors: float) -> Floats:
    """Each grade's risk, given how many rows have it and how many errors were forecast in all."""
    return np.asarray(errors / _SLOPES / max(float(counts @ (1 / _SLOPES)), 1e-9)).clip(max=1)


def _grouped(risks: Floats) -> tuple[Floats, Floats]:
    """The mean risks and the shares of a few groups, finer among the doubtful rows."""
    starts = np.unique((len(risks) * (1 - np.linspace(1, 0, GROUPS, False) ** 2)).astype(int))
    sizes = np.diff([*starts, len(risks)])
    return np.add.reduceat(np.sort(risks), starts) / sizes, sizes / len(risks)


def _grades(risks: Floats, mean_risk: float, growth: Floats | float) -> Ints:
    hedged = (1 - HEDGE) * risks + HEDGE * mean_risk + 1e-9
    return np.searchsorted(-_SLOPES[:-1], -growth / hedged)


def _design(chances: Floats, rows: Floats, allowed: int, risk: float) -> Design:
    """Over a span s, a row is drawn with chance 1 − exp(−r s). That gives the mean log wealth."""
    errors = chances * rows
    weights = WEIGHTS[_grades(chances, errors.sum() / rows.sum(), _GROWTHS[:, None])]
    spans = _SPANS / weights.min(axis=1, keepdims=True)
    drawn = -np.expm1(-spans[:, :, None] * weights[:, None, :])
    gains = (allowed + 1 + drawn @ errors - errors.sum()) * spans
    losses = np.einsum("dsg,dg->ds", drawn, errors * (1 / weights + np.log1p(-1 / weights)))
    goal = -math.log(risk) + OVERHEAD
    checks = _crossing(drawn @ rows, gains + losses, goal, 0)
    best = int(checks.argmin())
    return Design(min(float(checks[best]), rows.sum() - allowed), float(_GROWTHS[best]))


def _crossing(checks: Floats, wealths: Floats, goal: float, start: float) -> Floats:
    """The checks at which each row of `wealths` first reaches the goal. Infinite if never."""
    edge = [(0, 0)] * (checks.ndim - 1) + [(1, 0)]
    checks = np.pad(checks, edge)
    wealths = np.pad(wealths, edge, constant_values=min(start, goal - 1e-9))
    after = (wealths >= goal).argmax(axis=-1)[..., None]
    (c0, c1), (w0, w1) = (
        [np.take_along_axis(values, at, -1)[..., 0] for at in (after - 1, after)]
        for values in (checks, wealths)
    )
    found = after[..., 0] > 0
    return np.where(found, c0 + (c1 - c0) * (goal - w0) / np.where(found, w1 - w0, 1), np.inf)
