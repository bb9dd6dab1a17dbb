"""From a learner's arguments to its task and its journal."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np

from laal_widgets.arrays import Bools
from laal_widgets.data.dataset import Dataset
from laal_widgets.learner.events import LOST, Event
from laal_widgets.learner.journal import Journal
from laal_widgets.learner.labels import Label, LabelColumn, declared_classes, in_order, key
from laal_widgets.learner.store import Store
from laal_widgets.learner.task import Task

MOST_LISTED = 10


def is_column_name(value: Any) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def label_column(name: str, value: Any, dataset: Dataset) -> LabelColumn | None:
    if value is None:
        return None
    column = dataset.column(value) if is_column_name(value) else value
    return LabelColumn.read(name, column, dataset.n)


def checked_row(row: Any, n: int) -> int:
    if isinstance(row, bool | np.bool_) or not isinstance(row, Integral):
        raise TypeError(f"A row is a position from 0 to {n - 1}, not {row!r}.")
    if not 0 <= int(row) < n:
        raise ValueError(f"There is no row {row}: rows are positions from 0 to {n - 1}.")
    return int(row)


def pool_mask(pool: Any, n: int) -> Bools:
    if pool is None:
        return np.ones(n, dtype=bool)
    if isinstance(pool, str) or not isinstance(pool, Iterable):
        raise TypeError("pool= takes the positions that may be asked, or a boolean for each row.")
    given = np.array(pool if hasattr(pool, "__array__") else list(pool))
    if given.dtype == bool:
        if given.shape != (n,):
            raise ValueError(f"pool= has {given.size:,} booleans, but the data has {n:,} rows.")
        return given
    mask = np.zeros(n, dtype=bool)
    mask[[checked_row(row, n) for row in given.tolist()]] = True
    return mask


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
        for value in values:
            if key(value) not in set(map(key, names)):
                raise ValueError(f"labels= holds {value!r}, which classes= lacks: {list(names)}.")
    rows = np.flatnonzero(known.codes >= 0) if known else np.empty(0, dtype=int)
    labels = tuple(values[code] for code in known.codes[rows]) if known else ()
    return Event("start", tuple(rows.tolist()), labels, names, phase="given")


def open_journal(
    path: str | PathLike[str] | None, task: Task, start: Event, has_labels: bool
) -> tuple[Journal, str | None]:
    """The journal, resumed if there is a store, and a notice if the data has changed since."""
    if path is None:
        return Journal([replace(start, id=1)]), None
    store = Store(path, task.dataset, task.reserved)
    journal = Journal(store.read(), store)
    changes, stored = store.changes(), journal.start
    # What this call leaves out is taken from the store.
    if not has_labels:
        start = replace(start, rows=stored.rows, labels=stored.labels)
    if not task.closed_classes:
        merged = {key(label): label for label in (*stored.classes, *start.classes)}
        start = replace(start, classes=tuple(merged.values()))
    if LOST in start.rows:
        # A new start would drop the labels of the rows that are away, so only add classes.
        new = tuple(label for label in start.classes if journal.state.number(label) is None)
        if new and _essence(start) != _essence(stored):
            journal.record(Event("add_class", classes=new))
    elif not journal.events or _essence(start) != _essence(stored):
        journal.record(start)
    if changes is None:
        return journal, None
    notice = f"The data changed since {store.path.name} last saw it: {changes}. "
    notice += f"{len(journal.state.answers):,} answers followed their rows."
    if edited := [row for row in store.edited_rows() if row in journal.state.answers]:
        listed = ", ".join(map(str, edited[:MOST_LISTED])) + ", …" * (len(edited) > MOST_LISTED)
        notice += f" Check the answers to the edited rows, known by their id alone: {listed}."
    if lost := journal.state.lost_answers:
        notice += f" The store keeps {lost:,} more for rows that are gone, in case they return."
    return journal, notice


def _essence(start: Event) -> object:
    return dict(zip(start.rows, map(key, start.labels), strict=True)), [*map(key, start.classes)]
