"""What the log proves at a moment. No classifier has a part in it, and nothing of it is stored."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.target.attempts import Attempt, Goal, attempts_in, goal_in, thawed
from laal_widgets.proof import planning
from laal_widgets.proof.betting import WEIGHTS, Sample, allowed_errors, risk_of_attempt

NO_ANSWER = -2
# An attempt gets this many checks before it may be given up.
LEAST_CHECKS = 10
# It goes on while it costs under this many times a fresh start, and is taken up again under that.
PATIENCE, SECOND_THOUGHTS = 1.05, 0.7


@dataclass(frozen=True)
class Certificate:
    """At least `low` of all rows have the right label, if the answers are right."""

    target: float
    confidence: float
    low: float
    """The lower confidence bound. It is never under `target`."""
    checked: int
    """The rows of the random sample. None are needed once enough rows are answered."""


@dataclass(frozen=True, eq=False)
class Trial:
    """The latest attempt, beside the answers in force. Each array has an entry for every row."""

    attempt: Attempt
    risk: float
    labels: Ints
    """The frozen ones."""
    answers: Ints
    is_open: Bools

    @cached_property
    def sample(self) -> Sample:
        """The order's unbroken start, whenever it was answered. A row passed over is wrong."""
        order = self.attempt.order
        drawn = order[: np.append(self.is_open[order], True).argmax()]
        return Sample(self.attempt.weights, self.answers[drawn] != self.labels[drawn])

    @property
    def drawn(self) -> Ints:
        return self.attempt.order[: len(self.sample.wrong)]

    @cached_property
    def is_mended(self) -> Bools:
        return np.asarray((self.answers != NO_ANSWER) & (self.answers != self.labels))

    @cached_property
    def mended(self) -> int:
        """The population's wrong labels that an answer has put right."""
        return int(self.is_mended[self.attempt.order].sum())

    @cached_property
    def unvouched(self) -> int:
        """The unanswered rows outside the population, which all count as wrong."""
        lacking = self.answers == NO_ANSWER
        return int(lacking.sum() - lacking[self.attempt.order].sum())

    @cached_property
    def most_wrong(self) -> int:
        """Among the labels as they are exported."""
        return max(self.sample.most_errors(self.risk) - self.mended, 0) + self.unvouched

    def to_refute(self, allowed: int) -> int:
        """The fewest errors in the population with which the labels would miss the target."""
        return allowed + 1 + self.mended - self.unvouched

    def pending(self, count: int) -> list[int]:
        order = self.attempt.order
        return [int(row) for row in order[self.is_open[order]][:count]]

    def next_checks(self, allowed: int, count: int) -> list[int]:
        """The `pending` rows, but none that would be needless if those before it were right."""
        order, done = self.attempt.order, len(self.sample.wrong)
        places = np.flatnonzero(self.is_open[order])[:count]
        rows = order[: places.max(initial=done - 1) + 1]
        wrong = (self.answers[rows] != self.labels[rows]) & ~self.is_open[rows]
        enough = replace(self.sample, wrong=wrong).checks_to(self.to_refute(allowed), self.risk)
        return [int(row) for row in order[places[places < max(enough, done + 1)]]]

    @cached_property
    def underway(self) -> planning.Underway:
        attempt, done = self.attempt, len(self.sample.wrong)
        rows, grades = attempt.order[done:], attempt.grades[done:]

        def counted(among: Bools) -> Floats:
            return np.bincount(grades[among], minlength=len(WEIGHTS)).astype(float)

        sizes = np.bincount(attempt.grades, minlength=len(WEIGHTS)).astype(float)
        risks = planning.implied_risks(sizes, attempt.event.proof["errors"])
        return planning.Underway(
            self.sample,
            forecast=risks[attempt.grades[:done]],
            unknown=counted(self.answers[rows] == NO_ANSWER),
            known_right=counted(self.answers[rows] == self.labels[rows]),
            known_wrong=counted(self.is_mended[rows]),
            risk_by_grade=risks,
        )


@dataclass(frozen=True, eq=False)
class Evidence:
    goal: Goal
    n: int
    answered: int
    last_answered: int | None
    open: int
    attempts: int
    trial: Trial | None
    """None before the first attempt, and after a change that voids the latest."""

    @cached_property
    def allowed(self) -> int:
        return allowed_errors(self.goal.target, self.n)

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
        return Certificate(*self.goal, (self.n - most) / self.n, len(proof.drawn) if proof else 0)

    @cached_property
    def checks_left(self) -> float | None:
        """A forecast, while the trial is the cheapest way on. Otherwise None."""
        trial = self.trial
        if trial is None or self.certificate or self.spare < 0 or trial.unvouched > self.allowed:
            return None
        if len(trial.drawn) == len(trial.attempt.order):
            return None
        underway = trial.underway
        left = underway.checks_left(trial.to_refute(self.allowed), trial.risk)
        left = min(left, self.open - self.spare)
        if len(trial.drawn) < LEAST_CHECKS:
            return left
        # The classifier has learnt from the checks too.
        learnt = max(self.answered / max(trial.attempt.event.proof["answers"], 1), 1)
        risks = underway.typical_risks() / learnt ** (planning.FALL / 2)
        anew = planning.plan(risks, self.open, self.spare, self.next_risk, self.answered)
        is_running = self.last_answered in trial.drawn
        return (
            left if left <= anew.answers * (PATIENCE if is_running else SECOND_THOUGHTS) else None
        )


_known: WeakKeyDictionary[Moment, Evidence] = WeakKeyDictionary()


def evidence_of(moment: Moment) -> Evidence | None:
    """None without a target."""
    if (goal := goal_in(moment.proofs)) is None:
        return None
    if (known := _known.get(moment)) is None:
        known = _known[moment] = _weighed(moment, goal)
    return known


def is_proven(moment: Moment) -> bool:
    evidence = evidence_of(moment)
    return evidence is not None and evidence.certificate is not None


def certified(snapshot: Snapshot) -> Snapshot:
    """While a certificate stands, the labels are those that it covers: frozen, or answered."""
    evidence = evidence_of(snapshot.moment)
    if evidence is None or (proof := evidence.proof) is None:
        return snapshot
    labels = np.where(proof.answers == NO_ANSWER, proof.labels, proof.answers)
    return replace(snapshot, predicted=labels)


def _weighed(moment: Moment, goal: Goal) -> Evidence:
    n, attempts, is_open = moment.task.space.n, attempts_in(moment.proofs), moment.open_rows()
    attempt = thawed(attempts[-1], moment.task) if attempts else None
    trial = None
    if attempt and (labels := attempt.labels_in(moment)) is not None:
        answers = np.full(n, NO_ANSWER)
        answers[moment.rows] = moment.labels
        risk = risk_of_attempt(attempt.number, goal.confidence)
        trial = Trial(attempt, risk, labels, answers, is_open)
    last = int(moment.rows[-1]) if len(moment.rows) else None
    return Evidence(goal, n, len(moment.rows), last, int(is_open.sum()), len(attempts), trial)
