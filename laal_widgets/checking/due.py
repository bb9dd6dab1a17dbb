"""Which rows are to be checked next. It needs no classifier, so no check keeps anyone waiting."""

import numpy as np

from laal_widgets.arrays import Ints
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.checking.sampling import audit_draw, uniform_draw
from laal_widgets.learner.added import are_waiting
from laal_widgets.log.state import State
from laal_widgets.team.sharing import own_first, own_rows

# While it learns, spot checks come a few in a row, so that the view seldom has to go blind.
IN_A_ROW = 5
FIRST_AFTER = 20
LEAST_GAP = 45
GAP_SHARE = 0.25
# Colleagues share out this much of a proof at a time, so that one who leaves doesn't hold it up.
STRETCH = 25
# A hit that turns up during a proof may have others near it. So many likeliest rows are asked next.
FOLLOW_UPS = 5


def checked_rows(state: State) -> Ints:
    """The rows that were answered as checks, or in the latest audit."""
    rows = {*audit_draw(state).drawn.tolist(), *(row for s in state.steps for row in s.checks)}
    return np.array(sorted(rows & state.answers.keys()), dtype=np.intp)


def audit_rows(state: State, count: int) -> list[int]:
    return own_first(state, state.audit_pending())[:count] if state.audit else []


def target_rows(state: State, count: int) -> list[int]:
    """The next rows to check for a target, up to `count`. Empty while it is time to learn."""
    evidence = evidence_of(state)
    if evidence is None or evidence.certificate or evidence.asks_changed_rows:
        return []
    if evidence.trial and evidence.checks_left is not None:
        trial = evidence.trial
        if (count := count - follow_ups(state)) <= 0:
            return []
        if own_rows(state) is None:
            return trial.next_checks(evidence.allowed, count)
        rows = trial.next_checks(evidence.allowed, STRETCH)
        stretch = trial.draw.order[: (trial.draw.done // STRETCH + 1) * STRETCH]
        return own_first(state, [row for row in rows if row in stretch])[:count]
    if state.sought is not None:  # five random rows say next to nothing of a rare class
        return []
    if evidence.spare < 0 or _answers_until_spot_checks(state) > 0 or are_waiting(state):
        return []
    return spot_checks(state, min(count, IN_A_ROW - len(checked_rows(state)) % IN_A_ROW))


def target_rows_next(state: State, count: int) -> list[int]:
    """Those that are due after the next answer, whatever it is. They may include its row."""
    evidence = evidence_of(state)
    if evidence is None or evidence.certificate or evidence.spare < 0 or follow_ups(state):
        return []
    if evidence.trial and evidence.checks_left is not None:
        # Also past the last that may be needed, so that no key lacks a card.
        return [*dict.fromkeys([*target_rows(state, count), *evidence.trial.draw.pending(count)])]
    if state.sought is None and _answers_until_spot_checks(state) == 1:
        return spot_checks(state, count)
    return target_rows(state, count)


def follow_ups(state: State) -> int:
    """How many of the likeliest hits are to be asked before the proof's checks go on."""
    evidence = evidence_of(state)
    if evidence is None or evidence.trial is None or not evidence.found:
        return 0
    last = int(np.flatnonzero(state.is_hit)[-1])
    if state.event_of(state.answers[int(state.rows[last])]).id < evidence.trial.attempt.event.id:
        return 0
    return max(FOLLOW_UPS - int((~np.isin(state.rows[last + 1 :], checked_rows(state))).sum()), 0)


def spot_checks(state: State, count: int) -> list[int]:
    """A uniform sample of the open rows. They serve the estimate, and are no part of a proof."""
    rows = state.open_rows()
    if (own := own_rows(state)) is not None and (rows & own).any():
        rows &= own
    return uniform_draw(state.task, rows).pending(count)


def _answers_until_spot_checks(state: State) -> int:
    checked, answers = checked_rows(state), len(state.rows)
    if not len(checked):
        return max(FIRST_AFTER - answers, 0)
    if len(checked) % IN_A_ROW:
        return 0
    last = int(np.flatnonzero(np.isin(state.rows, checked))[-1]) + 1
    return max(last + max(LEAST_GAP, int(GAP_SHARE * last)) - answers, 0)
