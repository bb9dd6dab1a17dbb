"""Names for the array types that pass between the layers."""

from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]

# SciPy ships no types, so these two only tell the reader what to expect.
Sparse: TypeAlias = Any  # scipy.sparse.csr_array
Matrix: TypeAlias = Any  # Floats or Sparse, a row for each item

Metric: TypeAlias = Literal["euclidean", "cosine", "manhattan", "correlation", "hamming", "jaccard"]
METRICS: tuple[Metric, ...] = get_args(Metric)


def read_only(matrix: Matrix) -> Matrix:
    """A view that can't be written to. A sparse matrix is copied, as SciPy sorts in place."""
    if sparse.issparse(matrix):
        return matrix.copy()
    view = matrix.view()
    view.flags.writeable = False
    return view
