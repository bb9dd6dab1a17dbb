"""The five peers, each at one setting for all data sets."""

from functools import partial
from typing import Any

import graphlearning as gl
import numpy as np
from scipy import sparse
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from benchmarks.labels.protocol import Entrant
from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Floats, Ints, Matrix

NEIGHBOURS = 20
EIGENVECTORS = 50

_graphs: dict[str, Any] = {}


def _dense(features: Matrix) -> Floats:
    """Sparse rows in a basis of their own span, which keeps every distance and product."""
    if not sparse.issparse(features):
        return np.asarray(features)
    if features.shape[1] <= features.shape[0]:
        return np.asarray(features.toarray())
    values, vectors = np.linalg.eigh((features @ features.T).toarray())
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))


def _graph(data: DataSet) -> Any:
    if data.name not in _graphs:
        # GraphLearning divides by the distance to the last neighbour, which copies make zero.
        points = _dense(data.features)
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

    def ask(self) -> int:
        return int(self.learner.select_queries()[0])

    def tell(self, row: int, label: int) -> None:
        self.learner.update(np.array([row]), np.array([label]))

    def predict(self) -> Ints:
        return np.asarray(self.learner.u.argmax(axis=1))


class LogisticMargin:
    def __init__(self, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        self.points = _dense(data.features)
        self.known = np.full(len(self.points), np.nan)
        self.known[rows] = labels
        self.rule = UncertaintySampling(method="margin_sampling", random_state=seed)
        self.model = SklearnClassifier(
            LogisticRegression(max_iter=1000), classes=np.unique(labels), random_state=seed
        ).fit(self.points, self.known)

    def ask(self) -> int:
        return int(self.rule.query(self.points, self.known, self.model, fit_clf=False)[0])

    def tell(self, row: int, label: int) -> None:
        self.known[row] = label
        self.model.fit(self.points, self.known)

    def predict(self) -> Ints:
        return np.asarray(self.model.predict(self.points), dtype=int)


class SvmMargin:
    """An RBF machine with C = 10 and γ = 1 / total variance, on a precomputed kernel."""

    def __init__(self, data: DataSet, rows: Ints, labels: Ints, seed: int) -> None:
        from sklearn.metrics.pairwise import rbf_kernel

        points = data.features.toarray() if sparse.issparse(data.features) else data.features
        self.kernel = rbf_kernel(data.features, gamma=1 / points.var(axis=0).sum())
        self.rows, self.labels = rows.tolist(), labels.tolist()
        self._fit()

    def _fit(self) -> None:
        columns = self.kernel[self.rows].T
        model = SVC(C=10, kernel="precomputed").fit(columns[self.rows], self.labels)
        scores = model.decision_function(columns)
        self.scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    def ask(self) -> int:
        best = np.sort(self.scores, axis=1)
        margins = best[:, -1] - best[:, -2]
        margins[self.rows] = np.inf
        return int(margins.argmin())

    def tell(self, row: int, label: int) -> None:
        self.rows.append(row)
        self.labels.append(label)
        self._fit()

    def predict(self) -> Ints:
        return np.asarray(self.scores.argmax(axis=1))


PEERS: dict[str, Entrant] = {
    "Laplace": partial(GraphLearner, "Laplace"),
    "PWLL": partial(GraphLearner, "PWLL"),
    "MC-VOpt": partial(GraphLearner, "MC-VOpt"),
    "Logistic": LogisticMargin,
    "SVM": SvmMargin,
}
