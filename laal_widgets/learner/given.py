"""The answers and the pool that come with the data: `labels=`, `truth=` and `pool=`."""

import re
import warnings
from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.read import exports
from laal_widgets.data.values import shown
from laal_widgets.log.labels import LabelColumn, is_missing

# A number that means just what it says, unlike 1.10, 038.9 or 12E3.
_MERE_NUMBER = re.compile(r"[+−-]?(0|[1-9]\d*)([.,](0+|\d*[1-9]))?")


def is_column_name(value: Any) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def label_column(name: str, value: Any, dataset: Dataset) -> LabelColumn | None:
    if value is None:
        return None
    if is_column_name(value):
        value = _labels_in(dataset.column(value).name, dataset)
    elif isinstance(value, pd.Series):
        value = _aligned(name, value, dataset)
    return LabelColumn.read(name, value, dataset.n)


def warn_of_minus_one(known: LabelColumn) -> None:
    if -1 in known.values:
        count = int((known.codes == known.values.index(-1)).sum())
        warnings.warn(
            f"−1 is a class here, so the rows that have it in labels= ({count:,}) count as "
            "answered. Use None for a row without a label, or list -1 in classes= if it is meant.",
            stacklevel=3,
        )


def checked_row(row: Any, n: int) -> int:
    if isinstance(row, bool | np.bool_) or not isinstance(row, Integral):
        raise TypeError(f"A row is a position from 0 to {n - 1}, not {row!r}.")
    if not 0 <= int(row) < n:
        raise ValueError(f"There is no row {row}: rows are positions from 0 to {n - 1}.")
    return int(row)


def pool_mask(pool: Any, dataset: Dataset) -> Bools:
    n = dataset.n
    if pool is None:
        return np.ones(n, dtype=bool)
    if isinstance(pool, str) or not isinstance(pool, Iterable):
        raise TypeError("pool= takes the positions that may be asked, or a boolean for each row.")
    if isinstance(pool, pd.Series) and pool.dtype.kind == "b":
        pool = _aligned("pool", pool, dataset).to_numpy(dtype=bool, na_value=False)
    given = np.array(pool if hasattr(pool, "__array__") else list(pool))
    if given.dtype == bool:
        if given.shape != (n,):
            raise ValueError(f"pool= has {given.size:,} booleans, but the data has {n:,} rows.")
        return given
    mask = np.zeros(n, dtype=bool)
    mask[[checked_row(row, n) for row in given.tolist()]] = True
    return mask


def _aligned(name: str, values: "pd.Series[Any]", dataset: Dataset) -> "pd.Series[Any]":
    """By index where the data came with one, as pandas would. Otherwise by position."""
    ours, theirs = dataset.index, values.index
    if theirs.equals(ours):
        return values
    is_as_long = len(theirs) == len(ours)
    is_nested = theirs.is_unique and (theirs.isin(ours).all() or ours.isin(theirs).all())
    if not dataset.has_own_index:
        if dataset.path and is_as_long and is_nested:
            warnings.warn(
                f"{name}= is a Series in another order than its index, and was matched to the "
                "file's rows by position. To match it by index, use sort_index().",
                stacklevel=4,
            )
        return values
    if is_nested and (ours.is_unique or not is_as_long):
        return values.astype(object).reindex(ours)
    is_unindexed = any(index.equals(pd.RangeIndex(len(index))) for index in (ours, theirs))
    if is_as_long and is_unindexed:
        return values
    raise ValueError(
        f"{name}= is a Series whose index doesn't fit the data's. Give it the same index or, to "
        "match by position, pass its to_numpy()."
    )


def _labels_in(name: Hashable, dataset: Dataset) -> list[Any]:
    """A column's labels: typed, unless that would change one. An export's guesses are gaps."""
    assert dataset.source is not None
    frame = dataset.source.frame
    values, cells = frame[name].tolist(), dataset.source.cells[name].tolist()
    is_numeric = frame[name].dtype.kind in "iuf"
    written = {c.strip() for c, v in zip(cells, values, strict=True) if _is_retyped(c, v)}
    if is_numeric and not all(map(_MERE_NUMBER.fullmatch, written)):
        pairs = zip(cells, values, strict=True)
        values = [None if is_missing(value) else shown(cell).strip() for cell, value in pairs]
    elif not is_numeric and not dataset.source.is_text:  # a workbook's mixture keeps its types
        values = [
            c if type(c) in (int, float, bool) else v for c, v in zip(cells, values, strict=True)
        ]
    for results in exports.earlier_results(frame):
        if results.label == name:
            for row, source in enumerate(exports.sources_of(frame, results)):
                if source not in exports.NO_GUESS:
                    values[row] = None
                elif is_missing(values[row]):
                    values[row] = cells[row]  # a class may be called N/A
    return values


def _is_retyped(cell: Any, value: Any) -> bool:
    return isinstance(cell, str) and not is_missing(value)
