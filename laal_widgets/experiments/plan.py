"""One simulated run: what its seed draws, how it proceeds, and how it is scored."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import numpy as np

from laal_widgets.api import Learner
from laal_widgets.arrays import Bools, Ints
from laal_widgets.checks import require_choice, require_count
from laal_widgets.experiments.scores import Marking, Score, check_score
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.learner import engine_of, learner_of
from laal_widgets.learner.oracle import Oracle
from laal_widgets.log.events import Event
from laal_widgets.log.state import NO_TRUTH
from laal_widgets.strategies.protocol import Strategy

# Keeps a seed's split independent of the strategies' and the oracle's draws from that seed.
SPLIT_STREAM = (0, 0, 2)


class Split(NamedTuple):
    """What every strategy shares for one seed."""

    pool: Bools
    scored: Bools
    first: Ints


class Point(NamedTuple):
    answers: int
    accuracy: float
    reached: float
    classes_found: int
    phase: str
    score: float = np.nan


class Outcome(NamedTuple):
    curve: list[Point]
    events: list[Event]


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a run needs besides its strategy and seed. It can be sent to another process."""

    arguments: dict[str, Any]
    """`Learner`'s, with the data already loaded."""
    budget: int
    batch: int
    oracle: Oracle
    holdout: float
    start: int | Literal["each"]
    unreached: Literal["wrong", "guess"]
    score: Score | None = None

    def __post_init__(self) -> None:
        require_count("budget", self.budget)
        require_count("batch", self.batch)
        require_choice("unreached", self.unreached, ("wrong", "guess"))
        if self.score is not None:
            check_score(self.score)
        if isinstance(self.start, str):
            require_choice("start", self.start, ("each",))
        else:
            require_count("start", self.start, least=0)
        if isinstance(self.holdout, Integral):
            require_count("holdout", self.holdout, least=0)
        elif not isinstance(self.holdout, Real) or not 0 <= float(self.holdout) < 1:
            raise ValueError(
                f"holdout is a share below 1 or a count of rows, not {self.holdout!r}."
            )

    def __getstate__(self) -> dict[str, Any]:
        # A learner holds locks, so each process builds its own.
        return {name: value for name, value in vars(self).items() if name != "_blank"}

    @cached_property
    def _blank(self) -> Engine:
        """Every run branches from this one, and so shares its graphs."""
        return engine_of(Learner(**self.arguments))

    def split(self, seed: int) -> Split:
        state = self._blank.state
        truth = state.truth
        assert truth is not None
        pool, scored = state.open_rows() & (truth >= 0), truth != NO_TRUTH
        order = np.random.default_rng([seed, *SPLIT_STREAM]).permutation(np.flatnonzero(pool))
        if not len(order):
            raise ValueError("No row can be asked: none in the pool is unlabelled and has a truth.")
        if self.holdout:
            count = int(self.holdout if self.holdout >= 1 else np.ceil(self.holdout * len(order)))
            if count >= len(order):
                raise ValueError(f"holdout= takes {count:,} of {len(order):,} rows. Leave some.")
            scored = np.isin(np.arange(len(pool)), order[:count])
            pool, order = pool & ~scored, order[count:]
        if self.start == "each":
            first = order[np.unique(truth[order], return_index=True)[1]]
        else:
            first = order[: self.start]
        if (given := len(state.rows) + len(first)) > self.budget:
            raise ValueError(
                f"A run begins with {given:,} answers, more than budget={self.budget}. "
                "Raise budget= or lower start=."
            )
        return Split(pool, scored, first)

    def play(self, strategy: Strategy, seed: int) -> Outcome:
        engine, split = self._fresh_engine(strategy, seed), self.split(seed)
        learner = learner_of(engine, Learner)
        learner.ask()  # so that the first step has its note, as the later ones do
        learner.tell_many({row: Oracle().label(engine.state, row) for row in split.first.tolist()})
        curve = [self._score(engine, split.scored, "given")]
        while (left := self.budget - len(engine.state.answers)) > 0:
            if not self.oracle.answer(learner, min(self.batch, left)):
                break
            curve.append(self._score(engine, split.scored, engine.state.events[-1].phase))
        return Outcome(curve, engine.state.events[1:])

    def reopen(self, strategy: Strategy, seed: int, outcome: Outcome) -> Learner:
        engine = self._fresh_engine(strategy, seed)
        engine.journal.extend(lambda _: outcome.events)
        return learner_of(engine, Learner)

    def _fresh_engine(self, strategy: Strategy, seed: int) -> Engine:
        task = replace(self._blank.task, seed=seed, pool=self.split(seed).pool)
        return self._blank.sibling(self._blank.journal.copy_up_to(0, task), strategy)

    def _score(self, engine: Engine, scored: Bools, phase: str) -> Point:
        snapshot, scored = engine.snapshot(), scored.copy()
        scored[snapshot.problem.rows] = False
        marking = Marking.of(snapshot, scored, guessing=self.unreached == "guess")
        accuracy, reached = marking.score("accuracy"), snapshot.measures["reached"]
        score = np.nan if self.score is None else marking.score(self.score)
        problem = snapshot.problem
        return Point(len(problem.rows), accuracy, reached, problem.known_classes, phase, score)
