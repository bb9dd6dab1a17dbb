"""The forecast while a class is sought: the hits that remain, and when and how to prove it.

The proof is that of any target, with a row counted as wrong if it is a hit that nobody had seen.
"""

import math
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.checking import due
from laal_widgets.checking.attempts import DEFAULT_CONFIDENCE, Attempt, freezing
from laal_widgets.checking.estimate import Estimate
from laal_widgets.checking.evidence import evidence_of
from laal_widgets.checking.trial import NO_ANSWER
from laal_widgets.learner.added import are_waiting
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.proof import planning
from laal_widgets.proof.betting import WEIGHTS, Sample, allowed_misses
from laal_widgets.seeking.ranking import hit_scores
from laal_widgets.seeking.remaining import Remaining

# The proof begins once the next rows in line are at most this many times as rich in hits as the
# unread rows would have to be to miss the target. Until then, asking the likeliest is cheaper.
RICH, NEXT_IN_LINE = 3, 20
# A row's weight grows by this much for each such multiple by which it exceeds the median row.
STEEPNESS = 1.5


class RecallForecast:
    """It needs no classifier."""

    def __init__(self, state: State) -> None:
        self.state, self.evidence = state, evidence_of(state)
        self._found = int(state.is_hit.sum())
        self._remaining = _remaining(state)

    @cached_property
    def estimate(self) -> Estimate:
        evidence, found = self.evidence, self._found
        counts = self._remaining.count(evidence.goal.confidence if evidence else DEFAULT_CONFIDENCE)
        most = evidence.proof.most_wrong if evidence and evidence.proof else counts[-1]
        low, remaining, high = (min(count, most) for count in counts)

        def seen(left: int) -> float:
            return found / (found + left) if left else 1.0

        shares = seen(remaining), seen(high), seen(low)
        return Estimate(*shares, self._answers_left(), found, remaining, low, high)

    @property
    def is_time_to_prove(self) -> bool:
        evidence, state = self.evidence, self.state
        if not evidence or evidence.certificate or evidence.spare < 0 or not evidence.open:
            return False
        if evidence.trial_cost is not None or state.is_outdated or are_waiting(state):
            return False
        is_dry = not state.is_hit[-due.FOLLOW_UPS :].any()
        return is_dry and bool(self._richness[:NEXT_IN_LINE].mean() <= RICH)

    def attempt(self, snapshot: Snapshot) -> Event | None:
        """The event that starts a proof, if it is time."""
        if not self.evidence or not self.is_time_to_prove:
            return None
        scores = hit_scores(self.state, snapshot.problem, snapshot.belief)
        grades = np.zeros(self.evidence.open, dtype=int)
        if scores is not None:
            grades[np.argsort(-scores[self.state.open_rows()], kind="stable")] = self._grades
        return freezing(snapshot, self.evidence.attempts + 1, grades, float(self._chances.sum()))

    @cached_property
    def _chances(self) -> Floats:
        """Of the open rows, likeliest first."""
        return self._remaining.chances(np.arange(self.state.open_rows().sum()))

    @cached_property
    def _spare(self) -> int:
        """The hits that may stay unseen among the open rows, once most of the others are found."""
        assert self.evidence is not None
        found = self._found + int(0.7 * self._chances.sum())
        unaskable = self.evidence.allowed - self.evidence.spare
        return allowed_misses(self.evidence.goal.target, found) - unaskable

    @cached_property
    def _richness(self) -> Floats:
        return self._chances * len(self._chances) / (max(self._spare, 0) + 1)

    @cached_property
    def _grades(self) -> Ints:
        """Half of the rows get the least weight, since a bet gains most from a light row."""
        excess = np.maximum(self._richness - np.median(self._richness), 0)
        return np.searchsorted(WEIGHTS[:-1], 1 + STEEPNESS * excess)

    def _answers_left(self) -> int | None:
        evidence = self.evidence
        if evidence is None or evidence.certificate:
            return None if evidence is None else 0
        if evidence.trial_cost is not None:
            return max(math.ceil(evidence.trial_cost), 1)
        if self._spare < 0 or not evidence.open:
            return evidence.open
        rows = np.bincount(self._grades, minlength=len(WEIGHTS)).astype(float)
        risks = np.bincount(self._grades, self._chances, len(WEIGHTS)) / np.maximum(rows, 1)
        nothing_drawn = Sample(WEIGHTS[self._grades], np.empty(0, dtype=bool))
        proof = planning.Underway(nothing_drawn, np.empty(0), rows, 0 * rows, 0 * rows, risks)
        checks = proof.checks_left(self._spare + 1, evidence.next_risk)
        return max(math.ceil(min(checks, evidence.open - self._spare)), 1)


def _remaining(state: State) -> Remaining:
    n, evidence = state.task.space.n, evidence_of(state)
    steps = np.fromiter((answer.step for answer in state.answers.values()), np.intp)
    was_ranked = (steps > state.seeking_since) & ~np.isin(state.rows, due.checked_rows(state))
    ranks, unread = np.empty(0, dtype=np.intp), np.arange(n - len(state.rows))
    hits: Bools = np.empty(0, dtype=bool)
    if evidence and (trial := evidence.trial):
        attempt, done = trial.attempt, trial.draw.done
        places = state.task.space.memo(("ranks", attempt.event.uid), lambda: _ranks(attempt))
        is_read = trial.said != NO_ANSWER
        ranks, hits = (values[:done][is_read[:done]] for values in (places, trial.is_wrong))
        # Nothing is known of the rows outside the draw, so they are spread over its ranks.
        outside = np.linspace(0, len(places), trial.unvouched).astype(np.intp)
        unread = np.append(places[~is_read], outside)[: len(unread)]
    return Remaining(state.is_hit[was_ranked], ranks, hits, unread, int(state.is_hit.sum()), n)


def _ranks(attempt: Attempt) -> Ints:
    """Of each row of the draw, by its weight. Ties are broken without regard to the draw."""
    lots = np.random.default_rng(0).random(len(attempt.grades))
    return np.argsort(np.lexsort((lots, -attempt.grades)))
