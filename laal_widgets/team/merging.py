"""What another store of the same data holds that this log doesn't."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.data.names import counted
from laal_widgets.log import aside
from laal_widgets.log.database import StoreError, is_store
from laal_widgets.log.events import GIVEN, STEP_KINDS, Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.state import State
from laal_widgets.log.store import Store

# The rest, such as audits, proofs and switches of strategy, belong to the run they were made in.
CARRIED = STEP_KINDS | {"given", "skip", "add_class", "remove_class", "describe", "join"}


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


def merge(journal: Journal, path: str | PathLike[str]) -> Outcome:
    """Their file is only read."""
    if not isinstance(path, str | PathLike):
        raise TypeError(f"merge takes a store's path, such as 'theirs.laal', not {path!r}.")
    if not is_store(file := Path(path).expanduser()):
        cause = "is not a laal-widgets store" if file.exists() else "doesn't exist"
        raise StoreError(f"{file} {cause}. Name a colleague's copy of the store.")
    store = Store(file, journal.store.today if journal.store else Hasher(journal.task.dataset))
    theirs = Journal(journal.task, store.read()).state
    aside.require_same_data(store)
    before = _answers(journal.newest())
    journal.extend(lambda ours: [*_as_ours(ours, _unseen(ours, theirs, store))])
    state = journal.state
    return Outcome(file.name, len(_answers(state) - before), len(state.disputed), len(theirs.aside))


def _answers(state: State) -> set[tuple[int, str, str]]:
    given = ((row, one) for row in {*state.answers, *state.shared} for one in state.opinions(row))
    return {(row, state.event_of(answer).uid, answer.id) for row, answer in given}


def _as_ours(ours: State, events: Iterator[Event]) -> Iterator[Event]:
    """The other run's curves aren't this one's, and computing them would take a model a step."""
    answered = set(ours.answers)
    for event in events:
        before = {"answers": len(answered)} if event.kind in STEP_KINDS else {}
        yield replace(event, before=before, strategy={}, settings={}, notes=())
        answered.update(event.rows if event.labels else ())


def _unseen(ours: State, theirs: State, store: Store) -> Iterator[Event]:
    """The events to append, each under the uid that it has there."""
    held: dict[str, list[Event]] = defaultdict(list)
    for event in ours.log.events:
        held[event.origin].append(event)
    for event in (*_given(ours, theirs), *_carried(theirs)):
        parts = held[event.origin]
        covered = {row for part in parts for row in part.rows}
        kept = [i for i, row in enumerate(event.rows) if row >= 0 and row not in covered]
        # A batch may come in parts, as this data gains the rows that it lacked.
        is_rest = bool(kept) and event.id in theirs.log.active
        if (parts and not is_rest) or (event.rows and not kept):
            continue
        if event.target_uid and not held[event.target_uid]:
            continue
        parts.append(
            replace(
                event.only(kept),
                replaces=(),
                settles=tuple(row for row in event.settles if row >= 0),
                checks=tuple(row for row in event.checks if row >= 0),
                rechecks=tuple(row for row in event.rechecks if row >= 0),
                uid=f"{event.origin}+{len(parts)}" if parts else event.origin,
                merged=event.merged or store.time_of(event),
            )
        )
        yield parts[-1]


def _given(ours: State, theirs: State) -> Iterator[Event]:
    """What their `classes=` and `labels=` add to ours."""
    start, own = theirs.log.start, ours.log.start
    known = {*zip(own.rows, own.label_ids, strict=True)}
    pairs = zip(start.rows, start.label_ids, strict=True)
    new = [i for i, pair in enumerate(pairs) if pair not in known]
    if new or not {*start.class_ids} <= {*ours.table.mentioned}:
        yield replace(start.only(new), kind="given")


def _carried(theirs: State) -> Iterator[Event]:
    events = theirs.log.events
    # A merge of format 2 took in their labels known in advance as an answer, under a start's uid.
    starts = tuple(event.uid for event in events if event.kind == "start" and event.rows)
    for event in events:
        if event.target and events[event.target - 1].kind in CARRIED:
            yield replace(event, target=0, target_uid=events[event.target - 1].origin)
        elif event.kind in CARRIED or event.merged:
            also = starts if GIVEN in event.overrules and not event.merged else ()
            yield replace(event, overrules=(*event.overrules, *also))
