"""The test: a bet, at each check, that fewer labels are wrong than some number.

Rows are drawn without replacement, each in proportion to its weight r > 1. If R of the rows that
are left are wrong, and their weights sum to S, then (wrong / r) of the next has mean R / S. So

    wealth *= (1 − stake · wrong / r) / (1 − stake · R / S)

is a fair bet, whatever the weights. By Ville's inequality, the chance that the wealth *ever*
reaches 1 / α is at most α.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from laal_widgets.arrays import Bools, Floats, Ints

# Stored attempts depend on these three tables and on `draw`, so none of them may change.
WEIGHTS = 1 + 2 ** ((np.arange(256) - 112) / 16)
"""By a row's grade, which is a byte."""
STAKES = np.array([1, 0.85, 0.65, 0.45, 0.25, 0.1])
STAKE_SHARES = np.array([0.5, 0.22, 0.13, 0.08, 0.05, 0.02])
"""The wealth is split among the stakes. The small ones survive a classifier's bad surprises."""
FIRST_SHARE = 0.8


def allowed_errors(target: float, n: int) -> int:
    """By the target as it was written: 0.9 of 1,000 rows allows 100, though 1 − 0.9 < 0.1."""
    return math.floor((1 - Fraction(repr(target))) * n)


def allowed_misses(target: float, found: int) -> int:
    """The most rows of a class that may be unseen, if those `found` are to be `target` of it."""
    return math.floor(found * (1 / Fraction(repr(target)) - 1))


def risk_of_attempt(number: int, confidence: float) -> float:
    """The α of attempt 1, 2, 3, … They sum to 1 − confidence."""
    share = FIRST_SHARE if number == 1 else (1 - FIRST_SHARE) / (number * (number - 1))
    return share * (1 - confidence)


def draw(weights: Floats, key: int) -> Ints:
    """A random order in which each next row is drawn in proportion to its weight."""
    bits = np.random.PCG64(key).random_raw(len(weights))  # NumPy keeps only raw streams stable
    uniform = ((bits >> np.uint64(12)) + 0.5) / 2.0**52
    return np.argsort(-np.log(uniform) / weights, kind="stable")


@dataclass(frozen=True, eq=False)
class Sample:
    weights: Floats
    """Of the whole population, in the order of the draw."""
    wrong: Bools
    """Of the first rows in that order."""

    @cached_property
    def weight_left(self) -> Floats:
        """S, before each check."""
        drawn = self.weights[: len(self.wrong)]
        return np.asarray(self.weights.sum() - drawn.cumsum() + drawn)

    def log_wealths(self, errors: int) -> Floats:
        """(1 + checks, stakes), of the bet that the population had fewer than `errors` wrong."""
        checks = len(self.wrong)
        left = errors - (self.wrong.cumsum() - self.wrong)
        rows_left = len(self.weights) - np.arange(checks)
        losses = np.outer(self.wrong / self.weights[:checks], STAKES)
        means = np.outer(np.minimum(left, rows_left) / self.weight_left, STAKES)
        steps = np.log1p(-losses) - np.log1p(-means)
        return np.vstack([np.log(STAKE_SHARES), steps]).cumsum(axis=0)

    def checks_to(self, errors: int, risk: float) -> float:
        """The checks after which the wealth first reached 1 / risk, or infinity."""
        is_rich = logsumexp(self.log_wealths(errors), axis=1) >= -math.log(risk)
        return int(is_rich.argmax()) if is_rich.any() else math.inf

    def refutes(self, errors: int, risk: float) -> bool:
        """Whether the population is shown to have had fewer than `errors` wrong."""
        if errors > len(self.weights) - np.count_nonzero(~self.wrong):
            return True
        return self.checks_to(errors, risk) < math.inf

    def most_errors(self, risk: float) -> int:
        """An upper confidence bound that holds at all times. Wealth grows with `errors`."""
        counts = range(len(self.weights) + 2)
        found = int(self.wrong.sum())
        return bisect_left(counts, True, found + 1, key=lambda e: self.refutes(e, risk)) - 1
