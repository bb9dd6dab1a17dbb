"""The methods that audits and targets add to a learner."""

from laal_widgets.checking import due
from laal_widgets.checking.attempts import goal_in
from laal_widgets.checking.audit import Audit, assess, draw_sample, suggested_size
from laal_widgets.checking.estimate import Estimate
from laal_widgets.checking.evidence import Certificate, evidence_of
from laal_widgets.checking.forecast import Forecast, may_attempt
from laal_widgets.checking.goals import aim, checked_goal, warn_if_out_of_reach, warn_of_assumed
from laal_widgets.checking.hooks import as_queries
from laal_widgets.checking.recall import RecallForecast
from laal_widgets.checking.rechecks import Rechecks
from laal_widgets.checks import require_count
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Query


class Checking(CoreLearner):
    @property
    def target(self) -> float | None:
        """The share of all rows that must be right, or of `seek`'s that must be seen.

        Assign another, or None to drop it.
        """
        goal = goal_in(self._engine.state)
        return goal.target if goal else None

    @target.setter
    def target(self, target: float | None) -> None:
        if target is not None:
            aim(self._engine.journal, *checked_goal(target, None))
            warn_if_out_of_reach(self._engine.state)
            warn_of_assumed(self._engine.state)
        elif self.target is not None:
            self._engine.journal.record(Event("target"))

    @property
    def certificate(self) -> Certificate | None:
        """The proof that today's labels meet the target, or None."""
        evidence = evidence_of(self._engine.journal.newest())
        self._warn_of_news()
        return evidence.certificate if evidence else None

    @property
    def estimate(self) -> Estimate | None:
        """The accuracy so far, and the answers left. None before there are a few blind checks."""
        state = self._engine.journal.newest()
        if state.sought is not None:
            return RecallForecast(state).estimate
        if goal_in(state) is None and not len(due.checked_rows(state)):
            return None
        return Forecast(self._engine.snapshot()).estimate

    @property
    def audit(self) -> Audit | None:
        """The latest audit: the rows it still needs, and its estimate so far."""
        return assess(self._current.state)

    def start_audit(self, size: int | None = 100) -> Audit:
        """Freeze the inferred labels and draw `size` of them. `tell` each of `audit.pending`.

        With None, the size is what it should take to show the target, or else a close estimate.
        """
        engine = self._engine
        count = suggested_size(engine.snapshot()) if size is None else size
        require_count("size", count)

        def drawn(event: Event, state: State) -> Event | None:
            """Nothing, if someone has answered since the snapshot was made."""
            is_current = engine.is_result(snapshot, state)
            return draw_sample(event, snapshot.of(state), count) if is_current else None

        snapshot = engine.snapshot()
        while not engine.journal.record(Event("audit"), drawn):
            snapshot = engine.snapshot()
        audit = assess(engine.state)
        assert audit is not None
        return audit

    def end_audit(self) -> None:
        """Drop the audit's pending rows, and keep the estimate from those answered."""
        self._engine.journal.record(Event("end_audit"))

    def _queries(self, engine: Engine, count: int) -> list[Query]:
        """Checks where they are due. An attempt is logged before any of its rows is known."""
        if again := _second_looks(engine, count):
            return again
        state = engine.state
        if (evidence := evidence_of(state)) is None:
            return super()._queries(engine, count)
        if attempt := _due_attempt(engine, state, count):
            engine.journal.record_proof(attempt, state)
            return self._queries(engine, count)
        if evidence.certificate:
            return []
        rows, own = due.target_rows(state, count), []
        wanted = count if evidence.checks_left is None else min(due.follow_ups(state), count)
        if wanted and len(rows) < count:
            own = [query for query in super()._queries(engine, wanted) if query.row not in rows]
            if not rows and not own:  # the strategy has given up, but the job must end
                rows = due.spot_checks(state, count)
        engine.deal(blind=rows, shown=[query.row for query in own])
        return [*as_queries(state, rows), *own][:count]


def _due_attempt(engine: Engine, state: State, count: int) -> Event | None:
    if state.sought is None:
        return Forecast(engine.snapshot(None, count)).attempt() if may_attempt(state) else None
    recall = RecallForecast(state)
    return recall.attempt(engine.snapshot(None, count)) if recall.is_time_to_prove else None


def _second_looks(engine: Engine, count: int) -> list[Query]:
    """They come by themselves, since what follows depends on how they turn out."""
    if not engine.task.recheck:
        return []
    rechecks = engine.feature(Rechecks)
    if rechecks.lacks_review(engine.state) and (review := rechecks.follow_up(engine.snapshot())):
        review()
    queries = rechecks.blind_queries(engine.state, count)
    engine.deal(blind=[query.row for query in queries])
    return queries
