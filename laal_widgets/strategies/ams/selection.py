"""§3.2, active sample selection: the expected gain, and Boltzmann acceptance."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.graph.threads import in_chunks
from laal_widgets.strategies.ams.edges import DenseEdges
from laal_widgets.strategies.ams.fit import Fit
from laal_widgets.strategies.ams.objectives import one_against_all
from laal_widgets.strategies.ams.precision import ROUGH
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import agreement

# How many candidates get an exact gain on a sparse graph, and how many may be turned down.
SHORTLIST = 20
# Evidence is negligible below this share of its mean.
NEGLIGIBLE = 0.01
# The repaired rule explores while more than this share of the candidates have negligible evidence.
# Fewer are outliers, more often than not.
NEGLECTED = 0.1
# Gains are computed for about this many scores at a time, which stay in the cache.
CACHED_CELLS = 10_000


class Trial(NamedTuple):
    """A candidate put to the acceptance test."""

    row: int
    gain: float
    delta_q: float
    probability: float


class Verdict(NamedTuple):
    rejected: list[Trial]
    accepted: Trial | None
    """None when nothing was accepted, and the best gain is asked after all."""


def expected_gain(f: Floats, by: Floats, b_diagonal: Floats) -> Floats:
    """Eq. 13 and 14, summed over the columns."""
    gains = np.empty(len(f))

    def fill(rows: slice) -> None:
        positive, b_kk, pull = expit(f[rows]), b_diagonal[rows, None], 2 * by[rows]
        gains[rows] = ((1 - positive) * np.abs(b_kk - pull) + positive * np.abs(b_kk + pull)).sum(1)

    in_chunks(fill, len(f), 1 + CACHED_CELLS // f.shape[1])
    return gains


def published_gains(fit: Fit, allowed: Bools) -> tuple[Floats, Ints]:
    """Every row's gain, and the shortlist, best first.

    On a sparse graph an estimate of B_kk draws up the shortlist, whose gains are then made exact.
    """
    f = one_against_all(fit.mass)
    by = -fit.model.slope_of(f, ROUGH)
    if isinstance(fit.model.edges, DenseEdges):
        gains = expected_gain(f, by, fit.model.b_diagonal)
        return gains, _best(gains, allowed)
    gains = expected_gain(f, by, fit.ladder.model_near(fit.model.sigma).b_diagonal)
    rows = _best(gains, allowed)
    gains[rows] = expected_gain(f[rows], by[rows], fit.model.diagonals(rows)[:, 1])
    return gains, rows[np.argsort(-gains[rows], kind="stable")]


def repaired_gains(fit: Fit, allowed: Bools) -> tuple[Floats, Ints]:
    """|By| times the uncertainty 1 − |f| / m for every row, and the shortlist, best first."""
    f, evidence = one_against_all(fit.mass), fit.mass.sum(axis=1)
    # Once classes are well apart the uncertainty rounds to zero everywhere; |By| then decides.
    uncertainty = np.maximum(1 - agreement(f, evidence), np.finfo(float).eps)
    gains = np.abs(fit.model.slope_of(f, ROUGH)).sum(axis=1) * uncertainty
    return gains, _best(gains, allowed)


def faint_rows(evidence: Floats) -> Bools:
    return np.asarray(evidence < NEGLIGIBLE * evidence.mean())


def neglected_rows(fit: Fit, allowed: Bools) -> Iterator[int]:
    """The faint rows, those deepest among others first, or none if there are few.

    |By| vanishes where the evidence does, so the repaired gain alone would never go there.
    """
    faint = faint_rows(fit.mass.sum(axis=1))
    if (faint & allowed).sum() <= NEGLECTED * allowed.sum():
        return iter(())
    return ascending(-fit.model.solver.solve(faint[:, None] * 1.0, ROUGH)[:, 0], faint & allowed)


def expected_change(f: Floats, a_kk: float) -> float:
    """ΔQ = 2 y_k [Ay](k) + A_kk for one unanswered row, where Ay = −f, averaged by Eq. 13."""
    return float((a_kk - 2 * (2 * expit(f) - 1) * f).sum())


def acceptance(delta_q: float, boltzmann: float, temperature: float) -> float:
    """P(k) = exp(−ΔQ / k_B T), and 1 for a step downhill."""
    if delta_q <= 0:
        return 1.0
    return math.exp(-delta_q / (boltzmann * temperature)) if temperature > 0 else 0.0


def scan(
    fit: Fit, gains: Floats, shortlist: Ints, temperature: float, rng: np.random.Generator
) -> Verdict:
    """Go down the shortlist until a candidate is accepted."""
    rejected: list[Trial] = []
    for trial in _trials(fit, gains, shortlist, temperature):
        if rng.random() < trial.probability:
            return Verdict(rejected, trial)
        rejected.append(trial)
    return Verdict(rejected, None)


def _trials(fit: Fit, gains: Floats, shortlist: Ints, temperature: float) -> Iterator[Trial]:
    f = one_against_all(fit.mass[shortlist])
    # k_B is the largest |ΔQ| that a first query can have: there ΔQ = A_kk ≤ α in each column.
    boltzmann = fit.model.alpha * f.shape[1]
    a_diagonal = (a for rows in fit.model.blocks(shortlist) for a, _ in fit.model.diagonals(rows))
    for row, scores, a_kk in zip(shortlist, f, a_diagonal, strict=True):
        change = expected_change(scores, a_kk)
        yield Trial(int(row), float(gains[row]), change, acceptance(change, boltzmann, temperature))


def _best(gains: Floats, allowed: Bools) -> Ints:
    return np.fromiter(islice(ascending(-gains, allowed), SHORTLIST), dtype=np.intp)
