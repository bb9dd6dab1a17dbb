"""PCA, what surrounds the UMAP fit, and one real UMAP run."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import KDTree

from laal_widgets.graph import umap_layout
from laal_widgets.graph.layout import UmapJob, pca_layout
from laal_widgets.graph.space import Space


def blobs(n, count=3, apart=6):
    classes = np.arange(n) % count
    return np.random.default_rng(0).random((n, 12)) + apart * np.eye(12)[classes], classes


def purity(layout, classes):
    """The share of points whose nearest point on the map is of their class."""
    return np.mean(classes[KDTree(layout).query(layout, 2)[1][:, 1]] == classes)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_pca_matches_the_singular_value_decomposition(form):
    points = np.random.default_rng(0).normal(5, size=(300, 40)) * 0.8 ** np.arange(40)
    left, sizes, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    layout = pca_layout(Space(form(points)))
    np.testing.assert_allclose(np.abs(layout), np.abs(left[:, :2] * sizes[:2]), atol=1e-6)
    np.testing.assert_array_equal(layout, pca_layout(Space(form(points))))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("points", [[[1.0]], [[1.0, 2, 3]], np.zeros((5, 4)), np.eye(3)[:2]])
def test_pca_of_degenerate_data_is_finite(points, form, metric):
    space = Space(form(points), metric)
    assert pca_layout(space).shape == (space.n, 2)
    assert np.isfinite(pca_layout(space)).all()
    assert not UmapJob.worthwhile(space)


def test_one_or_two_columns_are_drawn_as_they_are():
    points = np.random.default_rng(0).random((80, 2))
    np.testing.assert_array_equal(pca_layout(Space(points)), points)
    np.testing.assert_array_equal(pca_layout(Space(points[:, :1]))[:, 0], points[:, 0])


def test_alignment_undoes_a_mirrored_turn():
    target = np.random.default_rng(0).normal(3, size=(40, 2))
    moved = 7 * target @ [[0.6, 0.8], [0.8, -0.6]] - 2
    np.testing.assert_allclose(umap_layout.aligned(moved, target), target)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_rows_outside_the_sample_join_their_neighbours(monkeypatch, form):
    monkeypatch.setattr(umap_layout, "FITTED_ROWS", 90)
    points, classes = blobs(900)
    space = Space(form(points))

    def keep_start(neighbours, start, seed):
        assert len(start) == 90
        assert neighbours.indices.max() < 90
        return start

    request = umap_layout.pack(space, pca_layout(space))
    layout = umap_layout.lay_out(request, keep_start, lambda *progress: None)
    assert purity(layout, classes) == 1
    assert len(np.unique(layout, axis=0)) == 900


def test_umap_separates_clusters_despite_gaps_and_copies(monkeypatch, tmp_path_factory, request):
    store = getattr(request.config, "cache", None)  # kept between runs: compiling is most of this
    kernels = store.mkdir("numba") if store else tmp_path_factory.mktemp("numba")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(kernels))
    points, classes = blobs(400, count=8, apart=2.5)
    points[:3], points[8:200:8] = 0, points[8]
    job, reports = UmapJob(space := Space(points, "cosine")), []
    assert UmapJob.worthwhile(space)
    assert job.cached() is None
    layout = job.run(lambda *progress: reports.append(progress))
    assert np.isfinite(layout).all()
    assert purity(layout[3:], classes[3:]) > 0.99 > purity(pca_layout(space)[3:], classes[3:])
    assert reports[0] == ("Starting UMAP", None)
    assert all(0 < fraction <= 1 for _, fraction in reports if fraction is not None)
    np.testing.assert_allclose(umap_layout.aligned(layout, pca_layout(space)), layout, atol=1e-6)
    np.testing.assert_array_equal(UmapJob(Space(points.copy(), "cosine")).cached(), layout)
    assert UmapJob(Space(points, "cosine", seed=1)).cached() is None
