"""How AMS behaves over a run, and what it shows of itself."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import laal_widgets as lw
from laal_widgets.graph.space import Space
from laal_widgets.strategies.ams import AMS, fit, insight, solvers
from laal_widgets.strategies.ams.panels import PanelGradients
from laal_widgets.strategies.ams.solvers import Cholesky, ConjugateGradients, SparseFactor
from laal_widgets.strategies.protocol import Problem

X, TRUTH = lw.datasets.moons(150, noise=0.12)
REPAIRED = AMS("loo")


def posed(rows, space=None, truth=TRUTH, **more):
    space, rows = space or Space(X), np.array(rows, dtype=int)
    candidates = ~np.isin(np.arange(space.n), rows)
    return Problem(space, rows, truth[rows], int(truth.max()) + 1, candidates, **more)


def first_query(strategy, problem):
    return next(strategy.rank(problem, strategy.classify(problem)))


def played(points, truth, strategy, answers, seed=0):
    learner = lw.Learner(points, strategy=strategy, seed=seed)
    for _ in range(answers):
        row = learner.ask().row
        learner.tell(row, int(truth[row]))
    return learner


def accuracy(learner, truth):
    return np.mean(np.array(learner.predict(), dtype=object) == truth)


@pytest.mark.parametrize(
    ("n", "noise", "seed"), [(100, 0.05, 0), (200, 0.1, 1), (300, 0.08, 2), (1100, 0.1, 3)]
)
def test_the_repair_learns_two_moons_in_twenty_answers(n, noise, seed):
    points, truth = lw.datasets.moons(n, noise, seed)
    assert accuracy(played(points, truth, "ams-loo", 20, seed), truth) > 0.97


def test_the_repair_explores_a_board_that_its_gain_alone_would_not():
    points, truth = lw.datasets.xor(1100, cells=3)
    learner = played(points, truth, "ams-loo", 35)
    assert accuracy(learner, truth) > 0.7
    assert set(learner.history["phase"][:5]) == {"exploration"}


def test_the_published_sigma_collapses_and_the_repaired_one_does_not():
    points, truth = lw.datasets.moons(400, noise=0.12)
    problem = posed(range(40), Space(points), truth)
    traces = AMS().classify(problem).traces
    assert traces["sigma"] == traces["sigma_published"] == traces["sigma_low"]
    assert 3 * traces["sigma_low"] < traces["sigma_loo"] < traces["sigma_high"]
    assert traces["sigma_high"] == pytest.approx(80 * traces["sigma_low"])
    assert REPAIRED.classify(problem).traces == {**traces, "sigma": traces["sigma_loo"]}


def test_the_first_start_is_seeded_and_later_ones_are_warm():
    starts = [AMS().classify(posed([], seed=seed)).traces["descent_loo"][0] for seed in (0, 0, 1)]
    assert starts[0] == starts[1] != starts[2]
    traces = AMS().classify(posed(range(9), previous={"sigma_loo": 0.1, "sigma_published": 9e9}))
    assert traces.traces["descent_loo"][0] == pytest.approx(0.1)
    assert traces.traces["descent_published"][0] == traces.traces["sigma_high"]


def test_a_fixed_sigma_is_used_and_the_minimisers_are_still_traced():
    fitted, fixed = (AMS(sigma=sigma).classify(posed(range(9))) for sigma in (None, 0.4))
    assert fixed.traces == {**fitted.traces, "sigma": 0.4}
    assert not np.allclose(fixed.scores, fitted.scores)


@pytest.mark.parametrize("strategy", [AMS(), REPAIRED, AMS("loo", graph="knn")])
def test_the_datas_units_only_scale_sigma(strategy):
    small, large = (strategy.classify(posed(range(9), Space(X * unit))) for unit in (1, 1024))
    assert large.traces["sigma"] == pytest.approx(1024 * small.traces["sigma"])
    np.testing.assert_allclose(large.scores, small.scores, atol=1e-9)


@pytest.mark.parametrize("graph", ["dense", "knn"])
@pytest.mark.parametrize("objective", ["published", "loo"])
def test_a_far_blob_is_unreached_and_asked_first(objective, graph):
    truth, strategy = np.arange(90) % 3, AMS(objective, sigma=1.0, graph=graph)
    points = np.random.default_rng(0).normal(size=(90, 2)) + 200 * truth[:, None]
    problem = posed([0, 1], Space(points), truth)
    belief, query = strategy.classify(problem), first_query(strategy, problem)
    np.testing.assert_array_equal(belief.reached, truth != 2)
    assert (truth[query.row], query.phase) == (2, "exploration")


def test_with_one_class_the_row_of_least_evidence_is_asked():
    problem = posed(np.flatnonzero(TRUTH == 0)[:2])
    assert first_query(REPAIRED, problem).row == REPAIRED.classify(problem).evidence.argmin()


@pytest.mark.parametrize("sigma", [1.0, 2.0])
def test_an_own_graph_is_raised_to_one_over_sigma_squared(sigma):
    weights = sparse.random_array((150, 150), density=0.1, random_state=0) * 7
    problem = posed(range(6), Space(X, graph=weights))
    w = problem.space.graph.toarray() ** sigma**-2
    s = w / np.sqrt(np.outer(w.sum(axis=1), w.sum(axis=1)))
    f = 0.01 * np.linalg.solve(np.eye(150) - 0.99 * s, problem.one_hot() @ [1, -1])
    np.testing.assert_allclose(AMS(sigma=sigma).classify(problem).scores[:, 0], f, atol=1e-8)


@pytest.mark.parametrize(
    ("n", "dimensions", "solver"),
    [(1000, 2, Cholesky), (1001, 2, SparseFactor), (1001, 9, PanelGradients)],
)
def test_the_graph_and_solver_suit_the_data(n, dimensions, solver):
    points, truth = lw.datasets.xor(n, dimensions=dimensions)
    belief = REPAIRED.classify(posed([], Space(points), truth))
    assert isinstance(belief.details.model.solver, solver)


@pytest.mark.parametrize("strategy", [AMS(), REPAIRED])
def test_panels_repeat_exactly_and_agree_with_the_plain_solver(strategy, monkeypatch):
    rng, truth = np.random.default_rng(0), np.arange(1100) % 11
    space, scratch = Space(rng.normal(size=(11, 12))[truth] + rng.normal(size=(1100, 12))), {}
    for count in (9, 12, 13, 25, 14):
        problem = posed(range(count), space, truth, scratch=scratch, seed=3)
        kept, query = strategy.classify(problem), first_query(strategy, problem)
    assert isinstance(kept.details.model.solver, PanelGradients)
    np.testing.assert_array_equal(
        strategy.classify(replace(problem, scratch={})).scores, kept.scores
    )
    assert first_query(strategy, replace(problem, scratch={})) == query

    monkeypatch.setattr(solvers, "find_spec", lambda _: None)
    problem = replace(problem, scratch={})
    plain = strategy.classify(problem)
    assert isinstance(plain.details.model.solver, ConjugateGradients)
    np.testing.assert_allclose(plain.scores, kept.scores, atol=1e-7)
    assert first_query(strategy, problem).row == query.row


def test_a_wide_start_does_not_leave_the_published_sigma_on_its_plateau(monkeypatch):
    points, truth = (part[:300] for part in lw.datasets.digits())
    problem = posed(
        range(20), Space(points.reshape(300, -1)), truth, previous={"sigma_published": 9e9}
    )
    belief = AMS().classify(problem)
    assert belief.traces["sigma"] < 0.05 * belief.traces["sigma_high"]
    assert np.mean(belief.scores.argmax(axis=1) == truth) > 0.7
    _, values = np.transpose(insight.curves(AMS(), problem, belief).descent_published)
    assert (np.diff(values) < 0).all()

    monkeypatch.setattr(fit, "NARROW", np.inf)
    stalled = AMS().classify(problem)
    assert stalled.traces["sigma"] > 0.2 * stalled.traces["sigma_high"]


def test_past_the_cap_sigma_is_fitted_on_a_sample_whatever_the_scratch(monkeypatch):
    monkeypatch.setattr(fit, "MOST_FITTED", 10)
    space, scratch = Space(X), {}
    for count in range(9, 16):
        kept = REPAIRED.classify(posed(range(count), space, scratch=scratch))
        assert kept.traces == REPAIRED.classify(posed(range(count), space)).traces
    assert len(fit.fitted_answers(posed(range(15)))[0]) == 10


def test_the_curves_hold_both_descents_and_they_go_downhill():
    problem = posed(range(30))
    belief = REPAIRED.classify(problem)
    curves = insight.curves(REPAIRED, problem, belief)
    bounds = belief.traces["sigma_low"], belief.traces["sigma_high"]
    assert (curves.sigmas[0], curves.sigmas[-1]) == bounds
    for name in ("published", "loo"):
        sigmas, values = np.array(getattr(curves, f"descent_{name}")).T
        assert sigmas.tolist() == belief.traces[f"descent_{name}"]
        assert (np.diff(values) < 0).all()
        drawn = np.interp(np.log(sigmas), np.log(curves.sigmas), getattr(curves, name))
        np.testing.assert_allclose(values, drawn, rtol=0.03)


@pytest.mark.parametrize("strategy", [AMS(sigma=0.2), AMS("loo", sigma=0.2)])
def test_the_rejected_are_exactly_the_rows_with_a_higher_gain_than_the_query(strategy):
    space, scratch, counts = Space(X), {}, []
    for seed in range(8):
        problem = posed(range(20), space, seed=seed, scratch=scratch)
        belief = strategy.classify(problem)
        order = np.argsort(-insight.gains(strategy, problem, belief))
        rejected = insight.rejections(strategy, problem, belief)
        asked = next(strategy.rank(problem, belief)).row
        assert [*(trial.row for trial in rejected), asked] == order[: len(rejected) + 1].tolist()
        for trial in rejected:
            assert trial.probability == pytest.approx(np.exp(-trial.delta_q / (0.99 * 0.8)))
        counts.append(len(rejected))
    assert min(counts) < max(counts)


@pytest.mark.parametrize(("budget", "rejected"), [(21, 20), (20, 0), (5, 0)])
def test_when_cold_the_best_gain_is_asked(budget, rejected):
    strategy, problem = AMS(sigma=0.2, budget=budget), posed(range(20))
    belief = strategy.classify(problem)
    assert belief.traces["temperature"] == pytest.approx(max(budget - 20, 0) / budget)
    assert len(insight.rejections(strategy, problem, belief)) == rejected
    assert first_query(strategy, problem).row == insight.gains(strategy, problem, belief).argmax()


@pytest.mark.parametrize("strategy", [AMS(), REPAIRED, AMS(graph="knn")])
@pytest.mark.parametrize(("n", "answers"), [(1, 0), (1, 1), (30, 0), (30, 1), (8, 8)])
def test_insight_works_before_the_first_query_and_after_the_last(strategy, n, answers):
    problem = posed(range(answers), Space(X[:n]))
    belief = strategy.classify(problem)
    assert np.isfinite(insight.curves(strategy, problem, belief).loo).all()
    assert np.isfinite(insight.gains(strategy, problem, belief)).sum() == n
    assert insight.rejections(strategy, problem, belief) == []


@pytest.mark.parametrize(
    "setting",
    [{"objective": "Q"}, {"sigma": 0}, {"alpha": 1}, {"budget": 0}, {"graph": "full"}, {"k": 0}],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        replace(AMS(), **setting)


def test_too_large_a_dense_graph_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match='Use graph="knn"'):
        AMS(graph="dense").classify(posed([], Space(np.zeros((5001, 1)))))
