"""Which row is on the card, and which could follow it if the model isn't ready."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from laal_widgets.learner.moment import Moment
from laal_widgets.learner.ranking import candidates
from laal_widgets.learner.review import nearest_answered
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.team.sharing import OVERLAP, awaits_opinion
from laal_widgets.session.track import Track
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Query, margins


class Question(NamedTuple):
    row: int
    query: Query | None = None
    """The strategy's own, if this row is what it asks now."""
    snapshot: Snapshot | None = None
    """The one that `query` comes from."""
    blind: bool = False
    moment: Moment | None = None
    """When it was put, if colleagues have moved the present on since."""


def exact_result(track: Track, moment: Moment) -> Snapshot | None:
    result = track.result
    if result and result.snapshot.moment.is_same(moment):
        return result.snapshot
    ready = track.run.ready(moment)
    return ready if ready and ready.offered else None  # no view may call the strategy


def remaining_rows(track: Track, moment: Moment) -> Iterator[int]:
    """What the last ranking still holds, and after that the rows that were least certain."""
    snapshot = exact_result(track, moment) or (track.result and track.result.snapshot)
    if not snapshot:
        return

    def least_certain() -> Iterator[int]:
        yield from ascending(margins(snapshot.belief.scores), candidates(moment))

    def is_second_opinion(row: int) -> bool:
        is_due = any(query.row == row and query.phase == OVERLAP for query in snapshot.queries)
        return is_due and awaits_opinion(moment, row)

    given: set[int] = set()
    for row in chain((query.row for query in snapshot.queries), least_certain()):
        if row not in given and (moment.is_open(row) or is_second_opinion(row)):
            given.add(row)
            yield row


def likeliest(moment: Moment, snapshot: Snapshot | None, row: int) -> list[int]:
    """Class numbers, likeliest first: by score, then by the nearest answer. May be empty.

    The snapshot may be a few answers behind the moment.
    """
    state = moment.state
    if not state.answers:
        return []
    nearness, scores = np.full(len(state.classes), np.inf), np.full(len(state.classes), -np.inf)
    nearest = nearest_answered(moment.task.space, moment.rows, row, 5 * len(state.classes))
    for rank, other in reversed(list(enumerate(nearest))):
        nearness[state.answers[other].number] = rank
    if snapshot and snapshot.belief.reached[row]:
        known = dict(zip(snapshot.state.colours, snapshot.belief.scores[row], strict=False))
        scores = np.array([known.get(colour, -np.inf) for colour in state.colours])
    elif np.isinf(nearness).all():
        return []
    return [int(number) for number in np.lexsort((nearness, -scores))]
