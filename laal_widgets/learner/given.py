"""The answers and the pool that come with the data: `labels=`, `truth=` and `pool=`."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools
from laal_widgets.data import tools
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.labels import labels_in, lacks_sources
from laal_widgets.data.names import counted, listed, loose
from laal_widgets.log.labels import Label, LabelColumn


def is_column_name(value: Any) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def label_column(name: str, value: Any, dataset: Dataset) -> LabelColumn | None:
    if value is None:
        return None
    if is_column_name(value):
        column = dataset.column(value).name
        assert dataset.source is not None
        value = labels_in(dataset.source, column)
        if name == "labels" and lacks_sources(dataset.source, column):
            warnings.warn(
                f"Every label in {column!r} counts as an answer, though the scores beside it "
                "suggest that some are guesses. If this is an export, put its source column back.",
                stacklevel=3,
            )
        if name == "truth" and (gaps := tools.disagreements(dataset.source, column)):
            warnings.warn(
                f"The people who labelled {column!r} disagree on {counted(gaps, 'row')}, so those "
                "have no truth.",
                stacklevel=3,
            )
    elif isinstance(value, pd.Series):
        value = aligned(name, value, dataset)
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
        pool = aligned("pool", pool, dataset).to_numpy(dtype=bool, na_value=False)
    given = np.array(pool if hasattr(pool, "__array__") else list(pool))
    if given.dtype == bool:
        if given.shape != (n,):
            raise ValueError(f"pool= has {given.size:,} booleans, but the data has {n:,} rows.")
        return given
    mask = np.zeros(n, dtype=bool)
    mask[[checked_row(row, n) for row in given.tolist()]] = True
    return mask


def aligned(name: str, values: "pd.Series[Any]", dataset: Dataset) -> "pd.Series[Any]":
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


def warn_of_spellings(labels: Iterable[Label], classes: Sequence[Label]) -> None:
    """Of classes that differ only in case or spacing. Single letters are meant to."""
    given, alike = {*map(loose, labels)}, defaultdict(list)
    for name in classes:
        alike[loose(name)].append(name)
    groups = [
        listed(names) for key, names in alike.items() if names[1:] and key[1:] and key in given
    ]
    if groups:
        warnings.warn(
            f"The labels have several spellings, and each is a class of its own: "
            f"{'; '.join(groups[:5])}. If that isn't meant, mend the data, or merge the classes by "
            "renaming one to the other.",
            stacklevel=3,
        )
