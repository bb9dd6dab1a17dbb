"""The part of `Learner` that colleagues use."""

import unicodedata
import warnings
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

import pandas as pd

from laal_widgets.data.names import loose
from laal_widgets.learner import opening
from laal_widgets.learner.database import StoreError
from laal_widgets.learner.events import Event
from laal_widgets.learner.journal import Journal
from laal_widgets.learner.labels import plain_label
from laal_widgets.learner.run import Run
from laal_widgets.learner.task import Task
from laal_widgets.learner.team import disputes, merging
from laal_widgets.learner.team.agreement import Agreement, agreement

LONGEST_NAME = 60
LONGEST_DEFINITION = 2_000
OUTDATED = (
    "This job has since been opened elsewhere with added or changed rows. Run the cell again to "
    "get them. Your answers are kept, but no proof begins here until you do."
)


def checked_name(annotator: Any) -> str:
    if annotator is None:
        return ""
    if not isinstance(annotator, str):
        raise TypeError(f"annotator= takes a person's name, as text, not {annotator!r}.")
    name = " ".join(unicodedata.normalize("NFC", annotator).split())
    if not 0 < len(name) <= LONGEST_NAME or {*map(unicodedata.category, name)} & {"Cc", "Cs"}:
        raise ValueError(
            f"annotator= takes a name of 1 to {LONGEST_NAME} printable characters, "
            f"not {annotator!r}."
        )
    return name


def checked_overlap(overlap: Any) -> float:
    if isinstance(overlap, bool) or not isinstance(overlap, Real):
        raise TypeError(f"overlap= takes a share from 0 to 1, not {overlap!r}.")
    if not 0 <= float(overlap) <= 1:
        raise ValueError(f"overlap= takes a share from 0 to 1, such as 0.1, not {overlap}.")
    return float(overlap)


def joined(task: Task, journal: Journal, annotator: str, overlap: float) -> Task:
    """The task as this person's. Colleagues learn of them now, and leave them a share."""
    if not annotator:
        return task
    known = next((name for name in journal.state.team if loose(name) == loose(annotator)), None)
    journal.annotator = known or annotator
    if not known:
        journal.record(Event("join"))
    return replace(task, annotator=journal.annotator, overlap=overlap)


def take_in_others(run: Run) -> None:
    """Read what other kernels have written. A lost store must not keep anyone from the results."""
    with suppress(StoreError):
        if run.journal.has_news():
            with run.changing():
                run.journal.catch_up()


def outdated_notice(run: Run) -> str | None:
    """Only colleagues and proofs need every kernel to have the same rows."""
    return OUTDATED if run.is_outdated and (run.task.annotator or run.journal.proofs) else None


class Teamwork:
    _run: Run

    @property
    def _current(self) -> Run:
        """The run. Under a name, it has first taken in what colleagues have written."""
        if self._run.task.annotator:
            take_in_others(self._run)
        return self._run

    def conflicts(self) -> pd.DataFrame:
        """The rows that people answered differently: `row`, `labels`, `annotators` and `item`.

        None of those answers counts until `tell(row, label)` settles the conflict.
        """
        run = self._run
        take_in_others(run)
        with run.lock:
            moment, run.listed = run.moment(), len(run.journal.events)
        return disputes.table(moment)

    @property
    def agreement(self) -> Agreement | None:
        """Cohen's κ, a float that also has `rows`, `observed` and `confused`.

        None until two people have answered the same rows, with more than one class among them.
        """
        take_in_others(self._run)
        return agreement(self._run.moment().state)

    def describe_class(self, label: Any, text: str | None = None) -> str:
        """Give a class the definition that its button shows, and return it. None only reads it."""
        run, label = self._current, plain_label(label)
        if not isinstance(text, str | None):
            raise TypeError(f"A class's definition is some text, not {text!r}.")
        if text and len(text) > LONGEST_DEFINITION:
            raise ValueError(f"A definition has at most {LONGEST_DEFINITION:,} characters.")
        with run.changing():
            state, number = run.state, run.state.number(label)
            if number is None and (text is None or run.task.closed_classes):
                raise opening.unknown_class(label, state.classes)
            known = None if number is None else state.definitions.get(state.colours[number], "")
            text = (known or "") if text is None else text.strip()
            if text != known:
                run.journal.record(Event("describe", classes=(label,), text=text))
            return text

    def merge(self, store: str | PathLike[str]) -> int:
        """Take in a colleague's copy of the store, and return how many answers were new.

        Their file is only read. Where their answer differs from one here, that is a conflict.
        """
        outcome = merging.merge(self._run, store)
        if outcome.left:
            warnings.warn(str(outcome), stacklevel=2)
        return outcome.answers
