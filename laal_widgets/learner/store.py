"""Events on disk, tied to the rows that they are about rather than to positions."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import fields, replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from laal_widgets.data import identity
from laal_widgets.data.dataset import Dataset
from laal_widgets.learner.database import StoreError, connect, damaged, open_or_create
from laal_widgets.learner.events import LOST, Event

# Data that shares less than this with a stored snapshot is other data altogether.
LEAST_SHARED = 0.25


class Store:
    """Each event names rows by their positions in a snapshot: the data as it then was."""

    def __init__(
        self, path: str | PathLike[str], dataset: Dataset, reserved: Iterable[Any] = ()
    ) -> None:
        if not isinstance(path, str | PathLike):
            raise TypeError(f"store= takes a file's path, such as 'answers.laal', not {path!r}.")
        self.path = Path(path).expanduser().resolve()
        self._dataset = dataset
        self._recipe = identity.recipe_for(dataset, reserved)
        self._hashes = identity.row_hashes(dataset, self._recipe)
        self._matches: dict[int, identity.Match] = {}
        self._own_snapshot: int | None = None
        self._last_read: tuple[int, int] | None = None
        self._last_snapshot: int | None = None
        open_or_create(self.path)

    def read(self, after: int = 0) -> list[Event]:
        """The events after id `after`, with rows as today's positions."""
        with connect(self.path) as database:
            database.execute("BEGIN")
            self._check_same_file(database)
            records = database.execute(
                "SELECT id, snapshot, body, checksum FROM events WHERE id > ? ORDER BY id", (after,)
            ).fetchall()
            for snapshot in sorted({record[1] for record in records} - self._matches.keys()):
                self._matches[snapshot] = self._match(database, snapshot)
        if [record[0] for record in records] != list(range(after + 1, after + 1 + len(records))):
            raise damaged(self.path, "events are missing from its log")
        events = [self._decode(*record) for record in records]
        if records:
            self._last_read = records[-1][0], records[-1][3]
            self._last_snapshot = records[-1][1]
        return events

    def is_empty(self) -> bool:
        with connect(self.path) as database:
            return not database.execute("SELECT 1 FROM events LIMIT 1").fetchone()

    def append(self, *events: Event) -> None:
        """Write all of `events` or none, and return only once they are on disk."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        with connect(self.path) as database:
            database.execute("BEGIN IMMEDIATE")
            self._check_same_file(database)
            snapshot = self._own_snapshot or self._add_snapshot(database)
            database.executemany(
                "INSERT INTO events (time, snapshot, body, checksum) VALUES (?, ?, ?, ?)",
                [
                    (time, snapshot, body, zlib.crc32(body.encode()))
                    for body in map(_encode, events)
                ],
            )
            database.execute("COMMIT")
        self._own_snapshot = snapshot

    def changes(self) -> str | None:
        """How the data differs from what the last event saw. Raises if it is other data."""
        if self._last_snapshot is None:
            return None
        positions, edited = self._matches[self._last_snapshot]
        kept, n = positions[positions != LOST], self._dataset.n
        if not any(_same_data(match, n) for match in self._matches.values()):
            raise StoreError(
                f"The store {self.path} belongs to other data: only {len(kept):,} of its "
                f"{len(positions):,} rows are among these {n:,}. It was left untouched: open it "
                "with its own data, or choose another store."
            )
        counts = {"new": n - len(kept), "gone": len(positions) - len(kept), "edited": len(edited)}
        parts = [
            f"{count:,} {'row' if count == 1 else 'rows'} {how}"
            for how, count in counts.items()
            if count
        ]
        if (np.diff(kept) < 0).any():
            parts.append("rows in another order")
        return ", ".join(parts) or None

    def edited_rows(self) -> list[int]:
        return self._matches[self._last_snapshot].edited if self._last_snapshot else []

    def _check_same_file(self, database: sqlite3.Connection) -> None:
        query = "SELECT 1 FROM events WHERE id = ? AND checksum = ?"
        if self._last_read and not database.execute(query, self._last_read).fetchone():
            raise StoreError(
                f"The store {self.path} was replaced while in use. The answers so far are still in "
                "memory: save() them to another path."
            )

    def _add_snapshot(self, database: sqlite3.Connection) -> int:
        recipe, hashes = json.dumps(self._recipe), self._hashes.astype("<u8").tobytes()
        cursor = database.execute(
            "INSERT INTO snapshots (recipe, hashes, checksum) VALUES (?, ?, ?)",
            (recipe, hashes, zlib.crc32(recipe.encode() + hashes)),
        )
        assert cursor.lastrowid is not None
        return cursor.lastrowid

    def _match(self, database: sqlite3.Connection, snapshot: int) -> identity.Match:
        query = "SELECT CAST(recipe AS BLOB), hashes, checksum FROM snapshots WHERE id = ?"
        record = database.execute(query, (snapshot,)).fetchone()
        if not record or zlib.crc32(record[0] + record[1]) != record[2]:
            raise damaged(self.path, f"snapshot {snapshot} fails its checksum")
        recipe, stored = json.loads(record[0]), np.frombuffer(record[1], "<u8").reshape(-1, 3)
        if missing := identity.missing_columns(self._dataset, recipe):
            raise StoreError(
                f"The store {self.path} knows its rows by columns that this data lacks: {missing}. "
                "It was left untouched: put them back or, if this is other data, choose another "
                "store."
            )
        if recipe != self._recipe:
            return identity.match_rows(stored, identity.row_hashes(self._dataset, recipe))
        if np.array_equal(stored, self._hashes):
            self._own_snapshot = snapshot
        return identity.match_rows(stored, self._hashes)

    def _decode(self, number: int, snapshot: int, body: str, checksum: int) -> Event:
        if not isinstance(body, str) or zlib.crc32(body.encode()) != checksum:
            raise damaged(self.path, f"event {number} fails its checksum")
        given: dict[str, Any] = json.loads(body)
        given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
        event = Event(**given)
        positions = self._matches[snapshot].positions
        rows = tuple(LOST if row == LOST else int(positions[row]) for row in event.rows)
        return replace(event, rows=rows, id=number)


def _encode(event: Event) -> str:
    return json.dumps(
        {
            f.name: value
            for f in fields(event)
            if (value := getattr(event, f.name)) and f.name != "id"
        }
    )


def _same_data(match: identity.Match, n: int) -> bool:
    return bool((match.positions != LOST).sum() >= LEAST_SHARED * min(len(match.positions), n))
