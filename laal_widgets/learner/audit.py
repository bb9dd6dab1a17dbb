"""An honest estimate of accuracy, from a uniform random sample that the person answers blind.

Queried rows can't serve: a strategy picks them for being hard.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from laal_widgets.learner.events import Event
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.state import State

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Audit:
    """How often the labels that were inferred when the audit began have proved right."""

    pending: tuple[int, ...]
    """The rows still to answer with `tell`, in this order."""
    checked: int
    correct: int
    skipped: int
    accuracy: float | None
    low: float
    high: float
    """A 95 % Clopper–Pearson interval. Skipped rows count as wrong for `low`, right for `high`."""


def draw_sample(snapshot: Snapshot, size: int, events: int) -> Event:
    """The draw depends on the seed, and on how many `events` the log holds."""
    inferred = snapshot.predicted >= 0
    inferred[list(snapshot.state.answers)] = False
    if not inferred.any():
        raise ValueError("There are no inferred labels to audit yet. Answer some rows first.")
    rng = np.random.default_rng([snapshot.task.seed, events])
    rows = rng.choice(np.flatnonzero(inferred), min(size, inferred.sum()), replace=False)
    labels = tuple(snapshot.state.classes[number] for number in snapshot.predicted[rows])
    return Event("audit", rows=tuple(rows.tolist()), labels=labels)


def assess(state: State) -> Audit | None:
    """Only an unbroken start of the sample counts: rows picked from its middle aren't random."""
    if state.audit is None:
        return None
    done = state.audit_progress()
    verdicts = [
        state.answers[row].number == state.number(predicted)
        for row, predicted in zip(state.audit.rows[:done], state.audit.predictions, strict=False)
        if row in state.answers
    ]
    checked, correct = len(verdicts), sum(verdicts)
    return Audit(
        pending=tuple(state.audit_pending()),
        checked=checked,
        correct=correct,
        skipped=done - checked,
        accuracy=correct / checked if checked else None,
        low=_lower_bound(correct, done),
        high=1 - _lower_bound(checked - correct, done),
    )


def _lower_bound(hits: int, trials: int) -> float:
    return float(betaincinv(hits, trials - hits + 1, (1 - CONFIDENCE) / 2)) if hits else 0.0
