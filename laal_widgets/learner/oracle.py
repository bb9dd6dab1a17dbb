"""A simulated person, who answers from the truth and may err."""

from dataclasses import dataclass

import numpy as np

from laal_widgets.learner.learner import CoreLearner, engine_of
from laal_widgets.log.labels import Label
from laal_widgets.log.state import State


@dataclass(frozen=True)
class Oracle:
    """Gives a share `noise` of the rows a wrong class: the same rows, whoever asks and when."""

    noise: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.noise <= 1:
            raise ValueError(f"noise is a share from 0 to 1, not {self.noise!r}.")

    def label(self, state: State, row: int) -> Label | None:
        """None where the truth has a gap, or a class that the learner doesn't allow."""
        task = state.task
        if task.truth is None:
            raise ValueError("A simulated oracle needs the true labels: pass truth=.")
        values, code = task.truth.values, int(task.truth.codes[row])
        if code < 0:
            return None
        if self.noise and len(values) > 1:
            rng = np.random.default_rng([task.seed, row, 1])
            if rng.random() < self.noise:
                code = (code + int(rng.integers(1, len(values)))) % len(values)
        label = state.table.current_name(values[code])
        return None if task.closed_classes and state.number(label) is None else label

    def answer(self, learner: CoreLearner, batch: int = 1) -> bool:
        """Answer the next `batch` queries as one step. False if nothing was left to ask."""
        queries, state = learner.ask_many(batch), engine_of(learner).state
        labels = {query.row: self.label(state, query.row) for query in queries}
        learner.tell_many({row: label for row, label in labels.items() if label is not None})
        for row, label in labels.items():
            if label is None:
                learner.skip(row)
        return bool(labels)
