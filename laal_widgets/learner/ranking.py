"""A strategy's queries, checked, and with copies of earlier rows put last."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.graph.space import Space
from laal_widgets.learner import added
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.team import sharing
from laal_widgets.strategies.protocol import Belief, Problem, Query, Strategy


def candidates(moment: Moment) -> Bools:
    """The fresh rows of this person's share, or else of everyone's.

    Unfamiliar ones come first whoever's they are, since the checks wait for them.
    """
    rows = _fresh_rows(moment)
    for preferred in (added.urgent_rows(moment), sharing.own_rows(moment)):
        if preferred is not None and (rows & preferred).any():
            rows = rows & preferred
    return rows


def _fresh_rows(moment: Moment) -> Bools:
    """The open rows, without the copies of rows that were dealt with, unless only those remain."""
    rows, originals = moment.open_rows(), _originals(moment.task.space)
    if originals is None:
        return rows
    seen = np.zeros(len(rows), dtype=bool)
    seen[originals[[*moment.state.answers, *moment.state.shared, *moment.state.skipped]]] = True
    fresh = rows & ~seen[originals]
    return fresh if fresh.any() else rows


def ranked(moment: Moment, problem: Problem, belief: Belief) -> Iterator[Query]:
    return sharing.shared_out(moment, _ranked(moment, problem, belief), problem.candidates)


def _ranked(moment: Moment, problem: Problem, belief: Belief) -> Iterator[Query]:
    originals = _originals(problem.space)
    taken: dict[int, int] = {}
    urgent = added.urgent_rows(moment)
    for query in _valid_queries(moment.strategy, problem, belief):
        if urgent is not None and urgent[query.row]:
            query = Query(query.row, "exploration", added.REASON)
        original = query.row if originals is None else int(originals[query.row])
        if original not in taken:
            taken[original] = query.row
            yield query
    if originals is not None or urgent is not None or sharing.own_rows(moment) is not None:
        rest = moment.open_rows()
        rest[list(taken.values())] = False
        yield from _valid_queries(moment.strategy, replace(problem, candidates=rest), belief)


def _originals(space: Space) -> Ints | None:
    """Each row's first copy, or None where there are no copies to avoid."""
    if space.graph is not None:
        return None
    copies = space.memo("has copies", lambda: (space.originals != np.arange(space.n)).any())
    return space.originals if copies else None


def _valid_queries(strategy: Strategy, problem: Problem, belief: Belief) -> Iterator[Query]:
    if not problem.candidates.any():
        return
    given: set[int] = set()
    for query in strategy.rank(problem, belief):
        if not isinstance(query, Query) or not 0 <= query.row < problem.space.n:
            raise TypeError(f"rank() must yield lw.Query objects for rows of the data: {query!r}")
        if problem.candidates[query.row] and query.row not in given:
            given.add(query.row)
            yield replace(query, row=int(query.row))
