"""A job's blind checks as one sample, with each row's chance of having been drawn."""

import numpy as np

from laal_widgets.arrays import Bools, Floats
from laal_widgets.checking.attempts import attempts_in, thawed
from laal_widgets.checking.sampling import Draw
from laal_widgets.checking.trial import NO_ANSWER, Trial
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import State
from laal_widgets.proof.shares import Checked
from laal_widgets.strategies.protocol import best_classes

# Fewer checks than this say nothing useful of a class.
LEAST_CHECKS = 10


def checked_of(snapshot: Snapshot) -> Checked:
    """A proof's draw with the audits since, or else all uniform checks. It may classify.

    With too few checks, no row is drawn.
    """
    state, n = snapshot.state, snapshot.task.space.n
    answers = np.full(n, NO_ANSWER)
    answers[state.rows] = state.labels
    trials = [Trial.of(thawed(event, state.task), 0, state) for event in attempts_in(state)]
    # The latest attempt has the best labels, so an earlier one must have twice its checks.
    trial = max(trials, key=lambda one: one.draw.done * (1 + (one is trials[-1])), default=None)
    is_drawn, chances = _uniform_checks(state, snapshot.predicted >= 0, since=0)
    if trial and trial.draw.done >= LEAST_CHECKS:
        found = _of_trial(trial, state)
        if 2 * found.is_drawn.sum() >= is_drawn.sum():
            return found
    if is_drawn.sum() < LEAST_CHECKS:
        return Checked(snapshot.predicted, answers, np.zeros(n, dtype=bool), np.zeros(n))
    rows, taught = state.taught
    belief = snapshot.belief_from(rows[~is_drawn[rows]], taught[~is_drawn[rows]])
    labels = np.where(belief.reached, best_classes(belief.scores), -1).astype(np.intp)
    # A drawn row stands for the others of its lasso, so it too is judged by its bulk label.
    labels[[*state.bulk]] = [label.number for label in state.bulk.values()]
    return Checked(labels, answers, is_drawn, chances)


def _of_trial(trial: Trial, state: State) -> Checked:
    """In a draw without replacement, a row of weight r has the chance 1 − exp(−r Σ 1 / S)."""
    order, is_here = trial.draw.order, trial.draw.order >= 0
    chances, is_drawn = np.zeros(len(trial.labels)), np.zeros(len(trial.labels), dtype=bool)
    span = (1 / trial.sample.weight_left).sum()
    chances[order[is_here]] = -np.expm1(-span * trial.attempt.weights[is_here])
    is_drawn[trial.draw.drawn[trial.draw.drawn >= 0]] = True
    chances[trial.is_changed] = 0
    audited, more = _uniform_checks(state, trial.labels >= 0, since=trial.attempt.event.id)
    # An audit passed over the rows that the proof had drawn, and would have met them at its rate.
    more[is_drawn] = more.max()
    chances = np.where(chances > 0, 1 - (1 - chances) * (1 - more), 0)
    return Checked(trial.labels, trial.answers, (is_drawn | audited) & (chances > 0), chances)


def _uniform_checks(state: State, has_label: Bools, since: int) -> tuple[Bools, Floats]:
    """The rows of the audits and spot checks after that event, and each row's chance.

    Checks that came before rows were added say nothing of those, so they are left out.
    """
    since = max([since, *(event.id for event in state.log.events if event.kind == "add")])
    events, is_open = [event for event in state.events if event.id > since], state.open_rows()
    is_pending = is_open | ~state.task.pool
    is_pending[[*state.rows, *state.skipped, *state.shared]] = False
    orders = (np.array(event.rows, dtype=np.intp) for event in events if event.kind == "audit")
    draws = (Draw(rows, is_pending[rows]) for order in orders for rows in [order[order >= 0]])
    audited = [row for draw in draws for row in draw.drawn.tolist()]
    # Once a proof has begun, a check may be one of its weighted draw.
    until = min((event.id for event in attempts_in(state)), default=np.inf)
    spot = [row for event in events if event.id < until for row in event.checks if row >= 0]

    is_drawn, missed = np.zeros(len(is_open), dtype=bool), np.ones(len(is_open))
    is_drawn[[*audited, *spot]] = True
    population = is_drawn | (np.bincount(state.rows, minlength=len(is_open)) == 0)
    for rows, among in ((audited, population & has_label), (spot, population & state.task.pool)):
        missed[among] *= 1 - min(len(set(rows)) / max(among.sum(), 1), 1)
    return is_drawn & (missed < 1), 1 - missed
