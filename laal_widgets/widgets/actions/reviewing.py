"""Questions about rows and answers, and files to download."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from laal_widgets.arrays import Bools
from laal_widgets.checking.audit import suggested_size
from laal_widgets.export.exporting import file_of, newest_labels
from laal_widgets.export.report import report_of
from laal_widgets.figures.palette import Theme
from laal_widgets.log.state import State
from laal_widgets.session.dealer import Question
from laal_widgets.shares.table import is_of_groups
from laal_widgets.strategies.protocol import agreement, margins
from laal_widgets.strategies.standing import Standing, standing
from laal_widgets.widgets import pages, replay, stills
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Bytes, Card, Entry, View

PAGE = 25
PREVIEW = 6


class Hovered(NamedTuple):
    entry: Entry
    standing: Standing
    margin: float
    agreement: float


class Listing(NamedTuple):
    total: int
    page: int
    pages: int
    entries: list[Entry]
    found: Bytes | None = None
    """A flag for each row of the data."""
    unanswered: int = 0


class Tallied(NamedTuple):
    id: int
    rows: int


class SelectionPreview(NamedTuple):
    unanswered: int
    predicted: list[Tallied]
    entries: list[Entry]


class ColumnReport(NamedTuple):
    header: list[str]
    rows: list[list[str]]


class SetAside(NamedTuple):
    answer: int
    label: int
    summary: str | None
    old_row: int | None
    candidates: list[Entry]


def hover(context: Context, track: int, row: int) -> Hovered:
    snapshot = context.drawn(track)
    scores, evidence = snapshot.belief.scores[[row]], snapshot.belief.evidence[[row]]
    entry = context.cards.entry(row, snapshot.state, snapshot)
    values = margins(scores)[0], agreement(scores, evidence)[0]
    return Hovered(entry, standing(snapshot.belief, row), *values)


def answers(context: Context, page: int, text: str, only: int | None) -> Listing:
    """Newest first."""
    rows = context.newest()[0].rows[::-1]
    return _page(context, rows[_matching(context, text, only)[rows]].tolist(), page)


def mistakes(context: Context, page: int, text: str, only: int | None) -> Listing:
    """The answers that the others contradict, worst first."""
    snapshot = context.drawn(context.session.lineup.lead.id)
    doubts = {
        d.row: snapshot.state.colours[d.suggested] for d in snapshot.doubts(*snapshot.state.taught)
    }
    matching = _matching(context, text, only)
    listing = _page(context, [row for row in doubts if matching[row]], page)
    entries = [entry._replace(suggested=doubts[entry.row]) for entry in listing.entries]
    return listing._replace(entries=entries)


def find(context: Context, page: int, text: str, only: int | None) -> Listing:
    """Rows that contain `text` and have the class `only`, the unanswered ones first."""
    found = _matching(context, text, only)
    rows = np.flatnonzero(found)
    is_taken = np.isin(rows, _taken(context.newest()[0]))
    listing = _page(context, rows[np.argsort(is_taken, kind="stable")].tolist(), page)
    return listing._replace(found=found.astype(np.uint8), unanswered=int((~is_taken).sum()))


def selection(context: Context) -> SelectionPreview:
    """What labelling the selection would do: how many rows, of what, and a spread of them."""
    state, snapshot = context.newest()
    rows = np.setdiff1d(np.array(context.session.selection, dtype=int), _taken(state))
    sample = np.random.default_rng(0).permutation(rows)[:PREVIEW].tolist()
    predicted = []
    if snapshot:
        counts = np.bincount(snapshot.predicted[rows] + 1)[1:].tolist()
        predicted = [Tallied(*pair) for pair in zip(snapshot.state.colours, counts, strict=False)]
    entries = [context.cards.entry(row, state, snapshot) for row in sample]
    return SelectionPreview(len(rows), predicted, entries)


def batch(context: Context, size: int) -> list[Card]:
    snapshot = context.session.lineup.lead.engine.snapshot(context.newest()[0].step, size)
    questions = (Question(query.row, query, snapshot) for query in snapshot.queries[:size])
    return [context.cards.asked(question, snapshot.state, snapshot) for question in questions]


def set_aside(context: Context) -> list[SetAside]:
    """The first few. Each that is attached makes room for another."""
    state, snapshot = context.newest()
    listed = context.session.lineup.told[0].learner.set_aside()[:PAGE]
    return [
        SetAside(
            answer,
            state.colours[state.number(one["label"]) or 0],
            one["item"],
            one["old_row"],
            [context.cards.entry(row, state, snapshot) for row in one["candidates"]],
        )
        for answer, one in zip(listed.index.tolist(), listed.to_dict("records"), strict=True)
    ]


def audit_size(context: Context) -> int:
    return suggested_size(context.drawn(context.session.lineup.lead.id))


def columns(context: Context) -> ColumnReport:
    report = context.session.lineup.lead.learner.columns.astype(str)
    return ColumnReport(list(report.columns), report.to_numpy().tolist())


def download(
    context: Context,
    kind: Literal["csv", "xlsx", "parquet", "jsonl", "report", "png", "gif", "html"],
    theme: Theme,
    items: bool,
    view: View,
    hidden: list[str],
    by: int | None = None,
) -> bytes:
    """`by` is the `Grouping.column` whose shares the report is to have."""
    session = context.session
    if kind == "html":
        recording = replay.record(context, view, hidden, items)
        return pages.single_page(pages.Exhibit(recording, None, [])).encode()
    if kind == "png":
        step = session.lineup.step if session.lineup.in_past else None
        return stills.picture(session, step, session.layer, 900, theme, "truth" not in hidden)
    if kind == "gif":
        return stills.gif(session, 480, 10, theme, "truth" not in hidden)
    engine = session.lineup.lead.engine
    snapshot, frame = newest_labels(engine), engine.task.dataset.frame
    groups = None if by is None or frame is None else frame.iloc[:, by]
    report = report_of(snapshot, groups) if kind in ("report", "xlsx") else None
    return file_of(engine, snapshot, report, "html" if kind == "report" else kind)


class Grouping(NamedTuple):
    column: int
    name: str


def groupings(context: Context) -> list[Grouping]:
    """The columns that have few enough values for a table of shares."""
    dataset = context.session.task.dataset
    columns = enumerate(dataset.frame.items()) if dataset.frame is not None else ()
    return [
        Grouping(place, str(name))
        for place, (name, column) in columns
        if name not in dataset.hidden_columns and is_of_groups(column)
    ]


def _taken(state: State) -> list[int]:
    """The rows that a label for a whole selection leaves alone."""
    return [*state.answers, *state.disputed]


def _matching(context: Context, text: str, only: int | None) -> Bools:
    state, snapshot = context.newest()
    found = np.full(state.task.space.n, not text.strip())
    found[state.task.dataset.search(text)] = True
    found[[*context.cards.hidden(state)]] = False
    if (question := context.session.question()) and question.blind:
        found[question.row] = False  # on a second look, the list would show the first answer
    if only is None:
        return found
    ids = np.full(len(found), -1)
    if snapshot:
        ids = np.array([*snapshot.state.colours, -1])[snapshot.predicted]
    ids[state.rows] = np.array(state.colours, dtype=int)[state.labels]
    matching: Bools = found & (ids == only)
    return matching


def _page(context: Context, rows: Sequence[int], page: int) -> Listing:
    pages = max(1, -(-len(rows) // PAGE))
    page, newest = min(page, pages - 1), context.newest()
    entries = [context.cards.entry(row, *newest) for row in rows[page * PAGE : (page + 1) * PAGE]]
    return Listing(len(rows), page, pages, entries)


LOOKUPS = (hover, answers, find, selection, columns, groupings)
JOBS = (audit_size, mistakes, set_aside, batch, download)
