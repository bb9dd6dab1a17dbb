"""What audits and targets add to a learner, and the hooks by which they reach the core."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Ints
from laal_widgets.checking import due
from laal_widgets.checking.attempts import DEFAULT_CONFIDENCE, Goal, checked_share, goal_in
from laal_widgets.checking.audit import Audit, assess, draw_sample, suggested_size
from laal_widgets.checking.estimate import Estimate
from laal_widgets.checking.evidence import Certificate, Evidence, evidence_of
from laal_widgets.checking.forecast import Forecast, may_attempt
from laal_widgets.checking.probabilities import probabilities
from laal_widgets.checking.recall import RecallForecast
from laal_widgets.checking.rechecks import Rechecks, is_unsettled
from laal_widgets.checking.trial import NO_ANSWER
from laal_widgets.checks import require_count
from laal_widgets.data.names import counted
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.feature import Feature
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.journal import Journal
from laal_widgets.log.state import State
from laal_widgets.proof.betting import allowed_errors
from laal_widgets.strategies.protocol import Query, best_classes

REASON = "It was drawn at random, to check the inferred labels."
REASON_IN_A_SEARCH = "It was drawn at random, to check the rows that look unlikely."
BY_HAND = "by hand"
"""The `phase` of a target that was set in the widget."""


class Checks(Feature):
    def __init__(self, opened: State) -> None:
        self.estimate: Estimate | None = None
        """The newest that a view had computed. It may be a few answers behind."""
        self._estimated: object = None
        self._proven: tuple[Goal, int] | None = None
        """The goal and the number of attempts when there was last seen to be a certificate."""

    def preferred_rows(self, state: State) -> Bools | None:
        evidence = evidence_of(state)
        is_due = evidence and evidence.asks_changed_rows
        return evidence.trial.is_changed if is_due and evidence and evidence.trial else None

    def blind_queries(self, state: State, count: int) -> list[Query]:
        return _as_queries(state, due.audit_rows(state, count) or due.target_rows(state, count))

    def blind_queries_next(self, state: State, count: int) -> list[Query]:
        return _as_queries(
            state, due.audit_rows(state, count) or due.target_rows_next(state, count)
        )

    def is_finished(self, state: State) -> bool:
        evidence = evidence_of(state)
        return evidence is not None and evidence.certificate is not None

    def amended(self, answer: Event, state: State, dealt_blind: set[int]) -> Event:
        """Its checks are the rows that were handed out blind, or that were next in line."""
        if not state.log.proofs:
            return answer
        rows = {row for row in answer.rows if row not in answer.rechecks}
        rows = {row for row in rows if not is_unsettled(state, row)}
        in_line = takewhile(rows.__contains__, due.target_rows(state, len(rows)))
        blind = (dealt_blind & rows).difference(state.audit.rows if state.audit else ())
        return replace(answer, checks=tuple(sorted({*in_line, *blind})))

    def follow_up(self, snapshot: Snapshot) -> Callable[[], Event | None] | None:
        """A new estimate, and the start of a proof if that calls for one."""
        state = snapshot.state
        subject = state.digest, id(snapshot.strategy), len(state.log.proofs)
        if (goal_in(state) is None and state.sought is None) or subject == self._estimated:
            return None
        self._estimated = subject

        def work() -> Event | None:
            if state.sought is not None:
                recall = RecallForecast(state)
                self.estimate = recall.estimate
                return recall.attempt(snapshot)
            forecast = Forecast(snapshot)
            self.estimate = forecast.estimate
            return forecast.attempt()

        return work

    def final_labels(self, snapshot: Snapshot) -> Ints | None:
        """While a certificate stands, the labels are those that it covers: frozen, or answered."""
        evidence = evidence_of(snapshot.state)
        if evidence is None or (proof := evidence.proof) is None or proof.attempt.sought:
            return None
        inferred = np.where(proof.is_changed, snapshot.predicted, proof.labels)
        return np.where(proof.answers == NO_ANSWER, inferred, proof.answers)

    def columns(self, snapshot: Snapshot, results: pd.DataFrame) -> dict[str, Any]:
        """Each label's `probability`. A frozen label that the classifier now disputes scores 0."""
        if goal_in(snapshot.state) is None:
            return {}
        labels, probability = snapshot.predicted, np.full(len(results), np.nan)
        rows = np.flatnonzero(labels >= 0)
        probability[rows] = probabilities(snapshot)[rows, labels[rows]]
        is_backed = labels == best_classes(snapshot.belief.scores)
        is_backed[snapshot.state.rows] = True
        return {"score": np.where(is_backed, results["score"], 0), "probability": probability}

    def notices(self, state: State) -> list[str]:
        """That the certificate has gone, until it is back or another attempt has begun."""
        if (evidence := evidence_of(state)) is None:
            return []
        if evidence.certificate:
            self._proven = evidence.goal, evidence.attempts
        if evidence.certificate or self._proven != (evidence.goal, evidence.attempts):
            return []
        if any(is_unsettled(state, row) for row in state.disputed):  # the next answer decides
            return []
        cause = "an answer that it rested on was changed, taken back or disputed"
        return [f"The certificate no longer holds: {evidence.objection or cause}."]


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
        return [*_as_queries(state, rows), *own][:count]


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


def checked_goal(target: object, confidence: object) -> tuple[float | None, float | None]:
    return (
        None if target is None else checked_share("target", target, may_be_all=True),
        None if confidence is None else checked_share("confidence", confidence, may_be_all=False),
    )


def aim(journal: Journal, target: float | None, confidence: float | None) -> None:
    goal = _completed(goal_in(journal.state), target, confidence)
    if goal and (goal != goal_in(journal.state) or _is_by_hand(journal.state)):
        journal.record(goal.event())


def aim_by_hand(journal: Journal, goal: Goal | None) -> None:
    """As the Target tab does. It stands until the cell's own `target=` is changed."""
    journal.record(replace(goal.event() if goal else Event("target"), phase=BY_HAND))


def aim_on_opening(journal: Journal, target: float | None, confidence: float | None) -> str:
    """Returns a notice, if the store's target and the one asked for differ."""
    if target is None and confidence is None:
        return ""
    old, events = goal_in(journal.state), reversed(journal.state.log.proofs)
    asked = next((e.proof for e in events if e.kind == "target" and e.phase != BY_HAND), {})
    again = {"target": target, "confidence": confidence}.items()
    is_unchanged = all(value in (None, asked.get(name)) for name, value in again)
    if is_unchanged and _is_by_hand(journal.state):
        if old and old == _completed(old, target, confidence):
            return ""
        now = f"is {100 * old.target:g} %, as it was set" if old else "was dropped"
        return f"The target {now} in the Target tab, which overrules the cell's target=."
    aim(journal, target, confidence)
    if old and target and target != old.target:
        return f"The target is {target}, as target= says. The store had {old.target}."
    return ""


def _completed(old: Goal | None, target: float | None, confidence: float | None) -> Goal | None:
    """What is left out stays as it was."""
    if target := target or (old.target if old else None):
        return Goal(target, confidence or (old.confidence if old else DEFAULT_CONFIDENCE))
    return None


def _is_by_hand(state: State) -> bool:
    return next((e.phase for e in reversed(state.log.proofs) if e.kind == "target"), "") == BY_HAND


def warn_if_out_of_reach(state: State) -> None:
    evidence = evidence_of(state)
    if evidence and evidence.found is not None:  # what it allows grows with the hits found
        if outside := int((~state.task.pool).sum() - (~state.task.pool[state.rows]).sum()):
            warnings.warn(
                f"The {outside:,} rows outside pool= can't be checked, so the proof counts them "
                "as rows of the class that were missed. Leave them out of the data instead.",
                stacklevel=3,
            )
    elif evidence and evidence.spare < 0 and not evidence.certificate:
        warnings.warn(
            f"The target can't be proven as things stand: it allows {evidence.allowed:,} wrong "
            f"labels, and {evidence.allowed - evidence.spare:,} rows can't be checked, being "
            "skipped, in conflict or outside pool=. Answer some of those, or lower the target.",
            stacklevel=3,
        )


def warn_of_assumed(state: State) -> None:
    """If the labels that are taken on trust could by themselves make the claim untrue."""
    evidence = evidence_of(state)
    if evidence and evidence.assumed > evidence.allowed:
        warnings.warn(
            f"The proof takes the {evidence.assumed:,} labels that came with the data as right, "
            "and will say so. If nobody has checked them, pass them as guesses=, not as labels=.",
            stacklevel=3,
        )


def fate_of_certificate(state: State, rows_before: int) -> str:
    """What a change of the data has done to it. Empty if there was none."""
    if (evidence := evidence_of(state)) is None:
        return ""
    if evidence.certificate:
        return "The certificate still holds."
    if not _was_proven(evidence, rows_before - len(state.aside), rows_before):
        return ""
    changed = len(evidence.trial.changed_rows) if evidence.trial else evidence.n - rows_before
    cause = f"it can't vouch for {counted(changed, 'new or edited row')}"
    cause = cause if changed > 0 else "the rows that are left must meet the target by themselves"
    return f"The certificate no longer holds: {cause}. Answer on to get it back."


def _was_proven(evidence: Evidence, rows_kept: int, rows_before: int) -> bool:
    target, trial = evidence.goal.target, evidence.trial
    if evidence.found is not None:
        unread = rows_kept - evidence.answered
        return (trial.most_wrong_unchanged if trial else unread) <= evidence.allowed
    if trial and trial.most_wrong_unchanged <= allowed_errors(target, trial.attempt.rows_then):
        return True
    return rows_kept - evidence.answered <= allowed_errors(target, rows_before)


def _as_queries(state: State, rows: list[int]) -> list[Query]:
    reason = REASON if state.sought is None else REASON_IN_A_SEARCH
    return [Query(row, "check", reason) for row in rows]
