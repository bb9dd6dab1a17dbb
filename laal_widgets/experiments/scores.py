"""How a run's predictions are scored against the truth."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.tally import UNREACHED
from laal_widgets.log.labels import Label

Score: TypeAlias = Literal["accuracy", "balanced", "f1"] | Callable[[Any, Any], float]
TITLES = {"accuracy": "accuracy", "balanced": "balanced accuracy", "f1": "macro F1"}


def check_score(score: object) -> None:
    if not callable(score) and not (isinstance(score, str) and score in TITLES):
        raise ValueError(
            f"score must be one of {', '.join(map(repr, TITLES))}, or a function of "
            f"(truth, predicted), not {score!r}."
        )


def title_of_score(score: Score) -> str:
    name = TITLES[score] if isinstance(score, str) else getattr(score, "__name__", "<lambda>")
    return "score" if name == "<lambda>" else name


class Marking(NamedTuple):
    """The scored rows' classes, as places among `labels`."""

    labels: list[Label]
    """The learner's classes, and then any others of the truth."""
    truth: Ints
    predicted: Ints
    guess: Floats
    """The chance of each class for an unreached row. It is all zero if those count as wrong."""

    @classmethod
    def of(cls, snapshot: Snapshot, scored: Bools, guessing: bool) -> "Marking":
        state, column, predicted = snapshot.state, snapshot.task.truth, snapshot.predicted
        assert column is not None
        labels, places = list(state.classes), []
        for value in column.values:
            number = state.number(value)
            places.append(len(labels) if number is None else number)
            labels += [value] if number is None else []
        guess = np.zeros(len(labels))
        if guessing:  # in proportion to the present predictions
            guess += np.bincount(predicted[predicted != UNREACHED], minlength=len(labels))
            guess[: len(state.classes)] += not guess.any()
            guess /= guess.sum()
        return cls(labels, np.array(places)[column.codes[scored]], predicted[scored], guess)

    def score(self, score: Score) -> float:
        if not len(self.truth):
            return np.nan
        if callable(score):
            return self._by_function(score)
        reached = self.predicted != UNREACHED
        true, unreached = self._counts(self.truth), self._counts(self.truth[~reached])
        hits = self._counts(self.truth[self.predicted == self.truth]) + self.guess * unreached
        if score == "accuracy":
            return float(hits.sum() / len(self.truth))
        if score == "balanced":
            return float(np.mean(hits[true > 0] / true[true > 0]))
        both = true + self._counts(self.predicted[reached]) + self.guess * unreached.sum()
        return float(np.mean(2 * hits[both > 0] / both[both > 0]))

    def _counts(self, classes: Ints) -> Ints:
        return np.bincount(classes, minlength=len(self.labels))

    def _by_function(self, function: Callable[[Any, Any], float]) -> float:
        """Metrics take no gaps, so an unreached row gets a guess or the commonest wrong class."""
        if self.guess.any():
            filled = np.random.default_rng(0).choice(len(self.guess), len(self.truth), p=self.guess)
        else:
            commonest = np.argsort(-self._counts(self.truth), kind="stable")[:2]
            filled = np.where(self.truth == commonest[0], commonest[-1], commonest[0])
        labels = pd.Series(self.labels).to_numpy()
        predicted = np.where(self.predicted == UNREACHED, filled, self.predicted)
        result = function(labels[self.truth], labels[predicted])
        if not isinstance(result, Real | np.bool_):
            raise TypeError(f"score= must return one number, not {type(result).__name__}.")
        return float(result)
