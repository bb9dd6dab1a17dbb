"""Copies that a sync service leaves beside a store when two machines have written to it."""

import glob
import json
from contextlib import suppress
from pathlib import Path

from laal_widgets.learner.learner import notices_are_shown
from laal_widgets.log import records
from laal_widgets.log.database import StoreError, is_store, transact
from laal_widgets.log.journal import Journal


def notices(journal: Journal) -> list[str]:
    """Each service has its own word for such a copy, but all keep the start of the name."""
    if journal.store is None:
        return []
    path, held = journal.store.path, {event.origin for event in journal.state.log.events}
    siblings = sorted({*path.parent.glob(f"{glob.escape(path.stem)}?*")} - {path})
    return [_notice(copy) for copy in siblings if _has_other_answers(copy, held)]


def _notice(copy: Path) -> str:
    how = "it in the Team tab" if notices_are_shown.get() else f"it: merge({str(copy)!r})"
    return (
        f"{copy.name} is a copy of this store with answers that it lacks, as a synced folder makes "
        f"when two machines write at once. To take them in, merge {how}."
    )


def _has_other_answers(path: Path, held: set[str]) -> bool:
    with suppress(StoreError, OSError):
        if is_store(path):
            entries = transact(path, lambda database: records.read_entries(database, path, 0))
            unknown = (one for one in entries if one.identity.partition("+")[0] not in held)
            is_copy = bool(entries) and entries[0].identity in held
            return is_copy and any(json.loads(one.body)["kind"] == "answer" for one in unknown)
    return False
