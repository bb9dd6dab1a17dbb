"""What colleagues do in the view: settle conflicts, define classes, and merge copies."""

from typing import NamedTuple

from laal_widgets.data.names import typed_path
from laal_widgets.session.history import Deed
from laal_widgets.team import merging
from laal_widgets.team.agreement import compare
from laal_widgets.team.conflicts import NAMELESS
from laal_widgets.widgets.actions.labelling import ClassChoice, label_of, settle_rows
from laal_widgets.widgets.actions.reviewing import PAGE
from laal_widgets.widgets.cards import class_names, opinions
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Entry, Opinion

MOST_CONFUSIONS = 3


class Person(NamedTuple):
    name: str
    answers: int


class Conflict(NamedTuple):
    entry: Entry
    opinions: list[Opinion]


class Confusion(NamedTuple):
    one: int
    other: int
    times: int


class TeamReport(NamedTuple):
    people: list[Person]
    compared: int
    """How many rows two people have answered."""
    kappa: float | None
    confusions: list[Confusion]
    conflicts: list[Conflict]
    """The first few. Each that is settled makes room for another."""


def team(context: Context) -> TeamReport:
    state, snapshot = context.newest()
    found = compare(state)
    rows = {*state.answers, *state.shared}
    names = [state.annotator_of(answer) for row in rows for answer in state.opinions(row)]
    return TeamReport(
        people=[Person(name, names.count(name)) for name in state.team],
        compared=found.rows,
        kappa=found.kappa,
        confusions=[
            Confusion(state.colours[one], state.colours[other], times)
            for (one, other), times in found.confused.most_common(MOST_CONFUSIONS)
        ],
        conflicts=[
            Conflict(context.cards.entry(row, state, snapshot), opinions(state, row))
            for row in state.disputed[:PAGE]
        ],
    )


def settle(context: Context, row: int, choice: ClassChoice) -> str | None:
    """If a colleague has settled it meanwhile, that stands, and the person is told."""
    label = label_of(context, choice)
    context.session.require_present()
    context.session.lineup.lead.engine.journal.catch_up()
    state = context.session.lineup.state()
    if row in state.disputed:
        settle_rows(context, {row: label})
        return None
    if (answer := state.answers.get(row)) is None:
        return f"Your choice wasn't recorded: the answers to row {row:,} have just been taken back."
    name, who = class_names(state.classes)[answer.number], state.annotator_of(answer) or NAMELESS
    fate = "." if answer.number == state.number(label) else ", so your choice wasn't recorded."
    return f"Row {row:,} has just been settled as “{name}” by {who}{fate}"


def describe_class(context: Context, id: int, text: str) -> None:
    label = label_of(context, id)
    context.session.for_each(lambda learner: learner.describe_class(label, text))


def merge(context: Context, path: str) -> str:
    """Returns what came of it, in a sentence."""
    session = context.session
    with session.changing("page"):
        session.require_present()
        before = len(session.lineup.lead.engine.journal.newest().log.events)
        outcomes = [
            merging.merge(track.engine.journal, typed_path(path)) for track in session.lineup.told
        ]
        if len(session.lineup.lead.engine.state.log.events) > before:
            session.did(Deed("a merge"))
    return str(outcomes[0])


CHANGES = (settle, describe_class)
LOOKUPS = (team,)
JOBS = (merge,)
