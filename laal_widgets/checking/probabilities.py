"""Calibrated probabilities, from how the classifier guessed each answer by the ones before it.

The guesses are made again from the log, a block of answers at a time. So they are the same however
the answers came: singly, in a batch, in `labels=`, or under another strategy.
"""

import hashlib
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.checking.due import checked_rows
from laal_widgets.learner import bulk
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import State
from laal_widgets.proof.calibration import PRIOR_MEANS, TIE_BREAK, Calibration, Typical, allowances
from laal_widgets.strategies.protocol import Strategy, best_classes, margins

FIRST_BLOCK = 4
# Each block has this many times the answers of the one before. Old ones count for less, then not.
GROWTH = 1.15
BLOCKS = 12
FADING = 0.85
MOST_KEPT = 3 * BLOCKS


class Record(NamedTuple):
    """An entry for each recent answer that had a guess, oldest first."""

    rows: Ints
    signs: Floats
    wrong: Bools
    weights: Floats
    ranks: Floats
    """The share of all rows that were surer than this one."""
    is_check: Bools

    def calibration(self, snapshot: Snapshot) -> Calibration:
        state, belief = snapshot.state, snapshot.belief
        counts = np.bincount(state.labels, minlength=len(state.classes)).astype(float)
        typical = Typical.of(belief.scores, belief.evidence, len(state.rows))
        excess, worth = allowances(self.ranks, self.is_check)
        weights = self.weights * worth
        return Calibration.fitted(self.signs, self.wrong, weights, excess, counts, typical)


class _Guesses(NamedTuple):
    strategy: Strategy
    """Kept so that its id stays its own."""
    rows: Ints
    """In ascending order."""
    classes: Ints
    """−1 where no label reaches."""
    signs: Floats
    ranks: Floats

    def of(self, rows: Ints) -> "_Guesses | None":
        places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
        if not np.array_equal(self.rows[places], rows):
            return None
        return _Guesses(self.strategy, *(field[places] for field in self[1:]))


def calibration_of(snapshot: Snapshot) -> Calibration:
    """Its `probabilities(scores, evidence)` takes any rows that this classifier scored."""
    return track_record(snapshot).calibration(snapshot)


def probabilities(snapshot: Snapshot) -> Floats:
    """(n, classes) for the data's own rows. An answer is certain."""
    state, belief = snapshot.state, snapshot.belief
    result = calibration_of(snapshot).probabilities(belief.scores, belief.evidence)
    if state.unread and result.shape[1] > 1:  # the classifier merely repeats a bulk label
        others, unread = result.shape[1] - 1, [*state.unread]
        risks = bulk.risks(state).clip(max=others / (others + 1) - TIE_BREAK)
        result[unread] = (risks / others)[:, None]
        result[unread, [label.number for label in state.unread.values()]] = 1 - risks
    if result.size:  # a certified label that the classifier has since come to doubt draws level
        best = result.argmax(axis=1)
        rows = np.flatnonzero((snapshot.predicted >= 0) & (snapshot.predicted != best))
        ours, theirs = (rows, snapshot.predicted[rows]), (rows, best[rows])
        level = (result[ours] + result[theirs]) / 2
        result[ours], result[theirs] = level + TIE_BREAK, level - TIE_BREAK
    result[state.rows] = 0
    result[state.rows, state.labels] = 1
    return result


def track_record(snapshot: Snapshot) -> Record:
    state = snapshot.state
    order = _order(state)
    rows, labels = state.rows[order], state.labels[order]
    ends = [FIRST_BLOCK]
    while ends[-1] < len(rows):
        ends.append(math.ceil(ends[-1] * GROWTH))
    nothing, blind = np.empty(0, dtype=bool), checked_rows(state)
    no_signs = np.empty((0, len(PRIOR_MEANS)))
    parts = [Record(rows[:0], no_signs, nothing, np.empty(0), np.empty(0), nothing)]
    for start, end in pairwise(ends[-BLOCKS - 1 :]):
        block = start + np.argsort(rows[start:end])
        is_whole = end < len(rows)
        guesses = _guesses(snapshot, rows[:start], labels[:start], rows[block], is_whole)
        weight = FADING ** math.log(len(rows) / min(end, len(rows)), GROWTH)
        part = Record(
            rows=guesses.rows,
            signs=guesses.signs,
            wrong=guesses.classes != labels[block],
            weights=np.full(len(block), weight),
            ranks=guesses.ranks,
            is_check=np.isin(guesses.rows, blind),
        )
        parts.append(Record._make(field[guesses.classes >= 0] for field in part))
    return Record._make(np.concatenate(field) for field in zip(*parts, strict=True))


def _order(state: State) -> Ints:
    """By step, and at random within one: labels that come together are often sorted by class."""
    steps = np.array([answer.step for answer in state.answers.values()])
    lots = np.random.default_rng(state.task.seed).random(len(steps))
    return np.lexsort((lots, steps))


def _guesses(
    snapshot: Snapshot, rows: Ints, labels: Ints, wanted: Ints, is_whole: bool
) -> _Guesses:
    """For the `wanted` rows, from these answers. Until a block is whole, every row's is kept."""
    space, strategy = snapshot.task.space, snapshot.strategy
    kept: dict[object, _Guesses] = space.memo("track record", dict)
    digest = hashlib.blake2b(rows.tobytes() + labels.tobytes()).digest()
    name = id(strategy), snapshot.problem.n_classes, snapshot.state.guessed.tobytes(), digest
    known = kept.pop(name, None)
    if known is None or (found := known.of(wanted)) is None:
        belief = snapshot.belief_from(rows, labels)
        some = wanted if is_whole else np.arange(space.n)
        scores = belief.scores[some]
        best = np.where(belief.reached[some], best_classes(scores), -1)
        typical = Typical.of(belief.scores, belief.evidence, len(rows))
        seen, ranks = typical.signs(scores, belief.evidence[some]), _ranks(belief.scores)[some]
        known = _Guesses(strategy, some, best, seen, ranks)
        found = known.of(wanted)
        assert found is not None
    kept[name] = found if is_whole else known
    for oldest in list(kept)[:-MOST_KEPT]:
        kept.pop(oldest, None)  # another thread may have been quicker
    return found


def _ranks(scores: Floats) -> Floats:
    """Equal margins share the middle of their ranks."""
    _, group, sizes = np.unique(-margins(scores), return_inverse=True, return_counts=True)
    return np.asarray((sizes.cumsum() - sizes / 2)[group] / len(scores))
