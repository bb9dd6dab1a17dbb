"""A table as the user gave it: its cells, their types, and an account of how it was read."""

import warnings
import weakref
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from laal_widgets.data.names import counted
from laal_widgets.data.read.numerals import all_match
from laal_widgets.data.values import Padded, Style, is_gap, shown


class Layout(NamedTuple):
    """The keywords of `read_table`, and what else is known of a file before it is read."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip: int | None = None
    gaps: Collection[str] | None = None
    quotes: bool | str = True
    sheet: str | int | None = None
    named: Collection[Hashable] = ()
    """Columns that the user has named, as in `text=`. A first row that holds one is a header."""
    is_list: bool = False
    """Whether it is a list of texts, rather than a table of one column."""


@dataclass
class Reading:
    """What was read. `str()` says it in a sentence."""

    path: Path | None = None
    rows: int = 0
    columns: int = 0
    header: list[int] | None = None
    """The lines that held the columns' names. None where the format has no such lines."""
    sheet: str | None = None
    left_out: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    added: list["Reading"] = field(default_factory=list)
    """Of the tables that `add=` joined to it. `rows` counts theirs too."""

    def leave_out(self, what: str, keyword: str | None = None, is_sure: bool = False) -> None:
        self.left_out.append(what)
        if is_sure:
            return
        remedy = f" To read it, use lw.read_table(path, {keyword})." if keyword else ""
        warnings.warn(f"Left out: {what}.{remedy}", stacklevel=2)

    def doubt(self, what: str, keyword: str) -> None:
        if what not in self.doubts:
            self.doubts.append(what)
            remedy = f"If that is wrong, use lw.read_table(path, {keyword})."
            warnings.warn(f"{what}. {remedy}", stacklevel=2)

    def __str__(self) -> str:
        text = f"{counted(self.rows, 'row')} and {counted(self.columns, 'column')}"
        text += f" from {self.path.name}" if self.path else ""
        text += f", sheet {self.sheet!r}" if self.sheet else ""
        if self.header:
            lines = " and ".join(map(str, self.header))
            text += f", with the header on line{'s' * (len(self.header) > 1)} {lines}"
        elif self.header is not None:
            text += ", with no header"
        for more in self.added:
            text += f", with {more.rows:,} added" + (f" from {more.path.name}" if more.path else "")
        left_out = [f"Left out: {'; '.join(self.left_out)}"] if self.left_out else []
        return ". ".join([text, *left_out, *self.doubts]) + "."


@dataclass(frozen=True, eq=False)
class Source:
    frame: pd.DataFrame
    """Typed values, from which the features are made."""
    cells: pd.DataFrame
    """The same table as it came, for the card, Find and exports."""
    reading: Reading
    is_text: bool = False
    """Whether the cells are a text file's, and so have no types of their own."""
    bookkeeping: tuple[Hashable, ...] = ()
    """Columns that the program which wrote the file keeps for itself."""
    style: Style = field(default_factory=Style)

    def __post_init__(self) -> None:
        self.reading.rows, self.reading.columns = self.cells.shape

    def faithful_frame(self, marks: str = ".,") -> pd.DataFrame:
        """The typed columns, but the cells wherever a type would alter one of them.

        `marks` are the decimal marks that a number may lose.
        """
        frame = self.frame[self.cells.columns].copy()
        for name, typed in [*frame.items()] if self.cells is not self.frame else ():
            cells = self.cells[name]
            if self.is_text and not _says_the_same(typed, cells, marks):
                frame[name] = pd.Series([cell or None for cell in cells])
            elif not self.is_text and cells.dtype == object and typed.dtype != object:
                frame[name] = typed if all(map(_is_same_value, typed, cells)) else cells
            elif not self.is_text:
                frame[name] = cells
        return frame

    def column_like(self, name: Hashable, other: "pd.Series[Any]") -> "pd.Series[Any]":
        """A typed column, but as text if `other` is: codes may all happen to look like 1.10."""
        typed = self.frame[name]
        is_retyped = self.cells is not self.frame and typed.dtype.kind in "iuf"
        if not is_retyped or pd.api.types.is_numeric_dtype(other):
            return typed
        return self.cells[name].map(shown).str.strip().where(typed.notna())

    def lend_frame(self) -> pd.DataFrame:
        """A copy of the typed frame for the user. `source_behind` knows it if it comes back."""
        frame = self.frame.copy()
        _lent[id(frame)] = self
        weakref.finalize(frame, _lent.pop, id(frame))
        return frame

    @classmethod
    def of(cls, frame: pd.DataFrame, reading: Reading | None = None) -> "Source":
        return cls(frame, frame, reading or Reading())


_lent: dict[int, Source] = {}


def source_behind(frame: pd.DataFrame) -> Source | None:
    """The file's own cells, if `frame` came from `read_table` and is unchanged."""
    source = _lent.get(id(frame))
    is_same = source and source.frame.equals(frame) and source.frame.index.name == frame.index.name
    return source if is_same else None


def _says_the_same(typed: "pd.Series[Any]", cells: "pd.Series[Any]", marks: str) -> bool:
    """Whether a text file's column loses nothing by its type, unlike 1.10, 038.9 or N/A."""
    texts, is_empty = pa.array(cells), (cells == "").to_numpy(dtype=bool)
    if not np.array_equal(typed.isna(), is_empty):
        return False
    texts, typed = pc.filter(texts, ~is_empty), typed[~is_empty]
    if typed.dtype.kind != "f":
        return bool(typed.astype(str).tolist() == texts.to_pylist())
    fraction = f"[{marks}]" + r"(0|0*\d{0,16}[1-9])"
    if not all_match(texts, r"^-?(0|[1-9]\d{0,14})(" + fraction + r")?(e[+-]\d\d)?$"):
        return False
    return np.array_equal(pc.cast(pc.replace_substring(texts, ",", "."), pa.float64()), typed)


def _is_same_value(typed: Any, cell: Any) -> bool:
    if cell is None or is_gap(typed):
        return cell is None and is_gap(typed)
    return type(cell) is not Padded and bool(typed == cell)


def quoted(cells: list[str]) -> str:
    text = ", ".join(cells)
    return repr(text if len(text) <= 80 else text[:79] + "…")
