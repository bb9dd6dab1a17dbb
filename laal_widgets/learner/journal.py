"""The append-only log of events, with undo and redo, in memory and in the store."""

from collections.abc import Iterable
from dataclasses import replace

from laal_widgets.learner.events import Event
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
        self.state = State()
        self._take(events)

    def record(self, event: Event) -> None:
        if self.store is None:
            self._take([replace(event, id=self.events[-1].id + 1 if self.events else 1)])
        else:
            self.store.append(event)
            self.catch_up()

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

    def up_to(self, step: int) -> "Journal":
        """A copy in memory that ends just before step number `step` + 1 was taken."""
        steps = self.state.steps
        end = _position(self.active, steps[step].id) if step < len(steps) else None
        kept = [self.start, *self.active[:end]]
        return Journal(replace(event, id=number) for number, event in enumerate(kept, 1))

    def without_measures(self) -> "Journal":
        """A whole copy in memory for another strategy, to which this one's curves don't belong."""
        return Journal(
            replace(event, before={"answers": event.before["answers"]} if event.before else {})
            for event in self.events
        )

    def _take(self, events: Iterable[Event]) -> None:
        stale = False
        for event in events:
            self.events.append(event)
            if event.kind == "start":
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
