"""What a person did that the log's own undo passes over, in order among what it doesn't."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from laal_widgets.session.track import Track


class Deed(NamedTuple):
    name: str
    """Such as "the change of strategy"."""
    undo: Callable[[], object] | None = None
    """None if it can't be undone."""
    redo: Callable[[], object] | None = None
    control: Hashable = None
    """Deeds in a row with one control, as when a slider is dragged, are undone together."""


class _Done(NamedTuple):
    deed: Deed
    after: dict[int, int]
    """By track, the id of the last event that undo could take back then."""


class History:
    """It lives in memory."""

    def __init__(self) -> None:
        self._done: list[_Done] = []
        self._undone: list[_Done] = []

    def add(self, deed: Deed, tracks: Sequence[Track]) -> None:
        if deed.control and (last := self.undoable(tracks)) and last.control == deed.control:
            deed = deed._replace(undo=self._done.pop().deed.undo)
        self._done.append(_Done(deed, _positions(tracks)))
        self._undone.clear()

    def undoable(self, tracks: Sequence[Track]) -> Deed | None:
        """The last deed, unless the person has added to a log since."""
        now = _positions(tracks)
        for deed, after in self._done[-1:]:
            if all(now.get(track, 0) <= event for track, event in after.items()):
                return deed
        return None

    def redoable(self, tracks: Sequence[Track]) -> Deed | None:
        """The last that was undone, once the logs are as they were then."""
        now = _positions(tracks)
        for deed, after in self._undone[-1:]:
            if all(now.get(track, event) == event for track, event in after.items()):
                return deed
        return None

    def undo(self) -> str:
        """Returns what to tell the person."""
        deed = self._done[-1].deed
        if deed.undo is None:
            self._done.pop()
            return f"{deed.name.capitalize()} can't be undone. Undo again to go past it."
        deed.undo()
        self._undone.append(self._done.pop())
        return f"Undone: {deed.name}."

    def redo(self) -> str:
        deed = self._undone[-1].deed
        assert deed.redo is not None
        deed.redo()
        self._done.append(self._undone.pop())
        return f"Redone: {deed.name}."


def earlier_deed(track: Track) -> Deed | None:
    """The last thing that the person did before this session, if undo would pass over it."""
    log, me = track.engine.state.log, track.engine.task.annotator
    own = (e for e in reversed(log.events) if e.annotator == me and not e.merged)
    # A target without a phase came from the cell, like the start.
    passed = ("start", "join", "proof")
    last = next((e for e in own if e.kind not in passed and (e.kind != "target" or e.phase)), None)
    names = {"strategy": "strategy", "target": "target", "add": "the job's files"}
    if last and last.kind in names and log.undoable(me):
        return Deed(f"the change of {names[last.kind]}, made before this cell was run,")
    return None


def _positions(tracks: Sequence[Track]) -> dict[int, int]:
    last = (track.engine.state.log.undoable(track.engine.task.annotator) for track in tracks)
    return {track.id: event.id if event else 0 for track, event in zip(tracks, last, strict=True)}
