"""Which blind checks are due. It needs no classifier, so a check never keeps anyone waiting."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from laal_widgets.arrays import Ints
from laal_widgets.learner.added import are_waiting
from laal_widgets.learner.events import Event
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.run import Run
from laal_widgets.learner.target.evidence import evidence_of
from laal_widgets.learner.team.sharing import own_first, own_rows
from laal_widgets.strategies.protocol import Query

# While it learns, spot checks come a few in a row, so that the view seldom has to go blind.
IN_A_ROW = 5
FIRST_AFTER = 20
LEAST_GAP = 45
GAP_SHARE = 0.25
STRETCH = 25

REASON = "It was drawn at random, to check the inferred labels."


def as_query(row: int) -> Query:
    return Query(row, "check", REASON)


def blind_rows(moment: Moment) -> Ints:
    """The rows that were answered as checks, or in the latest audit."""
    state = moment.state
    audited = state.audit.rows[: state.audit_progress()] if state.audit else ()
    rows = {*audited, *(row for step in state.steps for row in step.checks)}
    return np.array(sorted(rows & state.answers.keys()), dtype=np.intp)


def due_checks(moment: Moment, count: int) -> list[int]:
    """The next rows to check, up to `count`. Empty while it is time to learn."""
    evidence = evidence_of(moment)
    if evidence is None or evidence.certificate:
        return []
    if evidence.trial and evidence.checks_left is not None:
        if own_rows(moment) is None:
            return evidence.trial.next_checks(evidence.allowed, count)
        # Colleagues share out a stretch at a time, so that one who leaves holds up no proof.
        trial, rows = evidence.trial, evidence.trial.next_checks(evidence.allowed, STRETCH)
        stretch = trial.attempt.order[: (len(trial.drawn) // STRETCH + 1) * STRETCH]
        return own_first(moment, [row for row in rows if row in stretch])[:count]
    if evidence.spare < 0 or spot_checks_in(moment) > 0 or are_waiting(moment):
        return []
    return spot_checks(moment, min(count, IN_A_ROW - len(blind_rows(moment)) % IN_A_ROW))


def spot_checks_in(moment: Moment) -> int:
    """How many more answers come before the next spot check."""
    blind, answers = blind_rows(moment), len(moment.rows)
    if not len(blind):
        return max(FIRST_AFTER - answers, 0)
    if len(blind) % IN_A_ROW:
        return 0
    last = int(np.flatnonzero(np.isin(moment.rows, blind))[-1]) + 1
    return max(last + max(LEAST_GAP, int(GAP_SHARE * last)) - answers, 0)


def spot_checks(moment: Moment, count: int) -> list[int]:
    """A uniform sample of the open rows. They serve the estimate, and are no part of a proof."""
    order, rows = shuffled_rows(moment), moment.open_rows()
    if (own := own_rows(moment)) is not None and (rows & own).any():
        rows &= own
    return [int(row) for row in order[rows[order]][:count]]


def shuffled_rows(moment: Moment) -> Ints:
    space, seed = moment.task.space, moment.task.seed
    return space.memo("shuffled", lambda: np.random.default_rng([seed, 0, 1]).permutation(space.n))


def marked(answer: Event, run: Run) -> Event:
    """Name its checks: the rows that were handed out as such, or that were next in line."""
    if not run.journal.proofs:
        return answer
    rows = set(answer.rows)
    in_line = takewhile(rows.__contains__, due_checks(run.moment(), len(rows)))
    return replace(answer, checks=tuple(sorted({*in_line, *(run.offered & rows)})))
