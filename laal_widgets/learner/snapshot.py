"""What follows from a moment: the belief, the predictions, the first queries, the measures."""

from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from laal_widgets.arrays import Ints, Sparse
from laal_widgets.learner.events import Event, Note
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.state import State
from laal_widgets.learner.task import Task
from laal_widgets.strategies.offers import Offers, offers_of
from laal_widgets.strategies.protocol import Belief, Problem, Query
from laal_widgets.strategies.standing import standing

Measures: TypeAlias = dict[str, Any]
Array = TypeVar("Array", bound=NDArray[Any])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything on screen or in a file is drawn from one of these."""

    moment: Moment
    problem: Problem
    belief: Belief
    predicted: Ints
    """A class number for each row, or −1."""
    measures: Measures
    """This moment's point of every curve, ready for JSON."""
    queries: tuple[Query, ...] = ()
    """The head of the ranking."""
    ranked: int = 0
    """How many queries were sought. Fewer were found if no more rows may be asked."""
    offered: list[Offers] = field(default_factory=list)
    """Holds the offers once they are made. Copies with the same belief share it."""

    @property
    def task(self) -> Task:
        return self.moment.task

    @property
    def state(self) -> State:
        return self.moment.state

    @property
    def query(self) -> Query | None:
        return self.queries[0] if self.queries else None

    @property
    def offers(self) -> Offers:
        if not self.offered:
            self.offered.append(offers_of(self.moment.strategy, self.problem, self.belief))
        return self.offered[0]

    @property
    def graph(self) -> Sparse:
        return self.offers.graph() if self.offers.graph else self.task.space.weights()

    @property
    def nbytes(self) -> int:
        belief = self.belief
        arrays = belief.scores, belief.evidence, belief.reached, self.predicted
        return sum(array.nbytes for array in arrays)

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
