"""The running estimate, on errors whose true rate is known."""

import numpy as np
import pytest
from scipy.special import expit

from laal_widgets.proof.errors import Correction

ROWS, CHECKS = 2000, 20


def counted(rng, odds_off_then, odds_off_now, confidence=0.95):
    """The true count of errors, and what is made of it from checks of an earlier classifier."""
    odds = rng.normal(-4, 1.5, ROWS + CHECKS)
    wrong = rng.random(CHECKS) < expit(odds[ROWS:] + odds_off_then)
    correction = Correction.by(expit(odds[ROWS:]), wrong, np.ones(CHECKS))
    errors = (rng.random(ROWS) < expit(odds[:ROWS] + odds_off_now)).sum()
    return errors, *correction.errors(expit(odds[:ROWS]), ROWS, confidence)


def test_the_interval_covers_a_forecast_that_is_off_and_has_drifted_since_the_checks():
    rng = np.random.default_rng(0)
    then, drift = rng.normal(0, 0.45, (2, 300))
    errors, fewest, likeliest, most = np.transpose(
        [counted(rng, off, off + more) for off, more in zip(then, drift, strict=True)]
    )
    assert 0.93 <= ((fewest <= errors) & (errors <= most)).mean() < 1
    assert np.median(likeliest / errors) == pytest.approx(1, abs=0.15)


def test_a_lower_confidence_gives_an_interval_inside():
    _, low, _, high = counted(np.random.default_rng(0), 0, 0, 0.99)
    _, inner_low, _, inner_high = counted(np.random.default_rng(0), 0, 0, 0.5)
    assert low < inner_low < inner_high < high


def test_checks_expose_a_classifier_that_is_sure_and_wrong_unless_they_have_faded():
    sure, wrong = np.full(40, 0.001), np.arange(40) % 2 == 0
    fresh, faded = (Correction.by(sure, wrong, np.full(40, weight)) for weight in (1.0, 0.0))
    assert fresh.errors(sure, 1000, 0.95)[1] == pytest.approx(500, abs=100)
    assert faded.errors(sure, 1000, 0.95)[1] < 5
