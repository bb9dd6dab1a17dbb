"""An honest estimate of accuracy, from a uniform random sample that the person answers blind.

Queried rows can't serve: a strategy picks them for being hard.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr, betaincinv

from laal_widgets.checking.forecast import Forecast
from laal_widgets.checking.sampling import audit_draw, audit_order
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State

CONFIDENCE = 0.95
SIZES = np.arange(30, 1001, 10)
POWER = 0.8
MARGIN = 0.04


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


def draw_sample(audit: Event, snapshot: Snapshot, size: int) -> Event:
    """The event, with the rows to check and their inferred labels."""
    state, inferred = snapshot.state, snapshot.predicted >= 0
    inferred[state.rows] = False
    if not inferred.any():
        raise ValueError("There are no inferred labels to audit yet. Answer some rows first.")
    rows = audit_order(state, np.flatnonzero(inferred), size)
    labels = tuple(state.classes[number] for number in snapshot.predicted[rows])
    return replace(audit, rows=tuple(rows.tolist()), labels=labels)


def assess(state: State) -> Audit | None:
    if state.audit is None:
        return None
    draw = audit_draw(state)
    done = draw.done
    verdicts = [
        state.answers[row].number == state.table.numbers.get(predicted)
        for row, predicted in zip(draw.drawn.tolist(), state.audit.predictions, strict=False)
        if row in state.answers
    ]
    checked, correct = len(verdicts), sum(verdicts)
    return Audit(
        pending=tuple(draw.pending()),
        checked=checked,
        correct=correct,
        skipped=done - checked,
        accuracy=correct / checked if checked else None,
        low=_lower_bound(correct, done),
        high=1 - _lower_bound(checked - correct, done),
    )


def suggested_size(snapshot: Snapshot) -> int:
    """The least that is likely to show the target. Failing that, to come within `MARGIN`."""
    forecast, tail = Forecast(snapshot), (1 - CONFIDENCE) / 2
    inferred = int((snapshot.predicted >= 0).sum()) - len(snapshot.state.rows)
    if inferred <= 0:
        return int(SIZES[0])
    rate = forecast.error_rate
    enough = 1 - betaincinv(SIZES * (1 - rate), SIZES * rate + 1, tail) <= rate + MARGIN
    if evidence := forecast.evidence:
        unknown = evidence.n - evidence.answered - inferred
        allowed = np.clip((evidence.allowed - unknown) / inferred, 0, 1)
        errors = np.arange(SIZES[-1])[:, None].clip(max=SIZES)
        is_passed = bdtr(errors, SIZES, allowed) <= tail
        shows = (bdtr(errors, SIZES, rate) * is_passed).max(axis=0) >= POWER
        enough = shows if shows.any() else enough
    return min(int(SIZES[enough].min(initial=SIZES[-1])), inferred)


def _lower_bound(hits: int, trials: int) -> float:
    return float(betaincinv(hits, trials - hits + 1, (1 - CONFIDENCE) / 2)) if hits else 0.0
