"""One learner of a session, with the newest result that its map can show."""

import itertools
import traceback
from typing import Literal, NamedTuple

import numpy as np

from laal_widgets.learner.learner import CoreLearner, engine_of
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.log.state import State
from laal_widgets.session.worker import raise_if_dropped
from laal_widgets.strategies.registry import title_of

Role = Literal["plain", "player", "branch"]

_ids = itertools.count(1)


class Failure(NamedTuple):
    message: str
    traceback: str

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


class Result(NamedTuple):
    snapshot: Snapshot
    """With the labels that an export would have."""
    counts: dict[int, int]
    """How many rows have each class, by the class's colour, which a merge doesn't change."""
    serial: int


class Track:
    def __init__(
        self, learner: CoreLearner, role: Role = "plain", origin: "Track | None" = None
    ) -> None:
        self.id = next(_ids)
        self.learner, self.engine, self.role = learner, engine_of(learner), role
        self.origin = origin
        """For a branch, the run that it came from, maybe by way of other branches."""
        self.result: Result | None = None
        """It may be a few answers behind."""
        self.seconds = 0.0
        """What a result has lately taken to compute."""
        self._failed: tuple[object, Failure] | None = None
        self._present: tuple[object, Measures] | None = None

    @property
    def title(self) -> str:
        title = title_of(self.engine.strategy)
        return {"plain": title, "player": "You", "branch": f"Branch: {title}"}[self.role]

    @property
    def steps(self) -> int:
        return self.engine.state.step

    def subject(self, state: State) -> object:
        """Equal for states that have the same result."""
        return state.digest, id(self.engine.strategy_at(state.step))

    def shows(self, state: State) -> bool:
        """A new target or attempt changes no belief, but it may change the final labels."""
        if self.result is None or not self.engine.is_result(self.result.snapshot, state):
            return False
        return len(self.result.snapshot.state.log.proofs) == len(state.log.proofs)

    def exact(self, state: State) -> Snapshot | None:
        """The state's own snapshot, if a view can use it without calling the strategy."""
        if (result := self.result) and self.engine.is_result(result.snapshot, state):
            return result.snapshot
        ready = self.engine.ready(state)
        return ready if ready and ready.offered else None

    def newest(self, state: State) -> Snapshot | None:
        """The `exact` snapshot, or else the last that was computed."""
        return self.exact(state) or (self.result.snapshot if self.result else None)

    def failure(self, state: State) -> Failure | None:
        return self._failed[1] if self._failed and self._failed[0] == self.subject(state) else None

    def fail(self, subject: object, error: Exception) -> None:
        self._failed = subject, Failure.of(error)

    def retry(self) -> None:
        self._failed = None

    def take(self, snapshot: Snapshot) -> None:
        snapshot.offers  # noqa: B018 - made now, so that no view ever waits for the strategy
        raise_if_dropped()
        snapshot, colours = self.engine.final(snapshot), snapshot.state.colours
        counts = np.bincount(snapshot.predicted + 1, minlength=len(colours) + 1)[1:].tolist()
        self.result = Result(snapshot, dict(zip(colours, counts, strict=False)), next(_ids))
        if self.engine.is_result(snapshot, present := self.engine.state):
            self._present = self.subject(present), snapshot.measures

    def curve(self) -> list[Measures]:
        """The measures after each step. Where they aren't computed yet, only the count is there."""
        state, known = self.engine.state, self._present
        is_known = known is not None and known[0] == self.subject(state)
        last = known[1] if known and is_known else {"answers": len(state.rows)}
        return self.engine.curve(state, last)

    def asked(self) -> list[int | None]:
        """The row that each step answered, if it answered just one."""
        return [
            step.rows[0]
            if step.kind == "answer" and len(step.rows) == 1 and step.rows[0] >= 0
            else None
            for step in self.engine.state.steps
        ]
