"""The peers, each at one setting for all data sets."""

from functools import partial
from typing import Any

import graphlearning as gl
import numpy as np
from scipy import sparse
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import ProbCover, TypiClust, UncertaintySampling
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from benchmarks.labels.protocol import Entrant
from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Floats, Ints

NEIGHBOURS = 20
EIGENVECTORS = 50
# ProbCover's own radii are 0.2 apart, which is coarse for rows of unit length.
RADII = np.arange(0.2, 1.5, 0.05)

_points: dict[str, Floats] = {}
_graphs: dict[str, Any] = {}


def _dense(data: DataSet) -> Floats:
    """Sparse rows in a basis of their own span, which keeps every distance and product."""
    features = data.features
    if not sparse.issparse(features):
        return np.asarray(features)
    if features.shape[1] <= features.shape[0]:
        return np.asarray(features.toarray())
    if data.name not in _points:
        values, vectors = np.linalg.eigh((features @ features.T).toarray())
        _points[data.name] = vectors * np.sqrt(np.maximum(values, 0))
    return _points[data.name]


def _graph(data: DataSet) -> Any:
    if data.name not in _graphs:
        # GraphLearning divides by the distance to the last neighbour, which copies make zero.
        points = _dense(data)
        points = points + np.random.default_rng(0).normal(0, 1e-4 * points.std(), points.shape)
        distances, indices = NearestNeighbors().fit(points).kneighbors(points, NEIGHBOURS + 1)
        weights = gl.weightmatrix.knn(None, NEIGHBOURS, knn_data=(indices, distances))
        _graphs[data.name] = gl.graph(weights)
    return _graphs[data.name]


class GraphLearner:
    def __init__(self, method: str, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        graph, queries = _graph(data), gl.active_learning
        model, rule = gl.ssl.laplace(graph), queries.unc_sampling
        options: dict[str, Any] = {}
        if method == "PWLL":
            model = gl.ssl.laplace(graph, reweighting="poisson", tau=0.001)
            options = {"unc_method": "unc_2norm"}
        elif method == "MC-VOpt":
            values, vectors = graph.eigen_decomp(normalization="normalized", k=EIGENVECTORS)
            rule = queries.model_change_var_opt
            options = {"C": np.diag(1 / (np.abs(values) + 1e-11)), "V": vectors}
        self.learner = queries.active_learner(model, rule, rows, labels, **options)

    def ask(self, count: int) -> Ints:
        return np.asarray(self.learner.select_queries(count))

    def tell(self, rows: Ints, labels: Ints) -> None:
        self.learner.update(rows, labels)

    def predict(self) -> Ints:
        return np.asarray(self.learner.u.argmax(axis=1))


class Logistic:
    """Logistic regression under one of scikit-activeml's query rules."""

    def __init__(self, rule: str, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        self.points = self.inputs = _dense(data)
        if data.embedded:  # at unit length, the default penalty would leave it far too weak
            self.inputs = (self.points - self.points.mean(axis=0)) / self.points.std()
        self.known = np.full(len(self.points), np.nan)
        self.model = SklearnClassifier(
            LogisticRegression(max_iter=1000), classes=np.unique(labels), random_state=seed
        )
        if rule == "margin":
            margin = UncertaintySampling(method="margin_sampling", random_state=seed)
            self.query = partial(margin.query, self.inputs, clf=self.model, fit_clf=False)
        elif rule == "TypiClust":
            self.query = partial(TypiClust(random_state=seed).query, self.points)
        else:
            self.query = partial(ProbCover(deltas=RADII, random_state=seed).query, self.points)
        self.tell(rows, labels)

    def ask(self, count: int) -> Ints:
        return np.asarray(self.query(self.known, batch_size=count))

    def tell(self, rows: Ints, labels: Ints) -> None:
        self.known[rows] = labels
        self.model.fit(self.inputs, self.known)

    def predict(self) -> Ints:
        return np.asarray(self.model.predict(self.inputs), dtype=int)


class SmallestMargin:
    """Asks the rows whose two best classes score most alike."""

    def __init__(self, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        self.features, self.seed = data.features, seed
        self.rows, self.labels = rows[:0], labels[:0]
        self.tell(rows, labels)

    def fitted_scores(self) -> Floats:
        raise NotImplementedError

    def ask(self, count: int) -> Ints:
        best = np.sort(self.scores, axis=1)
        margins = best[:, -1] - best[:, -2]
        margins[self.rows] = np.inf
        # A forest's margins often tie, and files are often sorted by class.
        ties = np.random.default_rng([self.seed, len(self.rows)]).random(len(margins))
        return np.lexsort((ties, margins))[:count]

    def tell(self, rows: Ints, labels: Ints) -> None:
        self.rows, self.labels = np.r_[self.rows, rows], np.r_[self.labels, labels]
        self.scores = self.fitted_scores()

    def predict(self) -> Ints:
        return np.asarray(self.scores.argmax(axis=1))


class Svm(SmallestMargin):
    """An RBF machine with C = 10 and γ = 1 / total variance, on a precomputed kernel."""

    def __init__(self, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        self.kernel = rbf_kernel(data.features, gamma=1 / _dense(data).var(axis=0).sum())
        super().__init__(data, rows, labels, seed)

    def fitted_scores(self) -> Floats:
        columns = self.kernel[self.rows].T
        model = SVC(C=10, kernel="precomputed").fit(columns[self.rows], self.labels)
        scores = model.decision_function(columns)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else np.asarray(scores)


class Forest(SmallestMargin):
    """scikit-learn's random forest of 100 trees."""

    def fitted_scores(self) -> Floats:
        model = RandomForestClassifier(random_state=self.seed)
        model.fit(self.features[self.rows], self.labels)
        return np.asarray(model.predict_proba(self.features))


PEERS: dict[str, Entrant] = {
    "Laplace": partial(GraphLearner, "Laplace"),
    "PWLL": partial(GraphLearner, "PWLL"),
    "MC-VOpt": partial(GraphLearner, "MC-VOpt"),
    "Forest": Forest,
    "Logistic": partial(Logistic, "margin"),
    "SVM": Svm,
    "TypiClust": partial(Logistic, "TypiClust"),
    "ProbCover": partial(Logistic, "ProbCover"),
}
