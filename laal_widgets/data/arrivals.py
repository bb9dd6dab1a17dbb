"""Rows from outside the data: read as the data was, and given the features fitted to it."""

import warnings
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from laal_widgets.arrays import Matrix
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.features.encoding import dense
from laal_widgets.data.features.matrices import flattened, own_numbers, vectors
from laal_widgets.data.features.roles import as_texts
from laal_widgets.data.features.tables import checked_id
from laal_widgets.data.joining import joined
from laal_widgets.data.names import listed
from laal_widgets.data.read.cells import WORD_GAPS
from laal_widgets.data.read.opening import Table, matched_columns, open_table
from laal_widgets.data.read.source import Source

CHUNK_ROWS = 2048
NAME = "The new data"


@dataclass(frozen=True, eq=False)
class Arrivals:
    old: Dataset
    table: Table | None
    values: pd.DataFrame | Matrix
    """The columns that become features, under the old data's names. Or else an array."""
    gap_notice: str = ""
    """That they are mostly empty where the old rows aren't, if so."""

    @property
    def source(self) -> Source | None:
        return self.table.source if self.table else None

    @property
    def n(self) -> int:
        return int(self.values.shape[0])

    @property
    def index(self) -> "pd.Index[Any]":
        return self.source.frame.index if self.source else pd.RangeIndex(self.n)

    def chunks(self) -> Iterator[Matrix]:
        """Their features, a few rows at a time, dense or sparse as the old ones are."""
        is_sparse = sparse.issparse(self.old.features)
        for start in range(0, self.n, CHUNK_ROWS):
            features = self._features(slice(start, start + CHUNK_ROWS))
            if features.shape[1] != self.old.features.shape[1]:
                raise ValueError(
                    f"The new rows have {features.shape[1]:,} numbers each, but the data's have "
                    f"{self.old.features.shape[1]:,}. Make both in the same way."
                )
            yield sparse.csr_array(features) if is_sparse else dense(features)

    def repeats(self) -> int:
        """How many rows of a table are like an old row in every column that becomes features."""
        if not isinstance(self.values, pd.DataFrame):
            return 0
        old = pd.DataFrame({name: self.old.column(name) for name in self.values.columns})
        ours, theirs = (
            pd.util.hash_pandas_object(one.astype(str), index=False) for one in (self.values, old)
        )
        return int(ours.isin(theirs).sum())

    def require_own_ids(self) -> None:
        """Raise unless the rows could join the data under its `id=`."""
        if self.old.is_id_named and self.old.source and self.table:
            first = Table(self.old.source, self.table.folder)
            both = joined(first, [self.table], self.old.fitted.columns, None)
            checked_id(both, self.old.id_column or self.old.index.name)

    def _features(self, rows: slice) -> Matrix:
        fitted, values = self.old.fitted, self.values
        if not isinstance(values, pd.DataFrame):
            return fitted.pixels(values[rows]) if fitted.pixels else flattened(values[rows])
        assert self.table is not None
        return fitted.features(values.iloc[rows], self.table.folder)


def read(new: Any, old: Dataset) -> Arrivals:
    """`new` is anything that `Learner` takes."""
    fitted, table = old.fitted, open_table(new, old.fitted.columns)
    if table and table.source.frame.empty:
        raise ValueError("The new data has no rows. Pass at least one.")
    if fitted.pixels and fitted.columns:
        raise ValueError(
            "This learner's images came as an array beside a table, so new rows can't be given in "
            "one piece. Save the images as files, and name their column in images=."
        )
    if not fitted.columns:
        return Arrivals(old, table, own_numbers(_bare(table, old) if table else new, NAME))
    if table is None:
        numbers = own_numbers(new, NAME)
        if fitted.vectors is not None:
            return Arrivals(old, None, numbers)
        return Arrivals(old, Table(Source.of(frame := _named(numbers, old)), Path.cwd()), frame)
    frame = _as_the_old_columns(table, old)
    if fitted.vectors is not None:
        return Arrivals(old, table, own_numbers(vectors(fitted.vectors, frame.iloc[:, 0]), NAME))
    if notice := _gap_notice(frame, old):
        warnings.warn(notice, stacklevel=1)
    return Arrivals(old, table, frame, notice)


def _gap_notice(new: pd.DataFrame, old: Dataset) -> str:
    def share_empty(column: "pd.Series[Any]") -> float:
        glance = column.iloc[:: 1 + len(column) // CHUNK_ROWS]
        return float(as_texts(glance).str.strip().isin(["", *WORD_GAPS]).mean())

    if empty := [
        n for n, cells in new.items() if share_empty(cells) > share_empty(old.column(n)) + 0.5
    ]:
        return (
            f"The new rows are mostly empty in {listed(empty)}, unlike the data that the labels "
            "were learned from. Their labels may be much less accurate than their scores suggest. "
            "Fill in the cells, or leave such a column out with columns={name: 'ignore'}."
        )
    return ""


def _as_the_old_columns(table: Table, old: Dataset) -> pd.DataFrame:
    columns = {}
    for name, own in matched_columns(table, old.fitted.columns, old.fitted.columns).items():
        columns[name] = table.source.column_like(own, old.column(name)).reset_index(drop=True)
    return pd.DataFrame(columns, copy=False)


def _bare(table: Table, old: Dataset) -> pd.DataFrame:
    frame = table.source.frame
    if not old.source and all(map(pd.api.types.is_numeric_dtype, frame.dtypes)):
        return frame
    given = "images" if old.fitted.pixels else "features"
    raise TypeError(
        f"This learner was given its {given} as an array, so pass the new rows' {given} as an "
        "array too."
    )


def _named(numbers: Matrix, old: Dataset) -> pd.DataFrame:
    """An array can stand for a table of numbers, with its columns in the same order."""
    names: list[Hashable] = old.fitted.columns
    if numbers.shape[1:] != (len(names),) or any(old.roles[name] != "number" for name in names):
        raise TypeError(
            f"The new rows need the columns {listed(names)}, but are an array of shape "
            f"{numbers.shape}. Pass a table or a file."
        )
    return pd.DataFrame(dense(numbers), columns=pd.Index(names))
