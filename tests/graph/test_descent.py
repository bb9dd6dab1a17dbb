"""The real pynndescent: interpreted for every metric, and compiled once in its own process."""

import os
import subprocess
import sys
from contextvars import copy_context

import numpy as np
import psutil
import pytest
from scipy import sparse

from laal_widgets.graph import pairwise, search
from laal_widgets.graph.space import Space
from laal_widgets.progress import reporter
from tests.graph.test_metrics import counts, true_distances

# Compiling would take ten seconds for each metric and form. The interpreter lacks only two casts.
INTERPRETED = """
import numpy as np
from pynndescent import pynndescent_, sparse_nndescent, utils
from scipy import sparse
from laal_widgets.graph import descent_worker
from laal_widgets.graph.metrics import PAIRWISE, as_points
from tests.graph.test_descent import assert_nearly_exact, counts

for module in (pynndescent_, sparse_nndescent, utils):
    module.int32_bits_as_float32 = lambda number: np.int32(number).view(np.float32)
    module.float32_bits_as_int32 = lambda number: np.float32(number).view(np.int32)
descent_worker.SPARE_NEIGHBOURS = (2, 8)
rows = counts(40)[0][:, ::2]

def found(rows, metric, form, seed=0):
    lists = descent_worker.search(as_points(form(rows), metric), metric, 3, seed, print)
    return lists["indices"], lists["distances"]

for metric in PAIRWISE:
    # Values that single precision can't hold, or can't tell apart.
    awkward = np.where(rows > 0, rows + 2**40, 0) if metric == "hamming" else rows * 1e60
    for form in (np.array, sparse.csr_array):
        assert_nearly_exact(*found(awkward, metric, form), awkward, metric)
np.testing.assert_array_equal(*(found(rows, "hamming", np.array) for _ in range(2)))
"""


def assert_nearly_exact(indices, distances, rows, metric):
    truth = true_distances(rows, rows, metric) + np.diag(np.full(len(rows), np.inf))
    np.testing.assert_allclose(distances, np.take_along_axis(truth, indices, 1), 1e-9, 1e-9)
    assert (np.diff(distances) >= 0).all()
    assert (np.diff(np.sort(indices)) > 0).all()
    assert np.mean(distances <= np.sort(truth)[:, [indices.shape[1] - 1]] * (1 + 1e-9)) >= 0.95


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr(search, "EXACT_ROWS", 0)
    monkeypatch.setattr(search, "BRUTE_FORCE_WORK", 0)


def watched(work, report):
    context = copy_context()
    context.run(reporter.set, report)
    return context.run(work)


def test_every_metric_finds_nearly_all_neighbours_and_repeats():
    settings = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONWARNINGS": "ignore"}
    run = subprocess.run([sys.executable, "-c", INTERPRETED], env=settings, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()


def test_large_data_is_searched_with_progress_shown(all_is_large, monkeypatch, request):
    if store := getattr(request.config, "cache", None):  # kept between runs
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(store.mkdir("numba")))
    rows, stages = counts(1500)[0], []
    # Three rows that share a column only with each other, where descent can hardly find them.
    rows = np.column_stack([rows, np.zeros((1500, 2))])
    rows[:3] = 0
    rows[:3, -2:] = [[1, 0], [1, 1], [0, 1]]
    space = Space(sparse.csr_array(rows), "jaccard")
    indices, distances = watched(space.neighbours, lambda stage, _: stages.append(stage))
    assert_nearly_exact(indices[3:] - 3, distances[3:], rows[3:], "jaccard")
    assert [sorted(listed[listed >= 0]) for listed in indices[:3]] == [[1], [0, 2], [1]]
    assert any(stage.startswith("Compiling pynndescent") for stage in stages)


def test_an_interrupt_ends_the_process(all_is_large):
    earlier, started = set(psutil.Process().children()), []

    def interrupt(stage, share):
        started.extend(set(psutil.Process().children()) - earlier)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        watched(Space(counts(50)[0], "hamming").neighbours, interrupt)
    assert started
    assert not any(process.is_running() for process in started)


def test_a_failure_names_its_cause(all_is_large, monkeypatch):
    monkeypatch.setattr(pairwise, "MODULE", "a_missing_module")
    with pytest.raises(RuntimeError, match=r"pynndescent failed: .*a_missing_module"):
        Space(counts(50)[0], "hamming").neighbours()


def test_without_pynndescent_large_data_is_searched_exactly(all_is_large, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynndescent", None)
    monkeypatch.delattr(pairwise, "by_descent")
    rows = counts(50)[0]
    assert_nearly_exact(*Space(rows, "hamming").neighbours(), rows, "hamming")
