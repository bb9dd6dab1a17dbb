"""Events of formats 1 and 2, as format 3 would have written them. The file is left as it is.

Those formats named a class by its name at that point of the log, and let an answer replace earlier
ones by coming later. So the old events are replayed in their order, and each is given the ids and
the `overrules` that its place implied.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from laal_widgets.log.events import FORMAT, GIVEN, STEP_KINDS, Event
from laal_widgets.log.labels import ClassId, Label, LabelKey, key
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.log.undo import Log


def upgraded(task: Task, events: Sequence[Event]) -> list[Event]:
    """`events` is a whole log. The old ones come first, since an old release refuses a new file."""
    old = Log().after([*takewhile(lambda event: event.format < FORMAT, events)])
    replay, done = _Replay(task), {}
    attempts = [event for event in old.proofs if event.kind == "proof"]
    given: dict[int, tuple[Label, ClassId]] = {}
    for event in _in_force(old):
        while attempts and event.id > attempts[0].id and event.kind not in ("start", "given"):
            attempt = attempts.pop(0)
            done[attempt.id] = replay.attempt(attempt)
        done[event.id] = new = replay.take(event)
        if event.kind in ("start", "given"):
            given |= zip(new.rows, zip(new.labels, new.label_ids, strict=True), strict=True)
    done |= {attempt.id: replay.attempt(attempt) for attempt in attempts}
    if old.start.since:
        labels = tuple(label for label, _ in given.values())
        ids = (*done[old.start.id].class_ids, *(id for _, id in given.values()))
        done[old.start.id] = replace(done[old.start.id], rows=(*given,), labels=labels, ids=ids)
    for event in reversed(old.undone.values()):  # in the order in which they would be redone
        done[event.id] = replay.take(event)
    every = [done.get(event.id) or replay.completed(event) for event in old.events]
    return [*(replace(event, format=FORMAT) for event in every), *events[len(every) :]]


class _Replay:
    def __init__(self, task: Task) -> None:
        self._state = State(task)
        self._renames: list[list[object]] = []
        """As an attempt of format 2 lists them: the old name, the new, and whether it merged."""
        self._their_names: dict[LabelKey, Label] = {}
        """For a class that was renamed in both copies: our old name, by the colleague's new one."""

    def take(self, event: Event) -> Event:
        event = self.completed(event)
        is_renaming = event.kind == "rename" and key(event.classes[0]) != key(event.classes[1])
        if is_renaming and event.ids[0] in self._state.table.numbers:
            self._renames.append([*event.classes, bool(event.into)])
        self._state.apply(event)
        return event

    def completed(self, event: Event) -> Event:
        state = self._state
        if event.kind in ("undo", "redo"):
            return event
        if event.merged:  # it already lists what it replaces
            return state.table.identified(self._in_our_names(event))
        if event.kind not in ("answer", "retract"):
            return state.table.identified(event)
        # It replaced its writer's own earlier answers, and those of the listed that came earlier.
        earlier = (one for row in event.rows for one in state.steps_on.get(row, ()))
        replaced = [
            one.origin
            for one in earlier
            if event.annotator in ("", one.annotator) or one.origin in event.overrules
        ]
        replaced += [GIVEN] if not event.annotator or GIVEN in event.overrules else []
        return replace(state.table.identified(event), overrules=tuple(dict.fromkeys(replaced)))

    def attempt(self, event: Event) -> Event:
        """Its classes are unknown if the renamings before it are no longer those that it saw."""
        if event.proof.get("renames") != self._renames:
            return replace(event, ids=("",) * len(event.classes))
        return self._state.table.identified(event)

    def _in_our_names(self, event: Event) -> Event:
        """A class may have been renamed here while a colleague worked on a copy."""
        table = self._state.table

        def ours(label: Label) -> Label:
            name = table.current_name(self._their_names.get(key(label), label))
            return name if table.number(label) is None and table.number(name) is not None else label

        if event.kind != "rename":
            classes, labels = tuple(map(ours, event.classes)), tuple(map(ours, event.labels))
            return replace(event, classes=classes, labels=labels)
        old, new = event.classes
        if key(ours(old)) != key(old) and table.number(new) is None:  # both renamed it: ours stays
            self._their_names[key(new)] = self._their_names.get(key(old), old)
            return event
        return replace(event, classes=(ours(old), new))


def _in_force(log: Log) -> list[Event]:
    """The start comes first, but for labels that were given after their names changed hands."""
    start, active = log.start, [*log.active.values()]
    if not start.since:
        return log.in_force
    events = list(active)
    for date in sorted({0, *start.since}, reverse=True):
        at = next((i for i, event in enumerate(active) if event.id > date), len(active))
        decided = {row for e in active[:at] if e.kind in STEP_KINDS for row in e.rows}
        entries = zip(start.rows, start.labels, start.since, strict=True)
        given = {row: name for row, name, since in entries if since == date and row not in decided}
        rest = Event("given") if date else replace(start, since=())
        events.insert(at, replace(rest, rows=tuple(given), labels=tuple(given.values())))
    return events
