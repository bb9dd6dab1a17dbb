"""Keeps a person's card as it is while colleagues' answers arrive."""

from collections.abc import Callable
from typing import NamedTuple

from laal_widgets.learner.moment import Moment
from laal_widgets.session.lineup import Lineup
from laal_widgets.session.question import Question

# These leave the person at the same card.
_ASIDES = ("add_class", "describe")


class _Shown(NamedTuple):
    turn: object
    moment: Moment
    question: Question


class SteadyCard:
    def __init__(self) -> None:
        self._shown: _Shown | None = None

    def forget(self) -> None:
        self._shown = None

    def question(self, lineup: Lineup, fresh: Callable[[], Question | None]) -> Question | None:
        """The question on show, just as it was put, until this person acts. Then a `fresh` one."""
        lead, moment, shown = lineup.lead, lineup.moment(), self._shown
        me = moment.task.annotator
        if not me or lineup.in_past:
            return fresh()
        log = reversed(lead.run.journal.events)
        own = (e.id for e in log if e.annotator == me and not e.merged and e.kind not in _ASIDES)
        turn = lead.id, moment.strategy, next(own, 0)
        if shown and shown.turn == turn and not shown.moment.is_same(moment):
            return shown.question
        if (question := fresh()) is None:
            self._shown = None
            return None
        snapshot = question.snapshot or (lead.result.snapshot if lead.result else None)
        self._shown = _Shown(turn, moment, question._replace(snapshot=snapshot, moment=moment))
        return question
