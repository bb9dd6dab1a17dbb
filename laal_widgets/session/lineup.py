"""The learners side by side: which of them asks, which are told, and at what step they show."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from laal_widgets.log.state import State
from laal_widgets.session.track import Track
from laal_widgets.strategies.protocol import Strategy

Mode = Literal["shared", "race", "game"]
"""shared: one learner asks and all are told. race: with the oracle, each asks for itself.
game: the person picks the first learner's points, and the others ask for themselves."""

MOST_TRACKS = 4


class Lineup:
    def __init__(self, tracks: Sequence[Track], mode: Mode, given: Sequence[Strategy] = ()) -> None:
        self.tracks = list(tracks)
        self.given = given
        """The strategies that it was opened with. A store may have resumed with another."""
        self.mode = mode
        self.lead = self.tracks[0]
        """The track whose query the card shows."""
        self.whole = False
        """Whether each track runs to its own end. Otherwise a branch's origin keeps its pace."""
        self._viewing: int | None = None

    @property
    def last_step(self) -> int:
        return max(track.steps for track in self.tracks) if self.whole else self.lead.steps

    @property
    def step(self) -> int:
        """The step on show."""
        if self._viewing is not None and self._viewing >= self.last_step:
            self._viewing = None  # an undo from Python has brought the present back to it
        return self.last_step if self._viewing is None else self._viewing

    @property
    def in_past(self) -> bool:
        return self.step < self.last_step

    @property
    def has_branch(self) -> bool:
        return any(track.role == "branch" for track in self.tracks)

    @property
    def told(self) -> list[Track]:
        """A branch and its origin never share an action. The first has the store, if any has."""
        if self.lead.role == "branch":
            return [self.lead]
        return [track for track in self.tracks if track.role != "branch"]

    def track(self, id: int) -> Track:
        found = next((track for track in self.tracks if track.id == id), None)
        if found is None:
            raise ValueError("That map has been closed.")
        return found

    def seek(self, step: int | None) -> None:
        self._viewing = None if step is None or step >= self.last_step else max(step, 0)

    def state(self, track: Track | None = None) -> State:
        """A track's state at the step on show."""
        track = track or self.lead
        in_step = self.in_past or ("branch" in (track.role, self.lead.role) and not self.whole)
        return track.engine.journal.state_at(self.step if in_step else None)

    def share_answers(self) -> bool:
        """Whether the tracks that are told have the same answers at the step on show."""
        first, *others = map(self.state, self.told)
        return all(
            np.array_equal(first.rows, one.rows) and np.array_equal(first.labels, one.labels)
            for one in others
        )

    def last_to_act(self) -> list[Track]:
        """Those that are told, unless Python has just told some of them something alone."""
        logs = {track: [*track.engine.state.log.active.values()] for track in self.told}
        if len({(one.kind, one.rows) for log in logs.values() for one in log[-1:]}) == 1:
            return self.told
        return [track for track, log in logs.items() if len(log) == max(map(len, logs.values()))]

    def asks_for_all(self) -> bool:
        """Whether the next answer goes to every track that is told or, in the past, went there."""
        if not self.in_past:
            return self.mode == "shared"
        step = self.step
        following = [track.engine.state.steps[step : step + 1] for track in self.told]
        return len({steps[0].rows for steps in following if steps}) == 1

    def asker(self, track: Track) -> Track:
        """Whose query this track's map rings. Its own would be a question never put."""
        return self.lead if track in self.told and self.asks_for_all() else track

    def onlooker(self) -> "Lineup":
        """The same learners, each whole, in a lineup that can be moved without moving this one."""
        tracks = [Track(track.learner, track.role) for track in self.tracks]
        lineup = Lineup(tracks, self.mode)
        lineup.lead, lineup.whole = tracks[self.tracks.index(self.lead)], True
        return lineup

    def compute(self) -> None:
        """Bring every track to the step on show, on this thread."""
        for track in self.tracks:
            if not track.shows(state := self.state(track)):
                track.take(track.engine.snapshot(state.step, queries=1))
