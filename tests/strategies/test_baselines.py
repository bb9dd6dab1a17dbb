"""Each baseline against its definition. test_contract.py covers what they have in common."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, norm
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import laal_widgets as lw
from laal_widgets.graph.space import Space
from laal_widgets.strategies import baselines
from laal_widgets.strategies.ams.fit import ladder_of
from laal_widgets.strategies.baselines import mixtures, plus_explore, sigma_search
from laal_widgets.strategies.protocol import Problem

X, TRUTH = lw.datasets.moons(120, noise=0.15)


def posed(rows, points=X, truth=TRUTH, **more):
    rows = np.array(rows, dtype=int)
    candidates = ~np.isin(np.arange(len(truth)), rows)
    return Problem(Space(points), rows, truth[rows], int(truth.max()) + 1, candidates, **more)


def asked(strategy, problem, count=1):
    return [
        query.row for query in islice(strategy.rank(problem, strategy.classify(problem)), count)
    ]


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_bayes_is_gaussian_and_asks_the_evenest_odds(store):
    logs = np.empty((120, 2))
    for label in (0, 1):
        own = X[:10][TRUTH[:10] == label]
        spread = np.sqrt(own.var(axis=0) + X.var(axis=0) / len(own))
        logs[:, label] = np.log(len(own)) + norm.logpdf(X, own.mean(axis=0), spread).sum(axis=1)
    odds, problem = logs[:, 0] - logs[:, 1], posed(range(10), store(X))
    belief = baselines.BayesUncertainty().classify(problem)
    np.testing.assert_allclose(belief.scores[:, 0], np.tanh(odds / 2))
    assert asked(baselines.BayesUncertainty(), problem) == [10 + np.abs(odds[10:]).argmin()]


def test_simple_is_scikit_learns_svm_and_asks_nearest_its_boundary():
    machine = SVC(C=10, gamma=2 / X.var(axis=0).sum()).fit(X[:15], TRUTH[:15])
    decisions, strategy = machine.decision_function(X), baselines.Simple(gamma=2)
    scores = strategy.classify(posed(range(15))).scores
    np.testing.assert_allclose(scores[:, 1], np.tanh(decisions), atol=0.005)
    assert asked(strategy, posed(range(15))) == [15 + np.abs(decisions[15:]).argmin()]


def test_farthest_first_counts_a_batchs_own_picks():
    rows = [0, 1, 2]
    for _ in range(4):
        rows.append(cdist(X, X[rows]).min(axis=1).argmax())
    assert asked(baselines.FarthestFirst(), posed(range(3)), 4) == rows[3:]


@pytest.mark.parametrize(
    ("last_label", "explored", "change"), [(0, 1.0, 1), (1, 1.0, -1), (0, 0.0, 0)]
)
def test_osugi_explores_more_after_a_surprise_and_less_after_none(last_label, explored, change):
    line, truth = np.r_[0, 1, 10, np.linspace(0, 10, 40)][:, None], np.zeros(43, dtype=int)
    truth[1:3] = 1, last_label
    line[2] = 10 if last_label == 0 else 1
    problem = posed(range(3), line, truth, previous={"explore_chance": 0.3, "explores": explored})
    assert np.sign(baselines.Osugi().classify(problem).traces["explore_chance"] - 0.3) == change


@pytest.mark.parametrize(
    ("mixture", "trace", "drawn", "expert"),
    [
        (baselines.Osugi(), "explores", 1.0, baselines.FarthestFirst()),
        (baselines.Osugi(), "explores", 0.0, baselines.Simple()),
        (baselines.COMB(), "expert", 0.0, baselines.Simple()),
        (baselines.COMB(), "expert", 1.0, baselines.FarthestFirst()),
    ],
)
def test_a_mixture_asks_what_its_drawn_expert_would(mixture, trace, drawn, expert):
    problem = posed(range(10))
    belief = replace(mixture.classify(problem), traces={trace: drawn})
    assert next(mixture.rank(problem, belief)).row == asked(expert, problem)[0]


def test_comb_credits_the_last_expert_by_the_rise_in_entropy_and_then_favours_it():
    def traces(seed=0, **previous):
        return baselines.COMB().classify(posed(range(10), seed=seed, previous=previous)).traces

    rose, fell = (traces(expert=1.0, class_entropy=before) for before in (0.0, 1.0))
    assert rose["credit_farthest"] > fell["credit_farthest"] > 0
    assert rose["credit_simple"] == rose["credit_risk"] == 0
    draws = [traces(seed, credit_risk=9.0)["expert"] for seed in range(30)]
    assert 20 < draws.count(2) < 30


def test_a_copy_of_an_answer_is_not_the_least_risk():
    problem, machine = posed(range(6), np.r_[X[:59], X[:1]], TRUTH[:60]), baselines.COMB()
    risks = mixtures.expected_risks(machine, problem, machine.classify(problem))
    assert np.isinf(risks[:6]).all()
    assert risks[59] > np.median(risks[6:])


def test_plus_explore_asks_in_the_clusters_without_answers_and_then_refines():
    blob = np.repeat(np.arange(4), [25, 25, 20, 30])
    points = np.random.default_rng(0).normal(size=(100, 6)) + 20 * blob[:, None]
    problem, strategy = posed([0, 25], points, blob % 2), baselines.PlusExplore()
    assert blob[asked(strategy, problem, 2)].tolist() == [3, 2]
    problem = posed([0, 25, 50, 70], points, np.array([0, 1, 2, 3])[blob])
    assert next(strategy.rank(problem, strategy.classify(problem))).phase == "refinement"


def test_plus_explore_cuts_unlike_answers_apart_and_joins_like_ones():
    path = sparse.csr_array(np.eye(4, k=1) + np.eye(4, k=-1))
    edited = plus_explore.edited(path, posed([0, 1, 3], X[:4], np.array([0, 1, 1, 0])))
    assert edited.toarray().tolist() == [[0, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0]]


def test_sic_has_amss_sigma_and_asks_the_least_score():
    problem = posed(range(60))
    belief = baselines.SIC().classify(problem)
    assert belief.traces == lw.AMS().classify(problem).traces
    reached = replace(problem, candidates=problem.candidates & belief.reached)
    row = asked(baselines.SIC(), reached)[0]
    assert abs(belief.scores[row, 0]) == np.abs(belief.scores[reached.candidates, 0]).min()


def test_the_criteria_for_sigma_match_plain_versions():
    problem = posed(range(20))
    ladder, marks = ladder_of(problem, "auto", 10, 0.99), problem.one_hot()
    spread = 0.01 * np.linalg.inv(np.eye(120) - 0.99 * ladder.rung_model(12).smoother)

    others = spread @ marks - spread.diagonal()[:, None] * marks
    assert sigma_search.errors(ladder, 12, problem) == (others.argmax(axis=1) != TRUTH)[:20].sum()

    mass = (spread @ marks)[20:] + 0.01 * 20 / 120 / 2
    shares = mass / mass.sum(axis=1, keepdims=True)
    expected = -(shares * np.log(shares)).sum()
    assert sigma_search.entropy(ladder, 12, problem) == pytest.approx(expected)

    prior = spread[:20, :20] + 0.01 * spread.diagonal()[:20].mean() * np.eye(20)
    y, scales = 2 * TRUTH[:20] - 1, np.geomspace(1, 1000, 200)
    best = max(multivariate_normal.logpdf(y, cov=scale * prior) for scale in scales)
    expected = -2 * best - 20 * (1 + np.log(2 * np.pi))
    assert sigma_search.evidence(ladder, 12, problem) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("criterion", sigma_search.CRITERIA)
def test_each_criterion_picks_a_sigma_that_separates_the_moons(criterion):
    scores = baselines.LLGC(criterion).classify(posed(range(40))).scores
    assert (scores.argmax(axis=1) == TRUTH).mean() > 0.9


def test_the_harmonic_function_is_linear_along_a_path():
    path = sparse.diags_array([np.r_[np.ones(10), 0]], offsets=[1])
    problem = posed([0, 10], X[:12], np.arange(12) // 10)
    belief = baselines.Harmonic().classify(replace(problem, space=Space(X[:12], graph=path)))
    np.testing.assert_allclose(belief.scores[:, 1], [*np.linspace(-1, 1, 11), 0], atol=1e-7)
    assert not belief.reached[11]


def test_knn_is_scikit_learns():
    expected = KNeighborsClassifier(5).fit(X[:20], TRUTH[:20]).predict_proba(X)
    np.testing.assert_allclose(baselines.KNN().votes(posed(range(20)), 5), expected)


def test_the_grid_search_narrows_the_kernel_for_a_board_and_widens_the_vote_for_noise():
    assert baselines.SVM().classify(posed(range(128), *lw.datasets.xor(200))).traces["gamma"] > 1
    noisy = np.where(np.arange(120) % 5 == 0, 1 - TRUTH, TRUTH)
    assert baselines.KNN().classify(posed(range(64), X, noisy)).traces["k"] > 1


@pytest.mark.parametrize(
    ("kind", "setting"),
    [
        (baselines.Simple, "gamma"),
        (baselines.COMB, "cost"),
        (baselines.PlusExplore, "k"),
        (baselines.LLGC, "criterion"),
    ],
)
def test_a_bad_setting_is_named(kind, setting):
    with pytest.raises(ValueError, match=setting):
        kind(**{setting: 0})
