"""The causes over a run. Each step costs a classification, so a long run is sampled."""

import copy
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from laal_widgets.causes.diagnosis import Cause, counts_of, diagnose, truth_of
from laal_widgets.learner.engine import Engine
from laal_widgets.log.state import NO_TRUTH, State
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import describe

# Every step below 2⁵, every second one below 2⁶, and so on: a longer run keeps the same early ones.
STEP_BITS = 5


class Point(NamedTuple):
    step: int
    answers: int
    shares: dict[Cause, float]
    """Of the rows that have a truth."""


class History:
    """One run's causes at sampled steps. What it computes is kept, for the run's branches too."""

    def __init__(self, engine: Engine, last: int | None = None, shown: int | None = None) -> None:
        """The steps go up to `last`, by default the present, and include `shown`."""
        self._engine, self._state = engine, engine.state
        last = self._state.step if last is None else min(last, self._state.step)
        sampled = filter(_is_sampled, range(last))
        self.steps = sorted({*sampled, last, last if shown is None else min(shown, last)})
        self._known: dict[Hashable, tuple[Point, object]] = engine.task.space.memo("causes", dict)

    def points(self) -> list[Point]:
        """One for each of `steps`. Until those are computed, all that are known before a gap."""
        missing = self.missing()
        gap = next(filter(_is_sampled, missing), self.steps[-1] + 1)
        known = (self._known.get(self._key(s)) for s in (range(gap) if missing else self.steps))
        return [entry[0] for entry in known if entry]

    def missing(self) -> list[int]:
        return [step for step in self.steps if self._key(step) not in self._known]

    def advance(self) -> bool:
        """Compute one more step. False if none was missing."""
        if not (missing := self.missing()):
            return False
        engine, step = self._engine, missing[0]
        key, strategy = self._key(step), engine.strategy_at(step)
        state = engine.journal.state_at(step, self._state)
        # A strategy that starts warm needs the note of the step before.
        if state.steps and not engine.journal.note(state.steps[-1]) and engine.note_one():
            return True
        # The key holds the ids of these two, so they must live as long as it does.
        self._known[key] = self._point(state, strategy), (strategy, engine.task)
        return True

    def whole(self) -> list[Point]:
        while self.advance():
            pass
        return self.points()

    def _key(self, step: int) -> Hashable:
        state = self._state
        digest = state.origins[step].digest if step < state.step else state.digest
        return digest, id(self._engine.strategy_at(step)), id(state.task)

    def _point(self, state: State, strategy: Strategy) -> Point:
        # A trial leaves alone what the engine has computed ahead. A copy has a lock of its own, so
        # the next card never waits for it; a user's strategy may not be safe to run twice at once.
        twin = copy.copy(strategy) if describe(strategy) else strategy
        _, twin = state.task.space.memo(("twin", id(strategy)), lambda: (strategy, twin))
        snapshot = self._engine.trial(state, twin)
        judged = int(np.count_nonzero(truth_of(state) != NO_TRUTH)) or 1
        shares = {cause: count / judged for cause, count in counts_of(diagnose(snapshot)).items()}
        return Point(state.step, len(state.rows), shares)


def _is_sampled(step: int) -> bool:
    return step % (1 << max(step.bit_length() - STEP_BITS, 0)) == 0
