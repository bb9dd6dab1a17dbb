"""The append-only log of events, with undo and redo, in memory and in the store."""

from collections.abc import Iterable
from dataclasses import replace

from laal_widgets.learner.events import STEP_KINDS, Event, Note
from laal_widgets.learner.state import State
from laal_widgets.learner.store import Store

EMPTY_START = Event("start")


class Journal:
    """An event takes effect only after the store, if there is one, has made it durable."""

    def __init__(self, events: Iterable[Event] = (), store: Store | None = None) -> None:
        self.store = store
        self.events: list[Event] = []
        self.start = EMPTY_START
        """The declared classes and the labels known in advance. Undo stops here."""
        self.active: list[Event] = []
        self.undone: list[Event] = []
        self.switches: list[Event] = []
        """The changes of strategy. Undo passes over them."""
        self.state = State()
        self._notes: dict[int, Note] = {}
        self._unstored_notes: list[int] = []
        self._cursor = State()
        self._take(events)

    def note(self, step: Event) -> Note | None:
        return Note(step.phase, step.before) if step.before else self._notes.get(step.id)

    def annotate(self, step: Event, note: Note) -> None:
        """Keep a note that was computed late. It reaches the store with the next event."""
        self._notes[step.id] = note
        self._unstored_notes.append(step.id)

    def record(self, event: Event) -> None:
        late = self._unstored_notes[:]
        event = replace(event, notes=tuple((number, *self._notes[number]) for number in late))
        if self.store is None:
            self._take([replace(event, id=self.events[-1].id + 1 if self.events else 1)])
        else:
            self.store.append(event)
            self.catch_up()
        del self._unstored_notes[: len(late)]

    def catch_up(self) -> bool:
        """Take in what the store has gained, from this kernel or another. True if it had."""
        news = self.store.read(self.events[-1].id if self.events else 0) if self.store else []
        self._take(news)
        return bool(news)

    def undo(self) -> bool:
        if not self.active:
            return False
        # The target is named, so that it can't be an event that another kernel has just added.
        self.record(Event("undo", target=self.active[-1].id))
        return True

    def redo(self) -> bool:
        if not self.undone:
            return False
        self.record(Event("redo", target=self.undone[-1].id))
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
                return replace(event, notes=())
            event = self._noted(event)
            answers = counts.get(event.id, event.before.get("answers", len(self.state.answers)))
            phase = event.phase or ("given" if event.kind == "answer" else "")
            return replace(event, phase=phase, before={"answers": answers}, notes=())

        return Journal(map(blank, self.events))

    def _noted(self, event: Event) -> Event:
        note = self._notes.get(event.id)
        return replace(event, phase=note.phase, before=note.before) if note else event

    def _take(self, events: Iterable[Event]) -> None:
        stale = False
        for event in events:
            self.events.append(event)
            self._notes.update(
                (number, Note(phase, before)) for number, phase, before in event.notes
            )
            if event.kind == "strategy":
                self.switches.append(event)
            elif event.kind == "start":
                self.start, stale = event, True
            elif event.kind == "undo":
                stale |= _move(event.target, self.active, self.undone)
            elif event.kind == "redo":
                stale |= self._restore(event.target)
            else:
                self.active.append(event)
                self.undone.clear()
                if not stale:
                    self.state.apply(event)
        if stale:
            self.state = State.of([self.start, *self.active])

    def _restore(self, target: int) -> bool:
        if _move(target, self.undone, self.active):
            return True
        # Another kernel's event emptied `undone` between this redo's request and its entry.
        position = _position(self.events, target)
        if position is None or _position(self.active, target) is not None:
            return False
        self.active.append(self.events[position])
        return True


def _position(events: list[Event], target: int) -> int | None:
    return next((i for i in reversed(range(len(events))) if events[i].id == target), None)


def _move(target: int, source: list[Event], destination: list[Event]) -> bool:
    position = _position(source, target)
    if position is not None:
        destination.append(source.pop(position))
    return position is not None
