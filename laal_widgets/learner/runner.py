"""One strategy with its scratch and its recent results. It turns any state into a snapshot."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from laal_widgets.learner import ranking
from laal_widgets.learner.calls import Caller
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.learner.tally import Tally
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.strategies.protocol import Belief, Problem, Strategy, Traces
from laal_widgets.strategies.registry import title_of


class PastNeededError(BaseException):
    """The strategy starts warm from `Problem.previous`, and the last step has no note yet.

    Not an `Exception`, so that it passes a strategy's own handlers.
    """


class _UnknownTraces(Mapping[str, Any]):
    """Lets a strategy that never looks at the past skip the steps between two states."""

    def _refuse(self, *_: object) -> NoReturn:
        raise PastNeededError

    __getitem__ = __iter__ = __len__ = _refuse


class Runner:
    """Only the engine uses it. `previous` is the traces before the last step, if they are known."""

    def __init__(
        self, task: Task, strategy: Strategy, features: Sequence[Feature], is_in_use: bool = False
    ) -> None:
        self.strategy, self.caller = strategy, Caller(strategy, task.space, is_in_use)
        self.starts_warm = False
        self._task, self._features, self._title = task, features, title_of(strategy)
        self._kept: dict[bytes, Snapshot] = {}
        """Recent snapshots, for undo and for answers that were computed ahead."""
        self._reset()

    def _reset(self) -> None:
        self._latest: Snapshot | None = None
        self._scratch: dict[Hashable, Any] = {}
        self._tally = Tally(self._task.space.n)

    def kept(self, state: State, queries: int = 0) -> Snapshot | None:
        """A detached snapshot that is ready, if there is one. It never waits."""
        found = self._kept.get(state.digest)
        return found.of(state) if found and self._holds(found, queries) else None

    def latest(self, state: State, queries: int = 0) -> Snapshot | None:
        """The snapshot that the scratch stands at, if it is this state's. Read it in a turn."""
        found = self._latest
        is_current = found and found.state.digest == state.digest and self._holds(found, queries)
        return found.of(state) if found and is_current else None

    def borrow(self, state: State, previous: Traces | None, queries: int = 0) -> Snapshot:
        """A snapshot whose arrays are good only until the turn ends."""
        with self.caller.turn():
            if found := self.kept(state, queries) or self.latest(state, queries):
                return found
            try:
                self._latest = snapshot = self.latest(state) or self._classified(state, previous)
                if queries:
                    head = snapshot.ranking(queries, batch_size=queries)
                    self._latest = snapshot = replace(snapshot, queries=head, ranked=queries)
            except BaseException as error:
                self.starts_warm |= isinstance(error, PastNeededError)
                self._reset()  # the scratch may be half updated
                raise
            return snapshot

    def snapshot(self, state: State, previous: Traces | None, queries: int = 0) -> Snapshot:
        """A detached snapshot, which is kept for a while."""
        with self.caller.turn():
            if (snapshot := self.kept(state, queries)) is None:
                fresh = self.borrow(state, previous, queries)
                whole = self.kept(state) or fresh.detached()
                snapshot = replace(whole, queries=fresh.queries, ranked=fresh.ranked)
            others = [item for item in self._kept.items() if item[0] != state.digest]
            room = snapshot.most_kept - 1
            self._kept = dict([*others[max(len(others) - room, 0) :], (state.digest, snapshot)])
            return snapshot

    def _holds(self, snapshot: Snapshot, queries: int) -> bool:
        if getattr(self.strategy, "depends_on_batch_size", False):
            return queries in (0, snapshot.ranked)
        return snapshot.ranked >= queries

    def _classified(self, state: State, previous: Traces | None) -> Snapshot:
        task, last = self._task, self._latest
        problem = Problem(
            space=task.space,
            rows=state.taught[0],
            labels=state.taught[1],
            n_classes=max(1, len(state.classes)),
            candidates=ranking.candidates(state, self._features),
            seed=task.seed,
            previous=_UnknownTraces() if previous is None else previous,
            scratch=self._scratch,
            feature_names=task.dataset.feature_names,
        )
        if last and _same_answers(state, last.state):  # as after a skip
            belief, predicted, flips = last.belief, last.predicted, last.measures["flips"]
        else:
            self._latest = None
            belief = self.caller.classify(state, problem)
            flips = self._flips(state, last, self._tally.update(problem, belief))
            predicted = self._tally.predicted
        measures = self._measures(state, belief, flips)
        return Snapshot(state, self.caller, self._features, problem, belief, predicted, measures)

    def _flips(self, state: State, last: Snapshot | None, changed: int) -> int | None:
        """How many predictions the last step changed, if the belief before it is at hand."""
        if not state.steps or state.steps[-1].kind == "rename":
            return None
        before = state.origins[-1].digest
        if last and last.state.digest == before:
            return changed
        if (earlier := self._kept.get(before)) is None:
            return None
        differing = earlier.predicted != self._tally.predicted
        differing[state.taught[0]] = False
        return int(np.count_nonzero(differing))

    def _measures(self, state: State, belief: Belief, flips: int | None) -> Measures:
        traces = {name: np.asarray(v, dtype=float).tolist() for name, v in belief.traces.items()}
        return {
            "answers": len(state.rows),
            "strategy": self._title,
            "reached": self._tally.share_reached(),
            "accuracy": None if state.truth is None else self._tally.accuracy(state.truth),
            "flips": flips,
            "traces": traces,
        }


def _same_answers(now: State, then: State) -> bool:
    return (
        [one.digest for one in now.origins[-1:]] == [one.digest for one in then.origins[-1:]]
        and now.classes == then.classes
        and all(map(np.array_equal, now.taught, then.taught))
        and np.array_equal(now.rows, then.rows)
    )
