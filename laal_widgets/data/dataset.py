"""The user's data in both of its forms: features for the learner, items for the person."""

import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from laal_widgets.arrays import Bools, Floats, Ints, Matrix, Metric
from laal_widgets.data.features.fitted import Fitted
from laal_widgets.data.images import PathImages, PixelImages
from laal_widgets.data.names import resolve
from laal_widgets.data.read.source import Reading, Source
from laal_widgets.data.values import shown

__all__ = ["Dataset", "column_report", "shown"]

SUMMARY_LENGTH = 120
MOST_NUMBERS_SHOWN = 24


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """What `loading.load` makes of any input. Rows are always positions, 0 to n − 1."""

    features: Matrix
    metric: Metric
    index: "pd.Index[Any]"
    report: pd.DataFrame
    source: Source | None = None
    id_column: Hashable | None = None
    is_id_named: bool = False
    """Whether the user vouched for the id: `id_column`, or else the index."""
    hidden_columns: list[Hashable] = field(default_factory=list)
    """Labels, an export's guesses, a tool's bookkeeping: never shown, and no part of a row."""
    roles: dict[Hashable, str] = field(default_factory=dict)
    """What each column holds, whether or not it became features."""
    has_own_index: bool = False
    """Whether the data came from pandas, so that a Series can be aligned with it."""
    feature_names: list[str] | None = None
    content_columns: list[Hashable] = field(default_factory=list)
    plane: Floats | None = None
    text_columns: list[Hashable] = field(default_factory=list)
    field_columns: list[Hashable] = field(default_factory=list)
    images: PathImages | PixelImages | None = None
    raw_numbers: Matrix | None = None
    """An array's own numbers, where the features are a model's."""
    fitted: Fitted = field(default_factory=Fitted)
    parts: tuple[int, ...] = ()
    """The first row of each table that `add=` joined to the data."""
    _searched: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Dataset({self.n:,} rows, {self.features.shape[1]:,} features, {self.metric})"

    @property
    def n(self) -> int:
        return int(self.features.shape[0])

    @property
    def numbers(self) -> Matrix:
        """What tells an array's rows apart."""
        return self.features if self.raw_numbers is None else self.raw_numbers

    @property
    def frame(self) -> pd.DataFrame | None:
        """The table with typed values."""
        return self.source.frame if self.source else None

    @property
    def cells(self) -> pd.DataFrame | None:
        """The table as it came."""
        return self.source.cells if self.source else None

    @property
    def reading(self) -> Reading:
        return self.source.reading if self.source else Reading(None, *self.features.shape)

    @property
    def path(self) -> Path | None:
        return self.reading.path

    @property
    def files(self) -> list[Path]:
        """All that the data was read from."""
        images = self.images.paths if isinstance(self.images, PathImages) else []
        added = (reading.path for reading in self.reading.added)
        files = [path for path in (self.path, *added, *images) if path]
        if self.path and self.path.is_dir() and self.frame is not None and "file" in self.frame:
            files += [self.path / name for name in self.frame["file"]]
        return files

    @property
    def is_bare(self) -> bool:
        """Whether there is nothing for a person to judge but an array's numbers."""
        return self.frame is None and self.images is None

    def column(self, name: Hashable) -> "pd.Series[Any]":
        if self.frame is None:
            raise ValueError(
                f"An array has no column {name!r}. Pass the values themselves, or a table as data."
            )
        return self.frame[resolve(name, self.frame.columns)]

    def item(self, row: int) -> dict[str, Any]:
        """What the card shows, ready for JSON."""
        image = error = None
        if self.images is not None:
            try:
                image = self.images.data_url(row)
            except ValueError as failure:
                error = str(failure)
        return {
            "text": self._text(row),
            "image": image,
            "pixelated": image is not None and self.images is not None and self.images.pixelated,
            "fields": self._fields(row),
            "error": error,
        }

    def summary(self, row: int) -> str:
        """The item in one short line."""
        fields = (f"{n}: {v}" for n, v in self._fields(row, MOST_NUMBERS_SHOWN) if v)
        text = self._text(row) or " · ".join(fields)
        line = " ".join(text.split()) or f"Row {row:,}"
        return line if len(line) <= SUMMARY_LENGTH else line[: SUMMARY_LENGTH - 1] + "…"

    def search(self, text: str) -> Ints:
        """The rows whose card contains `text`, in any case."""
        wanted = _searchable(shown(text))
        found = np.zeros(self.n, dtype=bool)
        for name in self.text_columns + self.field_columns if wanted else []:
            found |= self._contains(name, wanted)
        return np.flatnonzero(found)

    def _contains(self, name: Hashable, wanted: str) -> Bools:
        assert self.source is not None
        column, is_numeric = self.source.cells[name], self.source.frame[name].dtype.kind in "iuf"
        if is_numeric and self.source.is_text:
            cells = pc.utf8_lower(pa.array(column))
        elif column.dtype.kind in "iuf":
            if wanted.strip("0123456789.+-e"):
                return np.zeros(self.n, dtype=bool)
            cells = pc.cast(pa.array(column), pa.string())
        elif (cells := self._searched.get(name)) is None:
            cells = self._searched[name] = _searchable_cells(column)
        return np.asarray(pc.fill_null(pc.match_substring(cells, wanted), False))

    def _cells(self, row: int, names: list[Hashable]) -> list[list[str]]:
        cells = self.cells
        return [] if cells is None else [[str(n), shown(cells[n].iloc[row])] for n in names]

    def _text(self, row: int) -> str | None:
        cells = self._cells(row, self.text_columns)
        return "\n\n".join(text for _, text in cells if text) if cells else None

    def _fields(self, row: int, most: int | None = None) -> list[list[str]]:
        if not self.is_bare:
            return self._cells(row, self.field_columns[:most])
        if sparse.issparse(self.features):
            entries = slice(*self.features.indptr[row : row + 2])
            columns, values = self.features.indices[entries], self.features.data[entries]
        else:
            columns, values = range(self.features.shape[1]), self.features[row]
        fields = [[f"x{columns[i]}", f"{v:.4g}"] for i, v in enumerate(values[:MOST_NUMBERS_SHOWN])]
        hidden = len(values) - len(fields)
        return [*fields, ["…", f"{hidden:,} more"]] if hidden else fields


def column_report(rows: list[tuple[Hashable, str, int, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["column", "role", "features", "note"])


def _searchable_cells(column: "pd.Series[Any]") -> Any:
    codes, values = pd.factorize(column.map(shown) if _holds_objects(column) else column)
    # A gap's code is −1, which stands for the empty text on the end.
    texts = pa.array([*(_searchable(shown(value)) for value in values), ""], pa.large_string())
    return texts.take(codes % len(texts))


def _holds_objects(column: "pd.Series[Any]") -> bool:
    return column.dtype == object or isinstance(column.dtype, pd.ArrowDtype)


def _searchable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
