"""An attempt beside the answers in force: how many of its labels can still be wrong."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.checking.attempts import Attempt
from laal_widgets.checking.sampling import Draw
from laal_widgets.log.state import State
from laal_widgets.proof import planning
from laal_widgets.proof.betting import WEIGHTS, Sample

NO_ANSWER = -2


@dataclass(frozen=True, eq=False)
class Trial:
    attempt: Attempt
    risk: float
    labels: Ints
    """Each of today's rows' frozen class number, or −1. This and the next two go by row."""
    answers: Ints
    is_changed: Bools
    """Whether the attempt can't vouch for the row: it is new or edited, or its class has gone."""
    draw: Draw
    frozen: Ints
    """This and the next two have an entry for each row of the draw."""
    said: Ints
    """The answer's class number, or `NO_ANSWER`. A row that has gone keeps its answer."""
    is_wrong: Bools
    """True also for a row without an answer. While a class is sought, its rows are the wrong."""
    changed_rows: list[int]
    """Those changed rows that can be asked."""

    @classmethod
    def of(cls, attempt: Attempt, risk: float, state: State, until: int | None = None) -> "Trial":
        """With `until`, it knows only the answers of events with lower ids."""
        order, is_open, ids = attempt.order, state.open_rows(), attempt.event.ids
        numbers = np.array([*(state.table.numbers.get(id, -1) for id in ids), -1])
        answers = np.full(len(is_open), NO_ANSWER)
        answers[state.rows] = state.labels
        if until is not None:
            later = [row for row, one in state.answers.items() if state.event_of(one).id >= until]
            answers[later], is_open[later] = NO_ANSWER, True
        is_here, frozen = order >= 0, numbers[attempt.frozen]
        said = np.where(is_here, answers[order.clip(0)], NO_ANSWER)
        for place in np.flatnonzero(np.isin(order, [*state.aside])):
            said[place] = state.aside[int(order[place])].number
        is_wrong = said != frozen
        # A merge could be chosen to hide the errors that were found, so those stay errors.
        for place in (
            np.flatnonzero(~is_wrong) if len(state.table.numbers) > len(state.classes) else ()
        ):
            answer = state.answers.get(int(order[place])) or state.aside[int(order[place])]
            if 0 < answer.step < state.step:
                then = state.origins[answer.step].table.numbers
                is_wrong[place] = then[answer.id] != then.get(ids[attempt.frozen[place]])
        if attempt.sought:
            is_wrong = (said == state.sought) | (said == NO_ANSWER)
        labels = numbers[attempt.labels]
        has_lost_its_class = (labels < 0) & (attempt.labels >= 0) & (not attempt.sought)
        is_changed = attempt.is_changed | has_lost_its_class
        draw = Draw(order, is_here & is_open[order.clip(0)])
        changed = np.flatnonzero(is_changed & is_open).tolist()
        return cls(
            attempt, risk, labels, answers, is_changed, draw, frozen, said, is_wrong, changed
        )

    @cached_property
    def sample(self) -> Sample:
        """The order's unbroken start, whenever it was answered. A row passed over is wrong."""
        return Sample(self.attempt.weights, self.is_wrong[: self.draw.done])

    @cached_property
    def is_mended(self) -> Bools:
        """For each row of the draw, whether an answer has put its wrong label right."""
        return np.asarray(self.is_wrong & (self.said != NO_ANSWER))

    @cached_property
    def mended(self) -> int:
        """A changed row isn't counted: its frozen label may have been right for what it was."""
        rows = self.draw.order[self.is_mended]
        return len(rows) - int(self.is_changed[rows[rows >= 0]].sum())

    @cached_property
    def unvouched(self) -> int:
        """The unanswered rows that are changed or outside the population. All count as wrong."""
        is_vouched = np.zeros(len(self.labels), dtype=bool)
        is_vouched[self.draw.order[self.draw.order >= 0]] = True
        return int(((self.answers == NO_ANSWER) & (self.is_changed | ~is_vouched)).sum())

    @cached_property
    def most_wrong(self) -> int:
        """Among the labels as they are exported."""
        return max(self.sample.most_errors(self.risk) - self.mended, 0) + self.unvouched

    @property
    def most_wrong_unchanged(self) -> int:
        """What `most_wrong` would be if no row had changed."""
        charged = int((self.is_changed & (self.answers == NO_ANSWER)).sum())
        return self.most_wrong - charged - (int(self.is_mended.sum()) - self.mended)

    def to_refute(self, allowed: int) -> int:
        """The fewest errors in the population with which the labels would miss the target."""
        return allowed + 1 + self.mended - self.unvouched

    def next_checks(self, allowed: int, count: int) -> list[int]:
        """The pending rows, but none that would be needless if those before it were right."""
        draw = self.draw
        places = np.flatnonzero(draw.is_pending)[:count]
        wrong = (self.is_wrong & ~draw.is_pending)[: places.max(initial=draw.done - 1) + 1]
        enough = replace(self.sample, wrong=wrong).checks_to(self.to_refute(allowed), self.risk)
        return [int(row) for row in draw.order[places[places < max(enough, draw.done + 1)]]]

    @cached_property
    def underway(self) -> planning.Underway:
        grades, done = self.attempt.grades, self.draw.done

        def counted(among: Bools) -> Floats:
            return np.bincount(grades[done:][among[done:]], minlength=len(WEIGHTS)).astype(float)

        sizes = np.bincount(grades, minlength=len(WEIGHTS)).astype(float)
        risks = planning.implied_risks(sizes, self.attempt.event.proof["errors"])
        return planning.Underway(
            self.sample,
            forecast=risks[grades[:done]],
            unknown=counted(self.said == NO_ANSWER),
            known_right=counted(~self.is_wrong),
            known_wrong=counted(self.is_mended),
            risk_by_grade=risks,
        )
