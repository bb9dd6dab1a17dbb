"""What the store remembers of how its job was opened, so that a command can open it again."""

import json
import os
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from laal_widgets.data.joining import parts_of
from laal_widgets.log import records
from laal_widgets.log.database import is_store, open_or_create, transact
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.state import State


def described(**keywords: Any) -> dict[str, Any]:
    """`Learner`'s keywords as JSON. `unstored` names those that are code or arrays."""
    found: dict[str, Any] = {}
    for name, value in keywords.items():
        if name == "embed" and isinstance(value, str | PathLike) and Path(value).is_dir():
            value = str(Path(value).absolute())
        try:
            found |= (
                {}
                if value is None
                else {name: _plain(value, name in ("text", "columns", "classes"))}
            )
        except TypeError:
            found.setdefault("unstored", []).append(name)
    return found


def _plain(value: Any, may_be_many: bool) -> Any:
    if isinstance(value, str | bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, float) and may_be_many:
        return value
    if not may_be_many:
        raise TypeError
    return [_plain(one, True) for one in (value.items() if isinstance(value, Mapping) else value)]


def stored(store: Path) -> dict[str, Any]:
    """The latest settings, with the strategy that was last in use. Empty if none were kept."""
    found: dict[str, Any] = {}
    for body in _bodies(store):
        if body["kind"] == "strategy" and found:
            found["strategy"] = body["strategy"]["chosen"]
        elif "settings" in body:
            found = body["settings"]
    return found


def added_files(data: Any, store: Any) -> list[Path]:
    """Those that the store remembers as added to this file. Each must still be there."""
    files = remembered_files(data, store)
    for missing in (path for path in files if not path.exists()):
        raise ValueError(
            f"{missing} was added to this job, but is no longer there. Put it back, or name the "
            "file that replaces it with laal-widgets add. In Python, list the added files anew in "
            "add=, or pass add=[] to go on without them."
        )
    return files


def remembered_files(data: Any, store: Any) -> list[Path]:
    if not all(isinstance(path, str | PathLike) for path in (data, store)):
        return []
    file = Path(data).expanduser().absolute()
    lists = [body["files"] for body in _bodies(Path(store)) if body["kind"] == "add"]
    _, *added = next((files for files in reversed(lists) if files[0] == file.name), [""])
    return [file.parent / name for name in added]


def added_names(state: State) -> list[str]:
    """The files that were added to the state's data, each by its path from the data's folder."""
    data = state.task.dataset.path
    lists = (event.files for event in reversed(state.log.events) if event.kind == "add")
    return next((list(files[1:]) for files in lists if data and files[0] == data.name), [])


def remember_added(journal: Journal, data: Path | None, add: Any) -> None:
    """Only files can be remembered."""
    parts = parts_of(add)
    if data is None or not all(isinstance(part, str | PathLike) for part in parts):
        return
    files = (data.name, *(relative(Path(part).expanduser(), data.parent) for part in parts))
    if list(files[1:]) != added_names(journal.state):
        journal.record(Event("add", files=files))


def relative(path: Path, folder: Path) -> str:
    """So that the job can move with its folder. Windows has no path from one drive to another."""
    is_near = path.absolute().drive == folder.drive
    return Path(os.path.relpath(path, folder) if is_near else path.absolute()).as_posix()


def _bodies(store: Path) -> list[dict[str, Any]]:
    if not is_store(path := store.expanduser().resolve()):
        return []
    open_or_create(path)
    entries = transact(path, lambda database: records.read_entries(database, path, 0))
    return [json.loads(entry.body) for entry in entries]
