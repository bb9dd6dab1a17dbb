"""Next month's file, from the view: label its rows, or add them to the job."""

from pathlib import Path
from typing import NamedTuple

from laal_widgets.data import arrivals
from laal_widgets.data.names import counted
from laal_widgets.export.new_rows import NewRows
from laal_widgets.log import settings
from laal_widgets.widgets.context import Context


class Labelled(NamedTuple):
    name: str
    contents: bytes
    note: str


def label_new(context: Context, path: str) -> Labelled:
    """The file is of the same kind as the new one where it can be, and else CSV."""
    file = Path(path.strip())
    rows = NewRows.of(context.session.lineup.lead.engine.snapshot(), file)
    suffix = (
        file.suffix.lower() if file.suffix.lower() in (".xlsx", ".parquet", ".jsonl") else ".csv"
    )
    note = " ".join([f"Labelled {counted(rows.rows.n, 'row')}.", *rows.notices()])
    return Labelled(f"{file.name.split('.')[0]}-labelled{suffix}", rows.file(suffix), note)


def add_new(context: Context, path: str) -> str:
    """The store remembers the file, and the next learner on it has its rows."""
    journal, file = context.session.lineup.tracks[0].engine.journal, Path(path.strip()).expanduser()
    dataset, store = journal.task.dataset, journal.store
    if dataset.path is None or store is None:
        raise ValueError("Only a job with a file and a store can remember more rows. Pass add=.")
    rows, added = arrivals.read(file, dataset), settings.added_files(dataset.path, store.path)
    if any(file.samefile(other) for other in (dataset.path, *added)):
        raise ValueError(f"{file.name} is part of the job already.")
    rows.require_own_ids()
    journal.catch_up()
    settings.remember_added(journal, dataset.path, [*added, file])
    return (
        f"Added {counted(rows.n, 'row')}. Run the cell again, and the unfamiliar ones come first."
    )


JOBS = (label_new, add_new)
