"""Next month's file, from the view: label its rows, or add them to the job."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from laal_widgets.data import arrivals
from laal_widgets.data.names import bare_name, counted, typed_path
from laal_widgets.export.new_rows import NewRows
from laal_widgets.log import settings
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.session.history import Deed
from laal_widgets.widgets.context import Context


class Labelled(NamedTuple):
    name: str
    contents: bytes
    note: str


def label_new(context: Context, path: str) -> Labelled:
    """The file is of the same kind as the new one where it can be, and else CSV."""
    file, snapshot = typed_path(path), context.session.lineup.lead.engine.snapshot()
    if (snapshot.predicted < 0).all():
        raise ValueError("There are no answers to label them by yet. Answer a few rows first.")
    rows = NewRows.of(snapshot, file)
    ending = file.suffix.lower()
    suffix = ending if ending in (".xlsx", ".parquet", ".jsonl") else ".csv"
    unknown = int((rows.predicted < 0).sum())
    notes = [f"Labelled {counted(rows.rows.n - unknown, 'row')}."]
    notes += [f"No label reaches the other {unknown:,}."] if unknown else []
    note = " ".join(filter(None, [*notes, rows.rows.gap_notice, *rows.notices()]))
    return Labelled(f"{bare_name(file)}-labelled{suffix}", rows.file(suffix), note)


def preview_new(context: Context, path: str) -> str:
    """The question to put before a file is added, with any sign that it is the wrong one."""
    rows = _addable(_journal(context), file := typed_path(path))
    repeats = rows.repeats()
    doubt = f"{repeats:,} of them repeat rows that it has already." if repeats else ""
    question = f"Add the {counted(rows.n, 'row')} of {file.name} to the job?"
    return " ".join(filter(None, [question, doubt, rows.gap_notice]))


def add_new(context: Context, path: str) -> str:
    """The store remembers the file, and the next learner on it has its rows."""
    journal, file = _journal(context), typed_path(path)
    rows = _addable(journal, file)
    data = journal.task.dataset.path
    assert data is not None
    with context.session.changing("page"):
        name = settings.relative(file, data.parent)
        _change(context, f"the adding of {file.name}", name, keep=True)
    return (
        f"Added {counted(rows.n, 'row')}. Run the cell again, and the unfamiliar ones come first."
    )


def remove_added(context: Context, name: str) -> str:
    _change(context, f"the removal of {name}", name, keep=False)
    return f"{name} is no longer part of the job. Run the cell again if its rows are on the map."


def _change(context: Context, deed: str, name: str, keep: bool) -> None:
    journal = _journal(context)
    _list(journal, name, keep)
    context.session.did(Deed(deed, *(partial(_list, journal, name, k) for k in (not keep, keep))))


def _list(journal: Journal, name: str, keep: bool) -> None:
    data = journal.task.dataset.path
    assert data is not None
    others = [one for one in settings.added_names(journal.newest()) if one != name]
    journal.record(Event("add", files=(data.name, *others, *[name] * keep)))


def _journal(context: Context) -> Journal:
    journal = context.session.lineup.tracks[0].engine.journal
    if journal.task.dataset.path is None or journal.store is None:
        raise ValueError("Only a job that was read from a file, and is saved, can take more rows.")
    return journal


def _addable(journal: Journal, file: Path) -> arrivals.Arrivals:
    dataset = journal.task.dataset
    assert dataset.path is not None
    rows = arrivals.read(file, dataset)
    added = (dataset.path.parent / name for name in settings.added_names(journal.newest()))
    if any(other.exists() and file.samefile(other) for other in (dataset.path, *added)):
        raise ValueError(f"{file.name} is part of the job already.")
    rows.require_own_ids()
    return rows


CHANGES = (remove_added,)
JOBS = (label_new, preview_new, add_new)
