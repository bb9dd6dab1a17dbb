"""AMS's equations against a plain transcription of the paper, and finite differences."""

import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from laal_widgets.graph.space import Space
from laal_widgets.strategies.ams import objectives, selection, solvers
from laal_widgets.strategies.ams.descent import descend
from laal_widgets.strategies.ams.edges import edges_of
from laal_widgets.strategies.ams.fit import Fit
from laal_widgets.strategies.ams.ladder import RUNGS, Ladder
from laal_widgets.strategies.ams.model import Model
from laal_widgets.strategies.ams.objectives import Point
from laal_widgets.strategies.ams.panels import PanelGradients

ALPHA, STEP = 0.99, 1e-5
X = np.random.default_rng(0).normal(size=(80, 3))
ROWS = np.arange(12)
TWO, THREE = (X[ROWS, 0] > 0).astype(int), ROWS % 3


def paper_a(distances, sigma):
    """Eq. 2 and 4."""
    w = np.exp(-(distances**2) / (2 * sigma**2)) * (1 - np.eye(len(distances)))
    s = w / np.sqrt(np.outer(w.sum(axis=1), w.sum(axis=1)))
    return np.eye(len(s)) - (1 - ALPHA) * np.linalg.inv(np.eye(len(s)) - ALPHA * s)


def log_slope(function, sigma):
    return (function(sigma * math.exp(STEP)) - function(sigma * math.exp(-STEP))) / (2 * STEP)


def columns(labels, n=80):
    marks = np.zeros((n, labels.max() + 1))
    marks[ROWS, labels] = 1
    y = 2 * marks - marks.sum(axis=1, keepdims=True)
    return marks, y[:, :1] if labels.max() == 1 else y


def paper_q(distances, sigma, labels):
    y = columns(labels)[1]
    return np.trace(y.T @ paper_a(distances, sigma) @ y)


def plain_loo(distances, sigma, labels, scale):
    """Classify afresh without each answer in turn."""
    spread, total = np.eye(80) - paper_a(distances, sigma), math.log(4 * sigma / scale) ** 2 / 2
    for row, label in zip(ROWS, labels, strict=True):
        marks = columns(labels)[0]
        marks[row] = 0
        if marks[:, label].any():
            mass = spread[row] @ (marks / marks.sum(axis=0)) + objectives.BLIND / marks.shape[1]
            total += ((mass / mass.sum() - np.eye(len(mass))[label]) ** 2).sum()
    return total


@pytest.fixture(params=["dense", "knn", "cosine"])
def graph(request):
    """AMS's edges, and the distances that the transcription should use."""
    if request.param == "cosine":
        distances = cdist(X, X, "cosine")
        distances[distances >= 1] = np.inf
        return edges_of(Space(X, "cosine"), "dense", 10), distances
    distances = cdist(X, X)
    if request.param == "knn":
        listed = distances <= np.sort(distances)[:, [10]]
        distances[~(listed | listed.T)] = np.inf
    return edges_of(Space(X), request.param, 10), distances


def test_the_scale_is_the_median_distance_to_the_tenth_neighbour():
    expected = np.median(np.sort(cdist(X, X))[:, 10])
    assert edges_of(Space(X), "auto", 3).scale == pytest.approx(expected)
    assert edges_of(Space(X), "knn", 3).scale == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_features_give_the_same_dense_graph(metric):
    dense, thin = (edges_of(Space(data, metric), "dense", 10) for data in (X, sparse.csr_array(X)))
    np.testing.assert_allclose(thin.squares, dense.squares, rtol=1e-7)


@pytest.mark.parametrize("labels", [TWO, THREE, np.r_[TWO[:-1], 2]])
@pytest.mark.parametrize("rung", [7, 11, 17])
def test_objectives_and_gradients_match_the_paper_and_finite_differences(graph, labels, rung):
    edges, distances = graph
    ladder = Ladder(edges, ALPHA)
    sigma, coupling = ladder.sigma(RUNGS[rung]), ladder.coupling(rung, ROWS)
    for objective, plain in [
        (objectives.regulariser, lambda at: paper_q(distances, at, labels)),
        (objectives.leave_one_out, lambda at: plain_loo(distances, at, labels, edges.scale)),
    ]:
        point = objective(coupling, labels)
        assert point.value == pytest.approx(plain(sigma), rel=1e-7)
        assert point.slope == pytest.approx(log_slope(plain, sigma), rel=1e-4, abs=1e-7)


def test_between_rungs_the_curve_is_close_and_its_slope_is_its_own(graph):
    edges, distances = graph
    ladder = Ladder(edges, ALPHA)
    curve = ladder.curve(objectives.regulariser, ROWS, TWO)
    for position in [-1.3, -0.7, 0.1, 1.3]:
        exact = paper_q(distances, ladder.sigma(position), TWO)
        assert curve(position).value == pytest.approx(exact, rel=1e-4)
        slope = (curve(position + STEP).value - curve(position - STEP).value) / (2 * STEP)
        assert curve(position).slope == pytest.approx(slope, rel=1e-4, abs=1e-8)


@pytest.mark.parametrize("labels", [TWO, THREE])
def test_the_gain_and_the_change_in_q_are_the_papers(graph, labels):
    edges, distances = graph
    sigma, (marks, y) = 0.4 * edges.scale, columns(labels)
    a, b = paper_a(distances, sigma), log_slope(lambda at: paper_a(distances, at), sigma)
    f = y - a @ y
    model = Model(edges, sigma, ALPHA)
    fit = Fit(Ladder(edges, ALPHA), model, model.spread(marks))
    np.testing.assert_allclose(objectives.one_against_all(fit.mass), f, atol=1e-9)

    gains, shortlist = selection.published_gains(fit, np.arange(80) >= 12)
    assert (np.diff(gains[shortlist]) <= 0).all()
    for k in shortlist:
        gain = change = 0
        for before, score in zip(y.T, f[k], strict=True):
            for answer in (-1, 1):  # Eq. 13, with the answer really added
                after, chance = before + answer * np.eye(80)[k], 1 / (1 + math.exp(-answer * score))
                gain += chance * abs(after @ b @ after - before @ b @ before)
                change += chance * (after @ a @ after - before @ a @ before)
        assert gains[k] == pytest.approx(gain, rel=1e-5)
        a_kk = model.diagonals(np.array([k]))[0, 0]
        assert selection.expected_change(f[k], a_kk) == pytest.approx(change)


@pytest.mark.parametrize("share", [0.05, 0.13, 0.3])
@pytest.mark.parametrize("dimensions", [2, 8])
def test_the_shortlist_holds_nearly_the_best_exact_gain(share, dimensions):
    points = np.random.default_rng(1).random((400, dimensions))
    edges = edges_of(Space(points), "knn", 10)
    model, allowed = Model(edges, share * edges.scale, ALPHA), np.arange(400) >= 12
    fit = Fit(Ladder(edges, ALPHA), model, model.spread(columns(TWO, 400)[0]))
    f = objectives.one_against_all(fit.mass)
    b_diagonal = model.diagonals(np.arange(400))[:, 1]
    exact = selection.expected_gain(f, -model.slope_of(f), b_diagonal)
    _, shortlist = selection.published_gains(fit, allowed)
    assert exact[shortlist[0]] >= 0.9 * exact[allowed].max()


@pytest.mark.parametrize("alpha", [0.1, 0.99, 0.999])
def test_the_solvers_agree(alpha):
    sides = X * [0, 1e-200, 1]
    smoother = Model(edges_of(Space(X), "knn", 10), 0.3, alpha).smoother
    expected = np.linalg.solve(np.eye(80) - alpha * smoother.toarray(), sides)
    for solver in [
        solvers.Cholesky(smoother.toarray(), alpha),
        solvers.SparseFactor(smoother, alpha),
        solvers.ConjugateGradients(smoother, alpha),
        PanelGradients(smoother, alpha, X[:, 0]),
    ]:
        np.testing.assert_allclose(solver.solve(sides), expected, rtol=0, atol=1e-7)


@pytest.mark.parametrize("share", [0.05, 0.15, 4])
def test_a_panel_meets_its_tolerance_and_rounds_each_column_as_it_would_alone(share):
    rng = np.random.default_rng(0)
    edges = edges_of(Space(np.r_[rng.normal(size=(500, 12)), np.full((1, 12), 9)]), "knn", 10)
    model = Model(edges, share * edges.scale, ALPHA)
    solver = PanelGradients(model.smoother, ALPHA, model.log_degrees)
    sides = np.c_[np.eye(501, 9), rng.normal(size=(501, 9)) * 10.0 ** -np.arange(9), np.zeros(501)]
    for tolerance in (1e-2, 1e-9):
        found = solver.solve(sides, tolerance)
        residuals = np.linalg.norm(found - ALPHA * model.smoother @ found - sides, axis=0)
        assert (residuals <= tolerance * np.abs(sides).max(axis=0)).all()
        alone = [solver.solve(side[:, None], tolerance)[:, 0] for side in sides.T]
        np.testing.assert_array_equal(found.T, alone)


def test_a_panel_leaves_another_component_at_exactly_zero():
    model = Model(edges_of(Space(np.r_[X, X + 100]), "knn", 10), 1.0, ALPHA)
    found = PanelGradients(model.smoother, ALPHA, model.log_degrees).solve(np.eye(160, 1))
    assert (found[:80] > 0).all()
    assert not found[80:].any()


@pytest.mark.parametrize("panels", [False, True])
def test_evidence_below_the_solvers_error_still_names_the_nearer_answer(panels):
    line = np.arange(401.0)[:, None]
    model = Model(edges_of(Space(line), "knn", 2), 1.0, 0.9)
    model.solver = solvers.ConjugateGradients(model.smoother, 0.9)
    if panels:
        model.solver = PanelGradients(model.smoother, 0.9, model.log_degrees)
    mass = model.spread(np.eye(401)[:, [0, 400]])
    assert mass.sum(axis=1).min() < 1e-30
    assert (mass[:200, 0] > mass[:200, 1]).all()
    assert (mass[201:, 0] < mass[201:, 1]).all()


@pytest.mark.parametrize("sigma", [1e-300, 1e-3, 1e300])
def test_an_extreme_sigma_gives_no_zero_over_zero(graph, sigma):
    model = Model(graph[0], sigma, ALPHA)
    mass = model.spread(columns(TWO)[0])
    assert (mass[ROWS, TWO] > 0).all()
    assert np.isfinite(mass).all()
    assert np.isfinite(model.slope_of(mass)).all()


@pytest.mark.parametrize(("least", "expected"), [(0.3, 0.3), (-9, -3), (9, 1)])
@pytest.mark.parametrize("height", [1e-6, 1, 1e6])
def test_the_descent_finds_the_minimum_or_the_bound(least, expected, height):
    rungs = np.linspace(-3, 1, 21)
    path = descend(lambda x: Point(height * (x - least) ** 2, 2 * height * (x - least)), -1, rungs)
    assert path[0] == -1
    assert path[-1] == pytest.approx(expected, abs=0.004)
    assert all(abs(after - least) < abs(before - least) for before, after in pairwise(path))


def test_acceptance_is_boltzmanns():
    assert selection.acceptance(0.5, 2, 0.25) == pytest.approx(math.exp(-1))
    assert selection.acceptance(-0.1, 2, 0) == 1
    assert selection.acceptance(0.1, 2, 0) == 0
