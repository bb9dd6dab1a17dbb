"""Candidates by place: k-means divides the rows into cells, and each row visits the nearest."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph.approximate.points import Points, square_lengths
from laal_widgets.graph.approximate.shortlists import Offers, Shortlists
from laal_widgets.graph.threads import in_chunks
from laal_widgets.progress import progress

CELL_ROWS = 256
# A cell this many times the usual size is visited in pieces, or it would cost its size squared.
CROWDED = 8
TRAINING_ROWS_A_CELL = 32
TRAINING_STEPS = 4
CHUNK_ROWS = 512
REPORTED_ROWS = 32_768
# Visitors are measured against a cell's rows in tiles of about this many pairs.
TILE_PAIRS = 400_000
TILE_MEMBERS = 512

Tile = tuple[Ints, Ints]


class Cells:
    def __init__(self, points: Points, most_visits: int, rng: np.random.Generator) -> None:
        self._points = points
        n = points.values.shape[0]
        # Choosing cells costs n × their number, so they must grow with n.
        size = max(CELL_ROWS, math.isqrt(n // 2))
        centres = _k_means(points, max(1, n // size), rng)
        self._nearest = np.empty((n, min(most_visits, len(centres))), dtype=np.uint16)
        for start in progress(range(0, n, REPORTED_ROWS), "Sorting the rows into cells"):
            part = slice(start, start + REPORTED_ROWS)
            _rank(points.outline[part], centres, self._nearest[part])
        counts = np.bincount(self._nearest[:, 0], minlength=len(centres))
        self._pieces = np.maximum(1, -(-counts // (CROWDED * size)))
        self._members = self._visitors(range(1))
        self._visited = 0

    def visit(self, count: int, lists: Shortlists, description: str) -> None:
        """Go on until each row has been measured against the rows of its `count` nearest cells."""
        ranks = range(self._visited, min(count, self._nearest.shape[1]))
        if ranks:
            tiles = list(self._tiles(ranks))
            lists.improve(lambda tile: self._measure(*tile, lists), tiles, description)
            self._visited = ranks.stop

    def _visitors(self, ranks: range) -> list[Ints]:
        """For each piece of a cell, the rows that have it at one of `ranks`."""
        cells = self._nearest[:, ranks.start : ranks.stop]
        rows = np.arange(len(cells), dtype=np.int32)[:, None]
        first = (self._pieces.cumsum() - self._pieces).astype(np.uint16)
        pieces = (first[cells] + rows % self._pieces.astype(np.uint16)[cells]).astype(np.uint16)
        ends = np.bincount(pieces.ravel(), minlength=self._pieces.sum()).cumsum()
        order = np.argsort(pieces.ravel(), kind="stable") // len(ranks)
        return np.split(order.astype(np.int32), ends[:-1])

    def _tiles(self, ranks: range) -> Iterator[Tile]:
        for visitors, members in zip(self._visitors(ranks), self._members, strict=True):
            for some in _parts(members, TILE_MEMBERS):
                yield from ((rows, some) for rows in _parts(visitors, TILE_PAIRS // len(some)))

    def _measure(self, visitors: Ints, members: Ints, lists: Shortlists) -> Offers:
        squares = self._points.squares(visitors, members)
        limits = lists.limits(visitors)
        if self._visited:
            near = (squares < limits[:, None]) | (squares < lists.limits(members))
        else:  # at home, where every member is a visitor too, and the lists may be empty
            k = min(lists.k, len(members) - 1)
            near = squares <= np.minimum(limits, np.partition(squares, k, axis=1)[:, k])[:, None]
        pairs = np.flatnonzero(near)
        rows, columns = np.divmod(pairs, len(members))
        return lists.both_ways(visitors[rows], members[columns], squares.ravel()[pairs])


def _parts(rows: Ints, most: int) -> list[Ints]:
    return np.array_split(rows, -(-len(rows) // most)) if len(rows) else []


def _k_means(points: Points, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` centres, after a few of Lloyd's steps on a sample."""
    sample = points.outline[
        rng.permutation(points.outline.shape[0])[: count * TRAINING_ROWS_A_CELL]
    ]
    size = sample.shape[0]
    centres = points.centres(sample[:count].astype(float), np.ones(count, dtype=int))
    nearest = np.empty((size, 1), dtype=np.uint16)
    for _ in progress(range(TRAINING_STEPS), "Dividing the space into cells"):
        _rank(sample, centres, nearest)
        _, cells, counts = np.unique(nearest[:, 0], return_inverse=True, return_counts=True)
        members = sparse.csr_array((np.ones(size), (cells, np.arange(size))))
        centres = points.centres(members @ sample, counts)
    return centres


def _rank(rows: Matrix, centres: Floats, nearest: Ints) -> None:
    """Fill `nearest` with each row's nearest centres, in order."""
    pulls, lengths = np.ascontiguousarray(-2 * centres.T), square_lengths(centres)
    count = nearest.shape[1]

    def fill(part: slice) -> None:
        costs = rows[part] @ pulls
        costs += lengths
        if count == 1:
            nearest[part, 0] = costs.argmin(axis=1)
        else:
            best = np.argpartition(costs, count - 1, axis=1)[:, :count]
            order = np.take_along_axis(costs, best, axis=1).argsort(axis=1)
            nearest[part] = np.take_along_axis(best, order, axis=1)

    in_chunks(fill, rows.shape[0], CHUNK_ROWS)
