"""Neighbour lists against a full distance matrix, and the inputs that break them."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from laal_widgets.graph import neighbours, search
from laal_widgets.graph.copies import copy_rank, find_originals
from laal_widgets.graph.space import Space


def true_distances(points, metric="euclidean"):
    distances = cdist(points, points, metric)
    np.fill_diagonal(distances, np.inf)
    return distances


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize(
    ("columns", "form"), [(3, np.array), (30, np.array), (30, sparse.csr_array)]
)
def test_exact_searches_list_the_nearest_rows(monkeypatch, metric, columns, form):
    monkeypatch.setattr(search, "CHUNK_ROWS", 32)
    monkeypatch.setattr(search, "TREE_CHUNK_ROWS", 128)
    points = np.random.default_rng(0).random((300, columns))
    found, truth = Space(form(points), metric).neighbours(7), true_distances(points, metric)
    np.testing.assert_array_equal(found.indices, np.argsort(truth)[:, :7])
    np.testing.assert_allclose(found.distances, np.sort(truth)[:, :7], atol=1e-9)


def test_points_far_from_the_origin_keep_their_neighbours():
    points = np.random.default_rng(0).random((200, 20))
    far = Space(points + 1e9).neighbours()
    np.testing.assert_allclose(far.distances, Space(points).neighbours().distances, atol=1e-5)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_ties_are_broken_alike_on_any_number_of_threads(monkeypatch, form):
    points = form(np.random.default_rng(0).integers(2, size=(900, 14)).astype(float))
    search.by_brute_force(points[:20], 3, 0)  # loads scikit-learn's OpenMP
    found = []
    for threads in (1, 2, 4):
        monkeypatch.setenv("OMP_NUM_THREADS", str(threads))  # or it uses no more than the cores
        with threadpool_limits(threads):
            found.append(Space(points).neighbours())
    np.testing.assert_array_equal(found[0], found[1])
    np.testing.assert_array_equal(found[0], found[2])


@pytest.mark.parametrize("columns", [1, 10, 11, 4000])
def test_ten_thousand_rows_are_searched_exactly(columns):
    points = np.broadcast_to(0.0, (10_000, columns))
    assert search.quickest_search(points, 10) is not search.by_approximation
    assert search.quickest_search(sparse.csr_array(points.shape), 10) is search.by_brute_force


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_copies_point_to_their_first_row(form):
    originals = find_originals(form([[1.0, 0], [1, 2], [1, -0.0], [3, 2], [1, 2], [1, 0]]))
    assert originals.tolist() == [0, 1, 0, 3, 1, 0]
    assert copy_rank(originals).tolist() == [0, 0, 1, 0, 1, 2]


@pytest.mark.parametrize("columns", [2, 30])
def test_crowds_of_copies_form_no_islands(columns):
    points = np.repeat(np.random.default_rng(0).random((200, columns)), 12, axis=0)
    space = Space(np.column_stack([points, np.ones(len(points))]))
    assert (space.neighbours().indices != np.arange(space.n)[:, None]).all()
    assert ((space.weights().data > 0) & (space.weights().data <= 1)).all()
    assert connected_components(space.weights())[0] == 1


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_cosine_invents_no_edges(form):
    rows = [[0.0, 0, 0], [1, 1, 0], [2, 1, 0], [0, 0, 0], [0, 0, 5], [1, 3, 0]]
    weights = Space(form(rows), "cosine").weights().toarray()
    assert np.flatnonzero(weights.any(axis=0)).tolist() == [1, 2, 5]
    assert np.isfinite(weights).all()


@pytest.mark.parametrize("n", [1, 2, 10, 11])
def test_with_few_rows_every_pair_is_joined(n):
    weights = Space(np.random.default_rng(n).random((n, 3))).weights().toarray()
    np.testing.assert_array_equal(weights > 0, ~np.eye(n, dtype=bool))


def test_a_search_is_cached_by_content(monkeypatch, tmp_path):
    monkeypatch.setenv("LAAL_WIDGETS_CACHE", str(tmp_path))
    monkeypatch.setattr(neighbours, "CACHED_ABOVE_ROWS", 0)
    points = np.random.default_rng(0).random((50, 3))
    first = Space(points).neighbours()
    monkeypatch.setattr(neighbours, "quickest_search", lambda points, k: 1 / 0)
    np.testing.assert_array_equal(Space(points.copy()).neighbours(), first)
    points[7, 1] += 1e-9
    with pytest.raises(ZeroDivisionError):
        Space(points).neighbours()
