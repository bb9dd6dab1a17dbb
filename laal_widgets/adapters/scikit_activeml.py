"""A scikit-activeml pool strategy behind our strategy protocol."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier

from laal_widgets.arrays import Floats
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Belief, Phase, Problem, Query

MOST_DENSE_CELLS = 200_000_000
SUPPLIED = ("X", "y", "candidates", "batch_size", "return_utilities")
CLASSIFIERS = ("clf", "discriminator", "ensemble")
# A committee's members need only vote for these.
VOTING = ("vote_entropy", "variation_ratios")


class ScikitActiveML:
    """Let `sampler` choose the rows. `arguments` go to its `query`, such as `clf=` or `ensemble=`.

    The map shows `clf`'s probabilities if there is one, and LAAL's classifier if not. A plain
    scikit-learn classifier is wrapped for you. Everything is cloned for each query, with `classes`
    and `missing_label` set, and with a seed from the learner's wherever `random_state` is None.
    """

    method = ""  # shown in the strategy's title
    depends_on_batch_size = True

    def __init__(self, sampler: Any, **arguments: Any) -> None:
        try:
            from skactiveml.base import SingleAnnotatorPoolQueryStrategy
        except ImportError as error:
            raise ImportError("This adapter needs: pip install scikit-activeml") from error

        if not isinstance(sampler, SingleAnnotatorPoolQueryStrategy):
            raise TypeError(
                "ScikitActiveML takes an instance of a strategy in skactiveml.pool, such as "
                f"UncertaintySampling(), not {sampler!r}."
            )
        if taken := [name for name in SUPPLIED if name in arguments]:
            raise TypeError(f"The learner supplies {taken[0]}= itself. Leave it out.")
        try:
            inspect.signature(sampler.query).bind(None, None, **arguments)
        except TypeError as error:
            raise TypeError(
                f"{type(sampler).__name__}.query: {error}. Its models are passed by keyword, as in "
                "ScikitActiveML(UncertaintySampling(), clf=LogisticRegression())."
            ) from error
        for name in CLASSIFIERS:
            if name != "ensemble" or getattr(sampler, "method", None) not in VOTING:
                _require_probabilities(name, arguments.get(name))
        self.sampler, self.arguments, self.method = sampler, arguments, type(sampler).__name__
        self._costed_classes = _costed_classes([sampler, *arguments.values()])

    def classify(self, problem: Problem) -> Belief:
        classes = self._classes(problem)
        if "clf" not in self.arguments:
            return LAAL().classify(problem)
        if not len(problem.rows):
            return Belief.from_mass(np.zeros((problem.space.n, problem.n_classes)))
        features, model = _dense(problem), _prepared(self.arguments["clf"], problem, classes, True)
        with _quiet_while_cold(problem):
            shares = model.fit(features, _targets(problem)).predict_proba(features)
        return Belief.from_mass(np.asarray(shares[:, : problem.n_classes], dtype=float))

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        """The sampler's own batch. Larger ones follow, should the learner pass over some rows."""
        candidates, classes = np.flatnonzero(problem.candidates), self._classes(problem)
        given: set[int] = set()
        size = 0
        while size < len(candidates):
            size = min(8 * size or problem.batch_size, len(candidates))
            arguments = {
                name: _prepared(value, problem, classes, wrap=name in CLASSIFIERS)
                for name, value in self.arguments.items()
            }
            with _quiet_while_cold(problem):
                rows = _prepared(self.sampler, problem, classes).query(
                    X=_dense(problem),
                    y=_targets(problem),
                    candidates=candidates,
                    batch_size=size,
                    **arguments,
                )
            for row in map(int, rows):
                if row not in given:
                    given.add(row)
                    refining = problem.known_classes > 1 and belief.reached[row]
                    phase: Phase = "refinement" if refining else "exploration"
                    yield Query(row, phase, f"scikit-activeml's {self.method} chose it.")

    def _classes(self, problem: Problem) -> int:
        """How many the sampler is told of. A second, even unseen, is something to be unsure of."""
        size = self._costed_classes
        if size and problem.n_classes > size:
            raise ValueError(
                f"The cost matrix is {size} × {size}, but there are {problem.n_classes} classes. "
                "Give it a row and a column for each, in the order of classes=."
            )
        return size or max(problem.n_classes, 2)


def _members(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _require_probabilities(name: str, value: Any) -> None:
    for model in _members(value):
        if not hasattr(model, "predict_proba"):
            raise TypeError(
                f"{name}= must be a classifier with predict_proba, and {model!r} has none. "
                "scikit-learn's CalibratedClassifierCV gives one to any classifier."
            )


def _costed_classes(values: list[Any]) -> int:
    """The side of the cost matrices in these estimators, or 0 if they have none."""
    shapes = {
        np.shape(setting)
        for value in values
        for model in _members(value)
        if isinstance(model, BaseEstimator)
        for path, setting in model.get_params().items()
        if path.rpartition("__")[2] == "cost_matrix" and setting is not None
    }
    side = max((max(shape, default=0) for shape in shapes), default=0)
    if shapes and (side < 2 or shapes != {(side, side)}):
        raise ValueError(
            "A cost matrix needs a row and a column for each of two or more classes, but the "
            f"shapes given are {', '.join(map(str, sorted(shapes)))}."
        )
    return side


def _prepared(value: Any, problem: Problem, classes: int, wrap: bool = False) -> Any:
    """A fresh copy of an estimator, or of a list of them, that speaks our class numbers."""
    from skactiveml.base import SkactivemlClassifier
    from skactiveml.classifier import SklearnClassifier

    if isinstance(value, list | tuple):
        return [_prepared(member, problem, classes, wrap) for member in value]
    if not isinstance(value, BaseEstimator):
        return value
    value = clone(value)
    if wrap and is_classifier(value) and not isinstance(value, SkactivemlClassifier):
        value = SklearnClassifier(value)
    fixed = {"classes": list(range(classes)), "missing_label": np.nan}
    changes: dict[str, Any] = {}
    settings, seed = value.get_params(), int(problem.rng().integers(2**31 - 1))
    for path, setting in settings.items():
        name = path.rpartition("__")[2]
        if name in fixed:
            changes[path] = fixed[name]
        elif name == "random_state" and setting is None:
            changes[path] = seed
        elif name == "cluster_algo_dict":  # some samplers leave their k-means unseeded
            algorithm = settings[path.removesuffix("_dict")]
            if "random_state" in inspect.signature(algorithm).parameters:
                changes[path] = {"random_state": seed, **(setting or {})}
    return value.set_params(**changes)


def _targets(problem: Problem) -> Floats:
    targets = np.full(problem.space.n, np.nan)
    targets[problem.rows] = problem.labels
    return targets


def _dense(problem: Problem) -> Floats:
    features = problem.space.features
    if not sparse.issparse(features):
        return np.asarray(features)
    if features.shape[0] * features.shape[1] > MOST_DENSE_CELLS:
        raise ValueError(
            f"scikit-activeml needs dense features, and {features.shape[0]:,} × "
            f"{features.shape[1]:,} is too many. Pass embeddings or an SVD as features=."
        )
    return problem.space.memo("dense features", lambda: np.asarray(features.toarray()))


@contextmanager
def _quiet_while_cold(problem: Problem) -> Iterator[None]:
    """Before two classes are known no model can be fitted, which is no news worth a warning."""
    if problem.known_classes > 1:
        yield
    else:
        with warnings.catch_warnings(action="ignore"):
            yield
