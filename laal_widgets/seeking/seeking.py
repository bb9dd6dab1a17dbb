"""What `seek=` adds to a learner, and the hook by which it reaches the core."""

from collections.abc import Iterator
from typing import Any

from laal_widgets.data.names import loose
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.labels import Label, as_spelt_in, is_missing, key, plain_label
from laal_widgets.log.state import State
from laal_widgets.seeking import ranking
from laal_widgets.strategies.protocol import Belief, Problem, Query


class LikeliestFirst(Feature):
    def reordered(
        self, state: State, queries: Iterator[Query], problem: Problem, belief: Belief
    ) -> Iterator[Query]:
        return queries if state.sought is None else ranking.queries(state, problem, belief, queries)


class Seeking(CoreLearner):
    @property
    def seek(self) -> Label | None:
        """The class to find. Assign another, or None to label all rows again."""
        return sought_name(self._current.state)

    @seek.setter
    def seek(self, label: Any) -> None:
        if label is not None:
            seek(self._engine.journal, checked_class(label))
        elif self.seek is not None:
            self._engine.journal.record(Event("seek"))


def sought_name(state: State) -> Label | None:
    return None if state.sought is None else state.classes[state.sought]


def checked_class(label: Any) -> Label:
    if isinstance(label, list | tuple | set | dict):
        raise TypeError(f"seek= takes one class, not {label!r}. To find several, merge them.")
    if is_missing(label):
        raise ValueError(f'seek= takes the name of a class, such as "fraud", not {label!r}.')
    return plain_label(label)


def seek_on_opening(journal: Journal, label: Label | None) -> str:
    """A notice, if that gives the store's target another meaning."""
    before = journal.state
    if label is not None:
        seek(journal, label)
    if not before.log.proofs or journal.state.sought == before.sought:
        return ""
    return f"A target is now the share of {sought_name(journal.state)!r} that must be found."


def seek(journal: Journal, label: Label) -> None:
    """A name that is new adds a class, unless it looks like a slip or all classes are known."""
    state = journal.state
    label = as_spelt_in(state.classes, label)
    if state.number(label) is None:
        label = state.table.current_name(label)  # the cell may be run again after a renaming
    if state.number(label) is None:
        alike = [name for name in state.classes if loose(name) == loose(label) or name == label]
        if alike or state.task.closed_classes or state.task.truth is not None:
            advice = f"Did you mean {alike[0]!r}?" if alike else "Name one of them."
            raise ValueError(f"seek={label!r} is not one of the classes {state.classes}. {advice}")
    if state.sought is None or key(state.classes[state.sought]) != key(label):
        journal.record(Event("seek", classes=(label,)))
