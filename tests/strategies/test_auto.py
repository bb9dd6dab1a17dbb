"""What "auto" does for its user. The promises of all strategies are in test_contract.py."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import laal_widgets as lw
from laal_widgets.strategies.auto import posterior

pytestmark = pytest.mark.filterwarnings("error")


def played(points, truth, answers, **options):
    learner = lw.Learner(points, **{"strategy": "auto", **options})
    for _ in range(answers):
        row = learner.ask().row
        learner.tell(row, int(truth[row]))
    return learner


def told(points, truth, rows, **options):
    learner = lw.Learner(points, strategy="auto", **options)
    learner.tell_many({int(row): int(truth[row]) for row in rows})
    return learner


def trust(points, truth):
    learner = told(points, truth, range(120))
    learner.tell(120, int(truth[120]))
    return learner.history.filter(like="trust_").iloc[-1]


def blobs(sizes, gap):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(truth), len(sizes)))
    return gap * np.eye(len(sizes))[truth] + noise, truth


def test_trust_goes_to_the_model_that_explains_the_answers():
    rng = np.random.default_rng(0)
    turns, arms = rng.uniform(3, 15, 600), np.arange(600) % 2
    spiral = (turns * (2 * arms - 1))[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    cloud = rng.normal(size=(600, 20))
    radii = np.linalg.norm(cloud, axis=1)
    on_spiral = trust(spiral, arms)
    assert on_spiral.idxmax() == "trust_graph"
    assert on_spiral.sum() == pytest.approx(1)
    on_ball, on_plane = trust(cloud, radii > np.median(radii)), trust(cloud, cloud.sum(axis=1) > 0)
    assert on_ball.idxmax() == "trust_density"
    assert on_plane["trust_linear"] > 2 * on_ball["trust_linear"]


def test_it_beats_laal_where_the_graph_misleads():
    cloud = np.random.default_rng(0).normal(size=(400, 20))
    truth = (cloud[:, 0] + cloud[:, 1] > 0).astype(int)
    auto, laal = (played(cloud, truth, 50, strategy=name).predict() for name in ("auto", "laal"))
    assert np.mean(auto == truth) > np.mean(laal == truth) + 0.1


def test_an_island_is_unreached_and_asked_first():
    points, truth = blobs([40, 40, 40], gap=100)
    learner = told(points, truth, [0, 40])
    assert not learner.hypothesis[80:].any()
    assert learner.predict().tolist() == [0] * 40 + [1] * 40 + [None] * 40
    assert learner.ask().row >= 80
    assert learner.ask().phase == "exploration"


def test_it_finds_a_rare_class_that_hangs_on_a_common_one():
    points, truth = blobs([300, 300, 6], gap=4)
    points[truth == 2] = points[truth == 2] * 0.2 + [10, 0, 0]
    assert 2 in set(played(points, truth, 16).history["label"])


def test_it_explores_then_mostly_refines():
    points, truth = blobs([150, 150], gap=2)
    phases = played(points, truth, 40).history["phase"]
    assert (phases[:2] == "exploration").all()
    assert (phases[20:] == "refinement").mean() >= 0.8


def test_evidence_fades_away_from_the_answers():
    line = np.arange(200.0)[:, None]
    strength = np.abs(told(line, line[:, 0] > 5, [0, 10]).hypothesis[:, 1])
    assert strength[12] > 100 * strength[30] > 100 * strength[199] > 0


def test_undo_and_a_fresh_start_give_the_same_bits():
    points, truth = lw.datasets.xor(300)
    learner = played(points, truth, 69)
    for _ in range(7):
        learner.undo()
        fresh = told(points, truth, learner.history["row"], classes=learner.classes)
        np.testing.assert_array_equal(learner.hypothesis, fresh.hypothesis)
        assert learner.ask_many(4) == fresh.ask_many(4)


def test_a_batch_spreads_along_the_boundary():
    points = np.random.default_rng(0).random((800, 2)) * [1, 4]
    learner = told(points, points[:, 0] > 0.5, range(40))
    batch = [query.row for query in learner.ask_many(8) if query.phase == "refinement"]
    assert np.abs(points[batch, 0] - 0.5).mean() < 0.15
    assert len(set(points[batch, 1].astype(int))) >= 3


def test_a_users_graph_decides_when_the_features_say_nothing():
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    edges = rng.random((200, 200)) < np.where(truth[:, None] == truth, 0.08, 0.002)
    learner = played(rng.normal(size=(200, 5)), truth, 20, graph=sparse.csr_array(edges * 1.0))
    assert np.mean(learner.predict() == truth) > 0.95


def test_answers_beyond_the_capacity_still_count(monkeypatch):
    monkeypatch.setattr(posterior, "MOST_ANSWERS", 12)
    points, truth = lw.datasets.xor(600)
    assert np.mean(told(points, truth, range(400)).predict()[400:] == truth[400:]) > 0.8


def test_memory_stays_far_below_a_square_matrix():
    points, truth = lw.datasets.xor(8000)
    tracemalloc.start()
    told(points, truth, range(30)).ask()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 * 4 / 3
