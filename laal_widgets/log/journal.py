"""The one way to change the log: in the store if there is one, and then in memory."""

import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from typing import Any

from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.log.database import StoreError
from laal_widgets.log.events import FORMAT, STEP_KINDS, Event, Kind, Note
from laal_widgets.log.labels import Label, key
from laal_widgets.log.state import State
from laal_widgets.log.store import Store, new_uid
from laal_widgets.log.task import Task
from laal_widgets.log.undo import Log
from laal_widgets.log.upgrade import upgraded

Amend = Callable[[Event, State], Event | None]
"""Has the last word on an event, given the newest state. It may raise, or give None to drop it."""


class Journal:
    """Safe for threads. An event takes effect only after the store has made it durable."""

    def __init__(
        self, task: Task, events: Sequence[Event] = (), store: Store | None = None
    ) -> None:
        self.task, self.store = task, store
        self.state = State(task)
        """The present. Each change replaces it whole, so Ctrl-C can't leave it half changed."""
        self.unstored_settings: Mapping[str, Any] = {}
        """They go with the next event, so that merely opening a store writes nothing."""
        self._lock = threading.RLock()
        self._notes: dict[int, Note] = {}
        self._unstored_notes: list[int] = []
        self._past = State(task)
        """The last state of the past that was asked for. Going forwards from it is quick."""
        self._own: set[str] = set()
        """The uids of the events that were recorded here."""
        self._watchers: list[weakref.WeakMethod[Callable[[], None]]] = []
        self._take(events)
        self._opened_with = len(events)

    def record(self, event: Event, amend: Amend = lambda event, _: event) -> bool:
        """Log what a person did. Its names mean the classes that had them when they last looked."""
        with self._changing():
            return self._record(event, amend)

    def record_proof(self, event: Event, seen: State) -> None:
        """Unless another thread or kernel has logged a target or an attempt since `seen`."""
        count = len(seen.log.proofs)
        self.record(event, lambda event, now: event if len(now.log.proofs) == count else None)

    def extend(self, compose: Callable[[State], list[Event]]) -> None:
        """Add the events that `compose` makes from the newest state: all of them, or none."""
        with self._changing():
            self._take_news()
            if events := compose(self.state):
                self._write(events)

    def undo(self) -> bool:
        """Of the last action that this kernel has seen, never one that another has just added."""
        return self._reverse("undo", Log.undoable)

    def redo(self) -> bool:
        return self._reverse("redo", Log.redoable)

    @property
    def taken_in(self) -> int:
        """How many of the events were not recorded here."""
        return len(self.state.log.events) - len(self._own)

    def has_news(self) -> bool:
        return self.store is not None and self.store.length() != len(self.state.log.events)

    def catch_up(self, labels: Sequence[Label] = ()) -> tuple[Label, ...]:
        """Take in what other kernels have written. Returns the names that `labels` now have."""
        with self._changing():
            seen = self.state
            self._take_news()
            return self._names_now(labels, seen, or_former=True)

    def newest(self) -> State:
        """With what other kernels have written. A lost store keeps nobody from their results."""
        with suppress(StoreError):
            if self.has_news():
                self.catch_up()
        return self.state

    def move_to(self, path: str | PathLike[str]) -> None:
        """Write everything so far to a new store, and keep all later events there."""
        with self._changing():
            old = self.store
            store = Store(path, old.today if old else Hasher(self.task.dataset))
            if store.length():
                if not old or store.path != old.path:
                    raise StoreError(
                        f"{store.path} is in use. Choose a new name, or open it with store=."
                    )
                self._take_news()  # raises if it is no longer the file that we wrote
                return
            if old:
                with suppress(StoreError):  # this is also the way out of a lost store
                    self._take_news()
                old.copy_to(store)
            else:
                store.append(*self.state.log.events)
                store.read()
            self.store = store
        self.announce()

    def watch(self, method: Callable[[], None]) -> None:
        """Call `method` after each change, for as long as its object lives."""
        if (watcher := weakref.WeakMethod(method)) not in self._watchers:
            self._watchers.append(watcher)

    def announce(self) -> None:
        self._watchers = [watcher for watcher in self._watchers if watcher() is not None]
        for watcher in self._watchers:
            if method := watcher():
                method()

    def note(self, step: Event) -> Note | None:
        return Note(step.phase, step.before) if step.before else self._notes.get(step.id)

    def annotate(self, step: Event, note: Note) -> None:
        """Keep a note that was computed late. It reaches the store with the next event."""
        with self._lock:
            self._notes[step.id] = note
            self._unstored_notes.append(step.id)

    def state_at(self, step: int | None, later: State | None = None) -> State:
        """After `step` of the steps of `later` or of the present. None, or too many, is all."""
        later = later or self.state
        if step is None or step >= later.step:
            return later
        past, wanted = self._past, later.events[: later.origins[step].events]
        if past.events != wanted[: len(past.events)]:
            past = State(self.task)
        if len(past.events) < len(wanted):
            self._past = past = past.after(wanted[len(past.events) :])
        return past

    def copy_up_to(self, step: int, task: Task | None = None) -> "Journal":
        """A journal in memory, with the events in force after `step` steps."""
        kept = enumerate(self.state_at(step).events, 1)
        events = [replace(self._noted(event), id=id, notes=()) for id, event in kept]
        return Journal(task or self.task, events)

    def copy_without_measures(self) -> "Journal":
        """A whole copy in memory for another strategy, to which this one's curves don't belong."""
        state = self.state
        counts = {s.id: o.answers for s, o in zip(state.steps, state.origins, strict=True)}

        def blank(event: Event) -> Event:
            if event.kind not in STEP_KINDS:
                return replace(event, notes=(), proof={})
            event = self._noted(event)
            answers = counts.get(event.id, event.before.get("answers", len(state.answers)))
            phase = event.phase or ("given" if event.kind == "answer" else "")
            return replace(event, phase=phase, before={"answers": answers}, notes=())

        return Journal(self.task, [*map(blank, state.log.events)])

    def _record(self, event: Event, amend: Amend) -> bool:
        seen = self.state
        self._take_news()
        if not event.ids:
            classes = self._names_now(event.classes, seen)
            labels = self._names_now(event.labels, seen, or_former=True)
            event = replace(event, classes=classes, labels=labels)
        annotator = "" if event.kind == "start" else self.task.annotator
        if (amended := amend(replace(event, annotator=annotator), self.state)) is None:
            return False
        event = amended if amended.ids else self.state.completed(amended)
        notes = tuple((id, *self._notes[id]) for id in self._unstored_notes)
        self._own.add(uid := new_uid())
        self._write([replace(event, uid=uid, notes=notes, settings=self.unstored_settings)])
        self.unstored_settings, self._unstored_notes = {}, []
        return True

    def _reverse(self, kind: Kind, last: Callable[[Log, str], Event | None]) -> bool:
        def versioned(event: Event, state: State) -> Event:
            return state.log.after([event]).events[-1]

        with self._changing():
            target = last(self.state.log, self.task.annotator)
            return target is not None and self._record(Event(kind, target=target.id), versioned)

    def _noted(self, event: Event) -> Event:
        note = self._notes.get(event.id)
        return replace(event, phase=note.phase, before=note.before) if note else event

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """The watchers hear once the lock is free, since they may take their session's."""
        before = self.state
        try:
            with self._lock:
                yield
        finally:
            if self.state is not before:
                self.announce()

    def _names_now(
        self, names: Sequence[Label], seen: State, or_former: bool = False
    ) -> tuple[Label, ...]:
        """What the classes that had these names in `seen` are called now.

        With `or_former`, a name that no class had may be one that another kernel has done away
        with since this one opened: a program goes on using the names that it was written with.
        """
        table = self.state.table

        def followed(name: Label) -> Label:
            ids = [seen.table.id_of(name)] if seen.number(name) is not None else []
            if or_former and not ids:
                renames = (e for e in table.changes if e.kind == "rename")
                theirs = (e for e in renames if e.id > self._opened_with and e.uid not in self._own)
                ids = [event.ids[0] for event in theirs if key(event.classes[0]) == key(name)]
            now = table.name_of(ids[0]) if ids else None
            return name if now is None else now

        now = {known: followed(known[1]) for known in set(map(key, names))}
        return tuple(now[key(name)] for name in names)

    def _write(self, events: list[Event]) -> None:
        if self.store is None:
            first = len(self.state.log.events) + 1
            self._take([replace(event, id=id) for id, event in enumerate(events, first)])
            return
        try:
            self.store.append(*events)
            self._take_news()
        except KeyboardInterrupt:  # the events may be on disk, and then they must be in memory
            with suppress(StoreError):
                self._take_news()
            raise

    def _take_news(self) -> None:
        if self.store and (news := self.store.read(len(self.state.log.events))):
            self._take(news)

    def _take(self, news: Sequence[Event]) -> None:
        state = self.state
        if any(event.format < FORMAT for event in news):
            whole = self.store.read() if self.store and state.log.events else news
            state, news = State(self.task), upgraded(self.task, whole)
        for event in news:
            self._notes.update((id, Note(phase, before)) for id, phase, before in event.notes)
        log = state.log.after(news)
        if (in_force := log.in_force)[: len(state.events)] != state.events:  # as after an undo
            state = State(self.task)
        state = state.after(in_force[len(state.events) :])
        state.log, state.is_outdated = log, bool(self.store and self.store.is_outdated)
        self.state = state
