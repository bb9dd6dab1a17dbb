"""The arithmetic of the search, for dense and for sparse rows. A "square" is a squared distance."""

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Ints, Matrix, Sparse

SAMPLE_ROWS = 1000
# In units of a typical value. Squares of this still add up within single precision.
LARGEST = 1e15
# Cells of sparse rows are told apart by their commonest columns, since the centres are dense.
CENTRE_COLUMNS = 4096


def square_lengths(points: Matrix) -> Floats:
    if sparse.issparse(points):
        return np.asarray((points * points).sum(axis=1))
    return np.asarray(np.einsum("ij,ij->i", points, points))


def pair_squares(points: Matrix, rows: Ints, others: Ints) -> Floats:
    """From `rows[i]` to `others[i]`, by subtraction, which loses nothing to rounding."""
    return square_lengths((points[rows] - points[others]).astype(float, copy=False))


class DensePoints:
    """A copy in single precision, moved to the origin and scaled so that it fits."""

    def __init__(self, points: Floats) -> None:
        sample = points[:: max(1, len(points) // SAMPLE_ROWS)]
        middle = np.median(sample, axis=0)
        unit = _typical(np.abs(sample - middle).max(axis=1))
        self.values: Matrix = np.empty(points.shape, dtype=np.float32)
        for start in range(0, len(points), SAMPLE_ROWS):
            part = slice(start, start + SAMPLE_ROWS)
            self.values[part] = ((points[part] - middle) / unit).clip(-LARGEST, LARGEST)
        self.outline: Matrix = self.values

    def centres(self, sums: Floats, counts: Ints) -> Floats:
        return np.asarray(sums / counts[:, None])

    def squares(self, rows: Ints, others: Ints) -> Floats:
        """From each of `rows` to each of `others`, which lie close together."""
        left, right = self.values[rows], self.values[others]
        # Measured from among `others`, ‖a‖² − 2 a·b + ‖b‖² keeps its digits.
        origin = right[0].copy()
        left -= origin
        right -= origin
        squares: Floats = left @ (-2 * right).T
        squares += square_lengths(right)
        squares += square_lengths(left)[:, None]
        return squares


class SparsePoints:
    """A copy in single precision, without its empty columns."""

    def __init__(self, points: Sparse) -> None:
        _, columns, counts = np.unique(points.indices, return_inverse=True, return_counts=True)
        values = (points.data / _typical(np.abs(points.data))).clip(-LARGEST, LARGEST)
        parts = values.astype(np.float32), columns.astype(points.indices.dtype), points.indptr
        self.values: Matrix = sparse.csr_array(parts, shape=(points.shape[0], len(counts)))
        commonest = np.argsort(-counts, kind="stable")[:CENTRE_COLUMNS]
        self.outline: Matrix = self.values[:, np.sort(commonest)]
        self.lengths = square_lengths(self.values)

    def centres(self, sums: Sparse, counts: Ints) -> Floats:
        """Directions only: of true means, the shortest would be the nearest to every row."""
        lengths = np.sqrt(square_lengths(sums))
        return np.asarray(sums.toarray() / np.where(lengths > 0, lengths, 1)[:, None])

    def squares(self, rows: Ints, others: Ints) -> Floats:
        right = self.values[others]
        used = np.unique(right.indices)
        squares: Floats = self.values[rows][:, used] @ (-2 * right[:, used]).T.toarray(order="C")
        squares += self.lengths[others]
        squares += self.lengths[rows, None]
        return squares


Points = DensePoints | SparsePoints


def _typical(sizes: Floats) -> float:
    """A power of two, so that dividing by it rounds nothing."""
    sizes = sizes[sizes > 0]
    return float(np.ldexp(0.5, np.frexp(np.median(sizes))[1])) if len(sizes) else 1.0
