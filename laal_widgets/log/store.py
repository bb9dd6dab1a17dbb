"""Events on disk, tied to the rows that they are about rather than to positions."""

import json
import sqlite3
import uuid
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from laal_widgets.arrays import Ints
from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.log import editions, records
from laal_widgets.log.database import StoreError, open_or_create, transact
from laal_widgets.log.editions import Edition, Placement
from laal_widgets.log.events import LOST, Event, Whereabouts
from laal_widgets.log.labels import ClassId, class_id
from laal_widgets.log.records import Entry

# An event with more rows than this is a program's, and keeps no summary of each.
MOST_SUMMARIES = 1_000

_ROW_FIELDS = {"rows", "replaces", "settles", "checks", "rechecks"}
_OUTSIDE_BODY = ("id", "uid", "annotator", "notes", "whereabouts")
_IN_BODY = [field.name for field in fields(Event) if field.name not in _OUTSIDE_BODY]


class Sighting(NamedTuple):
    """What is known of a row that can't be found today."""

    edition: int
    row: int
    time: str | None = None
    """When it was last answered."""
    summary: str | None = None


class Store:
    """Each event names rows by their positions in an edition: the data as it then was.

    A call that is interrupted can be repeated, and leaves nothing half done.
    """

    def __init__(self, path: str | PathLike[str], today: Hasher) -> None:
        if not isinstance(path, str | PathLike):
            raise TypeError(f"store= takes a file's path, such as 'answers.laal', not {path!r}.")
        self.path = Path(path).expanduser().resolve()
        self.today = today
        self.placements: dict[int, Placement] = {}
        self.is_outdated = False
        """Whether another kernel has since written with other rows than `today`'s."""
        self._entries: list[Entry] = []
        self._own_edition: int | None = None
        self._stand_ins: dict[int, int] = {}
        """The negative row that stands for each lost row's address."""
        self._sightings: dict[int, Sighting] = {}
        open_or_create(self.path)

    @property
    def latest(self) -> Placement | None:
        """The edition that the last event saw."""
        return self.placements[self._entries[-1].edition] if self._entries else None

    def read(self, after: int = 0) -> list[Event]:
        """The events after id `after`, with rows as today's positions. A lost row is negative."""

        def fetch(database: sqlite3.Connection) -> tuple[list[Entry], list[Edition]]:
            self._check_same_file(database)
            entries = records.read_entries(database, self.path, len(self._entries))
            new = sorted({entry.edition for entry in entries} - self.placements.keys())
            return entries, [records.read_edition(database, self.path, number) for number in new]

        entries, new = transact(self.path, fetch)
        if new:
            self.placements |= editions.place(new, self.placements, _mentions(entries), self.today)
        if self._entries and not all(np.array_equal(e.table[:, 0], self.today.own[0]) for e in new):
            self.is_outdated = True
        if new and self._own_edition is None and new[-1].is_of(self.today):
            self._own_edition = new[-1].id
        self._entries += entries
        return [self._event(entry) for entry in self._entries[after:]]

    def length(self) -> int:
        return transact(self.path, lambda database: records.last_id(database, "events"))

    def append(self, *events: Event) -> None:
        """Write all of `events` or none, and return only once they are on disk."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        bodies = [(event, self._body(event), _notes(event)) for event in events]

        def add(database: sqlite3.Connection) -> None:
            self._check_same_file(database)
            number = self._own_edition or records.last_id(database, "snapshots") + 1
            new = [] if self._own_edition else [Edition.of(number, self.today, self._links())]
            first = records.last_id(database, "events") + 1
            entries = (
                Entry(i, time, number, body, event.uid or new_uid(), event.annotator or None, notes)
                for i, (event, body, notes) in enumerate(bodies, first)
            )
            records.write(database, new, entries)

        transact(self.path, add, writes=True)

    def copy_to(self, other: "Store") -> None:
        """Fill an empty store with all that this one has read, even if its file has gone since."""
        stored = [placement.edition for placement in self.placements.values()]
        transact(other.path, lambda new: records.write(new, stored, self._entries), writes=True)
        other.placements, other._entries = dict(self.placements), list(self._entries)
        other._stand_ins, other._sightings = dict(self._stand_ins), dict(self._sightings)
        other._own_edition = self._own_edition

    def sighting(self, row: int) -> Sighting | None:
        """Of the lost row that this negative one stands for."""
        return self._sightings.get(row)

    def time_of(self, event: Event) -> str:
        return self._entries[event.id - 1].time

    def _check_same_file(self, database: sqlite3.Connection) -> None:
        if self._entries and not records.holds(database, self._entries[-1]):
            raise StoreError(
                f"The store {self.path} was replaced while in use. The answers so far are still in "
                "memory: save them to another path."
            )

    def _links(self) -> Ints:
        """(edition, row, today's position) for each row that an event is about, if it is found."""
        triples = [np.empty((0, 3), dtype=int)]
        for number, events in _mentions(self._entries).items():
            rows = np.unique(np.array([row for _, rows in events for row in rows], dtype=int))
            places = self.placements[number].places[rows]
            triples.append(np.column_stack([np.full_like(rows, number), rows, places])[places >= 0])
        return np.concatenate(triples)

    def _body(self, event: Event) -> str:
        body = {name: value for name in _IN_BODY if (value := getattr(event, name))}
        if event.ids == _first_ids(body):
            body.pop("ids", None)
        for name in body.keys() & _ROW_FIELDS:
            body[name] = [row if row >= 0 else self._last_place(row) for row in body[name]]
        if event.kind == "answer" and len(event.rows) <= MOST_SUMMARIES:
            summary = self.today.dataset.summary
            body["summaries"] = [summary(row) if row >= 0 else None for row in event.rows]
        return json.dumps(body)

    def _last_place(self, row: int) -> Any:
        return self._sightings[row][:2] if row in self._sightings else LOST

    def _event(self, entry: Entry) -> Event:
        """Fields that a later release has added are passed over."""
        body: dict[str, Any] = json.loads(entry.body)
        given: dict[str, Any] = {
            n: tuple(v) if isinstance(v, list) else v for n, v in body.items() if n in _IN_BODY
        }
        given = {"format": 2, "ids": given.get("ids") or _first_ids(body)} | given
        if body["kind"] == "proof":
            given["whereabouts"] = partial(self._whereabouts, entry)
        for name in given.keys() & _ROW_FIELDS:
            given[name] = self._rows(entry.edition, given[name])
        if body["kind"] in ("start", "answer"):
            summaries = body.get("summaries", {})
            for i, row in enumerate(given.get("rows", ())):
                if row < LOST:
                    seen = self._sightings[row]
                    summary = summaries[i] if summaries else seen.summary
                    self._sightings[row] = seen._replace(time=entry.time, summary=summary)
        notes: Any = tuple((step, *json.loads(note)) for step, note in entry.notes)
        annotator = entry.annotator or ""
        return Event(**given, notes=notes, id=entry.id, uid=entry.identity, annotator=annotator)

    def _whereabouts(self, entry: Entry) -> Whereabouts:
        placement, later = self.placements[entry.edition], self._entries[entry.id :]
        others = (one.id for one in later if one.edition != entry.edition)
        until = next(others, entry.id + len(later) + 1)
        rows = placement.places.copy()
        lost = np.flatnonzero(rows < 0)
        rows[lost] = [self._stand_ins.get(place, LOST) for place in rows[lost].tolist()]
        return Whereabouts(rows, placement.edited_in_content(self.today), until)

    def _rows(self, edition: int, stored: Sequence[Any]) -> tuple[int, ...]:
        def today(row: Any) -> int:
            if row == LOST:
                return LOST
            number, position = row if isinstance(row, list) else (edition, row)
            place = int(self.placements[number].places[position])
            if place >= 0:
                return place
            stand_in = self._stand_ins.setdefault(place, LOST - 1 - len(self._stand_ins))
            self._sightings.setdefault(stand_in, Sighting(*editions.located(place)))
            return stand_in

        return tuple(map(today, stored))


def new_uid() -> str:
    return uuid.uuid4().hex


def _first_ids(body: dict[str, Any]) -> tuple[ClassId, ...]:
    """Most events name classes that still have their first names. Their ids aren't written out."""
    return tuple(map(class_id, (*body.get("classes", ()), *body.get("labels", ()))))


def _notes(event: Event) -> tuple[tuple[int, str], ...]:
    return tuple((step, json.dumps([phase, before])) for step, phase, before in event.notes)


def _mentions(entries: list[Entry]) -> dict[int, list[tuple[int, list[int]]]]:
    """For each edition, its events' ids and the rows of it that they are about."""
    found: dict[int, list[tuple[int, list[int]]]] = {}
    for entry in entries:
        rows = [row for row in json.loads(entry.body).get("rows", ()) if isinstance(row, int)]
        found.setdefault(entry.edition, []).append((entry.id, [row for row in rows if row >= 0]))
    return found
