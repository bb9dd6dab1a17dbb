"""LAAL against a dense transcription of the paper, and on the inputs that break such methods."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import laal_widgets as lw
from laal_widgets.graph.hops import within_hops
from laal_widgets.graph.space import Space
from laal_widgets.strategies.ordering import ascending, spread_out


def dense_laal(points, answers, classes, k=10, t=None, sigma2=1.0, adapt=True, scaling="squared"):
    """Eq. 1–3 and 15, and Figs. 1–2, with n × n matrices and nothing from the package."""
    n, rows = len(points), list(answers)
    rho = cdist(points, points)
    nearest = np.argsort(rho)[:, 1 : k + 1]
    weights = np.zeros((n, n))
    for i in range(n):
        for j in nearest[i]:
            s = np.median([rho[i, nearest[i]], rho[j, nearest[j]]])
            scale = s if scaling == "printed" else s**2
            weights[i, j] = weights[j, i] = np.exp(-(rho[i, j] ** 2) / scale)
    y = np.zeros((n, classes))
    y[rows] = np.where(np.array(list(answers.values()))[:, None] == np.arange(classes), 1, -1)

    def diffuse(weights, start):
        chi = start
        for _ in range(t or round(np.log(n))):
            chi = weights / weights.sum(axis=1, keepdims=True) @ chi
            chi[rows] = start[rows]
        return chi

    chi = diffuse(weights, y)
    if not adapt:
        return chi
    if adapt == "agreement":
        chi = chi / np.maximum(diffuse(weights, np.abs(y)), 1e-300)
    rho2 = cdist(chi, chi, "chebyshev")
    if sigma2 == "median":
        sigma2 = np.median(rho2[(weights > 0) & (rho2 > 0)])
    return diffuse(weights * np.maximum(np.exp(-(rho2**2) / sigma2), 1e-100), y)


def answer(learner, truth, count):
    """Answer `count` queries, and return them."""
    queries = []
    for _ in range(count):
        queries.append(learner.ask())
        learner.tell(queries[-1].row, truth[queries[-1].row])
    return queries


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"adapt": False},
        {"adapt": "agreement"},
        {"sigma2": "median"},
        {"k": 4, "t": 3, "sigma2": 0.1},
        {"scaling": "printed"},
    ],
)
def test_the_hypothesis_matches_a_dense_transcription(options, classes):
    rng = np.random.default_rng(classes)
    points = rng.normal(size=(200, 3))
    answers = {row: row % classes for row in range(12)}
    learner = lw.Learner(points, strategy=lw.LAAL(**options), classes=range(classes))
    for row, label in answers.items():
        learner.tell(row, label)
    expected = dense_laal(points, answers, classes, **options)
    np.testing.assert_allclose(learner.hypothesis, expected, atol=1e-9)


def test_on_xor_it_explores_then_refines_and_beats_random_queries():
    points, truth = lw.datasets.xor(6400)
    accuracy, phases = {}, {}
    for name in ("laal", "random"):
        learner = lw.Learner(points, strategy=name)
        phases[name] = [query.phase for query in answer(learner, truth, 240)]
        unanswered = learner.to_frame()["source"] != "answered"
        accuracy[name] = np.mean((learner.predict() == truth)[unanswered])
    explored = phases["laal"].count("exploration")
    assert 10 < explored < 60
    assert set(phases["laal"][explored:]) == {"refinement"}
    assert accuracy["laal"] > max(0.92, accuracy["random"] + 0.02)


def test_it_asks_the_densest_unreached_row_and_then_the_least_certain():
    points, truth = lw.datasets.xor(500)
    learner, weights = lw.Learner(points), Space(points).weights()
    for _ in range(25):
        query, frame = learner.ask(), learner.to_frame()
        unreached = (frame["source"] == "unknown").to_numpy()
        if unreached.any():
            assert query.row == np.argmax(weights.sum(axis=1) * unreached)
        else:
            assert query.row == np.argmin(np.abs(learner.hypothesis[:, 0]))
        learner.tell(query.row, truth[query.row])
    assert query.phase == "refinement"


def test_a_blob_without_answers_is_unknown_and_asked_first():
    points = np.random.default_rng(0).normal(size=(90, 2)) + 100 * (np.arange(90) // 30)[:, None]
    learner = lw.Learner(points)
    learner.tell_many({0: "a", 30: "b"})
    assert learner.predict().tolist() == ["a"] * 30 + ["b"] * 30 + [None] * 30
    assert not learner.hypothesis[60:].any()
    assert (learner.ask().row // 30, learner.ask().phase) == (2, "exploration")


def test_a_row_where_labels_cancel_is_contested_not_unexplored():
    learner = lw.Learner(np.zeros((3, 1)), graph=[[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    learner.tell_many({0: "a", 2: "b"})
    assert not learner.hypothesis[1].any()
    assert learner.ask().phase == "refinement"


def test_with_one_class_it_keeps_exploring_where_evidence_is_least():
    learner = lw.Learner(np.arange(14.0)[:, None] ** 1.1, strategy=lw.LAAL(k=2, t=20))
    learner.tell(0, "a")
    assert learner.ask().phase == "exploration"
    assert learner.ask().row == np.argmin(learner.hypothesis[:, 0]) > 10


def test_copies_of_an_answered_row_are_not_asked():
    points, truth = (np.repeat(part, 12, axis=0) for part in lw.datasets.xor(200, cells=2))
    learner = lw.Learner(np.column_stack([points, np.ones(len(points))]))
    assert len({query.row // 12 for query in answer(learner, truth, 40)}) == 40
    assert np.isfinite(learner.hypothesis).all()
    assert np.mean(learner.predict() == truth) > 0.9


def test_a_zero_row_under_cosine_takes_no_label():
    points = np.random.default_rng(0).random((30, 4))
    points[3] = 0
    learner = lw.Learner(points, metric="cosine")
    learner.tell_many({0: "a", 29: "b"})
    assert [row for row, label in enumerate(learner.predict()) if label is None] == [3]


@pytest.mark.parametrize("n", [1, 2, 10, 11])
def test_tiny_data_can_be_answered_to_the_end(n):
    learner = lw.Learner(np.random.default_rng(n).random((n, 2)))
    answer(learner, np.arange(n) % 2, n)
    assert learner.ask() is None
    assert learner.predict().tolist() == [row % 2 for row in range(n)]


def test_a_spread_batch_keeps_its_rows_apart_and_the_papers_does_not():
    points, truth = lw.datasets.xor(2000)
    weights, touching = Space(points).weights(), {}
    for batch in ("spread", "lowest"):
        learner = lw.Learner(points, strategy=lw.LAAL(batch=batch))
        answer(learner, truth, 3)
        rows = np.array([query.row for query in learner.ask_many(6)])
        touching[batch] = sum(within_hops(weights, rows[[i]], 2)[rows].sum() - 1 for i in range(6))
    assert touching["spread"] == 0 < touching["lowest"]


def test_ascending_is_a_stable_sort_of_the_allowed_rows():
    rng = np.random.default_rng(0)
    cost, allowed = rng.integers(300, size=9000).astype(float), rng.random(9000) < 0.7
    order = np.argsort(cost, kind="stable")
    assert list(ascending(cost, allowed)) == order[allowed[order]].tolist()


def test_spreading_puts_crowded_rows_last_and_loses_none():
    order = spread_out(iter(range(6)), lambda row: np.array([row + 1]))
    assert list(order) == [0, 2, 4, 1, 3, 5]


@pytest.mark.parametrize(
    "option", [{"k": 0}, {"t": 1.5}, {"sigma2": -1}, {"adapt": "yes"}, {"batch": "all"}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(option))} must"):
        lw.LAAL(**option)
