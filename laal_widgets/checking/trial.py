"""An attempt beside the answers in force: how many of its labels can still be wrong."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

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
    """It ends where it stood when two classes were merged."""
    frozen: Ints
    """This and the next three have an entry for each row of the attempt's order."""
    said: Ints
    """The answer's class number, or `NO_ANSWER`. A row that has gone keeps its answer."""
    is_wrong: Bools
    """True also for a row without an answer. While a class is sought, its rows are the wrong."""
    is_mended: Bools
    """Whether an answer has put its wrong label right."""
    changed_rows: list[int]
    """Those changed rows that can be asked."""

    @classmethod
    def of(cls, attempt: Attempt, risk: float, state: State, until: int | None = None) -> "Trial":
        """With `until`, it knows only the answers of events with lower ids."""
        order, is_open = attempt.order, state.open_rows()
        numbers = np.array([*(state.table.numbers.get(id, -1) for id in attempt.event.ids), -1])
        answers = np.full(len(is_open), NO_ANSWER)
        answers[state.rows] = state.labels
        if until is not None:
            later = [row for row, one in state.answers.items() if state.event_of(one).id >= until]
            answers[later], is_open[later] = NO_ANSWER, True
        is_here, frozen = order >= 0, numbers[attempt.frozen]
        said = np.where(is_here, answers[order.clip(0)], NO_ANSWER)
        for place in np.flatnonzero(np.isin(order, [*state.aside])):
            said[place] = state.aside[int(order[place])].number
        is_wrong = (
            (said == state.sought) | (said == NO_ANSWER) if attempt.sought else said != frozen
        )
        is_mended = is_wrong & (said != NO_ANSWER)
        draw = Draw(order, is_here & is_open[order.clip(0)])

        # An edit or a merge could be chosen to hide an error that was found, so none may.
        for place in np.flatnonzero(is_here & attempt.is_changed[order.clip(0)] & ~is_wrong):
            before = _answer_before(state, int(order[place]), attempt.unedited_until)
            is_wrong[place] = before != said[place]
        if not attempt.sought and (unmerged := _before_a_merge(attempt, state)):
            then = cls.of(attempt, risk, unmerged, until)
            is_mended |= then.is_mended & (said != NO_ANSWER)
            is_wrong[: then.draw.done] |= then.is_wrong[: then.draw.done]
            draw = Draw(then.draw.drawn, draw.is_pending[: then.draw.done])

        labels = numbers[attempt.labels]
        has_lost_its_class = (labels < 0) & (attempt.labels >= 0) & (not attempt.sought)
        is_changed = attempt.is_changed | has_lost_its_class
        verdicts = frozen, said, is_wrong, is_mended
        changed = np.flatnonzero(is_changed & is_open).tolist()
        return cls(attempt, risk, labels, answers, is_changed, draw, *verdicts, changed)

    @property
    def is_disturbed(self) -> bool:
        """Whether rows or classes have changed under it, so that a failure isn't the model's."""
        is_cut_short = len(self.draw.order) < len(self.attempt.order)
        return (
            is_cut_short
            or self.attempt.rows_then != len(self.labels)
            or bool(self.is_changed.any())
        )

    @cached_property
    def sample(self) -> Sample:
        """The order's unbroken start, whenever it was answered. A row passed over is wrong."""
        return Sample(self.attempt.weights, self.is_wrong[: self.draw.done])

    @cached_property
    def mended(self) -> int:
        """A changed row isn't counted: its frozen label may have been right for what it was."""
        rows = self.attempt.order[self.is_mended]
        return len(rows) - int(self.is_changed[rows[rows >= 0]].sum())

    @cached_property
    def unvouched(self) -> int:
        """The unanswered rows that are changed or outside the population. All count as wrong."""
        is_vouched = np.zeros(len(self.labels), dtype=bool)
        is_vouched[self.attempt.order[self.attempt.order >= 0]] = True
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
        end = places.max(initial=draw.done - 1) + 1
        wrong = self.is_wrong[:end] & ~draw.is_pending[:end]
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


def _answer_before(state: State, row: int, until: int) -> int | None:
    """The class number of the row's last answer among the events with lower ids."""
    last = [step for step in state.steps_on.get(row, ()) if step.id < until][-1:]
    if not last or last[0].kind != "answer":
        return None
    return state.table.numbers.get(last[0].label_ids[last[0].rows.index(row)])


def _before_a_merge(attempt: Attempt, state: State) -> State | None:
    """The state just before two classes were first merged since the attempt began, if any were.

    Merging a class that had neither answers nor frozen labels changes nothing.
    """
    tables = [*(origin.table for origin in state.origins[1:]), state.table]
    for step, origin, after in zip(state.steps, state.origins, tables, strict=False):
        if step.kind != "rename" or step.id < attempt.event.id:
            continue
        if len({*map(after.numbers.get, origin.table.ids)}) == len(origin.table.ids):
            continue  # the classes are still all apart
        replay = partial(State(state.task).after, state.events[: origin.events])
        before = state.task.space.memo(("before merge", step.uid, origin.digest), replay)
        used = {answer.id for answer in before.standing_answers()}
        used |= set(compress(attempt.event.ids, attempt.sizes))
        if before.table.numbers.get(step.ids[0]) in map(before.table.numbers.get, used):
            return before
    return None
