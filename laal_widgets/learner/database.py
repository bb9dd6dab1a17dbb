"""The store's SQLite file: its format, and connections that are durable and short-lived."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

FORMAT_VERSION = 1
APPLICATION_ID = 0x4C41414C  # "LAAL"
BUSY_SECONDS = 20

_TABLES = {
    "snapshots": "id INTEGER PRIMARY KEY, recipe TEXT NOT NULL, hashes BLOB NOT NULL, "
    "checksum INTEGER NOT NULL",
    "events": "id INTEGER PRIMARY KEY, time TEXT NOT NULL, "
    "snapshot INTEGER NOT NULL REFERENCES snapshots, body TEXT NOT NULL, checksum INTEGER NOT NULL",
}
_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}

# POSIX drops a process's locks on a file when any handle to it closes, as in `_check_header`.
_file_access = threading.RLock()


class StoreError(ValueError):
    """The store can't be read or written. Whatever was being saved did not take effect."""


def damaged(path: Path, cause: object) -> StoreError:
    return StoreError(
        f"The store {path} is damaged ({cause}). It was left untouched: restore it from a backup, "
        "or choose another path."
    )


def open_or_create(path: Path) -> None:
    """Make sure that `path` is a sound store of a known format. Never alter anything else."""
    with _file_access:
        _check_header(path)
        with connect(path, create=True) as database:
            if not _version(database):
                _create(database)
            verdict = database.execute("PRAGMA quick_check").fetchone()[0]
    if verdict != "ok":
        raise damaged(path, verdict.splitlines()[-1])


@contextmanager
def connect(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection for one transaction, so that no lock or handle outlives a call.

    The journal stays in SQLite's default rollback mode: WAL needs shared memory, which network
    file systems lack.
    """
    address = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"
    address = address.replace("file://", "file:////", 1) if path.drive[:2] == "\\\\" else address
    try:
        with (
            _file_access,
            closing(sqlite3.connect(address, BUSY_SECONDS, isolation_level=None, uri=True)) as link,
        ):
            link.execute("PRAGMA synchronous = EXTRA")
            link.execute("PRAGMA fullfsync = ON")
            yield link
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE:
            raise damaged(path, error) from error
        raise StoreError(
            f"Can't use the store {path}: {error}. Nothing was saved. Check that its folder "
            "exists, can be written and has room, or save() to another path."
        ) from error


def _check_header(path: Path) -> None:
    """Read the header by hand: SQLite may write to a file, even a foreign one, on opening it."""
    try:
        with path.open("rb") as file:
            header = file.read(100)
    except FileNotFoundError:
        return
    except OSError as error:
        raise StoreError(f"Can't read the store {path}: {error.strerror}.") from error
    if not header:
        return
    if (
        not header.startswith(b"SQLite format 3\0")
        or int.from_bytes(header[68:72]) != APPLICATION_ID
    ):
        raise StoreError(
            f"{path} is not a laal-widgets store, or its header is damaged. It was left untouched: "
            "choose another path."
        )
    version = int.from_bytes(header[60:64])
    if version > FORMAT_VERSION:
        raise StoreError(
            f"{path} has format version {version}, newer than this release's {FORMAT_VERSION}. "
            "It was left untouched: upgrade laal-widgets."
        )
    if version < 1:
        raise damaged(path, "it has no format version")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _create(database: sqlite3.Connection) -> None:
    database.execute("BEGIN IMMEDIATE")
    if not _version(database):  # another kernel may have won the race
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for table, columns in _TABLES.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
            for action in ("UPDATE", "DELETE"):
                database.execute(
                    f"CREATE TRIGGER no_{action.lower()}_{table} BEFORE {action} ON {table} "
                    "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
                )
    database.execute("COMMIT")
