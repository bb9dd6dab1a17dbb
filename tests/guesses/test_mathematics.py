"""The consensus, the blend and the codebook, on plain arrays."""

from itertools import islice

import numpy as np
import pytest
from scipy.optimize import approx_fprime

import laal_widgets as lw
from laal_widgets.graph.space import Space
from laal_widgets.guesses import codebook
from laal_widgets.guesses.blend import Guessed, Opinion, Posterior
from laal_widgets.guesses.column import Guesses
from laal_widgets.guesses.consensus import Consensus, by_diffusion, pooled
from laal_widgets.guesses.guided import Guided
from laal_widgets.strategies.auto.trust import centred, learn_trust


def blobs(n=360, classes=4):
    rng, y = np.random.default_rng(0), np.arange(n) % classes
    return Space(4 * np.eye(classes)[y] + rng.normal(size=(n, classes))), y


def posed(space, rows, labels, classes=4, **more):
    rows = np.array(rows, dtype=int)
    candidates = ~np.isin(np.arange(space.n), rows)
    return lw.Problem(space, rows, labels[rows], classes, candidates, **more)


def test_the_blends_gradient_is_that_of_its_posterior():
    rng = np.random.default_rng(0)
    cleaned, consensus = rng.dirichlet(np.ones(3), (2, 12))
    guessed = Guessed(cleaned, consensus, rng.integers(-1, 3, 12), rng.normal(size=12))
    opinion = Opinion(rng.dirichlet(np.ones(4), 12), rng.random(12), rng.random((12, 4)) < 0.8)
    meanings = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]])
    posterior = Posterior(meanings, guessed, opinion, rng.integers(4, size=12))
    point = rng.normal(size=posterior.size)
    numeric = approx_fprime(point, lambda at: posterior.surprise(at)[0])
    assert posterior.surprise(point)[1] == pytest.approx(numeric, abs=1e-4)


def test_a_rows_own_label_counts_by_bayes_rule():
    chances, noise = np.array([[0.7, 0.2, 0.1]] * 2), 0.3
    joint = chances[0] * (noise / 3 + (1 - noise) * np.eye(3)[1])
    given = Consensus(chances, noise).given(np.array([[0, 1.0, 0], [0, 0, 0]]))
    assert given == pytest.approx(np.array([joint / joint.sum(), chances[1]]))


@pytest.mark.parametrize("noise", [0.1, 0.4])
def test_the_share_of_noise_is_found_without_any_truth(noise):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=3000)
    chances = 0.3 * np.eye(4)[labels] + 0.7 * rng.dirichlet(np.full(4, 5), 3000)
    labels = np.where(rng.random(3000) < noise, rng.integers(4, size=3000), labels)
    assert pooled([chances], labels).noise == pytest.approx(noise, abs=0.04)


def test_no_label_diffuses_back_to_its_own_row():
    space, y = blobs()
    other, rows = np.where(np.arange(space.n) == 7, 0, y), np.arange(space.n)
    before, after = (by_diffusion(posed(space, rows, labels), rows) for labels in (y, other))
    assert np.array_equal(before[7], after[7])
    assert not np.allclose(before, after)


def test_autos_shortcut_is_the_process_fitted_without_the_row():
    space, y = blobs()
    rows = np.random.default_rng(0).permutation(40)  # the order in which it takes them
    trust, targets = learn_trust(space, rows, y[rows], 0), centred(y[rows])
    gram = trust.kernel.block(rows, rows) + trust.noise * np.eye(40)
    plain = gram[0, 1:] @ np.linalg.solve(gram[1:, 1:], targets[1:]) + 1 / 4
    by_process = lw.Auto().held_out(posed(space, range(40), y), rows[:1])[0]
    assert by_process[0] == pytest.approx(plain.clip(0, 1), abs=0.01)


def guided(strategy, codes):
    return Guided(strategy, Guesses([0, 1, 2, 3], codes, ""), [0, 1, 2, 3], np.arange(4))


@pytest.mark.parametrize("strategy", [lw.LAAL(), lw.Auto()], ids=["laal", "auto"])
def test_the_belief_depends_on_the_answers_and_not_on_how_they_came(strategy):
    space, y = blobs()
    codes = np.where(np.arange(space.n) % 7 == 0, 0, y)
    stepwise, scratch, rows = guided(strategy, codes), {}, list(range(0, 66, 3))
    for some in [*(rows[:count] for count in range(12)), [*rows[:5], 100], rows]:
        problem = posed(space, some, y, scratch=scratch)
        belief = stepwise.classify(problem)
    at_once, fresh = guided(strategy, codes), posed(space, rows, y)
    again = at_once.classify(fresh)
    assert np.array_equal(belief.scores, again.scores)
    assert [*islice(stepwise.rank(problem, belief), 9)] == [*islice(at_once.rank(fresh, again), 9)]
    assert sorted(q.row for q in at_once.rank(fresh, again)) == [*np.flatnonzero(fresh.candidates)]


def test_a_codebook_moves_to_where_its_classes_lie():
    rng, y = np.random.default_rng(0), np.arange(600) % 4
    centres = np.eye(4, 30)
    texts = centres[y] + 0.25 * rng.normal(size=(600, 30))
    texts[5] = 0
    descriptions = centres + 0.3 * rng.normal(size=(4, 30))
    nearest = (texts @ descriptions.T / np.linalg.norm(descriptions, axis=1)).argmax(axis=1)
    chances = codebook.chances_of(texts, descriptions, Space(texts, "cosine").weights())
    assert (chances.argmax(axis=1) == y).mean() > (nearest == y).mean() + 0.1
    assert not chances[5].any()
