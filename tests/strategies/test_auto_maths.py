"""The pieces of "auto", each against a dense transcription or a closed form."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist

from laal_widgets.graph.space import Space
from laal_widgets.strategies.auto import spectrum, trust, views
from laal_widgets.strategies.auto.calibration import gap_scale
from laal_widgets.strategies.auto.kernels import ALL, Blend, Laplacian, Linear, Matern
from laal_widgets.strategies.auto.process import Process

pytestmark = pytest.mark.filterwarnings("error")

POINTS = np.random.default_rng(0).normal(size=(150, 3)).astype(np.float32)
PRODUCTS = POINTS @ POINTS.T
RADII = cdist(POINTS, POINTS) / 2
MATERN = (1 + RADII) * np.exp(-RADII)


@pytest.mark.parametrize(
    ("kernel", "dense"),
    [
        (Linear(POINTS), PRODUCTS),
        (Linear(sparse.csr_array(POINTS)), PRODUCTS),
        (Matern(POINTS, 2.0), MATERN),
        (Laplacian(POINTS), np.exp(-cdist(POINTS, POINTS, "cityblock"))),
        (
            Blend([(0.25, Linear(POINTS)), (0.75, Matern(POINTS, 2.0))], 0.5),
            0.5 + 0.25 * PRODUCTS + 0.75 * MATERN,
        ),
    ],
)
def test_a_kernels_blocks_are_those_of_its_formula(kernel, dense):
    rows, columns = np.array([7, 2, 90]), np.array([2, 140])
    np.testing.assert_allclose(kernel.block(rows, ALL), dense[rows], atol=1e-5)
    np.testing.assert_allclose(kernel.block(rows, columns), dense[rows][:, columns], atol=1e-5)
    np.testing.assert_allclose(kernel.diagonal, dense.diagonal(), atol=1e-5)


def test_the_process_is_the_textbook_posterior_after_any_history():
    process = Process(Matern(POINTS, 2.0), 0.1, capacity=100)
    rng = np.random.default_rng(1)
    order, everything = rng.permutation(150), np.arange(150)
    for rows in (
        order[:70],
        order[:83],
        order[:72],
        np.r_[order[:71], order[100:120]],
        order[5:80],
    ):
        targets = POINTS[rows, :2]
        solved = np.linalg.solve(MATERN[rows][:, rows] + 0.1 * np.eye(len(rows)), MATERN[rows])
        covariance = MATERN - MATERN[:, rows] @ solved
        fit = process.fit(rows, targets)
        np.testing.assert_allclose(fit.means, targets.T @ solved, atol=1e-3)
        np.testing.assert_allclose(fit.variance, covariance.diagonal() + 0.1, atol=1e-4)
        np.testing.assert_allclose(
            process.covariance(rows, everything), covariance[rows], atol=1e-4
        )


def test_confident_mistakes_widen_the_error_bars():
    signs = np.resize([1.0, -1.0], 60)
    targets = np.c_[signs, -signs] / 2

    def widening(foreseen):
        surprises = targets - foreseen
        unwidened = np.sqrt(2 * np.square(surprises).sum() / 60)
        return gap_scale(targets, surprises, np.ones(60)) / unwidened

    at_chance = np.resize([-1, -1, 1, 1], 60)[:, None] * targets
    assert widening(0.5 * targets) < 0.8
    assert widening(at_chance) > 2


def test_the_weights_climb_to_the_likeliest_blend(monkeypatch):
    monkeypatch.setattr(trust, "PRIOR_STRENGTH", 1e-9)
    monkeypatch.setattr(trust, "CONSTANT", 0.0)
    monkeypatch.setattr(trust, "ITERATIONS", 200)
    grams = np.array([MATERN, PRODUCTS, np.eye(150)])
    signs = np.sign(POINTS[:, 0] + np.sin(2 * POINTS[:, 1]))

    def surprise(weights):
        gram = np.tensordot(weights, grams, 1)
        return np.linalg.slogdet(gram)[1] + 150 * np.log(signs @ np.linalg.solve(gram, signs))

    prior = np.full(3, 1 / 3)
    found = trust.likeliest_weights(grams, np.c_[signs, -signs] / 2, prior)
    best = minimize(lambda logs: surprise(np.exp(logs)), np.zeros(3)).fun
    assert surprise(found) == pytest.approx(best, abs=0.05)
    assert surprise(prior) > best + 1


def test_the_spectrum_is_the_laplacians_with_a_zero_for_each_component():
    points = np.random.default_rng(0).normal(size=(400, 2)) + 50 * (np.arange(400) % 4)[:, None]
    weights = Space(points).weights()
    scale = weights.sum(axis=1) ** -0.5
    laplacian = np.eye(400) - scale[:, None] * weights.toarray() * scale
    values, vectors = spectrum.smoothest(weights, 40)
    np.testing.assert_allclose(values[:20], np.linalg.eigvalsh(laplacian)[:20], atol=1e-3)
    np.testing.assert_allclose(laplacian @ vectors[:, :4], 0, atol=1e-3)

    rows = spectrum.embedding(*spectrum.smoothest(weights, 400), tau=0.1)
    dense = np.linalg.matrix_power(np.linalg.inv(laplacian + 0.1 * np.eye(400)), 2)
    lengths = np.sqrt(dense.diagonal())
    np.testing.assert_allclose(rows @ rows.T, dense / np.outer(lengths, lengths), atol=1e-3)


@pytest.mark.parametrize("grouped_above", [100, 1000])
def test_a_large_graphs_spectrum_comes_from_groups_of_rows(monkeypatch, grouped_above):
    monkeypatch.setattr(spectrum, "GROUPED_ABOVE_ROWS", grouped_above)
    monkeypatch.setattr(spectrum, "GROUP_ROWS", 5)
    joined = Space(np.random.default_rng(0).random((1500, 2))).weights()
    # Beside it, an island too small for a leader, and a row with no edge.
    weights = sparse.block_diag([joined, [[0, 1], [1, 0]], [[0]]], format="csr")
    weights = sparse.csr_array(weights)
    scale = np.maximum(weights.sum(axis=1), 1e-9) ** -0.5
    laplacian = np.eye(1503) - scale[:, None] * weights.toarray() * scale
    true_values, true_vectors = np.linalg.eigh(laplacian)
    values, vectors = spectrum.smoothest(weights, 40)
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-3)
    np.testing.assert_allclose(values[:10], true_values[:10], atol=2e-3)
    assert np.linalg.norm(vectors.T @ true_vectors[:, :10], axis=0).min() > 0.98


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_narrowing_keeps_the_distances_of_low_rank_data(kind):
    wide = POINTS @ np.random.default_rng(0).normal(size=(3, 400)) + 3
    narrow = views.narrowed(kind(wide))
    assert narrow.shape[1] <= views.MOST_COLUMNS
    np.testing.assert_allclose(pdist(narrow), pdist(wide), rtol=1e-3)


def test_an_outlier_does_not_flatten_the_other_rows():
    points = views.standardised(np.r_[POINTS, [[1e9, 0, 0]]])
    assert points.var(axis=0).sum() == pytest.approx(1, abs=1e-4)
    assert points[:-1].var(axis=0).sum() > 0.5
