"""The append-only log of events, with undo and redo, in memory and in the store."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from laal_widgets.learner.database import StoreError
from laal_widgets.learner.events import STEP_KINDS, Event, Kind, Note
from laal_widgets.learner.labels import Label, key
from laal_widgets.learner.state import State
from laal_widgets.learner.store import Store, new_uid

EMPTY_START = Event("start")
_KNOWN_KINDS = frozenset(get_args(Kind)) - {"add"}


class Journal:
    """An event takes effect only after the store, if there is one, has made it durable."""

    def __init__(self, events: Iterable[Event] = (), store: Store | None = None) -> None:
        self.store = store
        self.annotator = ""
        """Whose name goes on the events that are recorded here."""
        self.unstored_settings: Mapping[str, Any] = {}
        """They go with the next event, so that merely opening a store writes nothing."""
        self.events: list[Event] = []
        self.start = EMPTY_START
        """The declared classes and the labels known in advance. Undo stops here."""
        self.active: list[Event] = []
        self.undone: list[Event] = []
        self.switches: list[Event] = []
        """The changes of strategy. Undo passes over them."""
        self.proofs: tuple[Event, ...] = ()
        """The targets and the attempts to prove them. Undo passes over these too."""
        self.state = State()
        self._notes: dict[int, Note] = {}
        self._unstored_notes: list[int] = []
        self._cursor = State()
        self._is_torn = False
        self._own: set[str] = set()
        """The uids of the events that were recorded here."""
        self._take(list(events))
        self._opened_with = len(self.events)

    def note(self, step: Event) -> Note | None:
        return Note(step.phase, step.before) if step.before else self._notes.get(step.id)

    def annotate(self, step: Event, note: Note) -> None:
        """Keep a note that was computed late. It reaches the store with the next event."""
        self._notes[step.id] = note
        self._unstored_notes.append(step.id)

    def record(self, event: Event) -> None:
        late = self._unstored_notes[:]
        notes = tuple((number, *self._notes[number]) for number in late)
        event = replace(event, notes=notes, uid=new_uid(), annotator=self.annotator)
        self._own.add(event.uid)
        self.append([replace(event, settings=self.unstored_settings)])
        self.unstored_settings = {}
        del self._unstored_notes[: len(late)]

    def append(self, events: list[Event]) -> None:
        """Add events just as they are: all of them, or none."""

        def add() -> None:
            if self.store is None:
                self._take([replace(e, id=i) for i, e in enumerate(events, len(self.events) + 1)])
            else:
                self.store.append(*events)
                self._take(self._news())

        self._change(add)

    def has_news(self) -> bool:
        """Whether there is anything to catch up with. It is quick, and needs no lock."""
        is_behind = self.store is not None and self.store.length() != len(self.events)
        return is_behind or self._is_torn

    def catch_up(self) -> bool:
        """Take in what the store has gained, from this kernel or another. True if it had."""
        before = len(self.events)
        self._change(lambda: self._take(self._news()))
        return len(self.events) > before

    def caught_up(self, labels: tuple[Label, ...]) -> tuple[Label, ...]:
        """Catch up, and give each label the name that another kernel has since given its class."""
        seen, classes = len(self.events), set(map(key, self.state.classes))
        self.catch_up()

        def followed(label: Label) -> Label:
            since = seen if key(label) in classes else self._opened_with
            name = label
            for event in self.events[since:]:
                is_renamed = event.kind == "rename" and key(event.classes[0]) == key(name)
                if is_renamed and (name is not label or event.uid not in self._own):
                    is_in_force = _position(self.active, event.id) is not None
                    name = event.classes[1] if is_in_force else name
            return label if self.state.number(name) is None else name

        names = {key(label): label for label in labels}
        names = {known: followed(label) for known, label in names.items()}
        return tuple(names[key(label)] for label in labels)

    def last_own(self, events: list[Event]) -> Event | None:
        """The latest action among `events` that this person took in this copy of the log."""
        own = (e for e in reversed(events) if e.annotator == self.annotator and not e.merged)
        return next((event for event in own if event.kind != "join"), None)

    def undo(self) -> bool:
        if not (last := self.last_own(self.active)):
            return False
        # The target is named, so that it can't be an event that another kernel has just added.
        self.record(Event("undo", target=last.id))
        return True

    def redo(self) -> bool:
        if not (last := self.last_own(self.undone)):
            return False
        self.record(Event("redo", target=last.id))
        return True

    def state_at(self, step: int) -> State:
        """A state of its own, just before step number `step` + 1 was taken."""
        return self.state_before(self.state, step)

    def state_before(self, later: State, step: int) -> State:
        """The same, for a step of `later`. Going forwards is quick."""
        cursor, end = self._cursor, later.origins[step].events
        if cursor.events != later.events[: len(cursor.events)] or len(cursor.events) > end:
            cursor = State()
        cursor = cursor.copy()
        for event in later.events[len(cursor.events) : end]:
            cursor.apply(event)
        self._cursor = cursor
        return cursor

    def up_to(self, step: int) -> "Journal":
        """A copy in memory that ends just before step number `step` + 1 was taken."""
        state = self.state
        kept = state.events[: state.origins[step].events if step < len(state.steps) else None]
        return Journal(
            replace(self._noted(event), id=number, notes=()) for number, event in enumerate(kept, 1)
        )

    def without_measures(self) -> "Journal":
        """A whole copy in memory for another strategy, to which this one's curves don't belong."""
        counts = {
            step.id: origin.answers
            for step, origin in zip(self.state.steps, self.state.origins, strict=True)
        }

        def blank(event: Event) -> Event:
            if event.kind not in STEP_KINDS:
                return replace(event, notes=(), proof={})
            event = self._noted(event)
            answers = counts.get(event.id, event.before.get("answers", len(self.state.answers)))
            phase = event.phase or ("given" if event.kind == "answer" else "")
            return replace(event, phase=phase, before={"answers": answers}, notes=())

        return Journal(map(blank, self.events))

    def _noted(self, event: Event) -> Event:
        note = self._notes.get(event.id)
        return replace(event, phase=note.phase, before=note.before) if note else event

    def _news(self) -> list[Event]:
        return self.store.read(len(self.events)) if self.store else []

    def _change(self, action: Callable[[], None]) -> None:
        """Ctrl-C can come at any point of `action`. Memory is then made anew from the log."""
        if self._is_torn:  # even the mending was interrupted
            self._mend()
        try:
            self._is_torn = True
            action()
            self._is_torn = False
        except StoreError:  # raised before memory is touched
            self._is_torn = False
            raise
        except BaseException:
            self._mend()
            raise

    def _mend(self) -> None:
        news: list[Event] = []
        with suppress(StoreError):
            news = self._news()
        whole = vars(Journal([*self.events, *news]))
        derived = ("events", "start", "active", "undone", "switches", "proofs", "state", "_is_torn")
        self._notes |= whole["_notes"]
        vars(self).update({name: whole[name] for name in derived})

    def _take(self, events: list[Event]) -> None:
        stale = False
        for event in events:
            self._notes.update(
                (number, Note(phase, before)) for number, phase, before in event.notes
            )
            if event.kind == "strategy":
                self.switches.append(event)
            elif event.kind in ("target", "proof"):
                self.proofs += (event,)
            elif event.kind == "start":
                self.start, stale = event, True
            elif event.kind == "undo":
                for target in _targets(event, self.active):
                    stale |= _move(target, self.active, self.undone)
            elif event.kind == "redo":
                log = [*self.events, *events]
                for target in _targets(event, log):
                    stale |= self._restore(target, log)
            elif event.kind in _KNOWN_KINDS:  # a later release may add others
                self.active.append(event)
                if not event.merged:  # a colleague's action leaves one's own redo alone
                    self.undone = [e for e in self.undone if e.annotator != event.annotator]
                if not stale:
                    self.state.apply(event)
        if stale:
            self.state = State.of(_in_force(self.start, self.active))
        self.events += events  # last, since their number says which state this is

    def _restore(self, target: int, events: list[Event]) -> bool:
        if _move(target, self.undone, self.active):
            return True
        # Another kernel's event emptied `undone` between this redo's request and its entry.
        position = _position(events, target)
        if position is None or _position(self.active, target) is not None:
            return False
        self.active.append(events[position])
        return True


def _in_force(start: Event, active: list[Event]) -> list[Event]:
    """The start comes first, but for labels that were given after their names changed hands."""
    if not start.since:
        return [start, *active]
    events = list(active)
    for date in sorted({0, *start.since}, reverse=True):
        at = next((i for i, event in enumerate(active) if event.id > date), len(active))
        decided = {row for e in active[:at] if e.kind in STEP_KINDS for row in e.rows}
        entries = zip(start.rows, start.labels, start.since, strict=True)
        given = {row: name for row, name, since in entries if since == date and row not in decided}
        rest = Event("given") if date else replace(start, since=())
        events.insert(at, replace(rest, rows=tuple(given), labels=tuple(given.values())))
    return events


def _targets(event: Event, among: list[Event]) -> list[int]:
    if not event.target_uid:
        return [event.target]
    return [one.id for one in among if one.origin == event.target_uid]


def _position(events: list[Event], target: int) -> int | None:
    return next((i for i in reversed(range(len(events))) if events[i].id == target), None)


def _move(target: int, source: list[Event], destination: list[Event]) -> bool:
    position = _position(source, target)
    if position is not None:
        destination.append(source.pop(position))
    return position is not None
