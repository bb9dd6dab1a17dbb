import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from skactiveml import pool
from skactiveml.classifier import MixtureModelClassifier, ParzenWindowClassifier, SklearnClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import laal_widgets as lw
from laal_widgets.adapters import ScikitActiveML

X, Y = lw.datasets.moons(24)
NAMES = np.array(["upper", "lower"])[Y]
PARZEN = {"clf": ParzenWindowClassifier()}
COMMITTEE = {"ensemble": [ParzenWindowClassifier(), GaussianNB()]}
SAMPLERS = [
    (pool.RandomSampling(), {}),
    (pool.CoreSet(), {}),
    (pool.TypiClust(), {}),
    (pool.ProbCover(), {}),
    (pool.MaxHerding(), {}),
    (pool.GreedySamplingX(), {}),
    (pool.Quire(classes=["any"]), {}),
    (pool.CostEmbeddingAL(classes=["any"]), {}),
    (pool.UncertaintySampling(), {"clf": LogisticRegression()}),
    (pool.ProbabilisticAL(), PARZEN),
    (pool.EpistemicUncertaintySampling(), PARZEN),
    (pool.MonteCarloEER(), PARZEN),
    (pool.ValueOfInformationEER(), PARZEN),
    (pool.Badge(), PARZEN),
    (pool.ContrastiveAL(), PARZEN),
    (pool.DropQuery(), PARZEN),
    (pool.Falcun(), PARZEN),
    (pool.FourDs(), {"clf": MixtureModelClassifier()}),
    (pool.Clue(), {"estimator": ParzenWindowClassifier()}),
    (pool.DiscriminativeAL(), {"discriminator": ParzenWindowClassifier()}),
    (pool.QueryByCommittee(), COMMITTEE),
    (pool.BatchBALD(), COMMITTEE),
    (pool.GreedyBALD(), COMMITTEE),
    (pool.SubSamplingWrapper(pool.UncertaintySampling(), max_candidates=10), PARZEN),
]


@pytest.mark.parametrize(
    ("sampler", "arguments"), SAMPLERS, ids=[type(sampler).__name__ for sampler, _ in SAMPLERS]
)
def test_a_sampler_drives_a_learner_from_no_labels(sampler, arguments):
    learner = lw.Learner(X, strategy=ScikitActiveML(sampler, **arguments), pool=range(18))
    first = learner.ask().row
    learner.tell(first, NAMES[first])
    assert learner.ask().phase == "exploration"
    other = int(np.argmax(Y[first] != Y))
    learner.tell(other, NAMES[other])

    rows = [query.row for query in learner.ask_many(3)]
    assert len(set(rows) & set(range(18)) - {first, other}) == 3
    assert [query.row for query in learner.branch().ask_many(3)] == rows


def test_a_batch_is_the_samplers_own_whatever_was_asked_before():
    points, truth = lw.datasets.moons(120)
    sampler = pool.TypiClust(random_state=0, cluster_algo_dict={"random_state": 0})
    known = np.where(np.arange(120) < 4, truth, np.nan)
    learner = lw.Learner(points, strategy=ScikitActiveML(sampler), labels=known)
    batches = {b: sampler.query(points, known, batch_size=b).tolist() for b in (1, 3, 10)}
    assert batches[10][:3] != batches[3]
    for b in (1, 10, 3, 1):
        assert [query.row for query in learner.ask_many(b)] == batches[b]


COSTS = np.array([[0, 1, 5], [1, 0, 1], [2, 1, 0]])


@pytest.mark.parametrize(
    ("sampler", "clf"),
    [
        (pool.UncertaintySampling(cost_matrix=COSTS), LogisticRegression()),
        (pool.Badge(), ParzenWindowClassifier(classes=list("abc"), cost_matrix=COSTS)),
        (pool.MonteCarloEER(cost_matrix=COSTS), ParzenWindowClassifier()),
    ],
)
def test_a_cost_matrix_works_before_its_classes_are_met(sampler, clf):
    strategy = ScikitActiveML(sampler, clf=clf)
    learner = lw.Learner(X, strategy=strategy)
    for label in "abca":
        learner.tell(learner.ask().row, label)
    assert learner.hypothesis.shape == (24, 3)
    with pytest.raises(ValueError, match="3 × 3, but there are 4 classes"):
        lw.Learner(X, strategy=strategy, classes=list("abcd")).ask()


def test_a_cost_matrix_must_be_square():
    with pytest.raises(ValueError, match=r"shapes given are \(2, 3\)"):
        ScikitActiveML(pool.UncertaintySampling(cost_matrix=COSTS[:2]), **PARZEN)


def test_a_committee_that_votes_needs_no_probabilities():
    strategy = ScikitActiveML(pool.QueryByCommittee("vote_entropy"), ensemble=[SVC(), SVC(C=9)])
    assert lw.Learner(X, strategy=strategy, labels=[*Y[:8], *[None] * 16]).ask().row >= 8


def test_the_query_and_the_map_are_the_classifiers_own():
    strategy = ScikitActiveML(pool.UncertaintySampling(), clf=LogisticRegression())
    learner = lw.Learner(sparse.csr_array(X), strategy=strategy, labels=[*Y[:8], *[None] * 16])
    chances = LogisticRegression().fit(X[:8], Y[:8]).predict_proba(X)
    assert learner.hypothesis == pytest.approx(2 * chances - 1)
    least_sure = 8 + np.argsort(chances[8:].max(axis=1))
    assert [query.row for query in learner.ask_many(99)] == least_sure.tolist()
    assert "UncertaintySampling" in repr(learner)


@pytest.mark.parametrize(
    ("sampler", "arguments", "message"),
    [
        (pool.CoreSet, {}, "an instance"),
        (pool.UncertaintySampling(), {}, "'clf'"),
        (pool.CoreSet(), {"batch_size": 3}, "Leave it out"),
        (pool.UncertaintySampling(), {"clf": SVC()}, r"predict_proba, and SVC\(\) has none"),
        (pool.UncertaintySampling(), {"clf": SklearnClassifier(SVC())}, "predict_proba"),
        (pool.QueryByCommittee(), {"ensemble": [GaussianNB(), SVC()]}, "ensemble= must"),
    ],
)
def test_bad_arguments_are_explained(sampler, arguments, message):
    with pytest.raises(TypeError, match=message):
        ScikitActiveML(sampler, **arguments)


def test_importing_the_package_loads_no_adapter():
    slow = "{'laal_widgets.adapters', 'skactiveml', 'sklearn'}"
    code = f"import sys, laal_widgets; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
