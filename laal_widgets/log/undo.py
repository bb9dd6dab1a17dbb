"""Which events of the log are in force, after its undos and redos."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import get_args

from laal_widgets.log.events import Event, Kind

EMPTY_START = Event("start")
# Undo passes over the other kinds, and over any that a later release adds.
_UNDOABLE = frozenset(get_args(Kind)) - {"start", "strategy", "target", "proof", "add"}


@dataclass(frozen=True, eq=False)
class Log:
    """It never changes."""

    events: tuple[Event, ...] = ()
    start: Event = EMPTY_START
    """The declared classes and the labels known in advance. The latest replaces the others."""
    active: dict[int, Event] = field(default_factory=dict)
    """By id, in the order in which they took effect. A redone event goes to the end."""
    undone: dict[int, Event] = field(default_factory=dict)
    """Those that can be redone."""
    proofs: tuple[Event, ...] = ()
    """The targets, and the attempts to prove them."""
    versions: dict[str, int] = field(default_factory=dict)
    """By uid, the highest version of an event's undos and redos. It is odd while undone."""

    @property
    def in_force(self) -> list[Event]:
        return [self.start, *self.active.values()]

    def undoable(self, annotator: str) -> Event | None:
        return _last_own(self.active, annotator)

    def redoable(self, annotator: str) -> Event | None:
        return _last_own(self.undone, annotator)

    def after(self, news: Sequence[Event]) -> "Log":
        """An undo or redo that has no version yet gets the one that makes it take effect."""
        events, start, proofs = list(self.events), self.start, self.proofs
        active, undone, versions = dict(self.active), dict(self.undone), dict(self.versions)
        for event in news:
            if event.kind in ("undo", "redo"):
                uid = event.target_uid or events[event.target - 1].origin
                event = _with_version(event, versions.get(uid, 0))
                if event.version > versions.get(uid, 0):
                    versions[uid] = event.version
                    source, home = (active, undone) if event.kind == "undo" else (undone, active)
                    for target in _targets(event, events):
                        source.pop(target.id, None)
                        home[target.id] = target
            elif event.kind in _UNDOABLE:
                active[event.id] = event
                if undone and not event.merged:  # a colleague's action leaves one's own redo alone
                    undone = {id: e for id, e in undone.items() if e.annotator != event.annotator}
            elif event.kind in ("target", "proof"):
                proofs += (event,)
            elif event.kind == "start":
                start = event
            events.append(event)
        return Log(tuple(events), start, active, undone, proofs, versions)


def _with_version(event: Event, latest: int) -> Event:
    """An undo gets an odd version and a redo an even one, so two copies' undos count as one."""
    takes_effect = latest % 2 == (event.kind == "redo")
    return event if event.version else replace(event, version=latest + takes_effect)


def _targets(event: Event, events: list[Event]) -> list[Event]:
    if not event.target_uid:
        return [events[event.target - 1]]
    return [one for one in events if one.origin == event.target_uid]


def _last_own(events: dict[int, Event], annotator: str) -> Event | None:
    """The latest action that this person took in this copy of the log."""
    own = (e for e in reversed(events.values()) if e.annotator == annotator and not e.merged)
    return next((event for event in own if event.kind not in ("join", "seek")), None)
