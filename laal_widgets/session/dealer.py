"""Which row is on the card, and which may follow it if the model isn't ready."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from laal_widgets.learner.ranking import candidates
from laal_widgets.learner.review import nearest_answered
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.session.lineup import Lineup
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Query, margins

# After these the person is still at the same card.
_ASIDES = ("add_class", "describe")


class Question(NamedTuple):
    row: int
    query: Query | None = None
    """None for a row that stands in while the model is catching up."""
    snapshot: Snapshot | None = None
    """The one that `query` comes from."""
    blind: bool = False
    state: State | None = None
    """When it was put, if colleagues have moved the present on since."""


class Dealer:
    """A card never changes under a person's hand. In order of precedence, it shows:

    1. what it showed, if only colleagues have acted since;
    2. the row that it was told to hold, until the next change;
    3. a blind check that is due;
    4. the strategy's query, once that has been computed.

    Its session calls it, under the session's lock.
    """

    def __init__(self, lineup: Lineup) -> None:
        self._lineup = lineup
        self._held: tuple[object, int] | None = None
        self._shown: tuple[object, Question] | None = None
        self._undone_row: int | None = None

    def question(self) -> Question | None:
        """None if nothing is left to ask, or while the answer to that is being computed."""
        lead, state = self._lineup.lead, self._lineup.state()
        if not (me := state.task.annotator) or self._lineup.in_past:
            return self._fresh(state)
        log = reversed(state.log.events)
        own = (e.id for e in log if e.annotator == me and not e.merged and e.kind not in _ASIDES)
        turn = lead.id, lead.engine.strategy, next(own, 0)
        shown = self._shown[1] if self._shown and self._shown[0] == turn else None
        if shown and shown.state and shown.state.digest != state.digest:
            return shown
        self._shown = None
        if question := self._fresh(state):
            snapshot = question.snapshot or (lead.result.snapshot if lead.result else None)
            self._shown = turn, question._replace(snapshot=snapshot, state=state)
        return question

    def hold(self, row: int | None = None) -> None:
        """Keep a row on the card until the next change: by default, the best that is ready."""
        lead, state = self._lineup.lead, self._lineup.state()
        if row is None or not self._may_be_asked(state, row):
            undone = [] if self._undone_row is None else [self._undone_row]
            rows = () if lead.exact(state) else chain(undone, self._stand_ins(state))
            row = next((row for row in rows if self._may_be_asked(state, row)), None)
        self._undone_row = self._shown = None
        self._held = None if row is None or self._lineup.in_past else (lead.subject(state), row)
        self.question()  # now, before a colleague's answer can come between

    def take_back(self, undone: Event) -> None:
        """Undo brings its row's card back, also while the model is slow or a check has come due."""
        state = self._lineup.state()
        if len(undone.rows) == 1:
            self._undone_row = None if self._lineup.lead.exact(state) else undone.rows[0]
            if self._blind(state, 1):
                self.hold(undone.rows[0])

    def following(self, question: Question, count: int, exact: list[int]) -> list[Question]:
        """The cards to send ahead, for a page to go on with whatever the answer is.

        They are all blind or none is. `exact` has the rows of the results computed ahead.
        """
        engine, state = self._lineup.lead.engine, self._lineup.state()
        due = self._blind(state, count + 1, after_next=True)
        blind = [Question(one.row, one, blind=True) for one in due if one.row != question.row]
        engine.deal(blind=[one.row for one in (question, *blind[:count]) if one.blind])
        if blind:
            return blind[:count]
        rows = [*islice((row for row in self._stand_ins(state) if row != question.row), count)]
        engine.deal(shown=[*rows, *exact])
        return [*map(Question, rows)]

    def _fresh(self, state: State) -> Question | None:
        lead, due = self._lineup.lead, self._blind(state, 1)
        is_finished = any(feature.is_finished(state) for feature in lead.engine.features)
        held = self._held[1] if self._held and self._held[0] == lead.subject(state) else None
        if due and (held in (None, due[0].row) or is_finished or state.audit_pending()):
            return Question(due[0].row, due[0], blind=True)
        if is_finished or lead.role == "player":
            return None
        if held is not None and held in lead.engine.dealt_blind:
            return Question(held, blind=True)
        exact = lead.exact(state)
        if exact and exact.query and held in (None, exact.query.row):
            return Question(exact.query.row, exact.query, exact)
        return None if held is None else Question(held)

    def _blind(self, state: State, count: int, after_next: bool = False) -> list[Query]:
        """There are none in the past, in a branch or in a recording."""
        lineup = self._lineup
        if lineup.in_past or lineup.whole or lineup.lead.role == "branch":
            return []
        features = lineup.lead.engine.features
        hooks = (one.blind_queries_next if after_next else one.blind_queries for one in features)
        return next(filter(None, (hook(state, count) for hook in hooks)), [])

    def _may_be_asked(self, state: State, row: int) -> bool:
        features = self._lineup.lead.engine.features
        return row >= 0 and (state.is_open(row) or any(f.asks_again(state, row) for f in features))

    def _stand_ins(self, state: State) -> Iterator[int]:
        """What the last ranking still holds, and after that the rows that were least certain."""
        lead = self._lineup.lead
        if (snapshot := lead.newest(state)) is None:
            return
        ranked = [query.row for query in snapshot.queries]
        for row in ranked:
            was_asked_again = not snapshot.state.is_open(row)
            if state.is_open(row) or (was_asked_again and self._may_be_asked(state, row)):
                yield row
        among = candidates(state, lead.engine.features)
        yield from (r for r in ascending(margins(snapshot.belief.scores), among) if r not in ranked)


def likeliest(state: State, snapshot: Snapshot | None, row: int) -> list[int]:
    """Class numbers, likeliest first: by score, then by the nearest answer. May be empty.

    The snapshot may be a few answers behind the state.
    """
    if not (state.answers or state.bulk or state.task.guesses):
        return []
    nearness, scores = np.full(len(state.classes), np.inf), np.full(len(state.classes), -np.inf)
    space, most = state.task.space, 5 * len(state.classes)
    nearest = nearest_answered(space, state.rows, row, most) if state.answers else []
    for rank, other in reversed(list(enumerate(nearest))):
        nearness[state.answers[other].number] = rank
    if snapshot and snapshot.belief.reached[row]:
        known = dict(zip(snapshot.state.colours, snapshot.belief.scores[row], strict=False))
        scores = np.array([known.get(colour, -np.inf) for colour in state.colours])
    elif np.isinf(nearness).all():
        return []
    return [int(number) for number in np.lexsort((nearness, -scores))]
