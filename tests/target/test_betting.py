"""The test on its own, against exact sums and many seeded draws."""

from itertools import permutations

import numpy as np
import pytest

from laal_widgets.proof import planning
from laal_widgets.proof.betting import WEIGHTS, Sample, allowed_errors, draw, risk_of_attempt


def test_the_bet_is_fair_over_every_order():
    weights, wrong = np.array([1.1, 1.5, 4, 2, 9]), np.array([True, False, True, False, False])
    mean = 0
    for order in map(list, permutations(range(5))):
        chance = np.prod(weights[order] / weights[order][::-1].cumsum()[::-1])
        mean += chance * np.exp(Sample(weights[order], wrong[order]).log_wealths(2)).sum(axis=1)
    assert mean == pytest.approx(np.ones(6))


def test_rows_are_drawn_by_weight_and_the_draw_is_pinned():
    weights = np.array([1.0, 2, 5])
    orders = np.array([draw(weights, key) for key in range(3000)])
    assert np.bincount(orders[:, 0]) / 3000 == pytest.approx(weights / 8, abs=0.025)
    assert (orders[orders[:, 0] == 2, 1] == 1).mean() == pytest.approx(2 / 3, abs=0.03)
    assert draw(WEIGHTS[::32], 7).tolist() == [7, 5, 1, 6, 2, 4, 0, 3]


def test_all_attempts_together_stay_within_the_risk():
    assert 0.0499 < sum(risk_of_attempt(number, 0.95) for number in range(1, 10_000)) <= 0.05


@pytest.mark.parametrize(
    ("target", "n", "errors"), [(0.9, 1000, 100), (0.95, 2310, 115), (0.93, 100, 7), (1.0, 9, 0)]
)
def test_allowed_errors(target, n, errors):
    assert allowed_errors(target, n) == errors


@pytest.mark.parametrize("errors_are", ["doubtful", "sure", "anywhere"])
def test_watching_to_the_last_row_seldom_refutes_the_truth(errors_are):
    weights = WEIGHTS[np.linspace(60, 140, 300).astype(int)]
    places = {"doubtful": slice(-15, None), "sure": slice(15), "anywhere": slice(0, None, 20)}
    wrong = np.zeros(300, dtype=bool)
    wrong[places[errors_are]] = True
    orders = (draw(weights, key) for key in range(1000))
    rate = np.mean([Sample(weights[order], wrong[order]).refutes(15, 0.1) for order in orders])
    assert rate <= 0.1
    assert rate > 0.04 or errors_are == "doubtful"  # it wastes little of its risk


def test_an_undecided_check_never_helps_and_the_bound_is_the_last_count_that_stands():
    rng = np.random.default_rng(0)
    for _ in range(20):
        weights, wrong = WEIGHTS[rng.integers(40, 160, 400)], rng.random(120) < 0.05
        sample, worse = Sample(weights, wrong), Sample(weights, wrong | (rng.random(120) < 0.03))
        most = sample.most_errors(0.05)
        assert [sample.refutes(most + more, 0.05) for more in (-1, 0, 1, 9)] == [0, 0, 1, 1]
        assert (worse.log_wealths(most) <= sample.log_wealths(most) + 1e-12).all()


def test_the_forecast_of_checks_is_near_the_mean_and_weights_save_some():
    risks = np.repeat([0.003, 0.2], [1800, 200])
    grades, forecast = planning.design(risks, 100, 0.04)

    def checks(weights, key):
        order, wrong = draw(weights, key), np.random.default_rng([key, 1]).random(2000) < risks
        samples = (Sample(weights[order], wrong[order][:t]) for t in range(20, 2000, 10))
        return next(len(s.wrong) for s in samples if s.refutes(101 + s.wrong.sum(), 0.04))

    weighted = WEIGHTS[grades]
    ours, uniform = (
        np.mean([checks(w, k) for k in range(40)]) for w in (weighted, weighted * 0 + 1.6)
    )
    assert ours == pytest.approx(forecast, rel=0.2)
    assert ours < 0.85 * uniform
