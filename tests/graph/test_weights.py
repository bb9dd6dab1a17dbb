"""Eq. 2–3 against a loop over the edges, and a user's own graph."""

import numpy as np
import pytest
from scipy import sparse

from laal_widgets.graph import weights
from laal_widgets.graph.hops import hop_counts, rings, within_hops
from laal_widgets.graph.neighbours import Neighbours
from laal_widgets.graph.space import Space
from laal_widgets.graph.threads import in_chunks


@pytest.mark.parametrize("printed", [False, True])
@pytest.mark.parametrize("gaps", [0, 15])
@pytest.mark.parametrize("band_rows", [10, 1000])
def test_weights_follow_the_equations(monkeypatch, printed, gaps, band_rows):
    monkeypatch.setattr(weights, "BAND_ROWS", band_rows)
    monkeypatch.setattr(weights, "CHUNK_ROWS", 16)
    rng = np.random.default_rng(0)
    indices, distances = Space(rng.normal(size=(120, 3))).neighbours(5)
    for row, kept in zip(rng.integers(120, size=gaps), rng.integers(5, size=gaps), strict=True):
        indices[row, kept:], distances[row, kept:] = -1, np.inf
    expected = np.zeros((120, 120))
    for i, rank in np.argwhere(indices >= 0):
        j = indices[i, rank]
        pooled = distances[[i, j]]
        scale = np.median(pooled[np.isfinite(pooled)])
        weight = np.exp(-(distances[i, rank] ** 2) / (scale if printed else scale**2))
        expected[i, j] = expected[j, i] = weight
    built = weights.locally_scaled_weights(Neighbours(indices, distances), printed)
    np.testing.assert_allclose(built.toarray(), expected, rtol=1e-12)
    assert isinstance(built, sparse.csr_array)
    assert built.has_sorted_indices
    assert built.indices.dtype == np.int32


def test_weights_do_not_depend_on_units():
    points = np.random.default_rng(0).random((100, 2))
    metres, microns = (Space(points * unit).weights().toarray() for unit in (1, 1e6))
    np.testing.assert_allclose(metres, microns, rtol=1e-9)


def test_an_outlier_keeps_its_edges():
    points = np.random.default_rng(0).random((50, 2))
    points[0] = 1e9
    assert (Space(points).weights(printed=True)[[0]].toarray() > 0).sum() == 10


def test_identical_rows_get_full_weights():
    assert set(Space(np.ones((30, 2))).weights().data) == {1.0}


def test_a_users_graph_becomes_symmetric_without_loops():
    graph = Space(np.zeros((3, 1)), graph=[[9, 1, 0], [0, 0, 2], [0, 3, 0]]).weights()
    assert graph.toarray().tolist() == [[0, 1, 0], [1, 0, 3], [0, 3, 0]]


@pytest.mark.parametrize(
    ("graph", "cause"),
    [(np.ones((2, 2)), "shape"), (-np.ones((3, 3)), "negative"), (np.full((3, 3), np.nan), "NaN")],
)
def test_a_bad_graph_is_refused(graph, cause):
    with pytest.raises(ValueError, match=cause):
        Space(np.zeros((3, 1)), graph=graph)


def test_hops_on_a_chain():
    chain = sparse.diags_array([[0.1] * 7] * 2, offsets=[-1, 1], format="csr")
    assert [ring.tolist() for ring in rings(chain, np.array([5]))][:3] == [[5], [4, 6], [3, 7]]
    assert hop_counts(chain, np.array([0, 7]), 2).tolist() == [0, 1, 2, np.inf, np.inf, 2, 1, 0]
    assert not within_hops(chain, np.array([], dtype=int), 3).any()


def test_chunks_cover_each_position_once_and_pass_errors_on():
    visits = np.zeros(1001)
    in_chunks(lambda part: np.add(visits[part], 1, out=visits[part]), len(visits), 10)
    assert (visits == 1).all()
    with pytest.raises(ZeroDivisionError):
        in_chunks(lambda part: 1 / (part.start - 500), 1000, 10)
