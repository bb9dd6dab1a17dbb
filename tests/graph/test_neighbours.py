"""Neighbour lists against a full distance matrix, and the inputs that break them."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from laal_widgets.graph import neighbours, search
from laal_widgets.graph.copies import copy_rank, find_originals
from laal_widgets.graph.space import Space

STAND_IN = """
import numpy as np

class NNDescent:
    def __init__(self, points, **options):
        indices = np.array([[1, 0, 2], [1, 0, -1], [0, 1, -1]])
        self.neighbor_graph = indices, np.array([[0, 0, 4], [0, 0, 3e38], [4, 4, 3e38]])
"""


def pynndescent_is_compiled():
    folder = Path(find_spec("pynndescent").origin).parent
    return any(folder.glob("__pycache__/*nn_descent_squared_euclidean*.nbi"))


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


def test_pynndescents_padding_and_late_self_are_mended(monkeypatch, tmp_path):
    (tmp_path / "pynndescent.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    indices, distances = search.by_descent(np.eye(3), 2, seed=0)
    assert indices.tolist() == [[1, 2], [0, -1], [0, 1]]
    assert distances.tolist() == [[0, 4], [0, np.inf], [4, 4]]


@pytest.mark.skipif(
    not (os.environ.get("LAAL_WIDGETS_SLOW_TESTS") or pynndescent_is_compiled()),
    reason="pynndescent takes minutes to compile: set LAAL_WIDGETS_SLOW_TESTS=1",
)
def test_pynndescent_finds_nine_in_ten_true_neighbours(monkeypatch):
    monkeypatch.setattr(search, "BRUTE_FORCE_WORK", 0)
    points = np.random.default_rng(0).normal(size=(2000, 18))
    assert search.quickest_search(points) is search.by_descent
    found, truth = Space(points).neighbours(), true_distances(points)
    listed = np.take_along_axis(truth, found.indices, axis=1)
    np.testing.assert_allclose(found.distances, listed, rtol=1e-4)
    assert (listed <= np.sort(truth)[:, [9]]).mean() >= 0.9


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
    monkeypatch.setattr(neighbours, "quickest_search", lambda points: 1 / 0)
    np.testing.assert_array_equal(Space(points.copy()).neighbours(), first)
    points[7, 1] += 1e-9
    with pytest.raises(ZeroDivisionError):
        Space(points).neighbours()
