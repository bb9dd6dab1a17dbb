"""The store's records as they are on disk, each with its checksum."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from laal_widgets.log.database import damaged, version_of
from laal_widgets.log.editions import Edition


class Entry(NamedTuple):
    """An event, with its rows as positions in an edition."""

    id: int
    time: str
    edition: int
    body: str
    uid: str | None
    annotator: str | None
    notes: tuple[tuple[int, str], ...] = ()
    """Those that were written with it: the id of each one's step, and its body."""

    @property
    def identity(self) -> str:
        """The same in every copy of the store. Format 1 kept none, so it is derived."""
        essence = json.dumps([self.id, self.time, self.body]).encode()
        return self.uid or hashlib.blake2b(essence, digest_size=16).hexdigest()

    @property
    def checksum(self) -> int:
        place = f"{self.edition}{self.uid}{self.annotator or ''}" if self.uid else ""
        return zlib.crc32((self.body + place).encode())


def read_entries(database: sqlite3.Connection, path: Path, after: int) -> list[Entry]:
    is_current = version_of(database) > 1
    notes: dict[int, list[tuple[int, str]]] = {}
    query = "SELECT event, step, body, checksum FROM notes WHERE event > ?"
    for event, step, body, checksum in _all(database, query, after) if is_current else ():
        if isinstance(body, str) and zlib.crc32(body.encode()) == checksum:  # or it is made again
            notes.setdefault(event, []).append((step, body))
    added = "uid, annotator" if is_current else "NULL, NULL"
    query = f"SELECT checksum, id, time, snapshot, body, {added} FROM events WHERE id > ?"
    entries: list[Entry] = []
    for checksum, *values in _all(database, f"{query} ORDER BY id", after):
        entry = Entry(*values)._replace(notes=tuple(notes.get(values[0], ())))
        if entry.id != after + len(entries) + 1:
            raise damaged(path, "events are missing from its log")
        if not isinstance(entry.body, str) or entry.checksum != checksum:
            raise damaged(path, f"event {entry.id} fails its checksum")
        entries.append(entry)
    return entries


def read_edition(database: sqlite3.Connection, path: Path, number: int) -> Edition:
    links = "links" if version_of(database) > 1 else "NULL"
    query = f"SELECT checksum, id, recipe, hashes, {links} FROM snapshots WHERE id = ?"
    for checksum, *values in _all(database, query, number):
        edition = Edition(*values)
        if [*map(type, values[1:3])] == [str, bytes] and _checksum(edition) == checksum:
            return edition
    raise damaged(path, f"snapshot {number} fails its checksum")


def write(
    database: sqlite3.Connection, editions: Iterable[Edition], entries: Iterable[Entry]
) -> None:
    for edition in editions:
        database.execute(
            "INSERT INTO snapshots (id, recipe, hashes, links, checksum) VALUES (?, ?, ?, ?, ?)",
            (edition.id, edition.recipe, edition.hashes, edition.links, _checksum(edition)),
        )
    for entry in entries:
        database.execute(
            "INSERT INTO events (id, time, snapshot, body, uid, annotator, checksum) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*entry[:6], entry.checksum),
        )
        database.executemany(
            "INSERT INTO notes (event, step, body, checksum) VALUES (?, ?, ?, ?)",
            [(entry.id, step, body, zlib.crc32(body.encode())) for step, body in entry.notes],
        )


def last_id(database: sqlite3.Connection, table: str) -> int:
    return int(_all(database, f"SELECT COALESCE(MAX(id), 0) FROM {table}")[0][0])


def holds(database: sqlite3.Connection, entry: Entry) -> bool:
    query = "SELECT 1 FROM events WHERE id = ? AND checksum = ?"
    return bool(_all(database, query, entry.id, entry.checksum))


def _all(database: sqlite3.Connection, query: str, *values: int) -> list[Any]:
    return database.execute(query, values).fetchall()


def _checksum(edition: Edition) -> int:
    start = zlib.crc32(edition.hashes, zlib.crc32(edition.recipe.encode()))
    return zlib.crc32(edition.links or b"", start)
