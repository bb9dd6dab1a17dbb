"""How well the blend, and the strategy alone, foresaw each answer from the answers before it.

Answers are cut into blocks by their number alone, so an undo or a resume gives the same result.
"""

import hashlib
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from scipy.special import expit

from laal_widgets.arrays import Floats, Ints
from laal_widgets.guesses.blend import Blend, Guessed, Opinion, Posterior
from laal_widgets.guesses.consensus import shares_of, with_answers
from laal_widgets.strategies.protocol import Belief, Problem, Strategy, checked_belief
from laal_widgets.strategies.standing import evidence_scale

T = TypeVar("T")

BLOCK_GROWTH = 1.25
# The blend is fitted again at each block, and this many times within it.
REFITS = 3
MOST_KEPT = 400
# Opinions on all rows are large. One serves the present, and the others calibration or the past.
MOST_WHOLE = 3
# The log-odds, before any answer, that the guesses are of some use.
BENEFIT_OF_DOUBT = 4.0
# Each forecast is mixed with this share of a uniform one. A strategy's shares may be far from
# probabilities, so it gets the best of several.
BLEND_HEDGE, STRATEGY_HEDGES = 0.1, (0.1, 0.3, 0.6, 1.0)


class Verdict(NamedTuple):
    blend: Blend
    use: float
    """The chance that the blend does better than the strategy would without guesses."""


def opinion_of(belief: Belief, labels: Ints) -> Opinion:
    shares = shares_of(belief)
    is_answered = np.bincount(labels, minlength=shares.shape[1]) > 0
    nearness = (evidence_scale(belief).place(belief.evidence) * belief.reached).astype(np.float32)
    return Opinion(shares, nearness, is_answered & belief.reached[:, None])


def checkpoints(answers: int, growth: float, least_gap: int = 1) -> list[int]:
    """0, and then ever rarer numbers up to `answers`."""
    found = [0]
    while (following := max(found[-1] + least_gap, math.ceil(found[-1] * growth))) <= answers:
        found.append(following)
    return found


def digest(problem: Problem, count: int) -> bytes:
    return hashlib.blake2b(
        np.append(problem.rows[:count], problem.labels[:count]).tobytes()
    ).digest()


def remembered(kept: dict[Hashable, Any], key: Hashable, compute: Callable[[], T], most: int) -> T:
    """`compute()`, unless it is among the `most` that were last used."""
    kept[key] = found = kept.pop(key) if key in kept else compute()
    for oldest in list(kept)[:-most]:
        kept.pop(oldest, None)  # another strategy's thread may have been quicker
    return cast(T, found)


@dataclass(frozen=True, eq=False)
class TrackRecord:
    strategy: Strategy
    problem: Problem
    guessed: Guessed
    meanings: Floats
    kept: dict[Hashable, Any]
    """Shared by all calls for this strategy and these guesses."""

    def verdict(self) -> Verdict:
        start = checkpoints(answers := len(self.problem.rows), BLOCK_GROWTH)[-1]
        gap = max(math.ceil(start * (BLOCK_GROWTH - 1) / REFITS), 1)
        count = answers - (answers - start) % gap
        return self._once("verdict", count, lambda: self._verdict(count))

    def _verdict(self, count: int) -> Verdict:
        classes, blocks = self.problem.n_classes, _blocks(count)
        foreseen = [np.empty((2, 0)), *(self._foreseen(*block) for block in blocks)]
        by_blend, alone = np.concatenate(foreseen, axis=1)

        def score(chances: Floats, hedge: float) -> float:
            return float(np.log((1 - hedge) * chances + hedge / classes).sum())

        lead = score(by_blend, BLEND_HEDGE) - max(score(alone, one) for one in STRATEGY_HEDGES)
        return Verdict(self._blend(count), float(expit(BENEFIT_OF_DOUBT + lead)))

    def _foreseen(self, start: int, stop: int) -> Floats:
        """The chance that the blend, and that the strategy, gave each of a block's answers."""

        def compute() -> Floats:
            rows, labels = self.problem.rows[start:stop], self.problem.labels[start:stop]
            blend, opinion = self._blend(start), self._opinion(start, stop)
            alone = np.where(
                opinion.is_answered.any(axis=1, keepdims=True), opinion.shares, uniform
            )
            both = np.array(
                [blend.chances(blend.by_guesses(self.guessed.at(rows)), opinion), alone]
            )
            return both[:, np.arange(len(rows)), labels]

        uniform = 1 / self.problem.n_classes
        return self._once("foreseen", stop, compute)

    def _blend(self, count: int) -> Blend:
        """Fitted to the first `count` answers."""

        def compute() -> Blend:
            blocks = [_silence(0, self.problem.n_classes)]
            blocks += [self._opinion(*block) for block in _blocks(count)]
            opinion = Opinion._make(map(np.concatenate, zip(*blocks, strict=True)))
            guessed, labels = self.guessed.at(self.problem.rows[:count]), self.problem.labels
            return Posterior(self.meanings, guessed, opinion, labels[:count]).likeliest()

        return self._once("blend", count, compute)

    def _opinion(self, start: int, stop: int) -> Opinion:
        """On a block's rows, from the answers before it. A new class doesn't outdate it."""

        def on_all_rows() -> Opinion:
            earlier = with_answers(self.problem, slice(start))
            earlier = replace(earlier, n_classes=int(earlier.labels.max()) + 1)
            belief = checked_belief(self.strategy.classify(earlier), earlier)
            return opinion_of(belief, earlier.labels)

        def on_block() -> Opinion:
            key, whole = digest(self.problem, start), self.kept.setdefault("whole", {})
            return remembered(whole, key, on_all_rows, MOST_WHOLE).at(self.problem.rows[start:stop])

        if not start:
            return _silence(stop, self.problem.n_classes)
        key, kept = digest(self.problem, stop), self.kept.setdefault("blocks", {})
        return remembered(kept, key, on_block, MOST_KEPT).widened(self.problem.n_classes)

    def _once(self, name: str, count: int, compute: Callable[[], T]) -> T:
        key = self.meanings.shape, hash(self.meanings.tobytes()), digest(self.problem, count)
        return remembered(self.kept.setdefault(name, {}), key, compute, MOST_KEPT // 2)


def _blocks(count: int) -> list[tuple[int, int]]:
    return list(pairwise(sorted({*checkpoints(count, BLOCK_GROWTH), count})))


def _silence(rows: int, classes: int) -> Opinion:
    nothing = np.zeros((rows, classes), dtype=np.float32)
    return Opinion(nothing, nothing[:, 0], nothing > 0)
