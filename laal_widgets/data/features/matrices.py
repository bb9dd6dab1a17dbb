"""Check the numbers that a user gives as they are, and take a private copy of them."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from laal_widgets.arrays import Matrix, Sparse
from laal_widgets.data import limits

LARGEST, LARGEST_SINGLE = 1e151, 1e15


def own_numbers(data: Any, name: str) -> Matrix:
    """A finite copy of `data`: a canonical CSR array, or a float array of two to four axes."""
    numbers = _own_sparse(data, name) if sparse.issparse(data) else _own_dense(data, name)
    if numbers.shape[0] == 0:
        raise ValueError(f"{name} has no rows, so there is nothing to label. Pass at least one.")
    if 0 in numbers.shape:
        raise ValueError(f"{name} has no columns. Give each row at least one number.")
    return _within_range(numbers, name)


def _within_range(numbers: Matrix, name: str) -> Matrix:
    """Distances are sums of squares, which must neither overflow nor vanish."""
    peak = max(float(numbers.max()), -float(numbers.min())) or 1.0
    if not 1 / LARGEST <= peak <= LARGEST:
        raise ValueError(
            f"{name}'s values reach {peak:.1e}, too {'large' if peak > 1 else 'small'} to measure "
            "distances with. Rescale them, or pass a data frame: its columns are scaled."
        )
    is_single_enough = 1 / LARGEST_SINGLE <= peak <= LARGEST_SINGLE
    return numbers if is_single_enough else numbers.astype(np.float64, copy=False)


def vectors(name: Hashable, cells: Iterable[Any]) -> list[Any]:
    """A column of vectors, which a text file holds as "[0.1, 0.2]"."""
    found = []
    for row, cell in enumerate(cells):
        try:
            is_text = isinstance(cell, str)
            found.append([*map(float, re.findall(r"[^][(){},;\s]+", cell))] if is_text else cell)
        except ValueError:
            raise ValueError(
                f"Row {row} of column {name!r} is no list of numbers: {cell[:60]!r}. features= "
                "takes a column of vectors such as [0.1, 0.2]."
            ) from None
    return found


def flattened(numbers: Matrix) -> Matrix:
    return numbers if numbers.ndim == 2 else numbers.reshape(len(numbers), -1)


def _own_sparse(data: Any, name: str) -> Sparse:
    if data.ndim != 2 or data.dtype.kind == "c":
        raise ValueError(f"{name} must be a matrix of real numbers, with a row for each item.")
    limits.require_rows(data.shape[0])
    matrix = sparse.csr_array(data, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    for entry in np.flatnonzero(~np.isfinite(matrix.data))[:1]:
        row = int(np.searchsorted(matrix.indptr, entry, side="right")) - 1
        raise _not_finite(name, matrix.data[entry], row, matrix.indices[entry])
    return matrix


def _own_dense(data: Any, name: str) -> NDArray[Any]:
    try:
        given = np.asarray(data)
    except ValueError:
        raise ValueError(f"The rows of {name} differ in length. Make them all alike.") from None
    if given.ndim == 0:
        raise TypeError(
            f"{name} can't be a {type(data).__name__}. Pass an array with a row for each item"
            + (", a data frame, a list of texts, or a path." if name == "The data" else ".")
        )
    if given.ndim > 4 or (given.ndim == 4 and given.shape[3] not in (1, 3, 4)):
        raise ValueError(
            f"{name} has shape {given.shape}. Pass (rows, features), or images as (rows, height, "
            "width) or (rows, height, width, 3 or 4), with the colours last."
        )
    limits.require_cells(len(given), given.size // max(len(given), 1))
    try:
        if given.dtype.kind not in "biufO":
            raise TypeError(f"its type is {given.dtype}")
        array = np.array(given, np.float32 if given.dtype == np.float32 else np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"{name} must hold only real numbers, but {error}. Put mixed values in a data frame."
        ) from None
    if np.ma.is_masked(data):
        array[np.ma.getmaskarray(data)] = np.nan
    array = (
        array[:, None] if array.ndim == 1 else array[..., 0] if array.shape[3:] == (1,) else array
    )
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(flattened(array)))[0]
        raise _not_finite(name, flattened(array)[row, column], row, column)
    return array


def _not_finite(name: str, value: float, row: int, column: int) -> ValueError:
    return ValueError(
        f"{name} holds {'NaN' if np.isnan(value) else value} at row {row}, column {column}. Fill "
        "or drop such values, or pass a data frame as the data: its gaps are imputed."
    )
