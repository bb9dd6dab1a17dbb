"""One run: an answer for each class, then a batch of queries at a time, scored after each."""

import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Floats, Ints


class Pace(NamedTuple):
    batch: int
    budget: int


ONE_BY_ONE = Pace(batch=1, budget=100)
IN_TENS = Pace(batch=10, budget=300)


class Contestant(Protocol):
    def ask(self, count: int) -> Ints: ...

    def tell(self, rows: Ints, labels: Ints) -> None: ...

    def predict(self) -> Ints:
        """A class number for each row, or −1 for no prediction."""


Entrant = Callable[[DataSet, Ints, Ints, int], Contestant]
"""Makes a contestant from the data, the first rows, their labels and a seed."""


def one_of_each_class(truth: Ints, seed: int) -> Ints:
    rng = np.random.default_rng(seed)
    return np.array([rng.choice(np.flatnonzero(truth == label)) for label in np.unique(truth)])


def accuracy(predicted: Ints, truth: Ints, rows: Ints, labels: Ints) -> float:
    """Over all rows. An answered row has its answer, and a gap has the commonest answer."""
    predicted = np.where(predicted < 0, np.bincount(labels).argmax(), predicted)
    predicted[rows] = labels
    return float(np.mean(predicted == truth))


def learning_curve(
    entrant: Entrant, data: DataSet, seed: int, seconds: float = np.inf, pace: Pace = ONE_BY_ONE
) -> Floats:
    """Accuracy at the start and after each batch. Empty if the run outlasts `seconds` of CPU."""
    deadline = time.process_time() + seconds
    rows = one_of_each_class(data.truth, seed)
    contestant = entrant(data, rows, data.truth[rows], seed)
    curve = [accuracy(contestant.predict(), data.truth, rows, data.truth[rows])]
    while (left := min(pace.budget, len(data.truth)) - len(rows)) > 0:
        if time.process_time() > deadline:
            return np.empty(0)
        asked = contestant.ask(min(pace.batch, left))
        contestant.tell(asked, data.truth[asked])
        rows = np.concatenate([rows, asked])
        curve.append(accuracy(contestant.predict(), data.truth, rows, data.truth[rows]))
    return np.array(curve)
