"""What a strategy is given, and what it gives back."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.graph.space import Space

Phase: TypeAlias = Literal["exploration", "refinement", "check", "overlap", "recheck", "settle"]
Traces: TypeAlias = Mapping[str, float | list[float]]


@dataclass(frozen=True)
class Query:
    """A row to ask about, by position, and a sentence that tells a person why."""

    row: int
    phase: Phase = "refinement"
    reason: str = "The strategy ranks it first."


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a strategy may know. The truth is not part of it."""

    space: Space
    rows: Ints
    """The answered rows, in the order of their answers."""
    labels: Ints
    """The class number of each of `rows`."""
    n_classes: int
    """At least 1. Some classes may have no answer yet."""
    candidates: Bools
    """The rows that may be asked."""
    seed: int = 0
    previous: Traces = field(default_factory=dict)
    """The belief's traces before the last answer, for a warm start that undo can repeat."""
    scratch: dict[Hashable, Any] = field(default_factory=dict)
    """Kept between one learner's calls. It may save time, but must not change a result."""
    feature_names: Sequence[str] | None = None
    """Each feature's word, or the table's column that it came from, where the data has names."""
    batch_size: int = 1
    """How many queries are wanted. A `rank` that reads it needs `depends_on_batch_size = True`."""

    @property
    def known_classes(self) -> int:
        """How many classes have an answer."""
        return int(np.count_nonzero(np.bincount(self.labels)))

    def one_hot(self) -> Floats:
        """(n, classes): 1 at each answer and 0 elsewhere."""
        marks = np.zeros((self.space.n, self.n_classes))
        marks[self.rows, self.labels] = 1
        return marks

    def rng(self) -> np.random.Generator:
        """A generator that repeats for the same seed and number of answers."""
        return np.random.default_rng([self.seed, len(self.rows)])


@dataclass(frozen=True, eq=False)
class Belief:
    """A classifier's output. It may be overwritten by the next call with the same `scratch`."""

    scores: Floats
    """(n, classes) one-against-all scores within ±evidence, all zero where no label reaches."""
    evidence: Floats
    """(n,) how much label arrives at each row, whatever its class."""
    reached: Bools
    traces: Traces = field(default_factory=dict)
    """Numbers to record with each answer. Floats become columns of `Learner.history`."""
    changed: Ints | None = None
    """The only rows that can differ from the previous belief of this `scratch`; None for all."""
    details: Any = None
    """Whatever `classify` wants to hand to `rank`."""

    @classmethod
    def from_mass(
        cls,
        mass: Floats,
        reached: Bools | None = None,
        traces: Traces | None = None,
        details: Any = None,
    ) -> "Belief":
        """From (n, classes) non-negative votes or probabilities: each class against the rest."""
        evidence = mass.sum(axis=1)
        return cls(
            scores=2 * mass - evidence[:, None],
            evidence=evidence,
            reached=evidence > 0 if reached is None else reached,
            traces=traces or {},
            details=details,
        )


@runtime_checkable
class Strategy(Protocol):
    """A classifier and a query rule. Both must depend on their arguments alone."""

    def classify(self, problem: Problem) -> Belief:
        """Score every row. There may be no answers yet."""

    def rank(self, problem: Problem, belief: Belief) -> Iterable[Query]:
        """Yield candidates, best first. The learner takes only as many as it needs."""


def best_classes(scores: Floats) -> Ints:
    """Each row's argmax, which NumPy is slow to take over just two columns."""
    return (scores[:, 1] > scores[:, 0]).view(np.int8) if scores.shape[1] == 2 else scores.argmax(1)


def margins(scores: Floats) -> Floats:
    """Half the gap between each row's two best classes: |χ̂| when there are two classes."""
    if scores.shape[1] <= 2:
        return np.abs(scores[:, 0] if scores.shape[1] == 1 else (scores[:, 0] - scores[:, 1]) / 2)
    best = np.partition(scores, -2, axis=1)
    return (best[:, -1] - best[:, -2]) / 2


def agreement(scores: Floats, evidence: Floats) -> Floats:
    """The margin as a share of the evidence: 0 where classes tie, 1 where one class has it all."""
    return np.minimum(margins(scores) / np.where(evidence > 0, evidence, 1), 1)


def checked_belief(belief: Belief, problem: Problem) -> Belief:
    if not isinstance(belief, Belief):
        raise TypeError(f"classify() must return an lw.Belief, not {type(belief).__name__}.")
    shape = (problem.space.n, problem.n_classes)
    if belief.scores.shape != shape:
        raise ValueError(f"classify() gave scores of shape {belief.scores.shape}, not {shape}.")
    return belief
