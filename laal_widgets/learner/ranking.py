"""A strategy's queries, with the features' preferences, and with copies of earlier rows last."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.graph.space import Space
from laal_widgets.learner import bulk
from laal_widgets.learner.calls import Caller
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Belief, Problem, Query


class Ranker:
    """A feature's say in the ranking. feature.py has its other hooks."""

    def preferred_rows(self, state: State) -> Bools | None:
        """Rows that the strategy must choose among, for as long as any of them is open."""
        return None

    def reordered(
        self, state: State, queries: Iterator[Query], problem: Problem, belief: Belief
    ) -> Iterator[Query]:
        """The strategy's ranking of the candidates, with the feature's own queries put in."""
        return queries


def candidates(state: State, features: Sequence[Ranker]) -> Bools:
    """The rows to choose among. An earlier feature's preference goes before a later one's."""
    rows = _fresh_rows(state)
    for preferred in (feature.preferred_rows(state) for feature in features):
        if preferred is not None and (rows & preferred).any():
            rows = rows & preferred
    return rows


def ranked(
    caller: Caller, state: State, features: Sequence[Ranker], problem: Problem, belief: Belief
) -> Iterator[Query]:
    """Read it within the caller's `turn`."""

    def own_queries() -> Iterator[Query]:
        originals = _originals(problem.space)
        taken: dict[int, int] = {}
        for query in caller.rank(state, problem, belief):
            original = query.row if originals is None else int(originals[query.row])
            if original not in taken:
                taken[original] = query.row
                yield query
        if originals is not None or any(one.preferred_rows(state) is not None for one in features):
            rest = state.open_rows()
            rest[[*taken.values(), *state.unread]] = False
            yield from caller.rank(state, replace(problem, candidates=rest), belief)

    queries = own_queries()
    if state.unread:
        queries = chain(bulk.queries(state, bad=True), queries, bulk.queries(state, bad=False))
    for feature in features:
        queries = feature.reordered(state, queries, problem, belief)
    return queries


def _fresh_rows(state: State) -> Bools:
    """The open rows, without the copies of rows that were dealt with, unless only those remain."""
    rows, originals = state.open_rows(), _originals(state.task.space)
    rows[[*state.unread]] = False
    if originals is None:
        return rows
    seen = np.zeros(len(rows), dtype=bool)
    seen[originals[[*state.answers, *state.shared, *state.skipped]]] = True
    fresh = rows & ~seen[originals]
    return fresh if fresh.any() else rows


def _originals(space: Space) -> Ints | None:
    """Each row's first copy, or None where there are no copies to avoid."""
    if space.graph is not None:
        return None
    copies = space.memo("has copies", lambda: (space.originals != np.arange(space.n)).any())
    return space.originals if copies else None
