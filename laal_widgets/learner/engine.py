"""One strategy with its scratch: it turns any moment into a snapshot."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, NoReturn

import numpy as np

from laal_widgets.learner import ranking
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.learner.tally import Tally
from laal_widgets.learner.task import Task
from laal_widgets.strategies.protocol import Belief, Problem, Strategy
from laal_widgets.strategies.registry import title_of

# Recent snapshots are kept, for undo and for answers computed ahead.
MOST_KEPT = 6
KEPT_BYTES = 2**27


class PastNeededError(BaseException):
    """The strategy starts warm from `Problem.previous`, and the last step has no note yet.

    Not an `Exception`, so that it passes a strategy's own handlers.
    """


class _UnknownTraces(Mapping[str, Any]):
    """Lets a strategy that never looks at the past skip the steps between two moments."""

    def _refuse(self, *_: object) -> NoReturn:
        raise PastNeededError

    __getitem__ = __iter__ = __len__ = _refuse


class Engine:
    """Call it while holding `task.computing`. Only `kept` may be read without."""

    def __init__(self, task: Task, strategy: Strategy) -> None:
        self.task, self.strategy = task, strategy
        self.starts_warm = False
        self._title = title_of(strategy)
        self._kept: dict[bytes, Snapshot] = {}
        self._reset()

    def _reset(self) -> None:
        self._latest: Snapshot | None = None
        self._scratch: dict[Hashable, Any] = {}
        self._tally = Tally(self.task.space.n)

    def kept(self, moment: Moment, queries: int = 0) -> Snapshot | None:
        """A detached snapshot that is ready, if there is one."""
        found = self._kept.get(moment.state.digest)
        return found if found and self._holds(found, queries) else None

    def latest(self, moment: Moment, queries: int = 0) -> Snapshot | None:
        """The snapshot that the scratch stands at, if it is this moment's."""
        found = self._latest
        is_current = found and found.moment.is_same(moment) and self._holds(found, queries)
        return found if is_current else None

    def _holds(self, snapshot: Snapshot, queries: int) -> bool:
        if getattr(self.strategy, "depends_on_batch_size", False):
            return queries in (0, snapshot.ranked)
        return snapshot.ranked >= queries

    def borrow(self, moment: Moment, queries: int = 0) -> Snapshot:
        """A snapshot whose arrays are good until the next call."""
        if found := self.kept(moment, queries) or self.latest(moment, queries):
            return found
        try:
            snapshot = self.latest(moment) or self._classified(moment)
            if queries:
                self._latest = snapshot
                problem = replace(snapshot.problem, batch_size=queries)
                order = ranking.ranked(moment, problem, snapshot.belief)
                snapshot = replace(snapshot, queries=tuple(islice(order, queries)), ranked=queries)
        except BaseException as error:
            self.starts_warm |= isinstance(error, PastNeededError)
            self._reset()  # the scratch may be half updated
            raise
        self._latest = snapshot
        return snapshot

    def snapshot(self, moment: Moment, queries: int = 0) -> Snapshot:
        """A detached snapshot, which is kept for a while."""
        digest, snapshot = moment.state.digest, self.kept(moment, queries)
        if snapshot is None:
            fresh, short = self.borrow(moment, queries), self._kept.get(digest)
            whole = short or fresh.detached()
            snapshot = replace(whole, queries=fresh.queries, ranked=fresh.ranked)
        others = [item for item in self._kept.items() if item[0] != digest]
        room = self.capacity(snapshot) - 1
        self._kept = dict([*others[max(len(others) - room, 0) :], (digest, snapshot)])
        return snapshot

    @staticmethod
    def capacity(snapshot: Snapshot) -> int:
        """How many snapshots of this size are kept."""
        return min(max(KEPT_BYTES // snapshot.nbytes, 1), MOST_KEPT)

    def _classified(self, moment: Moment) -> Snapshot:
        problem, last = self._pose(moment), self._latest
        if last and _same_answers(moment, last.moment):  # as after a skip
            measures = self._measures(moment, last.belief, last.measures["flips"])
            return Snapshot(moment, problem, last.belief, last.predicted, measures)
        self._latest = None
        belief = checked_belief(self.strategy.classify(problem), problem)
        changed = self._tally.update(problem, belief)
        measures = self._measures(moment, belief, self._flips(moment, last, changed))
        return Snapshot(moment, problem, belief, self._tally.predicted, measures)

    def _pose(self, moment: Moment) -> Problem:
        task = self.task
        return Problem(
            space=task.space,
            rows=moment.rows,
            labels=moment.labels,
            n_classes=max(1, len(moment.state.classes)),
            candidates=ranking.candidates(moment),
            seed=task.seed,
            previous=_UnknownTraces() if moment.previous is None else moment.previous,
            scratch=self._scratch,
            feature_names=task.dataset.feature_names,
        )

    def _flips(self, moment: Moment, last: Snapshot | None, changed: int) -> int | None:
        """How many predictions the last step changed, if the belief before it is at hand."""
        state = moment.state
        if not state.steps or state.steps[-1].kind == "rename":
            return None
        before = state.origins[-1].digest
        if last and last.state.digest == before:
            return changed
        if (earlier := self._kept.get(before)) is None:
            return None
        differing = earlier.predicted != self._tally.predicted
        differing[moment.rows] = False
        return int(np.count_nonzero(differing))

    def _measures(self, moment: Moment, belief: Belief, flips: int | None) -> Measures:
        traces = {name: np.asarray(v, dtype=float).tolist() for name, v in belief.traces.items()}
        return {
            "answers": len(moment.rows),
            "strategy": self._title,
            "reached": self._tally.share_reached(),
            "accuracy": None if moment.truth is None else self._tally.accuracy(moment.truth),
            "flips": flips,
            "traces": traces,
        }


def _same_answers(now: Moment, then: Moment) -> bool:
    return (
        now.state.origins[-1:] == then.state.origins[-1:]
        and now.state.classes == then.state.classes
        and np.array_equal(now.rows, then.rows)
        and np.array_equal(now.labels, then.labels)
    )


def checked_belief(belief: Belief, problem: Problem) -> Belief:
    if not isinstance(belief, Belief):
        raise TypeError(f"classify() must return an lw.Belief, not {type(belief).__name__}.")
    shape = (problem.space.n, problem.n_classes)
    if belief.scores.shape != shape:
        raise ValueError(f"classify() gave scores of shape {belief.scores.shape}, not {shape}.")
    return belief
