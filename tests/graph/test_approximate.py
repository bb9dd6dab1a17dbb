"""The approximate search against a full distance matrix."""

import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances
from threadpoolctl import threadpool_info, threadpool_limits

from laal_widgets.graph import approximate, search, threads
from laal_widgets.graph.approximate import cells, shortlists
from laal_widgets.graph.neighbours import unit_rows
from laal_widgets.graph.space import Space

rounds = import_module("laal_widgets.graph.approximate.search")

N = 2000


@pytest.fixture(autouse=True)
def in_miniature(monkeypatch):
    """So that a few rows make many cells, tiles and batches."""
    monkeypatch.setattr(cells, "CELL_ROWS", 1)
    monkeypatch.setattr(cells, "TILE_MEMBERS", 48)
    monkeypatch.setattr(cells, "REPORTED_ROWS", 1100)
    monkeypatch.setattr(rounds, "REPORTED_ROWS", 1100)
    monkeypatch.setattr(rounds, "CHUNK_ROWS", 550)


def noise(columns=12):
    return np.random.default_rng(0).normal(size=(N, columns))


def word_counts():
    rng, shares = np.random.default_rng(0), 1 / np.arange(1, 3001)
    words = rng.choice(3000, N * 10, p=shares / shares.sum())
    return sparse.csr_array((np.ones(N * 10), (np.arange(N).repeat(10), words)))


def with_outlier():
    points = noise()
    points[5] = 1e40
    return points


DATA = {
    "noise": noise,
    "single precision": lambda: noise().astype(np.float32),
    "far from the origin": lambda: noise() + 1e9,
    "tiny": lambda: noise() * 1e-60,
    "huge": lambda: noise() * 1e60,
    "clusters far apart": lambda: noise() + 1e4 * (np.arange(N) % 4)[:, None],
    "an outlier": with_outlier,
    "ties and copies": lambda: (noise() > 0).astype(float),
    "word counts": word_counts,
    "unit word counts": lambda: unit_rows(word_counts())[0],
    "sparse with signs": lambda: sparse.csr_array(noise(40) * (abs(noise(40)) > 1.5)),
}


@pytest.mark.parametrize("name", DATA)
def test_nearly_all_true_neighbours_are_listed_once_at_their_true_distances(name):
    points = DATA[name]()
    indices, distances = approximate.search(points, 10, seed=0)
    truth = pairwise_distances(points) if sparse.issparse(points) else cdist(points, points)
    np.fill_diagonal(truth, np.inf)
    slack = 1e-7 * sparse.issparse(points)
    np.testing.assert_allclose(distances, np.take_along_axis(truth, indices, 1), 1e-6, slack)
    assert (np.diff(distances) >= 0).all()
    assert (np.diff(np.sort(indices)) > 0).all()
    assert np.mean(distances <= np.sort(truth)[:, [9]] * (1 + 1e-6) + slack) >= 0.94


def test_a_row_that_met_too_few_others_is_searched_exactly(monkeypatch):
    monkeypatch.setattr(rounds, "DENSE_ROUNDS", ((1, 0),))
    with pytest.warns(UserWarning, match="very nearest"):
        _, distances = approximate.search(noise(), 300, seed=0)
    np.testing.assert_allclose(distances, np.sort(cdist(noise(), noise()))[:, 1:301], rtol=1e-5)


@pytest.mark.parametrize("k", [1, 100])
def test_lists_may_be_shorter_or_longer_than_a_cell(k):
    _, distances = approximate.search(noise(4), k, seed=0)
    assert np.mean(distances <= np.sort(cdist(noise(4), noise(4)))[:, [k]] + 1e-9) >= 0.94


def test_rows_with_nothing_in_common_cost_no_more_than_others(monkeypatch):
    pairs, measure = [], cells.Cells._measure

    def counting(self, visitors, members, lists):
        pairs.append(len(visitors) * len(members))
        return measure(self, visitors, members, lists)

    monkeypatch.setattr(cells.Cells, "_measure", counting)
    _, distances = approximate.search(sparse.eye_array(N, format="csr"), 3, seed=0)
    np.testing.assert_allclose(distances, np.sqrt(2))
    assert sum(pairs) < N * N / 5


@pytest.mark.parametrize("name", ["noise", "ties and copies", "unit word counts"])
def test_the_result_depends_on_the_seed_and_not_on_the_threads(monkeypatch, name):
    def found(seed, count):
        monkeypatch.setattr(threads, "thread_count", lambda: count)
        with ThreadPoolExecutor(count) as pool, threadpool_limits(count):
            monkeypatch.setattr(threads, "_pool", lambda process_id: pool)
            return approximate.search(DATA[name](), 10, seed)

    first = found(0, 1)
    np.testing.assert_array_equal(found(0, 5), first)
    assert not np.array_equal(found(1, 1), first)


def test_a_poor_graph_comes_with_a_warning(monkeypatch):
    monkeypatch.setattr(rounds, "DENSE_ROUNDS", ((1, 0), (2, 0)))
    with pytest.warns(UserWarning, match=r"only about [1-4]\d % of them"):
        approximate.search(noise(50), 10, seed=0)


def test_a_cancelled_search_on_another_thread_leaves_the_space_usable(monkeypatch):
    monkeypatch.setattr(search, "EXACT_ROWS", 0)
    monkeypatch.setattr(search, "BRUTE_FORCE_WORK", 0)
    space, reporters = Space(noise()), []

    def cancel(items, description):
        reporters.append(threading.current_thread())
        yield next(iter(items))
        raise InterruptedError

    with monkeypatch.context() as patch, ThreadPoolExecutor(1) as thread:
        patch.setattr(shortlists, "progress", cancel)
        with pytest.raises(InterruptedError):
            thread.submit(space.weights).result()
        assert reporters == [thread.submit(threading.current_thread).result()]
    assert (space.weights() != Space(noise()).weights()).nnz == 0


@pytest.mark.parametrize("leaving", [(0, 1), (1, 0)])
def test_searches_on_two_threads_give_blas_its_threads_back(leaving):
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with ThreadPoolExecutor(1) as user:  # it ends, and so leaves the limit to any other thread
        original = user.submit(threadpool_limits, 2, "blas").result()
    searches = [(ThreadPoolExecutor(1), threads.serial_blas()) for _ in leaving]
    try:
        before = counts()
        for thread, limit in searches:
            thread.submit(limit.__enter__).result()
        for thread, limit in map(searches.__getitem__, leaving):
            assert counts() <= {1}
            thread.submit(limit.__exit__, None, None, None).result()
        assert counts() == before
    finally:
        with original:
            for thread, _ in searches:
                thread.shutdown()


def test_searches_that_overlap_give_blas_its_threads_back():
    def counts():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = counts(), threads.serial_blas(), threads.serial_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert counts() <= {1}
        second.__exit__(None, None, None)
        assert counts() == before
