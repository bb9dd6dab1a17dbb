"""Widening the search, round by round, until a sample of rows shows that it is good enough."""

import logging
import warnings
from functools import partial

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix
from laal_widgets.graph.approximate.cells import Cells
from laal_widgets.graph.approximate.points import (
    DensePoints,
    Points,
    SparsePoints,
    pair_squares,
    square_lengths,
)
from laal_widgets.graph.approximate.postings import Postings
from laal_widgets.graph.approximate.shortlists import Shortlists
from laal_widgets.graph.threads import in_chunks, serial_blas, together
from laal_widgets.progress import progress

# Each round: the cells that a row has visited by its end, and how deep it looks into the postings.
DENSE_ROUNDS = tuple((cells, 0) for cells in (1, 3, 6, 10, 16, 24, 36, 50, 64))
SPARSE_ROUNDS = ((1, 0), (6, 128), (16, 0), (16, 384))
# The last few per cent cost little for dense rows, and as much as all the rest for sparse ones.
DENSE_RECALL, SPARSE_RECALL = 0.975, 0.95
POOR_RECALL = 0.85
CHECKED_ROWS = 256
CHUNK_ROWS = 2048
REPORTED_ROWS = 32_768

_log = logging.getLogger(__name__)


def search(matrix: Matrix, k: int, seed: int) -> tuple[Ints, Floats]:
    """About the k nearest others of each row, and their exact distances."""
    rng = np.random.default_rng(seed % 2**64)
    points = SparsePoints(matrix) if sparse.issparse(matrix) else DensePoints(matrix)
    lists = Shortlists(matrix.shape[0], k)
    with serial_blas():
        recall = _fill(lists, points, rng)
        # An outlier may have visited only cells as lonely as its own.
        short = np.flatnonzero(lists.indices[:, -1] < 0)
        for start in range(0, len(short), CHECKED_ROWS):
            rows = short[start : start + CHECKED_ROWS]
            lists.indices[rows] = _exact(points.values, rows, k)
    report_recall(recall)
    return _measured(matrix, lists.indices)


def report_recall(recall: float) -> None:
    _log.info("Found about %.1f %% of the true neighbours", 100 * recall)
    if recall < POOR_RECALL:
        warnings.warn(
            f"The graph joins each row to near rows, but only about {100 * recall:.0f} % of them "
            "are the very nearest. That happens when many columns vary independently, as noise "
            "does. Use fewer columns, or pass a graph of your own as graph=.",
            stacklevel=3,
        )


def _fill(lists: Shortlists, points: Points, rng: np.random.Generator) -> float:
    """Returns the share of the true neighbours that the checked rows have been given."""
    postings = Postings(points, rng) if isinstance(points, SparsePoints) else None
    rounds, wanted = (SPARSE_ROUNDS, SPARSE_RECALL) if postings else (DENSE_ROUNDS, DENSE_RECALL)
    cells = Cells(points, rounds[-1][0], rng)
    checked = rng.permutation(len(lists.indices))[:CHECKED_ROWS]
    # By distance, since one of two equally near rows is as good as the other.
    reach = _squares(points.values, checked, _exact(points.values, checked, lists.k)).max(axis=1)
    for number, (visits, depth) in enumerate(rounds, 1):
        description = f"Finding neighbours, round {number}"
        cells.visit(visits, lists, description)
        if postings and depth:
            postings.look_up(depth, lists, description)
        found = _squares(points.values, checked, lists.indices[checked])
        recall = float(np.mean(found <= reach[:, None] * (1 + 1e-6)))
        if recall >= wanted and visits > 1:  # after one visit, every cell is an island
            break
    return recall


def _exact(values: Matrix, rows: Ints, k: int) -> Ints:
    """The k nearest others of a few rows."""
    pulls, n = -2 * values[rows].astype(float), values.shape[0]

    def best_from(start: int) -> tuple[Floats, Ints]:
        part = values[start : start + CHUNK_ROWS].astype(float)
        products = pulls @ part.T
        costs = (products.toarray() if sparse.issparse(part) else products) + square_lengths(part)
        own = np.flatnonzero((start <= rows) & (rows < start + CHUNK_ROWS))
        costs[own, rows[own] - start] = np.inf
        best = np.argpartition(costs, min(k, costs.shape[1]) - 1, axis=1)[:, :k]
        return np.take_along_axis(costs, best, axis=1), start + best

    found = []
    for first in progress(range(0, n, REPORTED_ROWS), "Searching a few rows exactly"):
        starts = range(first, min(first + REPORTED_ROWS, n), CHUNK_ROWS)
        found += together(*(partial(best_from, start) for start in starts))
    costs, others = map(np.hstack, zip(*found, strict=True))
    return np.take_along_axis(others, np.argsort(costs, axis=1)[:, :k], axis=1)


def _squares(matrix: Matrix, rows: Ints, listed: Ints) -> Floats:
    squares = pair_squares(matrix, rows.repeat(listed.shape[1]), listed.ravel())
    return np.where(listed < 0, np.inf, squares.reshape(listed.shape))


def _measured(matrix: Matrix, indices: Ints) -> tuple[Ints, Floats]:
    """The lists with their distances in the data's own precision, and in that order."""
    distances = np.empty(indices.shape)

    def measure(block: Ints, part: slice) -> None:
        rows = block[part]
        squares = _squares(matrix, rows, indices[rows])
        order = np.argsort(squares, axis=1, kind="stable")
        indices[rows] = np.take_along_axis(indices[rows], order, axis=1)
        distances[rows] = np.sqrt(np.take_along_axis(squares, order, axis=1))

    for start in progress(range(0, len(indices), REPORTED_ROWS), "Measuring distances"):
        block = np.arange(start, min(start + REPORTED_ROWS, len(indices)))
        in_chunks(partial(measure, block), len(block), CHECKED_ROWS)
    return indices, distances
