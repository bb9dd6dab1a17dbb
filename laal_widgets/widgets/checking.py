"""The audits and the way to the target, as the page shows them. No classifier is called."""

import math
from functools import partial
from typing import Literal

from laal_widgets.checking.audit import assess
from laal_widgets.checking.evidence import Evidence, evidence_of
from laal_widgets.checking.hooks import Checks
from laal_widgets.learner.engine import Engine
from laal_widgets.log.state import State
from laal_widgets.shares.apportioning import MissedClasses
from laal_widgets.widgets.messages import AuditStatus, Guess, RowsLeft, SeekStatus, TargetStatus


def target_status(engine: Engine, state: State) -> TargetStatus | None:
    if (evidence := evidence_of(state)) is None:
        return None
    estimate, certificate = engine.feature(Checks).estimate, evidence.certificate
    left = estimate.answers_left or None if estimate else None
    if evidence.checks_left is not None:
        left = max(math.ceil(evidence.checks_left), 1)
    checked = evidence.trial.draw.done if evidence.trial else 0
    return TargetStatus(
        *evidence.goal,
        stage=_stage(evidence),
        guess=Guess(estimate.accuracy, estimate.low, estimate.high) if estimate else None,
        left=0 if certificate else left,
        checked=certificate.checked if certificate else checked,
        attempts=evidence.attempts,
        proven=certificate.low if certificate else None,
        assumed=evidence.assumed,
        missed=engine.feature(MissedClasses).warning if certificate and not evidence.found else "",
    )


def seek_status(engine: Engine, state: State) -> SeekStatus | None:
    if state.sought is None:
        return None
    found, evidence, remaining = int(state.is_hit.sum()), evidence_of(state), None
    unread, now = state.task.space.n - len(state.rows), engine.feature(Checks).estimate
    # The estimate is of the present, and before any find it is little more than its prior.
    if state is engine.state and now and now.found and now.remaining is not None:
        remaining = RowsLeft(now.remaining, now.remaining_low or 0, now.remaining_high or 0)
    most = min(unread, evidence.proof.most_wrong if evidence.proof else unread) if evidence else 0
    return SeekStatus(
        str(state.classes[state.sought]),
        found,
        remaining,
        most if evidence and evidence.certificate else None,
        unread - int(state.open_rows().sum()),
    )


def audit_statuses(state: State) -> list[AuditStatus]:
    """Oldest first. An earlier audit stands as it did when the next one began."""
    if state.audit is None:
        return []
    task, events = state.task, state.events
    earlier = [
        task.space.memo(("before audit", at, event.uid), partial(State(task).after, events[:at]))
        for at, event in [pair for pair in enumerate(events) if pair[1].kind == "audit"][1:]
    ]
    return [_audit_status(one, state.step) for one in (*earlier, state)]


def _audit_status(state: State, steps: int) -> AuditStatus:
    audit, sample = assess(state), state.audit
    assert audit is not None
    assert sample is not None
    since = max(0, steps - sample.step - audit.checked)
    counts = len(audit.pending), audit.checked, audit.correct, audit.skipped
    return AuditStatus(*counts, audit.accuracy, audit.low, audit.high, since)


def _stage(evidence: Evidence) -> Literal["learning", "proving", "proven", "blocked"]:
    if evidence.certificate:
        return "proven"
    if evidence.spare < 0 and evidence.found is None:  # each further find allows more
        return "blocked"
    return "learning" if evidence.checks_left is None else "proving"
