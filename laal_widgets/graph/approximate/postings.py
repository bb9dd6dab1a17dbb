"""Candidates by shared columns, for sparse rows: two texts may be near for one rare word."""

import numpy as np

from laal_widgets.arrays import Ints, Sparse
from laal_widgets.graph.approximate.points import SparsePoints
from laal_widgets.graph.approximate.shortlists import Offers, Shortlists

LOOKED_UP_COLUMNS = 12
ROWS_A_CANDIDATE = 4
TASK_ROWS = 256


class Postings:
    """For each column, the rows in which it weighs most."""

    def __init__(self, points: SparsePoints, rng: np.random.Generator) -> None:
        self._points = points
        self._keys = _heaviest(points.values, _ranks(points.values, rng), LOOKED_UP_COLUMNS)
        self._columns = points.values.T.tocsr()
        self._ranks = _ranks(self._columns, rng)

    def look_up(self, depth: int, lists: Shortlists, description: str) -> None:
        """Measure each row against the likeliest of the `depth` heaviest rows of its columns."""
        points = self._points
        postings = _heaviest(self._columns, self._ranks, depth)
        # Rows with nothing in common are near if they are short.
        shortest = np.argsort(points.lengths, kind="stable")[: lists.k + 1]

        def measure(rows: Ints) -> Offers:
            shared = self._keys[rows] @ postings
            shared.data = points.lengths[shared.indices] - 2 * shared.data
            at, others = _lowest(shared, max(depth // ROWS_A_CANDIDATE, 2 * lists.k))
            heads = np.concatenate([rows[at], rows.repeat(len(shortest))])
            others = np.concatenate([others, np.tile(shortest, len(rows))])
            products = (points.values[heads] * points.values[others]).sum(axis=1)
            squares = points.lengths[heads] + points.lengths[others] - 2 * products
            return lists.both_ways(heads, others, squares)

        n = len(points.lengths)
        lists.improve(measure, np.array_split(np.arange(n), -(-n // TASK_ROWS)), description)


def _ranks(matrix: Sparse, rng: np.random.Generator) -> Ints:
    """Each entry's place in its row, heaviest first. Chance breaks ties, so no row is favoured."""
    counts = np.diff(matrix.indptr)
    keys = np.arange(len(counts)).repeat(counts) << 32 | ~np.abs(matrix.data).view(np.uint32)
    shuffled = rng.permutation(matrix.nnz)
    ranks = np.empty(matrix.nnz, dtype=np.int32)
    order = shuffled[np.argsort(keys[shuffled], kind="stable")]
    ranks[order] = np.arange(matrix.nnz) - matrix.indptr[:-1].repeat(counts)
    return ranks


def _heaviest(matrix: Sparse, ranks: Ints, count: int) -> Sparse:
    kept = matrix.copy()
    kept.data[ranks >= count] = 0
    kept.eliminate_zeros()
    return kept


def _lowest(matrix: Sparse, count: int) -> tuple[Ints, Ints]:
    """The rows and columns of the `count` lowest stored entries of each row."""
    counts = np.diff(matrix.indptr)
    padded = np.full((len(counts), max(counts.max(), count)), np.inf, dtype=np.float32)
    padded[np.arange(padded.shape[1]) < counts[:, None]] = matrix.data
    places = np.argpartition(padded, count - 1, axis=1)[:, :count]
    rows, columns = np.nonzero(places < counts[:, None])
    return rows, matrix.indices[matrix.indptr[rows] + places[rows, columns]]
