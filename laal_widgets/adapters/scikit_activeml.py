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


class ScikitActiveML:
    """Let `sampler` choose the rows. `arguments` go to its `query`, such as `clf=` or `ensemble=`.

    The map shows `clf`'s probabilities if there is one, and LAAL's classifier if not. A plain
    scikit-learn classifier is wrapped for you. Everything is cloned for each query, with `classes`
    and `missing_label` set, and with a seed from the learner's wherever `random_state` is None.
    """

    method = ""  # shown in the strategy's title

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
        self.sampler, self.arguments, self.method = sampler, arguments, type(sampler).__name__

    def classify(self, problem: Problem) -> Belief:
        if "clf" not in self.arguments:
            return LAAL().classify(problem)
        if not len(problem.rows):
            return Belief.from_mass(np.zeros((problem.space.n, problem.n_classes)))
        features, model = _dense(problem), _prepared(self.arguments["clf"], problem, wrap=True)
        with _quiet_while_cold(problem):
            shares = model.fit(features, _targets(problem)).predict_proba(features)
        return Belief.from_mass(np.asarray(shares[:, : problem.n_classes], dtype=float))

    def rank(self, problem: Problem, belief: Belief) -> Iterator[Query]:
        """One row, then ever larger batches, since the learner doesn't say how many it wants."""
        candidates = np.flatnonzero(problem.candidates)
        given: set[int] = set()
        size = 0
        while size < len(candidates):
            size = min(8 * size or 1, len(candidates))
            arguments = {
                name: _prepared(value, problem, wrap=name in ("clf", "discriminator", "ensemble"))
                for name, value in self.arguments.items()
            }
            with _quiet_while_cold(problem):
                rows = _prepared(self.sampler, problem).query(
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


def _prepared(value: Any, problem: Problem, wrap: bool = False) -> Any:
    """A fresh copy of an estimator, or of a list of them, that speaks our class numbers."""
    from skactiveml.base import SkactivemlClassifier
    from skactiveml.classifier import SklearnClassifier

    if isinstance(value, list | tuple):
        return [_prepared(member, problem, wrap) for member in value]
    if not isinstance(value, BaseEstimator):
        return value
    value = clone(value)
    if wrap and is_classifier(value) and not isinstance(value, SkactivemlClassifier):
        value = SklearnClassifier(value)
    # A second class, even an unseen one, gives the sampler something to be unsure of.
    fixed = {"classes": list(range(max(problem.n_classes, 2))), "missing_label": np.nan}
    changes: dict[str, Any] = {}
    for path, setting in value.get_params().items():
        name = path.rpartition("__")[2]
        if name in fixed:
            changes[path] = fixed[name]
        elif name == "random_state" and setting is None:
            changes[path] = int(problem.rng().integers(2**31 - 1))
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
