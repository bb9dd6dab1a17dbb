"""A learner's answers at one point of its log, before any classifier has seen them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.learner.events import Event
from laal_widgets.learner.labels import Label
from laal_widgets.learner.state import State
from laal_widgets.learner.tally import NO_CLASS, NO_TRUTH
from laal_widgets.learner.task import Task
from laal_widgets.strategies.protocol import Strategy, Traces


@dataclass(frozen=True, eq=False)
class Moment:
    """Never changes, so any thread may read it."""

    task: Task
    state: State
    strategy: Strategy
    previous: Traces | None
    """The traces before the last step, or None while they are still to be computed."""
    proofs: tuple[Event, ...] = ()
    """The journal's. The past has none."""
    is_outdated: bool = False
    """Whether another kernel has gone on with other data, so that a proof here would void its."""

    def is_same(self, other: "Moment") -> bool:
        return self.state.digest == other.state.digest and self.strategy is other.strategy

    def after(self, row: int, label: Label, traces: Traces) -> "Moment":
        """The moment that this answer would bring."""
        state = self.state.copy()
        state.apply(Event("answer", (row,), (label,), annotator=self.task.annotator))
        return replace(self, state=state, previous=traces)

    @property
    def step(self) -> int:
        return len(self.state.steps)

    @cached_property
    def rows(self) -> Ints:
        """The answered rows, in the order of their answers."""
        return np.fromiter(self.state.answers, dtype=np.intp)

    @cached_property
    def labels(self) -> Ints:
        return np.fromiter((answer.number for answer in self.state.answers.values()), dtype=np.intp)

    def is_open(self, row: int) -> bool:
        state = self.state
        return bool(self.task.pool[row]) and not state.opinions(row) and row not in state.skipped

    def open_rows(self) -> Bools:
        """The rows of the pool that are neither answered nor skipped."""
        rows = self.task.pool.copy()
        rows[self.rows] = False
        rows[[*self.state.skipped, *self.state.shared]] = False
        return rows

    @cached_property
    def truth(self) -> Ints | None:
        """Each row's true class number, or `NO_TRUTH` or `NO_CLASS`."""
        column, state = self.task.truth, self.state
        if column is None:
            return None
        found = (state.number(state.current_name(value)) for value in column.values)
        numbers = (*(NO_CLASS if number is None else number for number in found), NO_TRUTH)
        by_row: Ints = self.task.space.memo(
            ("truth", id(column), numbers), lambda: np.array(numbers, dtype=np.int32)[column.codes]
        )
        return by_row
