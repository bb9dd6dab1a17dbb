"""The way to the target, as the page shows it. No classifier is called."""

import math
from typing import Literal

from laal_widgets.learner.moment import Moment
from laal_widgets.learner.target import checks
from laal_widgets.learner.target.evidence import Evidence, evidence_of
from laal_widgets.session.track import Track
from laal_widgets.widgets.messages import Guess, TargetStatus


def status(track: Track, moment: Moment) -> TargetStatus | None:
    if (evidence := evidence_of(moment)) is None:
        return None
    estimate, certificate, trial = track.estimate, evidence.certificate, evidence.trial
    left = estimate.answers_left or None if estimate else None
    if evidence.checks_left is not None:
        left = max(math.ceil(evidence.checks_left), 1)
    return TargetStatus(
        *evidence.goal,
        stage=_stage(evidence),
        guess=Guess(estimate.accuracy, estimate.low, estimate.high) if estimate else None,
        left=0 if certificate else left,
        checked=certificate.checked if certificate else len(trial.drawn) if trial else 0,
        attempts=evidence.attempts,
        proven=certificate.low if certificate else None,
    )


def checks_after(moment: Moment, count: int) -> list[int]:
    """The checks that are due after the next answer, whatever it is. They may include its row."""
    evidence = evidence_of(moment)
    if evidence is None or evidence.certificate or evidence.spare < 0:
        return []
    if evidence.trial and evidence.checks_left is not None:
        # Also past the last that may be needed, so that no key lacks a card.
        rows = [*checks.due_checks(moment, count), *evidence.trial.pending(count)]
        return list(dict.fromkeys(rows))
    if checks.spot_checks_in(moment) == 1:
        return checks.spot_checks(moment, count)
    return checks.due_checks(moment, count)


def _stage(evidence: Evidence) -> Literal["learning", "proving", "proven", "blocked"]:
    if evidence.certificate:
        return "proven"
    if evidence.spare < 0:
        return "blocked"
    return "learning" if evidence.checks_left is None else "proving"
