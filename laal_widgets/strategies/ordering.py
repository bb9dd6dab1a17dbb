"""Turning a cost for each row into a sequence of rows to ask."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints, Sparse
from laal_widgets.graph.hops import rings

# A spread-out batch keeps each pick's nearest 0.5 % of the rows free of other picks.
CROWD_SHARE = 0.005
SORTING_GROWTH = 64


def ascending(cost: Floats, allowed: Bools) -> Iterator[int]:
    """The allowed rows by rising cost, then position. Sorts only as many as are wanted."""
    rows = np.flatnonzero(allowed)
    if not len(rows):
        return
    costs = cost[rows]
    yield int(rows[np.argmin(costs)])
    given = 1
    while given < len(rows):
        last = min(SORTING_GROWTH * given, len(rows)) - 1
        cheap = np.flatnonzero(~(costs > np.partition(costs, last)[last]))
        yield from map(int, rows[cheap[np.argsort(costs[cheap], kind="stable")[given:]]])
        given = len(cheap)


def spread_out(order: Iterator[int], crowd: Callable[[int], Ints]) -> Iterator[int]:
    """`order`, with the rows in the `crowd` of an earlier pick put off until the end."""
    crowded: set[int] = set()
    put_off = []
    for row in order:
        if row in crowded:
            put_off.append(row)
        else:
            yield row
            crowded.update(crowd(row).tolist())
    yield from put_off


def hop_crowd(weights: Sparse, hops: int) -> Callable[[int], Ints]:
    """The crowd of a row is everything within `hops` of it."""
    return lambda row: np.concatenate(list(islice(rings(weights, np.array([row])), hops + 1)))


def near_crowd(weights: Sparse) -> Callable[[int], Ints]:
    """The crowd of a row is its neighbours, and further rings up to `CROWD_SHARE` of the rows."""

    def crowd(row: int) -> Ints:
        found: list[Ints] = []
        for ring in rings(weights, np.array([row])):
            found.append(ring)
            if len(found) > 1 and sum(map(len, found)) >= CROWD_SHARE * weights.shape[0]:
                break
        return np.concatenate(found)

    return crowd
