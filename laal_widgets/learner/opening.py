"""From a learner's arguments to its journal, new or resumed."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.data.names import loose
from laal_widgets.log import aside
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.labels import (
    ClassId,
    Label,
    LabelColumn,
    as_spelt_in,
    declared_classes,
    declared_definitions,
    in_order,
    key,
)
from laal_widgets.log.state import State
from laal_widgets.log.store import Store
from laal_widgets.log.task import Task
from laal_widgets.strategies.protocol import Strategy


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
    return Event(
        "start",
        tuple(rows.tolist()),
        labels,
        names,
        phase="given",
        definitions=(*declared_definitions(classes).items(),),
    )


def open_journal(
    path: str | PathLike[str] | None, task: Task, start: Event, has_labels: bool, strategy: Strategy
) -> tuple[Journal, aside.Change | None]:
    """The journal, resumed if there is a store, and how the data has changed since, if it has.

    Without `has_labels`, the labels in `start` serve only a new journal.
    """
    store = None if path is None else Store(path, Hasher(task.dataset))
    events = store.read() if store else []
    spellings = (e.annotator for e in events if loose(e.annotator) == loose(task.annotator))
    task = replace(task, annotator=next(spellings, task.annotator) if task.annotator else "")
    journal, last_seen = Journal(task, events, store), store.latest if store else None
    if store:
        aside.require_same_data(store)
        journal.unstored_settings = task.settings_with(strategy)
    if task.guesses and not (task.closed_classes or task.truth or journal.state.classes):
        start = replace(start, classes=tuple(in_order([*start.classes, *task.guesses.names])))
    if last_seen:
        start = _resumed(start, journal.state, has_labels)
    if not last_seen or _essence(start) != _essence(journal.state.log.start):
        journal.record(start)
    # Colleagues learn of this person now, and leave them a share of the rows.
    if task.annotator and task.annotator not in journal.state.joined:
        journal.record(Event("join"))
    return journal, aside.change(store, last_seen, journal.state) if store and last_seen else None


def _resumed(start: Event, state: State, has_labels: bool) -> Event:
    """What this call leaves out is taken from the store.

    A name that the stored start has too means the class that it meant there, however that has been
    renamed since. Any other means the class that has the name today, or else that last had it.
    """
    stored, table, is_closed = state.log.start, state.table, state.task.closed_classes
    spelling = {key(name): as_spelt_in(state.classes, name) for name in start.classes}
    declared = [name if is_closed else spelling[key(name)] for name in start.classes]

    def id_today(name: Label) -> ClassId:
        return table.id_of(table.current_name(name) if table.number(name) is None else name)

    rows, labels, label_ids = stored.rows, stored.labels, stored.label_ids
    if has_labels:
        earlier = dict(zip(zip(rows, map(key, labels), strict=True), label_ids, strict=True))
        rows, labels = start.rows, start.labels
        labels = labels if is_closed else tuple(spelling[key(label)] for label in labels)
        today = {key(name): id_today(name) for name in declared}
        entries = zip(rows, map(key, labels), strict=True)
        label_ids = tuple(earlier.get(entry) or today[entry[1]] for entry in entries)
    if not is_closed:
        declared = [
            *stored.classes,
            *(n for n in declared if has_labels or table.number(n) is None),
        ]
    elif [*map(key, declared)] == [*map(key, state.classes)] and any(
        map(table.is_reused, declared)
    ):
        declared = [*stored.classes]
    classes = tuple({key(name): name for name in declared}.values())
    meant = dict(zip(map(key, stored.classes), stored.class_ids, strict=True))
    class_ids = (meant.get(key(name)) or id_today(name) for name in classes)
    definitions = dict(stored.definitions) | dict(start.definitions)
    start = replace(start, definitions=(*definitions.items(),))
    return replace(start, rows=rows, labels=labels, classes=classes, ids=(*class_ids, *label_ids))


def _essence(start: Event) -> object:
    labels = dict(zip(start.rows, map(key, start.labels), strict=True))
    return labels, [*map(key, start.classes)], dict(start.definitions)
