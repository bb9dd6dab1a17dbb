"""What every listed strategy promises, whatever the data."""

import copy
import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import sparse

from laal_widgets.graph.space import Space
from laal_widgets.strategies.protocol import Problem, Strategy
from laal_widgets.strategies.registry import STRATEGIES

pytestmark = pytest.mark.filterwarnings("error")


def blobs(n=45, classes=3, gap=4.0):
    truth = np.arange(n) % classes
    centres = gap * np.column_stack([np.arange(classes), np.arange(classes) % 2])
    return centres[truth] + np.random.default_rng(0).normal(size=(n, 2)), truth


def words():
    """Three topics with a shared vocabulary, an empty row, and one that shares no word."""
    rng, truth = np.random.default_rng(0), np.arange(45) % 3
    counts = rng.poisson(0.1 + (np.arange(31) // 10 == truth[:, None])).astype(float)
    counts[:, 30] = counts[43] = counts[44] = 0
    counts[44, 30] = 1
    return sparse.csr_array(counts), truth


def posed(space, truth, rows, n_classes=3, **more):
    rows = np.array(rows, dtype=int)
    candidates = ~np.isin(np.arange(space.n), rows)
    return Problem(space, rows, truth[rows], n_classes, candidates, **more)


X, TRUTH = blobs()
PATH = sparse.diags_array([np.r_[np.ones(20), 0, np.ones(22), 0]], offsets=[1])
CASES = {
    "no answers": lambda: posed(Space(X), TRUTH, []),
    "no answers or classes": lambda: posed(Space(X), TRUTH, [], 1),
    "one class": lambda: posed(Space(X), TRUTH, [0, 3], 1),
    "one class of three": lambda: posed(Space(X), TRUTH, [1, 4]),
    "a class without answers": lambda: posed(Space(X), TRUTH, [0, 2, 3, 5]),
    "three classes": lambda: posed(Space(X), TRUTH, range(9)),
    "twenty classes": lambda: posed(Space(X), np.arange(45) % 20, range(25), 20),
    "all answered": lambda: posed(Space(X[:9]), TRUTH, range(9)),
    "one row": lambda: posed(Space(X[:1]), TRUTH, [], 1),
    "one row, answered": lambda: posed(Space(X[:1]), TRUTH, [0], 1),
    "two rows": lambda: posed(Space(X[:2]), TRUTH, [1], 2),
    "three rows": lambda: posed(Space(X[:3]), TRUTH, [0, 1], 2),
    "copies": lambda: posed(Space(np.tile(X[:3], (15, 1))), TRUTH, range(4)),
    "all rows alike": lambda: posed(Space(np.ones((15, 2))), TRUTH, range(4)),
    "a constant column": lambda: posed(Space(np.c_[X, np.full(45, 0.1)]), TRUTH, range(6)),
    "single precision": lambda: posed(Space(X.astype(np.float32)), TRUTH, range(6)),
    "an outlier": lambda: posed(Space(np.r_[X, [[1e9, 0]]]), TRUTH, range(6)),
    "far blobs": lambda: posed(Space(blobs(gap=1000)[0]), TRUTH, [0, 1, 3, 4]),
    "sparse": lambda: posed(Space(words()[0]), TRUTH, range(6)),
    "sparse cosine": lambda: posed(Space(words()[0], "cosine"), TRUTH, range(9)),
    "dense cosine": lambda: posed(Space(X, "cosine"), TRUTH, range(6)),
    "an empty row answered": lambda: posed(Space(words()[0], "cosine"), TRUTH, [43, 44, 0]),
    "manhattan": lambda: posed(Space(X, "manhattan"), TRUTH, range(6)),
    "correlation": lambda: posed(Space(words()[0].toarray(), "correlation"), TRUTH, [43, 0, 1]),
    "hamming": lambda: posed(Space(words()[0], "hamming"), TRUTH, range(6)),
    "jaccard": lambda: posed(Space(words()[0], "jaccard"), TRUTH, [43, 44, 0, 1]),
    "own graph": lambda: posed(Space(X, graph=PATH), TRUTH, [0, 4, 9]),
    "own graph without edges": lambda: posed(Space(X, graph=PATH * 0), TRUTH, [0, 4, 9]),
}


@pytest.fixture(params=STRATEGIES)
def strategy(request):
    return STRATEGIES[request.param].strategy


def outcome(strategy, problem):
    belief = strategy.classify(problem)
    queries = list(islice(strategy.rank(problem, belief), 3))
    return belief.scores.copy(), copy.deepcopy(dict(belief.traces)), queries


def assert_same(first, second):
    np.testing.assert_allclose(first[0], second[0], rtol=1e-7, atol=1e-12)
    assert first[1].keys() == second[1].keys()
    for name, value in first[1].items():
        assert value == pytest.approx(second[1][name], rel=1e-7)
    assert [query.row for query in first[2]] == [query.row for query in second[2]]


def test_titles_are_distinct():
    assert len({entry.title for entry in STRATEGIES.values()}) == len(STRATEGIES)


@pytest.mark.parametrize("case", CASES)
def test_beliefs_and_queries_are_well_formed(strategy, case):
    assert isinstance(strategy, Strategy)
    problem = CASES[case]()
    n, candidates = problem.space.n, np.flatnonzero(problem.candidates).tolist()
    belief = strategy.classify(problem)

    assert belief.scores.shape == (n, problem.n_classes)
    assert belief.evidence.shape == belief.reached.shape == (n,)
    assert belief.reached.dtype == bool
    assert np.isfinite(belief.scores).all()
    assert np.isfinite(belief.evidence).all()
    assert (np.abs(belief.scores) <= belief.evidence[:, None] * (1 + 1e-6)).all()
    assert not belief.scores[~belief.reached].any()
    assert belief.reached[problem.rows].all()
    assert belief.reached.any() == bool(len(problem.rows))
    assert np.isin(belief.scores[belief.evidence > 0].argmax(axis=1), problem.labels).all()
    assert json.loads(json.dumps(dict(belief.traces), allow_nan=False)) == dict(belief.traces)

    queries = list(strategy.rank(problem, belief))
    assert sorted(query.row for query in queries) == candidates
    for query in queries:
        assert type(query.row) is int
        assert query.phase in ("exploration", "refinement")
        assert query.reason.endswith(".")
    assert np.flatnonzero(problem.candidates).tolist() == candidates


@pytest.mark.parametrize("pool", [[], [44], [10, 20, 21, 30]])
@pytest.mark.parametrize("answers", [0, 1, 6])
def test_only_the_pool_is_asked(strategy, answers, pool):
    problem = posed(Space(X), TRUTH, range(answers))
    problem = replace(problem, candidates=np.isin(np.arange(45), pool))
    assert sorted(q.row for q in strategy.rank(problem, strategy.classify(problem))) == pool


def test_ranking_twice_gives_the_same_order_and_leaves_the_belief(strategy):
    problem = CASES["three classes"]()
    belief = strategy.classify(problem)
    scores = belief.scores.copy()
    assert list(strategy.rank(problem, belief)) == list(strategy.rank(problem, belief))
    np.testing.assert_array_equal(belief.scores, scores)


def test_scratch_changes_nothing_through_answers_undos_and_corrections(strategy):
    space, scratch, previous, truth = Space(X), {}, {}, TRUTH.copy()
    steps = [[], [0], [0, 1], range(8), range(9), range(7), [*range(7), 20], [*range(1, 9), 0]]
    for step, rows in enumerate([*steps, steps[-1]]):
        if step == len(steps):
            truth[3] = 2
        kept = outcome(strategy, posed(space, truth, rows, previous=previous, scratch=scratch))
        assert_same(kept, outcome(strategy, posed(Space(X), truth, rows, previous=previous)))
        previous = kept[1]


def test_another_strategys_traces_are_harmless(strategy):
    problem = CASES["three classes"]()
    foreign = replace(CASES["three classes"](), previous={"theirs": 1.0, "path": [1.0, 2.0]})
    assert_same(outcome(strategy, problem), outcome(strategy, foreign))


def test_it_learns_clear_blobs_from_no_answers(strategy):
    features, truth = blobs(n=60, gap=8)
    space, rows, previous, scratch = Space(features), [], {}, {}
    for _ in range(21):
        problem = posed(space, truth, rows, previous=previous, scratch=scratch)
        scores, previous, queries = outcome(strategy, problem)
        rows.append(queries[0].row)
    found = np.isin(truth, problem.labels)  # a pure refiner may never meet the third class
    assert problem.known_classes >= 2
    assert (scores.argmax(axis=1) == truth)[found].mean() > 0.9
