"""What a strategy makes of a state: the belief, the predictions, the queries, the measures."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from laal_widgets.arrays import Ints, Sparse
from laal_widgets.guesses.doubts import Doubt, Judge, mistakes
from laal_widgets.learner.calls import Caller
from laal_widgets.learner.ranking import Ranker, ranked
from laal_widgets.log.events import Event, Note
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.strategies.offers import Offers
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy
from laal_widgets.strategies.standing import standing

Measures: TypeAlias = dict[str, Any]
Array = TypeVar("Array", bound=NDArray[Any])

# Recent snapshots are kept, for undo and for answers computed ahead.
MOST_KEPT = 6
KEPT_BYTES = 2**27


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything on screen or in a file is drawn from one of these."""

    state: State
    _caller: Caller
    _rankers: Sequence[Ranker]
    problem: Problem
    belief: Belief
    predicted: Ints
    """A class number for each row, or −1."""
    measures: Measures
    """This state's point of every curve, ready for JSON."""
    queries: tuple[Query, ...] = ()
    """The head of the ranking."""
    ranked: int = 0
    """How many queries were sought. Fewer were found if no more rows may be asked."""
    offered: list[Offers] = field(default_factory=list)
    """Holds the offers once they are made. Copies with the same belief share it."""

    @property
    def task(self) -> Task:
        return self.state.task

    @property
    def strategy(self) -> Strategy:
        return self._caller.strategy

    @property
    def query(self) -> Query | None:
        return self.queries[0] if self.queries else None

    @property
    def offers(self) -> Offers:
        if not self.offered:
            self.offered.append(self._caller.offers(self.state, self.problem, self.belief))
        return self.offered[0]

    @property
    def graph(self) -> Sparse:
        return self.offers.graph() if self.offers.graph else self.task.space.weights()

    @property
    def most_kept(self) -> int:
        """How many snapshots of this size an engine keeps."""
        belief = self.belief
        arrays = belief.scores, belief.evidence, belief.reached, self.predicted
        return min(max(KEPT_BYTES // sum(array.nbytes for array in arrays), 1), MOST_KEPT)

    def of(self, state: State) -> "Snapshot":
        """The same result, for another state with the same digest. That may have other proofs."""
        return self if state is self.state else replace(self, state=state)

    def ranking(self, count: int, batch_size: int | None = None) -> tuple[Query, ...]:
        """The first `count` queries. It calls the strategy."""
        problem = replace(self.problem, batch_size=batch_size or self.problem.batch_size)
        with self._caller.turn():
            order = ranked(self._caller, self.state, self._rankers, problem, self.belief)
            return tuple(islice(order, count))

    def belief_from(self, rows: Ints, labels: Ints) -> Belief:
        """What the strategy would believe if these were the only answers."""
        return self._caller.classify(self.state, self._problem_of(rows, labels))

    def doubts(self, rows: Ints, labels: Ints, judge: Judge = mistakes) -> list[Doubt]:
        """Those of these labels that the others contradict, and that no person has confirmed."""
        found = self._caller.doubts(judge, self.state, self._problem_of(rows, labels))
        return [doubt for doubt in found if not self.state.is_confirmed(doubt.row)]

    def _problem_of(self, rows: Ints, labels: Ints) -> Problem:
        task, candidates = self.task, np.ones(self.task.space.n, dtype=bool)
        candidates[rows] = False
        known = task.space, rows, labels, self.problem.n_classes, candidates, task.seed
        return Problem(*known, feature_names=task.dataset.feature_names)

    def note_for(self, step: Event) -> Note:
        """The phase and measures of a step that is taken from here. It needs the first query."""
        if step.kind != "answer":
            return Note("", self.measures)
        rows = [row for row in step.rows if row >= 0]
        if self.query and self.query.row in rows:
            row, phase = self.query.row, self.query.phase
        elif rows:
            row, phase = rows[0], "refinement" if self.belief.reached[rows].all() else "exploration"
        else:
            return Note("refinement", self.measures)
        return Note(phase, self.measures | {"standing": standing(self.belief, row)})

    def detached(self) -> "Snapshot":
        """With arrays of its own, which are read-only. A strategy may overwrite the originals."""
        belief = self.belief
        return replace(
            self,
            problem=replace(self.problem, scratch=dict(self.problem.scratch)),
            belief=replace(
                belief,
                scores=_frozen(belief.scores),
                evidence=_frozen(belief.evidence),
                reached=_frozen(belief.reached),
                changed=None,
            ),
            predicted=_frozen(self.predicted),
            offered=[],
        )


def _frozen(array: Array) -> Array:
    copy: Array = np.array(array)  # type: ignore[assignment]
    copy.flags.writeable = False
    return copy
