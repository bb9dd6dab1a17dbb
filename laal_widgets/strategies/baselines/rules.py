"""The query rules that several baselines share."""

from collections.abc import Iterator

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.strategies.baselines.geometry import distance_chunks, squared_distances
from laal_widgets.strategies.laal.random_queries import RandomQueries
from laal_widgets.strategies.ordering import ascending
from laal_widgets.strategies.protocol import Belief, Problem, Query, margins

at_random = RandomQueries().rank


def farthest_first(problem: Problem) -> Iterator[Query]:
    """Each row is the farthest from the answers and the rows before it. The first is random."""
    space, waiting = problem.space, problem.candidates.copy()
    if len(problem.rows):
        gaps = np.concatenate([part.min(axis=1) for part in distance_chunks(space, problem.rows)])
        reason = "It is the farthest point from every answer."
    else:
        gaps = np.full(space.n, np.inf)
        reason = "There are no answers yet, so the first points are spread out from a random one."
    order = problem.rng().permutation(space.n)  # breaks the ties
    while waiting.any():
        row = int(order[np.argmax(np.where(waiting, gaps, -1)[order])])
        yield Query(row, "exploration", reason)
        waiting[row] = False
        gaps = np.minimum(gaps, squared_distances(space, slice(None), np.array([row]))[:, 0])


def least_certain(problem: Problem, belief: Belief, scores: Floats, reason: str) -> Iterator[Query]:
    """Unreached rows, then the rest by the gap between their two best `scores`.

    Until two classes are known there is no boundary, and rows are asked at random.
    """
    if problem.known_classes < 2:
        for query in at_random(problem, belief):
            yield Query(query.row, "exploration", "No boundary is known yet, so it is random.")
        return
    if (problem.candidates & ~belief.reached).any():
        for query in at_random(problem, belief):
            if not belief.reached[query.row]:
                yield Query(query.row, "exploration", "No label reaches it.")
    for row in ascending(margins(scores), problem.candidates & belief.reached):
        yield Query(row, "refinement", reason)


def over_all_classes(problem: Problem, mass: Floats) -> Floats:
    """`mass` has a column for each class with an answer. Give the other classes zeros."""
    full = np.zeros((problem.space.n, problem.n_classes))
    full[:, np.unique(problem.labels)] = mass
    return full
