"""What the classifier and the checks together suggest: the accuracy, and the work that is left."""

import math
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.checking import due
from laal_widgets.checking.attempts import DEFAULT_CONFIDENCE, freezing
from laal_widgets.checking.estimate import Estimate
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.checking.probabilities import track_record
from laal_widgets.checking.sampling import uniform_draw
from laal_widgets.learner import bulk
from laal_widgets.learner.added import are_waiting
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.proof import planning
from laal_widgets.proof.errors import Correction
from laal_widgets.strategies.protocol import best_classes

MOST_SAMPLED = 5000
# After a failed attempt, this many answers go to learning, times the number of attempts.
LEAST_LEARNING = 20
# A slow attempt gives way if newer labels promise to be this much quicker, once it has had a while.
CLEARLY_CHEAPER, A_WHILE = 1.3, 40


class Forecast:
    """Making one may call the classifier."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.evidence = evidence_of(snapshot.state) if snapshot.state.sought is None else None
        past = track_record(snapshot)
        self._calibration = past.calibration(snapshot)
        risks = self._calibration.risks_of(past.signs[past.is_check])
        wrong, weights = past.wrong[past.is_check], past.weights[past.is_check]
        self._correction = Correction.by(risks, wrong, weights)

    @cached_property
    def estimate(self) -> Estimate | None:
        """None until a few blind checks can show how the classifier does on ordinary rows."""
        state, evidence = self.snapshot.state, self.evidence
        n, certificate = state.task.space.n, evidence and evidence.certificate
        unanswered = np.ones(n, dtype=bool)
        unanswered[state.rows] = False
        if not unanswered.any():
            return Estimate(1.0, 1.0, 1.0, self._answers_left())
        # Earlier checks say nothing of added rows that are unlike all before them.
        is_unchecked = len(due.checked_rows(state)) < due.IN_A_ROW or are_waiting(state)
        if is_unchecked and not certificate:
            return None
        rows = self._some_of(unanswered)
        risks = self._raw_risks(rows)
        if evidence and evidence.proof:
            best, proof = best_classes(self.snapshot.belief.scores[rows]), evidence.proof
            is_outdated = (proof.labels[rows] != best) & ~proof.is_changed[rows]
            risks[is_outdated] = np.maximum(risks, 1 - risks)[is_outdated]
        confidence = evidence.goal.confidence if evidence else DEFAULT_CONFIDENCE
        errors = self._correction.errors(risks, int(unanswered.sum()), confidence)
        floor = certificate.low if certificate else 0
        high, accuracy, low = (max(float(1 - count / n), floor) for count in errors)
        return Estimate(accuracy, low, high, self._answers_left())

    @property
    def error_rate(self) -> float:
        """Among the inferred labels, of which there must be some."""
        is_inferred = self.snapshot.predicted >= 0
        is_inferred[self.snapshot.state.rows] = False
        return float(self._risks(self._some_of(is_inferred)).mean())

    def attempt(self) -> Event | None:
        """The event that starts a proof, if that has become cheaper than more learning."""
        if not may_attempt(self.snapshot.state) or self._plan.learning:
            return None
        assert self.evidence is not None
        if self._plan.checks * CLEARLY_CHEAPER > (self.evidence.checks_left or math.inf):
            return None
        risks = self._risks(np.flatnonzero(self.snapshot.state.open_rows()))
        grades, _ = planning.design(risks, self.evidence.spare, self.evidence.next_risk)
        return freezing(self.snapshot, self.evidence.attempts + 1, grades, float(risks.sum()))

    def _answers_left(self) -> int | None:
        evidence = self.evidence
        if evidence is None or evidence.certificate:
            return None if evidence is None else 0
        if evidence.spare < 0:
            return evidence.open
        return max(math.ceil(evidence.trial_cost or self._plan.answers), 1)

    @cached_property
    def _plan(self) -> planning.Plan:
        now = self.evidence
        assert now is not None
        risks = self._risks(self._some_of(self.snapshot.state.open_rows()))
        return planning.plan(risks, now.open, now.spare, now.next_risk, now.answered)

    def _risks(self, rows: Ints) -> Floats:
        return self._correction.applied(self._raw_risks(rows))

    def _some_of(self, among: Bools) -> Ints:
        draw = uniform_draw(self.snapshot.task, among)
        return np.asarray(draw.order[draw.is_pending][:MOST_SAMPLED])

    def _raw_risks(self, rows: Ints) -> Floats:
        belief = self.snapshot.belief
        signs = self._calibration.typical.signs(belief.scores[rows], belief.evidence[rows])
        risks = self._calibration.risks_of(signs)
        in_bulk = np.full(self.snapshot.task.space.n, np.nan)
        in_bulk[[*self.snapshot.state.unread]] = bulk.risks(self.snapshot.state)
        risks = np.where(np.isnan(in_bulk[rows]), risks, in_bulk[rows])
        return np.where(belief.reached[rows], risks, 1)


def may_attempt(state: State) -> bool:
    evidence = evidence_of(state)
    if evidence is None or evidence.certificate or evidence.spare < 0 or state.is_outdated:
        return False
    if evidence.trial and evidence.checks_left is not None:
        flawless = -math.log(evidence.next_risk) * evidence.open / (evidence.spare + 1)
        is_slow = evidence.checks_left > CLEARLY_CHEAPER * flawless
        return is_slow and evidence.trial.draw.done >= A_WHILE
    if evidence.asks_changed_rows:
        return False
    if due.target_rows(state, 1) or not len(due.checked_rows(state)) or are_waiting(state):
        return False
    if (
        (trial := evidence.trial) is None
        or trial.unvouched > evidence.allowed
        or trial.is_disturbed
    ):
        return True
    learned = evidence.answered - trial.attempt.event.proof["answers"] - trial.draw.done
    return bool(learned >= LEAST_LEARNING * evidence.attempts)
