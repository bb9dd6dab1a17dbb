"""What the log proves in a state. No classifier has a part in it, and nothing of it is stored."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from laal_widgets.checking.attempts import Attempt, Goal, attempts_in, goal_in, sought_ids, thawed
from laal_widgets.checking.trial import Trial
from laal_widgets.learner.added import are_waiting
from laal_widgets.log.state import State
from laal_widgets.proof import planning
from laal_widgets.proof.betting import allowed_errors, allowed_misses, risk_of_attempt

# An attempt gets this many checks before it may be given up.
LEAST_CHECKS = 10
# It goes on while it costs under this many times a fresh start, and is taken up again under that.
PATIENCE, SECOND_THOUGHTS = 1.05, 0.7


@dataclass(frozen=True)
class Certificate:
    """At least `low` of all rows have the right label, if the answers are right.

    With `seek=`, at least `low` of that class's rows are among the answers.
    """

    target: float
    confidence: float
    low: float
    """The lower confidence bound. It is never under `target`."""
    checked: int
    """The rows of the random sample. None are needed once enough rows are answered."""
    assumed: int = 0
    """How many labels it takes on trust, because they came from `labels=` or an imported file."""


@dataclass(frozen=True, eq=False)
class Evidence:
    goal: Goal
    n: int
    answered: int
    last_answered: int | None
    open: int
    attempts: int
    trial: Trial | None
    """The attempt that has succeeded, or else the latest, unless that is void."""
    objection: str
    """Why the latest attempt is void, if it is."""
    found: int | None
    """The answers in the class that is sought, if one is. Only its unseen rows are errors."""
    assumed: int
    awaits_added_rows: bool
    """Whether unfamiliar rows were added since the attempt. They are asked before any check."""

    @cached_property
    def allowed(self) -> int:
        return _allowed(self.goal, self.n, self.found)

    @property
    def spare(self) -> int:
        """The errors that are left to the open rows, when those that can't be asked are wrong."""
        return self.allowed - (self.n - self.answered - self.open)

    @property
    def next_risk(self) -> float:
        return risk_of_attempt(self.attempts + 1, self.goal.confidence)

    @property
    def proof(self) -> Trial | None:
        """The trial, if it has succeeded."""
        return self.trial if self.trial and self.trial.most_wrong <= self.allowed else None

    @cached_property
    def certificate(self) -> Certificate | None:
        proof = self.proof
        most = min(self.n - self.answered, proof.most_wrong if proof else self.n)
        if most > self.allowed:
            return None
        whole = self.n if self.found is None else self.found + most
        low = (whole - most) / whole if whole else 1.0
        return Certificate(*self.goal, low, proof.draw.done if proof else 0, self.assumed)

    @property
    def changed_rows_owed(self) -> float:
        """How many answers to new or edited rows would complete the proof, if any number would."""
        owed = self.trial.most_wrong - self.allowed if self.trial else 0
        return owed if self.trial and 0 < owed <= len(self.trial.changed_rows) else math.inf

    @property
    def asks_changed_rows(self) -> bool:
        """Whether answering those is the cheapest way on."""
        return self.trial_cost == self.changed_rows_owed

    @property
    def checks_left(self) -> float | None:
        """A forecast, while the trial's checks are being asked. Otherwise None."""
        return None if self.asks_changed_rows or self.awaits_added_rows else self.trial_cost

    @cached_property
    def trial_cost(self) -> float | None:
        """The answers that the trial should still take, while it is the cheapest way on."""
        trial = self.trial
        if trial is None or self.certificate or self.spare < 0:
            return None
        left = self.changed_rows_owed
        if trial.unvouched <= self.allowed and trial.draw.done < len(trial.draw.order):
            by_checks = trial.underway.checks_left(trial.to_refute(self.allowed), trial.risk)
            left = min(left, by_checks, self.open - self.spare)
        if left == math.inf or trial.draw.done < LEAST_CHECKS:
            return None if left == math.inf else left
        # The classifier has learnt from the checks too.
        learnt = max(self.answered / max(trial.attempt.event.proof["answers"], 1), 1)
        risks = trial.underway.typical_risks() / learnt ** (planning.FALL / 2)
        anew = planning.plan(risks, self.open, self.spare, self.next_risk, self.answered)
        is_running = self.found is not None or self.last_answered in trial.draw.drawn
        patience = PATIENCE if is_running else SECOND_THOUGHTS
        return left if left <= anew.answers * patience else None


_known: WeakKeyDictionary[State, Evidence] = WeakKeyDictionary()


def evidence_of(state: State) -> Evidence | None:
    """None without a target."""
    if (goal := goal_in(state)) is None:
        return None
    if (known := _known.get(state)) is None:
        known = _known[state] = _weighed(state, goal)
    return known


def _weighed(state: State, goal: Goal) -> Evidence:
    n, attempts = state.task.space.n, [thawed(event, state.task) for event in attempts_in(state)]
    found = None if state.sought is None else int(state.is_hit.sum())
    allowed = _allowed(goal, n, found)

    def weighed(attempt: Attempt, until: int | None = None) -> Trial:
        return Trial.of(attempt, risk_of_attempt(attempt.number, goal.confidence), state, until)

    objection = _objection(attempts[-1], state, allowed) if attempts else ""
    trial = weighed(attempts[-1]) if attempts and not objection else None
    # An attempt that had succeeded before the next began counts again once its voiding is undone.
    for attempt, following in reversed([*pairwise(attempts)]):
        if (trial is None or trial.most_wrong > allowed) and not _objection(
            attempt, state, allowed
        ):
            had_succeeded = weighed(attempt, following.event.id).most_wrong <= allowed
            if had_succeeded and (earlier := weighed(attempt)).most_wrong <= allowed:
                trial = earlier
    last = int(state.rows[-1]) if len(state.rows) else None
    counts = n, len(state.rows), last, int(state.open_rows().sum()), len(attempts)
    awaits = bool(trial and trial.changed_rows and are_waiting(state))
    return Evidence(goal, *counts, trial, objection, found, len(state.assumed), awaits)


def _allowed(goal: Goal, n: int, found: int | None) -> int:
    return allowed_errors(goal.target, n) if found is None else allowed_misses(goal.target, found)


def _objection(attempt: Attempt, state: State, allowed: int) -> str:
    """Why its checks were about other classes than today's, if they were."""
    if attempt.sought != sought_ids(state):
        return "the class that is sought is not the one that the checks were about"
    if attempt.sought:
        return ""
    table = state.table
    if _was_checked_under_an_undone_merge(attempt, state):
        return "two classes that were one when the labels were checked are apart again"
    numbers = np.array([table.numbers.get(id, -1) for id in attempt.event.ids], dtype=int)
    kept = sum(attempt.sizes[numbers == number].max() for number in set(numbers[numbers >= 0]))
    if (moved := attempt.sizes[numbers >= 0].sum() - kept) > allowed:
        return f"merging classes has changed {moved:,} of the labels that were checked"
    return ""


def _was_checked_under_an_undone_merge(attempt: Attempt, state: State) -> bool:
    """A colleague can undo a merge and leave the answers, which didn't tell its classes apart."""
    log = state.log
    for merge in (event for event in log.events if event.into and event.id not in log.active):
        undos = (e.id for e in log.events if e.target == merge.id or e.target_uid == merge.origin)
        meanwhile = range(max(merge.id, attempt.event.id), max(undos, default=0))
        if any(step.id in meanwhile and merge.into in step.label_ids for step in state.steps):
            return True
    return False
