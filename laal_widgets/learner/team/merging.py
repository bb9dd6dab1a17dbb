"""What another store of the same data holds that this log doesn't."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.data.names import counted
from laal_widgets.learner import aside
from laal_widgets.learner.database import StoreError, is_store
from laal_widgets.learner.events import GIVEN, STEP_KINDS, Event
from laal_widgets.learner.journal import Journal
from laal_widgets.learner.labels import key
from laal_widgets.learner.run import Run
from laal_widgets.learner.store import Store

# The rest, such as audits, proofs and switches of strategy, belong to the run they were made in.
CARRIED = STEP_KINDS | {"skip", "add_class", "remove_class", "describe", "join"}


class Copy(NamedTuple):
    """A colleague's store, read whole. It is never written to."""

    journal: Journal
    store: Store

    @classmethod
    def read(cls, path: str | PathLike[str], today: Hasher) -> "Copy":
        if not isinstance(path, str | PathLike):
            raise TypeError(f"merge takes a store's path, such as 'theirs.laal', not {path!r}.")
        if not is_store(file := Path(path).expanduser()):
            cause = "is not a laal-widgets store" if file.exists() else "doesn't exist"
            raise StoreError(f"{file} {cause}. Name a colleague's copy of the store.")
        store = Store(file, today)
        journal = Journal(store.read())
        aside.require_same_data(store)
        return cls(journal, store)


class Outcome(NamedTuple):
    name: str
    answers: int
    conflicts: int
    left: int
    """The answers whose rows this data lacks."""

    def __str__(self) -> str:
        text = f"Took {counted(self.answers, 'new answer')} from {self.name}."
        if self.conflicts:
            text += f" {counted(self.conflicts, 'conflict')} to settle."
        if self.left:
            text += (
                f" It also has {counted(self.left, 'answer')} for rows that this data lacks: keep "
                "that file, and merge it again when you have the rows."
            )
        return text


def merge(run: Run, path: str | PathLike[str]) -> Outcome:
    journal = run.journal
    theirs = Copy.read(path, journal.store.today if journal.store else Hasher(run.task.dataset))
    with run.changing():
        journal.catch_up()
        if events := _news(journal, theirs):
            journal.append(events)
        state, uids = run.state, {event.uid for event in events}
        given = (one for row in {*state.answers, *state.shared} for one in state.opinions(row))
        new = sum(state.event_of(answer).uid in uids for answer in given)
        left = len(theirs.journal.state.aside)
        return Outcome(theirs.store.path.name, new, len(state.disputed), left)


def _news(ours: Journal, theirs: Copy) -> list[Event]:
    """The events to append, each under the uid that it has there."""
    state, events = ours.state.copy(), []
    for event in _unseen(ours, theirs):
        # The other run's curves aren't this one's, and computing them would take a model a step.
        before = {"answers": len(state.answers)} if event.kind in STEP_KINDS else {}
        events.append(replace(event, before=before, strategy={}, settings={}, notes=()))
        state.apply(event)
    return events


def _unseen(ours: Journal, theirs: Copy) -> Iterator[Event]:
    held: dict[str, list[Event]] = defaultdict(list)
    for event in ours.events:
        held[event.origin].append(event)
    in_force = {event.id for event in theirs.journal.active}
    for event in (*_given(ours, theirs), *_explicit(theirs.journal.events)):
        parts = held[event.origin]
        covered = {row for part in parts for row in part.rows}
        kept = [i for i, row in enumerate(event.rows) if row >= 0 and row not in covered]
        # A batch may come in parts, as this data gains the rows that it lacked.
        is_rest = bool(kept) and event.id in in_force
        if (parts and not is_rest) or (event.rows and not kept):
            continue
        if event.target_uid and not held[event.target_uid]:
            continue
        parts.append(
            replace(
                event,
                rows=tuple(event.rows[i] for i in kept),
                labels=tuple(event.labels[i] for i in kept if event.labels),
                replaces=(),
                settles=tuple(row for row in event.settles if row >= 0),
                checks=tuple(row for row in event.checks if row >= 0),
                uid=f"{event.origin}+{len(parts)}" if parts else event.origin,
                merged=event.merged or theirs.store.time_of(event),
            )
        )
        yield parts[-1]


def _given(ours: Journal, theirs: Copy) -> Iterator[Event]:
    """What their `classes=` and `labels=` add to ours, as answers that have no name."""
    start = theirs.journal.start
    known = {*zip(ours.start.rows, map(key, ours.start.labels), strict=True)}
    pairs = zip(start.rows, start.labels, strict=True)
    given = {row: label for row, label in pairs if (row, key(label)) not in known}
    declared = {*map(key, ours.start.classes), *map(key, ours.state.classes)}
    classes = tuple(label for label in start.classes if key(label) not in declared)
    if given or classes:
        event = Event("answer" if given else "add_class", (*given,), (*given.values(),), classes)
        yield replace(event, phase="given", id=start.id, uid=start.uid)


def _explicit(events: list[Event]) -> Iterator[Event]:
    """The events, with what each one replaced or undid named by uid.

    Here they land after answers that their writer never saw, and must leave those standing.
    """
    earlier: dict[int, list[Event]] = defaultdict(list)
    starts = [GIVEN, *(event.uid for event in events if event.kind == "start")]
    for event in events:
        if event.kind in ("undo", "redo") and not event.merged:
            target = events[event.target - 1]
            if target.kind in CARRIED:
                yield replace(event, target=0, target_uid=target.origin)
        elif event.kind in ("answer", "retract") and not event.merged:
            replaced = [e.origin for r in event.rows for e in earlier[r] if event.displaces(e, r)]
            if not event.annotator or GIVEN in event.overrules:
                replaced += starts
            yield replace(event, overrules=tuple(dict.fromkeys([*event.overrules, *replaced])))
        elif event.kind in CARRIED or event.merged:
            yield event
        for row in event.rows if event.kind == "answer" else ():
            earlier[row].append(event)
