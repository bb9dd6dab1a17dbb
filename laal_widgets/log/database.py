"""The store's SQLite file: its format, and connections that are durable and short-lived."""

import os
import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from laal_widgets.log.events import FORMAT

APPLICATION_ID = 0x4C41414C  # "LAAL"
BUSY_SECONDS = 20

Result = TypeVar("Result")


def _append_only(table: str, columns: str) -> list[str]:
    guards = (
        f"CREATE TRIGGER no_{action.lower()}_{table} BEFORE {action} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        for action in ("UPDATE", "DELETE")
    )
    return [f"CREATE TABLE {table} ({columns}, checksum INTEGER NOT NULL)", *guards]


# The statements that bring a store from the format before to this one. None rewrites a record.
_MIGRATIONS = {
    1: [
        f"PRAGMA application_id = {APPLICATION_ID}",
        *_append_only(
            "snapshots", "id INTEGER PRIMARY KEY, recipe TEXT NOT NULL, hashes BLOB NOT NULL"
        ),
        *_append_only(
            "events",
            "id INTEGER PRIMARY KEY, time TEXT NOT NULL, "
            "snapshot INTEGER NOT NULL REFERENCES snapshots, body TEXT NOT NULL",
        ),
    ],
    2: [
        "ALTER TABLE snapshots ADD COLUMN links BLOB",
        "ALTER TABLE events ADD COLUMN uid TEXT",
        "ALTER TABLE events ADD COLUMN annotator TEXT",
        "CREATE UNIQUE INDEX events_by_uid ON events (uid)",
        *_append_only(
            "notes",
            "event INTEGER NOT NULL REFERENCES events, step INTEGER NOT NULL REFERENCES events, "
            "body TEXT NOT NULL",
        ),
        "CREATE INDEX notes_by_event ON notes (event)",
    ],
    3: [],  # only the events' bodies differ: see upgrade.py
}
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}

# POSIX drops a process's locks on a file when any handle to it closes, as in `_header`.
_file_access = threading.RLock()


class StoreError(ValueError):
    """The store can't be read or written. Whatever was being saved did not take effect."""

    def __init__(self, message: str = "") -> None:  # without it, `inspect.signature` raises
        super().__init__(message)


def damaged(path: Path, cause: object) -> StoreError:
    return StoreError(
        f"The store {path} is damaged ({cause}). It was left untouched: restore it from a backup, "
        "or choose another path."
    )


def open_or_create(path: Path) -> None:
    """Make sure that `path` is a sound store of a known format. Never alter anything else."""
    with _file_access:
        # SQLite would create it as 0644, which keeps colleagues out whatever the umask allows.
        with suppress(OSError):  # it exists, or else opening it will say what is wrong
            path.touch(0o666, exist_ok=False)
        _check_header(path)
        if not transact(path, version_of, creates=True):
            transact(path, version_of, writes=True)
        verdict = transact(path, lambda link: link.execute("PRAGMA quick_check").fetchall()[0][0])
    if verdict != "ok":
        raise damaged(path, verdict.splitlines()[-1])


def is_store(path: Path) -> bool:
    with _file_access:
        return path.is_file() and _is_ours(_header(path))


def transact(
    path: Path,
    work: Callable[[sqlite3.Connection], Result],
    *,
    writes: bool = False,
    creates: bool = False,
) -> Result:
    """Do `work` in one transaction, so that no lock or handle outlives a call.

    A write brings the file to the present format in the same transaction. This is no context
    manager, since Ctrl-C on the way into its `__exit__` would leave the file locked. The journal
    stays in SQLite's default rollback mode: WAL needs shared memory, which network file systems
    lack.
    """
    address = f"{path.as_uri()}?mode={'rwc' if creates else 'rw'}"
    address = address.replace("file://", "file:////", 1) if path.drive[:2] == "\\\\" else address
    try:
        with _file_access:
            link = sqlite3.connect(address, timeout=BUSY_SECONDS, isolation_level=None, uri=True)
            try:
                link.execute("PRAGMA synchronous = EXTRA")
                link.execute("PRAGMA fullfsync = ON")
                link.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                if writes:
                    _migrate(link, path)
                result = work(link)
                link.execute("COMMIT")
                return result
            finally:
                link.close()
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE:
            raise damaged(path, error) from error
        if path.exists() and not os.access(path, os.W_OK):
            raise StoreError(
                f"This account can't write to the store {path}. Nothing was saved. Ask its owner "
                "to allow it, as with chmod g+w, or save to another path."
            ) from error
        raise StoreError(
            f"Can't use the store {path}: {error}. Nothing was saved. Check that its folder "
            "exists, can be written and has room, or save to another path."
        ) from error


def _header(path: Path) -> bytes:
    """Read by hand: SQLite may write to a file, even a foreign one, on opening it."""
    try:
        with path.open("rb") as file:
            return file.read(100)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise StoreError(f"Can't read {path}: {error.strerror}.") from error


def _is_ours(header: bytes) -> bool:
    is_sqlite = header.startswith(b"SQLite format 3\0")
    return is_sqlite and int.from_bytes(header[68:72]) == APPLICATION_ID


def _check_header(path: Path) -> None:
    if not (header := _header(path)):
        return
    if not _is_ours(header):
        raise StoreError(
            f"{path} is not a laal-widgets store, or its header is damaged. It was left untouched: "
            "choose another path."
        )
    version = int.from_bytes(header[60:64])
    _refuse_newer(path, version)
    if version < 1:
        raise damaged(path, "it has no format version")


def _refuse_newer(path: Path, version: int) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{path} has format version {version}, newer than this release's {FORMAT}. "
            "It was left untouched: upgrade laal-widgets."
        )


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchall()[0][0])


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    _refuse_newer(path, present := version_of(database))
    for version in range(present + 1, FORMAT + 1):
        for statement in _MIGRATIONS[version]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {version}")
