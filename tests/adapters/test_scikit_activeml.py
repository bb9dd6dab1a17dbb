import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from skactiveml import pool
from skactiveml.classifier import MixtureModelClassifier, ParzenWindowClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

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
    assert learner.branch().ask().row == rows[0]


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
    ],
)
def test_bad_arguments_are_explained(sampler, arguments, message):
    with pytest.raises(TypeError, match=message):
        ScikitActiveML(sampler, **arguments)


def test_importing_the_package_loads_no_adapter():
    slow = "{'laal_widgets.adapters', 'skactiveml', 'sklearn'}"
    code = f"import sys, laal_widgets; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
