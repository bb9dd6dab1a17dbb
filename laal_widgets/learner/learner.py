"""What every learner can do. api.py adds the features, and the constructor."""

import copy
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats, Matrix, Sparse, read_only
from laal_widgets.checks import require_count
from laal_widgets.data.read.source import Reading
from laal_widgets.learner import given, tables
from laal_widgets.learner.engine import Engine
from laal_widgets.log import aside
from laal_widgets.log.events import Event
from laal_widgets.log.labels import LONGEST_DEFINITION, Label, plain_label
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Belief, Query, Strategy
from laal_widgets.strategies.registry import StrategyLike, resolve, title_of

notices_are_shown: ContextVar[bool] = ContextVar("notices_are_shown", default=False)
"""Set while a view is at work. It shows the notices itself, so they aren't warned of too."""


class DataChangedWarning(UserWarning):
    """The data is not as the store last saw it, or a change has cost the job its certificate."""

    def __init__(self, message: str = "") -> None:  # without it, `inspect.signature` raises
        super().__init__(message)


class CoreLearner:
    """It checks a program's arguments, and passes them on to its engine."""

    _engine: Engine
    _notices: tuple[str, ...] = ()

    @property
    def _current(self) -> Engine:
        """The engine. Under a name, it has first taken in what colleagues have written."""
        if self._engine.task.annotator:
            self._engine.journal.newest()
        return self._engine

    def ask(self) -> Query | None:
        """The row to label next: the same until something changes, None when none is left."""
        return next(iter(self.ask_many(1)), None)

    def ask_many(self, b: int) -> list[Query]:
        """Up to `b` rows to label at once. With a built-in strategy, `ask()`'s is first."""
        require_count("b", b, least=0)
        engine = self._current
        self._warn_of_news()
        return self._queries(engine, b) if b else []

    def tell(self, row: int, label: Any) -> None:
        """Answer any row, or correct it. With a store, this returns once the answer is on disk.

        It doesn't classify: the next call that needs the result does.
        """
        self.tell_many({row: label})

    def tell_many(self, answers: Mapping[int, Any], *, bulk: bool = False) -> None:
        """Answer several rows, given as `{row: label}`, as one step that `undo` takes back.

        Set `bulk` if nobody read the rows one by one. Such labels teach the model, but any answer
        overrules them, and a proof checks them like inferred ones.
        """
        self._tell(answers, Event("answer", bulk=bool(bulk)))

    def skip(self, row: int) -> None:
        """Don't ask this row again. It still gets an inferred label, and can still be told."""
        self._engine.journal.record(Event("skip", (self._checked_row(row),)))

    def retract(self, row: int) -> None:
        """Take back a row's answer, however old. Under a name, only one's own."""
        engine, row = self._current, self._checked_row(row)
        engine.take_step(retraction(engine.state, row))
        self._warn_of_news()

    def undo(self) -> bool:
        """Take back one's last action of any kind. False if there is none."""
        return self._engine.journal.undo()

    def redo(self) -> bool:
        """Repeat the last undone action, unless another has come since. False if there is none."""
        return self._engine.journal.redo()

    def add_class(self, label: Any) -> None:
        """Add a class, also where the classes were declared."""
        if self._engine.state.number(label := plain_label(label)) is None:
            self._engine.journal.record(Event("add_class", classes=(label,)))

    def rename_class(self, old: Any, new: Any) -> None:
        """Rename a class. If `new` is a class already, the two merge."""
        names = plain_label(old), plain_label(new)
        _class_number(self._engine.state, names[0])
        self._engine.take_step(Event("rename", classes=names))
        self._warn_of_news()

    def remove_class(self, label: Any) -> None:
        """Remove a class that has no answers."""

        def checked(removal: Event, state: State) -> Event:
            number = _class_number(state, removal.classes[0])
            if number == state.sought:
                raise ValueError(f"The class {removal.classes[0]!r} is the one that is sought.")
            if used := sum(answer.number == number for answer in state.standing_answers()):
                raise ValueError(
                    f"The class {removal.classes[0]!r} has answers ({used:,}). Retract them, or "
                    "merge it into another class."
                )
            return removal

        self._engine.journal.record(Event("remove_class", classes=(plain_label(label),)), checked)

    def describe_class(self, label: Any, text: str | None = None) -> str:
        """Give a class the definition that its button shows, and return it. None only reads it."""
        state, label = self._current.state, plain_label(label)
        if not isinstance(text, str | None):
            raise TypeError(f"A class's definition is some text, not {text!r}.")
        if text and len(text) > LONGEST_DEFINITION:
            raise ValueError(f"A definition has at most {LONGEST_DEFINITION:,} characters.")
        is_new = state.number(label) is None and text is not None and not state.task.closed_classes
        known = None if is_new else state.table.definitions[_class_number(state, label)]
        text = (known or "") if text is None else text.strip()
        if text != known:
            self._engine.journal.record(Event("describe", classes=(label,), text=text))
        return text

    @property
    def strategy(self) -> Strategy:
        """Assign a name, a function or an object to switch strategy and keep the answers."""
        return self._engine.strategy

    @strategy.setter
    def strategy(self, strategy: StrategyLike) -> None:
        self._engine.use(resolve(strategy))

    @property
    def classes(self) -> list[Label]:
        """The labels, in the order of `hypothesis`'s columns."""
        return list(self._current.state.classes)

    @property
    def hypothesis(self) -> Floats:
        """(n, classes) one-against-all scores, all zero where no label reaches."""
        snapshot = self._current.snapshot()
        return np.array(snapshot.belief.scores[:, : len(snapshot.state.classes)], dtype=float)

    @property
    def belief(self) -> Belief:
        """The classifier's present output. It is read-only, and later answers leave it alone."""
        return self._current.snapshot().belief

    @property
    def features(self) -> Matrix:
        """The matrix that strategies see, a row for each row of the data. Read-only."""
        return read_only(self._engine.task.space.features)

    @property
    def graph(self) -> Sparse:
        """The sparse weight matrix W that labels spread along. Read-only."""
        return read_only(self._engine.snapshot().graph)

    @property
    def history(self) -> pd.DataFrame:
        """The answers in force: `row`, `label`, `phase`, `step`, and the traces after each."""
        engine = self._current
        try:
            engine.note_all()
            snapshot = engine.snapshot()
            state, present = snapshot.state, snapshot.measures
        except Exception as error:  # the answers must stay within reach of a broken strategy
            warnings.warn(f"Some phases and traces are missing: {error!r}", stacklevel=2)
            state, present = engine.state, {}
        return tables.history(state, engine.notes(state), present)

    @property
    def columns(self) -> pd.DataFrame:
        """What was done to each column of the table. Override it with `columns=`."""
        return self._engine.task.dataset.report.copy()

    @property
    def reading(self) -> Reading:
        """What was read: `rows`, `columns`, `header` and `left_out`. `str()` makes a sentence."""
        return copy.deepcopy(self._engine.task.dataset.reading)

    @property
    def reliance(self) -> "pd.Series[float]":
        """How much "auto" relies on each column or word: shares that sum to 1, largest first.

        It is empty until it has learned from answers of two classes.
        """
        offered = self._engine.snapshot().offers.reliance
        if offered is None:
            raise ValueError(
                f"{title_of(self.strategy)} doesn't weigh the columns or words of this data. Use "
                'strategy="auto", on a table or on texts without embed=.'
            )
        return offered().copy()

    def set_aside(self) -> pd.DataFrame:
        """The answers whose rows are gone, or can't be told for sure since the data changed.

        Indexed by the number that `attach` takes. `item`, `old_row` and `time` say what was
        answered, and `candidates` lists today's likeliest rows.
        """
        return aside.table(self._engine.state, self._engine.journal.store)

    def attach(self, answer: int, row: int) -> None:
        """Give a row one of the answers in `set_aside()`. `undo` takes it back."""
        require_count("answer", answer, least=0)
        rows, lost = (self._checked_row(row),), aside.number_of(int(answer))

        def with_its_label(event: Event, state: State) -> Event:
            if lost not in state.aside:
                raise ValueError(f"No answer {answer} is set aside: see the index of set_aside().")
            return replace(event, labels=(state.classes[state.aside[lost].number],))

        self._engine.take_step(Event("answer", rows, replaces=(lost,)), with_its_label)

    def mistakes(self) -> pd.DataFrame:
        """The answers that the others contradict, most doubtful first.

        A row leaves the list once `tell` has given it the same label again.
        """
        return tables.mistakes(self._current.snapshot())

    @property
    def store(self) -> Path | None:
        """The file that keeps the answers, or None while they are in memory only."""
        store = self._engine.journal.store
        return store.path if store else None

    def save(self, path: str | PathLike[str]) -> None:
        """Write everything so far to a new store, and keep all later answers there."""
        left_behind = 0 if self.store else len(self._engine.state.aside)
        self._engine.journal.move_to(path)
        if left_behind:
            warnings.warn(
                f"The answers that are set aside ({left_behind:,}) stay only in the store that "
                "this learner was branched from.",
                stacklevel=2,
            )

    def branch(self, step: int | None = None, *, strategy: StrategyLike | None = None) -> Self:
        """A separate learner in memory, as this one was after `step` steps (by default, now)."""
        engine, last = self._engine, self._engine.state.step
        step = last if step is None else step
        require_count("step", step, least=0)
        if step > last:
            raise ValueError(f"There is no step {step}: this learner has taken {last}.")
        method = engine.strategy_at(step) if strategy is None else resolve(strategy)
        return learner_of(engine.branch(step, method), type(self))

    def __repr__(self) -> str:
        state, n = self._engine.state, self._engine.task.space.n
        kept = f"saved in {self.store.name}" if self.store else "in memory only"
        return (
            f"<Learner: {title_of(self.strategy)}, {n:,} rows, {len(state.classes)} classes, "
            f"{len(state.answers):,} answers {kept}>"
        )

    def _tell(self, answers: Mapping[int, Any], kind: Event) -> None:
        if not isinstance(answers, Mapping):
            raise TypeError("tell_many takes a dict of answers, {row: label}.")
        rows = tuple(map(self._checked_row, answers))
        labels = tuple(map(plain_label, answers.values()))

        def checked(answer: Event, state: State) -> Event:
            for label in answer.labels if state.task.closed_classes else ():
                _class_number(state, label)
            return answer

        if rows:
            self._engine.take_step(replace(kind, rows=rows, labels=labels), checked)
            self._warn_of_news(stacklevel=4)

    def _queries(self, engine: Engine, count: int) -> list[Query]:
        return engine.ranked(count)

    def _warn_of_news(self, stacklevel: int = 3) -> None:
        known, self._notices = self._notices, tuple(self._engine.notices())
        for notice in self._notices:
            if notice not in known and not notices_are_shown.get():
                warnings.warn(notice, DataChangedWarning, stacklevel=stacklevel)

    def _checked_row(self, row: Any) -> int:
        return given.checked_row(row, self._engine.task.space.n)


SomeLearner = TypeVar("SomeLearner", bound=CoreLearner)


def engine_of(learner: CoreLearner) -> Engine:
    """For where a user hands a learner in. It is a function, to stay out of the public API."""
    return learner._engine


def learner_of(engine: Engine, kind: type[SomeLearner]) -> SomeLearner:
    learner = object.__new__(kind)
    learner._engine = engine
    return learner


def retraction(state: State, row: int) -> Event:
    """Of the person's own answer or, failing that, of those that have no name."""
    events, me = [*map(state.event_of, state.opinions(row))], state.task.annotator
    if not events and row in state.bulk:
        return Event("retract", (row,))
    if not events:
        raise ValueError(f"Row {row} has no answer to retract.")
    if not me or any(event.annotator == me for event in events):
        return Event("retract", (row,))
    if nameless := tuple(event.origin for event in events if not event.annotator):
        return Event("retract", (row,), overrules=nameless)
    raise ValueError(
        f"Row {row} was answered by {state.answerers(row)}, and you can take back only your own "
        "answer. Give yours, and settle the conflict."
    )


def _class_number(state: State, label: Label) -> int:
    if (number := state.number(label)) is None:
        raise ValueError(
            f"{label!r} is not one of the classes {state.classes}. Add it with add_class()."
        )
    return number
