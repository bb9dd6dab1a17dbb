"""The fast path gives the plain path's beliefs and queries, whatever came before."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import sparse

import laal_widgets as lw
from laal_widgets.graph import threads
from laal_widgets.graph.space import Space
from laal_widgets.learner.learner import engine_of
from laal_widgets.strategies.laal.incremental import choice, compiled, local, ordered_graph
from laal_widgets.strategies.protocol import Problem


@pytest.fixture(params=["local", "compiled"])
def path(request, monkeypatch):
    """Forces one fast path, in many small chunks, and gives its class."""
    for threshold in ("WORTH_COMPILING", "WORTH_USING"):
        monkeypatch.setattr(choice, threshold, 0 if request.param == "compiled" else np.inf)
    choice._load()
    monkeypatch.setattr(ordered_graph, "CHUNK_WORK", 2000)
    monkeypatch.setattr(compiled, "REWEIGHTED_ROWS", 70)
    monkeypatch.setattr(compiled, "CORE_CACHE_BYTES", 14_000)  # holds some of the test spaces
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    return local.LocalClassifier if request.param == "local" else compiled.CompiledClassifier


class Plain(lw.LAAL):
    def classify(self, problem):
        return self.classify_plainly(problem)


def make_space(kind, rng):
    if kind == "plane":
        return Space(rng.random((2500, 2)))
    if kind == "wide":
        return Space(rng.normal(size=(400, 8)))
    if kind == "lattice":  # ties everywhere, and copies
        return Space(np.repeat(np.indices((20, 20)).reshape(2, -1).T, 2, axis=0).astype(float))
    # A user's graph with components, rows without edges, and weights that underflow.
    graph = sparse.random_array((900, 900), density=0.001, rng=rng, format="csr")
    graph.data = 10 ** (-150 * graph.data)
    return Space(np.zeros((900, 1)), graph=graph)


def random_problems(space, rng, classes, count):
    """Answers, corrections, retractions, batches, undos, new classes and arbitrary candidates."""
    history, scratch = [({}, classes)], {}
    for _ in range(count):
        answers, classes = dict(history[-1][0]), history[-1][1]
        action = rng.choice(["tell"] * 4 + ["correct", "retract", "batch", "undo", "class", "wait"])
        classes += action == "class"
        if action in ("correct", "retract") and answers:
            row = rng.choice(list(answers))
            del answers[row]
            if action == "correct":
                answers[row] = rng.integers(classes)
        elif action != "wait":
            for row in rng.integers(space.n, size=30 if action == "batch" else 1):
                answers[row] = rng.integers(classes)
        if action == "undo":
            del history[rng.integers(1, len(history) + 1) :]
        else:
            history.append((answers, classes))
        answers, classes = history[-1]
        rows, labels = np.array(list(answers), int), np.array(list(answers.values()), int)
        candidates = rng.random(space.n) < rng.choice([0, 0.01, 0.5, 1, 1, 1])
        candidates[rows] = False
        yield Problem(space, rows, labels, int(classes), candidates, scratch=scratch)


def assert_follows_plain_path(path, strategy, problems):
    earlier = None
    for problem in problems:
        fast = strategy.classify(problem)
        assert isinstance(problem.scratch["laal"][1], path)
        alone = replace(problem, scratch={})
        plain = strategy.classify_plainly(alone)
        now = np.column_stack([fast.scores, fast.evidence, fast.reached])
        np.testing.assert_array_equal(
            now, np.column_stack([plain.scores, plain.evidence, plain.reached])
        )
        assert list(islice(strategy.rank(problem, fast), 3)) == list(
            islice(strategy.rank(alone, plain), 3)
        )
        if fast.changed is not None:
            assert set(np.flatnonzero((now != earlier).any(axis=1))) <= set(fast.changed)
        earlier = now


@pytest.mark.parametrize("kind", ["plane", "wide", "lattice", "own"])
@pytest.mark.parametrize(
    ("strategy", "classes"),
    [
        (lw.LAAL(), 1),
        (lw.LAAL(t=3, sigma2=0.01), 2),
        (lw.LAAL(t=2, adapt="agreement", sigma2=1e-3), 7),
        (lw.LAAL(t=4, adapt=False, k=4), 3),
        (lw.LAAL(t=1), 41),
    ],
)
def test_random_histories_give_the_plain_results_bit_for_bit(path, kind, strategy, classes):
    rng = np.random.default_rng([classes, len(kind)])
    assert_follows_plain_path(
        path, strategy, random_problems(make_space(kind, rng), rng, classes, 14)
    )


@pytest.mark.parametrize("path", ["compiled"], indirect=True)
@pytest.mark.parametrize("t", [1, 2, 5])
def test_data_too_large_to_keep_every_step_gives_the_same(path, monkeypatch, t):
    monkeypatch.setattr(choice, "KEPT_STEPS_BYTES", 0)
    rng = np.random.default_rng(t)
    assert_follows_plain_path(
        path, lw.LAAL(t=t), random_problems(make_space("own", rng), rng, 2, 20)
    )


@pytest.mark.parametrize("sigma2", [1.0, 0.3, 1e-300])
def test_the_series_is_trusted_only_where_it_gives_numpys_exp(sigma2):
    squares = np.r_[0, 1e-300, 4, 2 ** np.random.default_rng(0).uniform(-60, 2, 500_000)]
    factors = squares.copy()
    compiled.kernels.decay(factors, sigma2)
    exponents, is_left = -squares / sigma2, factors < 0
    np.testing.assert_array_equal(factors, np.where(is_left, exponents, np.exp(exponents)))
    assert is_left[exponents > -1e-3].mean() < 0.01


def test_learners_on_one_space_can_run_in_several_threads(path):
    space = make_space("wide", np.random.default_rng(0))

    def run(seed):
        problems = random_problems(space, np.random.default_rng(seed), 2, 15)
        assert_follows_plain_path(path, lw.LAAL(), problems)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))


def test_an_answer_changes_only_rows_near_it(path):
    space, strategy = make_space("plane", np.random.default_rng(0)), lw.LAAL(t=2)
    first = Problem(space, np.array([0, 1]), np.array([0, 1]), 2, np.ones(space.n, bool))
    strategy.classify(first)
    changed = strategy.classify(replace(first, rows=np.arange(3), labels=np.arange(3) % 2)).changed
    assert 2 in changed
    assert len(changed) < space.n / 20


def test_an_interrupted_update_leaves_nothing_behind(path, monkeypatch):
    rng = np.random.default_rng(1)
    first, *_, last = random_problems(make_space("wide", rng), rng, 2, 2)
    last = replace(last, rows=np.array([5, 6]), labels=np.array([0, 1]), n_classes=first.n_classes)
    lw.LAAL().classify(first)

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(compiled.kernels, "reweight", interrupt)
        patch.setattr(local.diffusion, "adapted_weights", interrupt)
        lw.LAAL().classify(last)
    assert_follows_plain_path(path, lw.LAAL(), [last])


def test_a_learner_gives_the_same_run_on_either_path(path):
    points, truth = lw.datasets.xor(2500)
    fast, plain = (lw.Learner(points, truth=truth, strategy=s(t=3)) for s in (lw.LAAL, Plain))
    rng = np.random.default_rng(0)
    for chance in rng.random(50):
        query = fast.ask()
        assert query == plain.ask()
        for learner in (fast, plain):
            if chance < 0.15:
                learner.undo()
            elif chance < 0.25:
                learner.skip(query.row)
            else:
                learner.tell(query.row, truth[query.row] if chance < 0.9 else 1 - truth[query.row])
    assert fast.to_frame().equals(plain.to_frame())
    curves = [
        run.curve(run.state, run.snapshot().measures) for run in map(engine_of, (fast, plain))
    ]
    assert [point | {"strategy": "Plain(t=3)"} for point in curves[0]] == curves[1]


def test_growing_into_the_fast_path_does_not_wait_for_the_compiler(monkeypatch):
    space, loaded = make_space("wide", np.random.default_rng(0)), threading.Event()
    monkeypatch.setattr(choice, "WORTH_COMPILING", 3 * space.weights().nnz)
    monkeypatch.setattr(choice, "WORTH_USING", 0)
    monkeypatch.setattr(choice, "_loaded", loaded)
    requests = []
    monkeypatch.setattr(choice, "_load_in_background", lambda: requests.append("load"))
    problem = Problem(space, np.array([0]), np.array([0]), 2, np.ones(space.n, bool))
    lw.LAAL().classify(problem)
    assert not requests
    assert_follows_plain_path(local.LocalClassifier, lw.LAAL(), [replace(problem, n_classes=3)])
    assert requests
    loaded.set()
    assert_follows_plain_path(
        compiled.CompiledClassifier, lw.LAAL(), [replace(problem, n_classes=3)]
    )


def test_the_first_question_does_not_wait_for_the_compiler(monkeypatch):
    space, requests = make_space("wide", np.random.default_rng(0)), []
    monkeypatch.setattr(choice, "WORTH_COMPILING", 0)
    monkeypatch.setattr(choice, "_loaded", threading.Event())
    monkeypatch.setattr(choice, "_load_in_background", lambda: requests.append("load"))
    problem = Problem(space, np.zeros(0, int), np.zeros(0, int), 2, np.ones(space.n, bool))
    assert_follows_plain_path(local.LocalClassifier, lw.LAAL(), [problem])
    assert requests


def test_large_data_does_without_numba_where_there_is_none():
    script = (
        "import sys; sys.modules['numba'] = sys.modules['umap'] = None\n"
        "import numpy as np, laal_widgets as lw\n"
        "from laal_widgets.graph.layout import Space, UmapJob\n"
        "X, y = lw.datasets.xor(20_000)\n"
        "assert lw.Learner(X, labels=[*y[:9], *[None] * 19_991]).ask().row > 8\n"
        "assert not UmapJob.worthwhile(Space(np.eye(99)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_small_data_loads_no_compiler():
    script = (
        "import sys, laal_widgets as lw\n"
        "X, y = lw.datasets.xor(); learner = lw.Learner(X, truth=y)\n"
        "for _ in range(3): row = learner.ask().row; learner.tell(row, y[row])\n"
        "assert not {'numba', 'llvmlite', 'umap'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
