import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

import laal_widgets as lw
from laal_widgets.adapters import AMSClassifier, LAALClassifier

X, Y = lw.datasets.moons(200)
FEW = np.where(np.arange(200) < 12, Y, -1)


@pytest.mark.filterwarnings("ignore:y holds only")
@pytest.mark.parametrize("kind", [LAALClassifier, AMSClassifier])
def test_scikit_learn_checks_pass(kind):
    results = check_estimator(kind(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 45


@pytest.mark.parametrize(
    ("estimator", "strategy"),
    [(LAALClassifier(k=7, t=3), lw.LAAL(k=7, t=3)), (AMSClassifier(sigma=0.1), lw.AMS("loo", 0.1))],
)
def test_the_transduction_is_the_learners(estimator, strategy):
    known = [None if label < 0 else label for label in FEW]
    predicted = lw.Learner(X, strategy=strategy, labels=known).predict()
    estimator.fit(X, FEW)
    assert estimator.reached_.tolist() == [label is not None for label in predicted]
    assert (estimator.transduction_ == predicted)[estimator.reached_].all()
    assert (estimator.predict(X) == estimator.transduction_).all()


@pytest.mark.parametrize("kind", [LAALClassifier, AMSClassifier])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_new_rows_are_predicted_from_few_text_labels(kind, form):
    names = np.array(["upper", "lower", -1], dtype=object)
    new, truth = lw.datasets.moons(200, seed=1)
    assert kind().fit(form(X), list(names[FEW])).score(form(new), names[truth]) > 0.95


def test_an_unreached_cluster_takes_after_its_nearest_rows_and_not_the_first_class():
    line = np.concatenate([np.arange(5), 100 + np.arange(5), 130 + np.arange(5)])[:, None]
    labels = np.full(15, -1)
    labels[[0, 5]] = 0, 1
    model = LAALClassifier(k=3).fit(line, labels)
    assert not model.reached_[10:].any()
    assert model.transduction_[10:].tolist() == [1] * 5


def test_labels_that_could_mislead_are_called_out():
    with pytest.raises(ValueError, match="at least one row"):
        LAALClassifier().fit(X, np.full(200, -1))
    with pytest.warns(UserWarning, match="two classes"):
        assert LAALClassifier().fit(X, 2 * Y - 1).classes_.tolist() == [-1, 1]
