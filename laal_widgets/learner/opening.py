"""From a learner's arguments to its journal, new or resumed."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.learner import aside
from laal_widgets.learner.events import Event
from laal_widgets.learner.journal import Journal
from laal_widgets.learner.labels import Label, LabelColumn, declared_classes, in_order, key
from laal_widgets.learner.store import Store
from laal_widgets.learner.task import Task
from laal_widgets.strategies.protocol import Strategy


def unknown_class(label: Label, classes: Iterable[Label]) -> ValueError:
    return ValueError(
        f"{label!r} is not one of the classes {list(classes)}. Add it with add_class()."
    )


def start_event(classes: Any, known: LabelColumn | None, truth: LabelColumn | None) -> Event:
    """The classes and the labels that the learner is born with."""
    values = known.values if known else []
    if classes is None:
        names = tuple(in_order([*values, *(truth.values if truth else [])]))
    else:
        names = declared_classes(classes)
        values = [as_spelt_in(names, value) for value in values]
        for value in values:
            if key(value) not in set(map(key, names)):
                raise ValueError(f"labels= holds {value!r}, which classes= lacks: {list(names)}.")
    rows = np.flatnonzero(known.codes >= 0) if known else np.empty(0, dtype=int)
    labels = tuple(values[code] for code in known.codes[rows]) if known else ()
    return Event("start", tuple(rows.tolist()), labels, names, phase="given")


def open_journal(
    path: str | PathLike[str] | None, task: Task, start: Event, has_labels: bool, strategy: Strategy
) -> tuple[Journal, str | None]:
    """The journal, resumed if there is a store, and a notice if the data has changed since.

    Without `has_labels`, the labels in `start` serve only a new journal.
    """
    if path is None:
        return Journal([replace(start, id=1)]), None
    store = Store(path, Hasher(task.dataset))
    journal = Journal(store.read(), store)
    journal.unstored_settings = task.settings_with(strategy)
    aside.require_same_data(store)
    if (last_seen := store.latest) is None:
        journal.record(start)
        return journal, None
    start = _resumed(start, journal, has_labels, task.closed_classes)
    if _essence(start) != _essence(journal.start):
        journal.record(start)
    return journal, aside.notice(store, last_seen.edition.id, journal.state)


def _resumed(start: Event, journal: Journal, has_labels: bool, is_closed: bool) -> Event:
    """What this call leaves out is taken from the store."""
    stored, state = journal.start, journal.state
    spelling = {key(name): as_spelt_in(state.classes, name) for name in start.classes}
    declared = [name if is_closed else spelling[key(name)] for name in start.classes]
    if has_labels:
        labels = start.labels if is_closed else tuple(spelling[key(one)] for one in start.labels)
        start = _dated(replace(start, labels=labels), journal)
    else:
        start = replace(start, rows=stored.rows, labels=stored.labels, since=stored.since)
    if not is_closed:
        is_new = [name for name in declared if has_labels or state.number(name) is None]
        classes = [*stored.classes, *is_new]
    elif [*map(key, declared)] == [*map(key, state.classes)] and any(
        map(state.is_reused, declared)
    ):
        classes = list(stored.classes)
    else:
        classes = declared
    return replace(start, classes=tuple({key(name): name for name in classes}.values()))


def _dated(start: Event, journal: Journal) -> Event:
    """A label that is new to `labels=` means the class that has its name today."""
    stored, now = journal.start, journal.events[-1].id
    entries = zip(stored.rows, map(key, stored.labels), strict=True)
    dates = dict(zip(entries, stored.since or [0] * len(stored.rows), strict=True))
    since = tuple(
        dates.get((row, key(label)), now * journal.state.is_reused(label))
        for row, label in zip(start.rows, start.labels, strict=True)
    )
    return replace(start, since=since if any(since) else ())


def as_spelt_in(classes: Iterable[Label], label: Label) -> Label:
    """A text file can't tell the class 1 from "1", so the classes that are known decide."""
    names = {key(name): name for name in classes}
    alike = (name for name in names.values() if str(name) == str(label))
    return label if key(label) in names else next(alike, label)


def _essence(start: Event) -> object:
    return dict(zip(start.rows, map(key, start.labels), strict=True)), [*map(key, start.classes)]
