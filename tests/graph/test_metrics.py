"""Manhattan, correlation, Hamming and Jaccard distance, against SciPy's, from data to new rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import laal_widgets as lw
from laal_widgets.adapters import LAALClassifier
from laal_widgets.graph import metrics, neighbours, pairwise
from laal_widgets.graph.layout import pca_layout
from laal_widgets.graph.metrics import PAIRWISE, Distances, as_points
from laal_widgets.graph.space import Space
from laal_widgets.learner.review import nearest_answered
from laal_widgets.outside.nearest import Nearest
from laal_widgets.strategies.ams.edges import edges_of
from laal_widgets.strategies.baselines.geometry import squared_distances


def with_long_indices(rows):
    matrix = sparse.csr_array(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


each_metric = pytest.mark.parametrize("metric", PAIRWISE)
each_form = pytest.mark.parametrize("form", [np.array, with_long_indices])


def counts(n, seed=0):
    """Three topics, each with its own third of the columns."""
    truth = np.arange(n) % 3
    rates = 0.15 + 1.5 * (np.arange(36) // 12 == truth[:, None])
    return np.random.default_rng(seed).poisson(rates).astype(float), truth


def true_distances(rows, others, metric):
    if metric == "jaccard":
        return cdist(rows != 0, others != 0, metric)
    return cdist(rows, others, "cityblock" if metric == "manhattan" else metric)


@each_metric
@each_form
def test_distances_are_scipys(metric, form):
    old, new = counts(40)[0], counts(9, seed=1)[0]
    new[::2] *= -1.5  # values that no old row has
    measure = Distances(as_points(form(old), metric), metric)
    found = measure(as_points(form(new), metric))
    np.testing.assert_allclose(found, true_distances(new, old, metric), atol=1e-12)
    rows, others = np.arange(40), np.arange(40) // 2
    truth = true_distances(old, old, metric)[rows, others]
    np.testing.assert_allclose(measure.between(rows, others), truth, atol=1e-12)


@each_metric
@each_form
def test_small_data_gets_its_exact_neighbours(monkeypatch, metric, form):
    monkeypatch.setattr(pairwise, "REPORTED_ROWS", 64)
    monkeypatch.setattr(metrics, "CHUNK_DISTANCES", 3000)
    rows = counts(150)[0]
    truth = true_distances(rows, rows, metric) + np.diag(np.full(150, np.inf))
    indices, distances = Space(form(rows), metric).neighbours(7)
    np.testing.assert_allclose(distances, np.sort(truth)[:, :7], atol=1e-12)
    np.testing.assert_allclose(distances, np.take_along_axis(truth, indices, 1), atol=1e-12)


def test_few_columns_get_their_manhattan_neighbours_from_a_tree():
    points = np.random.default_rng(0).random((200, 3))
    truth = np.sort(cdist(points, points, "cityblock"))[:, 1:11]
    np.testing.assert_allclose(Space(points, "manhattan").neighbours().distances, truth)


def test_ties_favour_no_end_of_the_data():
    listed = Space(np.eye(400), "hamming").neighbours().indices
    assert listed.min() < 200 < listed.max()


@pytest.mark.parametrize("metric", ["correlation", "jaccard"])
@each_form
def test_rows_with_nothing_in_common_are_not_joined(metric, form):
    rows = [[0.0, 0, 0, 0], [1, 1, 0, 0], [2, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 5], [1, 3, 0, 0]]
    rows += [[0.1] * 4] if metric == "correlation" else []
    space = Space(form(rows), metric)
    assert np.flatnonzero(space.weights().toarray().any(axis=0)).tolist() == [1, 2, 5]
    assert np.isfinite(pca_layout(space)).all()


def test_rows_that_hold_the_same_set_form_no_islands():
    rng = np.random.default_rng(0)
    sets = np.repeat(rng.random((40, 12)) < 0.5, 15, axis=0)
    weights = Space(sets * (1 + rng.random(sets.shape)), "jaccard").weights()
    assert connected_components(weights)[0] == 1


def test_each_metric_has_its_own_entry_in_the_cache(monkeypatch):
    monkeypatch.setattr(neighbours, "CACHED_ABOVE_ROWS", 0)
    rows = counts(30)[0]
    names = ("euclidean", "manhattan", "hamming")
    assert len({Space(rows, name).neighbours().distances.sum() for name in names}) == 3


@each_metric
def test_methods_that_measure_for_themselves_use_the_metric(metric):
    rows = counts(30)[0]
    space, truth = Space(rows, metric), true_distances(rows, rows, metric)
    np.testing.assert_allclose(
        squared_distances(space, slice(None), np.arange(30)), truth, atol=1e-9
    )
    nearest = nearest_answered(space, np.arange(30), 4, 3)
    np.testing.assert_allclose(truth[4, nearest], np.sort(truth[4])[1:4])
    assert nearest_answered(space, np.array([4]), 4, 3) == []
    edges = edges_of(space, "dense", 10)
    joined = (truth <= metrics.farthest_neighbour(metric)) & ~np.eye(30, dtype=bool)
    np.testing.assert_allclose(np.sqrt(edges.squares[joined]) * edges.scale, truth[joined])


@each_metric
@each_form
def test_new_rows_are_labelled_by_their_neighbours_in_the_metric(metric, form):
    (old, truth), (new, new_truth) = counts(90), counts(30, seed=1)
    nearest = Nearest(form(old), metric)
    found = nearest.to(nearest.placed(form(new)), 5).distances
    np.testing.assert_allclose(found, np.sort(true_distances(new, old, metric))[:, :5], atol=1e-9)

    learner = lw.Learner(form(old), metric=metric, labels=[*truth[:15], *[None] * 75])
    with pytest.warns(UserWarning, match="unfamiliar"):
        results = learner.to_frame(form(np.r_[new, old[:1], [np.resize([99, 0, 0, 7], 36)]]))
    assert np.mean(results["label"][:30] == new_truth) > 0.85
    assert results["label"][30] == truth[0]
    assert results["source"][31] == "unfamiliar"

    model = LAALClassifier(metric=metric).fit(form(old), np.r_[truth[:15], [-1] * 75])
    assert np.mean(model.predict(new) == new_truth) > 0.85
    np.testing.assert_allclose(model.predict_proba(sparse.csr_matrix((1, 36))).sum(), 1)


def test_a_tables_counts_keep_their_zeros_under_jaccard():
    rows = counts(60)[0]
    table = pd.DataFrame(rows).add_prefix("word ")
    np.testing.assert_array_equal(lw.Learner(table, metric="jaccard").features != 0, rows != 0)


@pytest.mark.parametrize(
    ("metric", "columns", "cause"),
    [("jaccard", 8, "8 of 8"), ("hamming", 8, "8 of 8"), ("correlation", 2, "three features")],
)
def test_a_metric_that_is_blind_to_the_data_says_so(metric, columns, cause):
    points = np.random.default_rng(0).normal(size=(60, columns))
    with pytest.warns(UserWarning, match=cause):
        assert lw.Learner(points, metric=metric).ask() is not None
