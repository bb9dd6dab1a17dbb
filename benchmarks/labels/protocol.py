"""One run: an answer for each class, then one query at a time, scored after every answer."""

import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from benchmarks.labels.sets import DataSet
from laal_widgets.arrays import Floats, Ints

BUDGET = 100


class Contestant(Protocol):
    def ask(self) -> int: ...

    def tell(self, row: int, label: int) -> None: ...

    def predict(self) -> Ints:
        """A class number for each row, or −1 for no prediction."""


Entrant = Callable[[DataSet, Ints, Ints, int], Contestant]
"""Makes a contestant from the data, the first rows, their labels and a seed."""


def one_of_each_class(truth: Ints, seed: int) -> Ints:
    rng = np.random.default_rng(seed)
    return np.array([rng.choice(np.flatnonzero(truth == label)) for label in np.unique(truth)])


def accuracy(predicted: Ints, truth: Ints, rows: list[int], labels: list[int]) -> float:
    """Over all rows. An answered row has its answer, and a gap has the commonest answer."""
    predicted = np.where(predicted < 0, np.bincount(labels).argmax(), predicted)
    predicted[rows] = labels
    return float(np.mean(predicted == truth))


def learning_curve(entrant: Entrant, data: DataSet, seed: int, seconds: float = np.inf) -> Floats:
    """Accuracy at each number of answers. Empty if the run outlasts `seconds` of CPU."""
    deadline = time.process_time() + seconds
    first = one_of_each_class(data.truth, seed)
    contestant = entrant(data, first, data.truth[first], seed)
    rows, labels = first.tolist(), data.truth[first].tolist()
    curve = [accuracy(contestant.predict(), data.truth, rows, labels)]
    while len(rows) < min(BUDGET, len(data.truth)):
        if time.process_time() > deadline:
            return np.empty(0)
        rows.append(contestant.ask())
        labels.append(int(data.truth[rows[-1]]))
        contestant.tell(rows[-1], labels[-1])
        curve.append(accuracy(contestant.predict(), data.truth, rows, labels))
    return np.array(curve)
