"""The pieces of "auto", each against a dense transcription or a closed form."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist, pdist

from laal_widgets.graph.space import Space
from laal_widgets.strategies.auto import likelihood, spectrum, trust, views
from laal_widgets.strategies.auto.calibration import gap_scale
from laal_widgets.strategies.auto.columns import WeightedGrams, columns_of, weighted_kernels
from laal_widgets.strategies.auto.forest import Forest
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
    monkeypatch.setattr(likelihood, "PRIOR_STRENGTH", 1e-9)
    monkeypatch.setattr(likelihood, "CONSTANT", 0.0)
    grams = np.array([MATERN, PRODUCTS, np.eye(150)])
    signs = np.sign(POINTS[:, 0] + np.sin(2 * POINTS[:, 1]))

    def surprise(weights):
        gram = np.tensordot(weights, grams, 1)
        return np.linalg.slogdet(gram)[1] + 150 * np.log(signs @ np.linalg.solve(gram, signs))

    prior = np.full(3, 1 / 3)
    found, _ = likelihood.Likelihood(grams, np.c_[signs, -signs] / 2, prior, None).likeliest()
    best = minimize(lambda logs: surprise(np.exp(logs)), np.zeros(3)).fun
    assert surprise(found) == pytest.approx(best, abs=0.05)
    assert surprise(prior) > best + 1


def test_the_likelihoods_gradient_is_its_slope():
    targets = trust.centred(POINTS.argmax(axis=1)).astype(float)
    grams, prior = np.array([MATERN, np.eye(150)]), np.array([0.2, 0.3, 0.4, 0.1])
    model = likelihood.Likelihood(grams, targets, prior, columns_of(Space(POINTS)))
    point = np.random.default_rng(0).normal(size=model.size)
    slope = approx_fprime(point, lambda moved: model.surprise(moved)[0], 1e-6)
    np.testing.assert_allclose(model.surprise(point)[1], slope, atol=1e-3)


def test_the_kernels_that_are_fitted_are_those_that_predict():
    relevance = np.array([2.0, 0.1, 0.7])
    blocks = [kernel.block(np.arange(150), ALL) for kernel in weighted_kernels(POINTS, relevance)]
    np.testing.assert_allclose(blocks, WeightedGrams(POINTS, relevance).grams, atol=1e-4)


def test_columns_forget_their_units_and_level_other_rows_alike():
    table = np.c_[POINTS.astype(float), POINTS[:, 0] > 1, np.ones(150)]
    columns = columns_of(Space(table))
    rescaled = columns_of(Space(table * [1e150, 1e-9, 3, 7, 2] + [0, 0, 50, 1, 0]))
    np.testing.assert_allclose(rescaled.values, columns.values, atol=1e-5)
    np.testing.assert_allclose(columns.values.var(axis=0), columns.variances, atol=1e-5)
    np.testing.assert_array_equal(columns.levelled(table[5:9]), columns.values[5:9])


def test_leaving_one_out_is_fitting_the_others():
    gram, targets = MATERN + 0.1 * np.eye(150), POINTS[:, :2]
    by_the_others = gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], targets[1:])
    np.testing.assert_allclose(trust.left_out(gram, targets)[0], by_the_others, atol=2e-3)


def test_trees_get_the_share_that_best_mixes_the_two(monkeypatch):
    monkeypatch.setattr(trust, "TREES_PRIOR_STRENGTH", 0.0)
    process, trees = POINTS[:, :2], POINTS[:, 1:]
    assert trust.share_of_trees(0.7 * process + 0.3 * trees, process, trees) == pytest.approx(0.3)
    assert trust.share_of_trees(process, process, trees) == 0


def test_the_forest_votes_as_its_trees_do_and_counts_later_answers():
    targets = trust.centred(POINTS.argmax(axis=1))
    forest = Forest(POINTS[:100], targets[:100], seed=0)
    leaves = forest.leaves(POINTS)
    before = forest.means(leaves, forest.votes(leaves[:100], targets[:100]))
    by_trees = np.mean([tree.predict(POINTS)[:, :, 0] for tree in forest.trees], axis=0)
    np.testing.assert_allclose(before, by_trees - 1 / 3, atol=1e-5)
    after = forest.means(leaves, forest.votes(leaves[:101], np.r_[targets[:100], -targets[[100]]]))
    assert (after[100] - before[100]) @ targets[100] < 0


def test_out_of_bag_predictions_do_not_see_their_own_answer():
    targets = trust.centred(np.random.default_rng(0).integers(2, size=150))
    forest = Forest(POINTS, targets, seed=0)
    leaves = forest.leaves(POINTS)
    seen, unseen = (
        forest.means(leaves, forest.votes(leaves, targets)),
        forest.out_of_bag(POINTS, targets),
    )
    assert np.mean(seen * targets > 0) > 0.9
    assert np.mean(unseen * targets > 0) < 0.6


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
