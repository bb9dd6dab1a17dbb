"""Actions that add to the log."""

from functools import partial
from typing import cast

from laal_widgets.api import Learner
from laal_widgets.checking.attempts import Goal, checked_share, goal_in
from laal_widgets.checking.goals import aim_by_hand
from laal_widgets.data.names import typed_path
from laal_widgets.learner.learner import retraction
from laal_widgets.log.events import Event
from laal_widgets.log.labels import Label
from laal_widgets.session import simulation
from laal_widgets.session.history import Deed
from laal_widgets.session.worker import raise_if_dropped
from laal_widgets.team.teamwork import OUTDATED, Colleagues
from laal_widgets.widgets.cards import class_names
from laal_widgets.widgets.context import Context

ClassChoice = int | str
"""A class's colour, by which the page knows it, or a name as typed."""


def label_of(context: Context, choice: ClassChoice) -> Label:
    """Among numbered classes, a typed number stays a number."""
    state = context.session.lineup.state()
    if isinstance(choice, int):
        if choice not in state.colours:
            raise ValueError("That class has just been merged or removed. Choose again.")
        return state.classes[state.colours.index(choice)]
    text, classes, names = choice.strip(), state.classes, class_names(state.classes)
    if text in names:
        return classes[names.index(text)]
    numbered = classes and all(type(label) is int for label in classes)
    return int(text) if numbered and text.removeprefix("-").isdecimal() else text


def answer(
    context: Context,
    answers: list[tuple[int, ClassChoice]],
    version: int,
    step: int | None,
    may_branch: bool,
    shown_next: int | None = None,
) -> None:
    """`version` and `step` say what was on screen; `shown_next` is the card that took its place."""
    session = context.session
    if version != session.version:
        raise ValueError("That answer was not recorded: another run had taken this one's place.")
    session.seek(step)
    is_disputed = session.selected in session.lineup.state().disputed  # and the card says so
    chosen = tuple(label_of(context, choice) for _, choice in answers)
    chosen = session.lineup.told[0].engine.journal.catch_up(chosen)  # a class may have been renamed
    labels = {row: label for (row, _), label in zip(answers, chosen, strict=True)}
    now, me = session.lineup.state(), session.task.annotator
    given = {row: one.number for row in labels if (one := now.answers.get(row))}
    if me:
        own = ((row, one) for row in labels for one in now.opinions(row))
        given = {row: one.number for row, one in own if now.annotator_of(one) == me}
    features = session.lineup.told[0].engine.features
    is_wanted_again = any(
        (row == session.selected and not now.is_confirmed(row))
        or any(feature.asks_again(now, row) for feature in features)
        for row in given
    )
    if is_disputed and session.selected in labels:
        settle_rows(context, labels)
    # A key that was pressed twice adds no second step for undo to take back.
    elif is_wanted_again or given != {row: now.number(label) for row, label in labels.items()}:
        session.tell(labels, may_branch, add_classes=True)
    if session.selected in labels:
        session.selected = None
    if shown_next is not None:
        session.hold(shown_next)


def settle_rows(context: Context, labels: dict[int, Label]) -> None:
    """Answer rows whose conflicts the person has before them."""
    for track in context.session.lineup.told:
        track.engine.feature(Colleagues).listed = len(track.engine.state.log.events)
    context.session.tell(labels, add_classes=True)


def answer_selection(context: Context, choice: ClassChoice, may_branch: bool) -> None:
    session = context.session
    now = session.lineup.state()
    rows = [row for row in session.selection if not now.opinions(row)]
    session.tell(
        dict.fromkeys(rows, label_of(context, choice)), may_branch, add_classes=True, bulk=True
    )
    session.selection = []


def confirm(context: Context, row: int) -> None:
    """The person has read the row, and its label stays."""
    now = context.session.lineup.state()
    if (label := now.answers.get(row) or now.unread.get(row)) and not now.is_confirmed(row):
        context.session.tell({row: now.classes[label.number]})


def skip(context: Context, row: int, shown_next: int | None = None) -> None:
    session = context.session
    if row not in session.lineup.state().skipped:
        session.for_each(lambda learner: learner.skip(row))
    session.selected = None if session.selected == row else session.selected
    if shown_next is not None:
        session.hold(shown_next)


def hold(context: Context, row: int) -> None:
    """The page has stopped waiting, and shows this row."""
    context.session.hold(row)


def retract(context: Context, row: int) -> None:
    """Logged even by a racer that never had this answer, so that undo keeps them all in step."""
    now = context.session.lineup.state()
    event = retraction(now, row) if now.opinions(row) else Event("retract", rows=(row,))
    context.session.require_present()
    context.session.playing = False
    for track in context.session.lineup.told:
        track.engine.take_step(event)


def attach(context: Context, answer: int, row: int) -> None:
    """Give a row one of the answers that are set aside."""
    if context.session.lineup.state().is_outdated:
        raise ValueError(OUTDATED)
    context.session.for_each(lambda learner: learner.attach(answer, row))


def undo(context: Context) -> str | None:
    return context.session.undo()


def redo(context: Context) -> str | None:
    return context.session.redo()


def take_back(context: Context, row: int | None) -> None:
    """Undo the last action only if it answered this row, or with None the selection's rows.

    A number key that proves to begin a name may have failed, or repeated the row's answer.
    """
    session = context.session
    last = session.lineup.lead.engine.state.log.undoable(session.task.annotator)
    rows = set(session.selection) if row is None else {row}
    if last and last.kind == "answer" and rows.issuperset(last.rows):
        session.undo_event()


def add_class(context: Context, name: str) -> None:
    label = label_of(context, name)
    context.session.for_each(lambda learner: learner.add_class(label))


def rename_class(context: Context, id: int, name: str) -> None:
    old, new = label_of(context, id), label_of(context, name)
    context.session.for_each(lambda learner: learner.rename_class(old, new))


def remove_class(context: Context, id: int) -> None:
    label = label_of(context, id)
    context.session.for_each(lambda learner: learner.remove_class(label))


def end_audit(context: Context) -> None:
    _the_only_learner(context).end_audit()


def set_target(context: Context, target: float | None, confidence: float) -> None:
    _the_only_learner(context, "A target is for")
    journal, goal = context.session.lineup.lead.engine.journal, None
    if target is not None:
        goal = Goal(
            checked_share("The target", target, may_be_all=True),
            checked_share("The confidence", confidence, may_be_all=False),
        )
    if goal != (old := goal_in(journal.state)):
        aim_by_hand(journal, goal)
        undo, redo = (partial(aim_by_hand, journal, one) for one in (old, goal))
        context.session.did(Deed("the change of target", undo, redo))


def save(context: Context, path: str) -> str:
    context.session.lineup.told[0].learner.save(file := typed_path(path))
    return f"Saved. To resume another day, add store={str(file)!r} to the cell."


def start_audit(context: Context, size: int) -> None:
    context.session.playing = False
    learner = _the_only_learner(context)
    context.session.lineup.lead.engine.snapshot()
    raise_if_dropped()
    learner.start_audit(size)
    with context.session.changing("page"):
        context.session.selected, context.session.selection = None, []


def simulate(context: Context, row: int | None = None) -> None:
    """One answer from the simulated oracle: in a game, for the `row` that the person picked."""
    simulation.simulate(context.session, row)


def _the_only_learner(context: Context, who: str = "An audit judges") -> Learner:
    context.session.require_present()
    if len(context.session.lineup.tracks) > 1:
        raise ValueError(f"{who} one learner. Open it alone, with lw.explore(learner).")
    return cast(Learner, context.session.lineup.lead.learner)


MOVING_ON = frozenset(
    {"answer", "answer_selection", "skip", "retract", "settle", "undo", "redo", "take_back"}
)
"""After these a person expects the next card at once."""
CHANGES = (
    *(answer, answer_selection, confirm, skip, hold, retract, attach, undo, redo, take_back),
    *(add_class, rename_class, remove_class, end_audit, set_target, save),
)
JOBS = (start_audit, simulate)
