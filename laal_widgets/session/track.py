"""One learner of a session, with the newest result that its map can show."""

import itertools
import traceback
from typing import Literal, NamedTuple

import numpy as np

from laal_widgets.learner.learner import Learner, run_of
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.learner.target.outlook import Estimate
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
    counts: dict[int, int]
    """How many rows have each class, by the class's colour, which a merge doesn't change."""
    serial: int


class Track:
    def __init__(self, learner: Learner, role: Role = "plain") -> None:
        self.id = next(_ids)
        self.learner, self.run, self.role = learner, run_of(learner), role
        self.result: Result | None = None
        """It may be a few answers behind."""
        self.seconds = 0.0
        """What a result has lately taken to compute."""
        self.estimate: Estimate | None = None
        """With a target. Like the result, it may be a few answers behind."""
        self.estimated: object = None
        """What the estimate was last sought for."""
        self._failed: tuple[Moment, Failure] | None = None
        self._newest: tuple[Moment, Measures] | None = None

    @property
    def title(self) -> str:
        title = title_of(self.run.strategy)
        return {"plain": title, "player": "You", "branch": f"Branch: {title}"}[self.role]

    @property
    def steps(self) -> int:
        return len(self.run.state.steps)

    def shows(self, moment: Moment) -> bool:
        return self.result is not None and self.result.snapshot.moment.is_same(moment)

    def failure(self, moment: Moment) -> Failure | None:
        return self._failed[1] if self._failed and self._failed[0].is_same(moment) else None

    def fail(self, moment: Moment, error: Exception) -> None:
        self._failed = moment, Failure.of(error)

    def retry(self) -> None:
        self._failed = None

    def take(self, snapshot: Snapshot) -> None:
        with snapshot.task.computing:
            snapshot.offers  # noqa: B018 - so that no view ever calls the strategy
        colours = snapshot.state.colours
        counts = np.bincount(snapshot.predicted + 1, minlength=len(colours) + 1)[1:].tolist()
        self.result = Result(snapshot, dict(zip(colours, counts, strict=False)), next(_ids))
        if snapshot.moment.is_same(self.run.moment()):
            self._newest = snapshot.moment, snapshot.measures

    def curve(self) -> list[Measures]:
        """The measures after each step. Where they aren't computed yet, only the count is there."""
        moment = self.run.moment()
        known = self._newest is not None and self._newest[0].is_same(moment)
        last = self._newest[1] if self._newest and known else {"answers": len(moment.rows)}
        return [*(dict(note.before) for note in self.run.notes(moment)), last]

    def asked(self) -> list[int | None]:
        """The row that each step answered, if it answered just one."""
        return [
            step.rows[0]
            if step.kind == "answer" and len(step.rows) == 1 and step.rows[0] >= 0
            else None
            for step in self.run.moment().state.steps
        ]
