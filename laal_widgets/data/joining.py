"""`add=`: later tables, joined below the data."""

import os
import warnings
from collections.abc import Hashable
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from laal_widgets.arrays import Matrix
from laal_widgets.data import limits
from laal_widgets.data.features.matrices import own_numbers
from laal_widgets.data.features.roles import as_texts
from laal_widgets.data.images import SUFFIXES
from laal_widgets.data.names import loose, resolve
from laal_widgets.data.read.exports import NO_GUESS, earlier_results, sources_of
from laal_widgets.data.read.opening import Table, matched_columns, open_table
from laal_widgets.data.read.source import Source

NAME = "add="


def parts_of(add: Any) -> list[Any]:
    """A list of files, frames or matrices is several inputs. Any other list is one."""

    def is_input(one: Any) -> bool:
        if not isinstance(one, str | PathLike):
            return getattr(one, "ndim", 0) >= 2
        is_image = str(one).lower().endswith(SUFFIXES)
        return not is_image and os.path.exists(os.path.expanduser(one))  # noqa: PTH110, PTH111 - Path raises for a long text

    if isinstance(add, list | tuple) and (not add or any(map(is_input, add))):
        return list(add)
    return [] if add is None else [add]


def stacked(numbers: Matrix, parts: list[Any]) -> tuple[Matrix, tuple[int, ...]]:
    """An array with others below it, and the first row of each of those."""
    if not parts:
        return numbers, ()
    arrays = [numbers, *(own_numbers(part, NAME) for part in parts)]
    rows, is_sparse = sum(array.shape[0] for array in arrays), any(map(sparse.issparse, arrays))
    limits.require_cells(rows, 1 if is_sparse else numbers[0].size)
    for array in arrays:
        if array.shape[1:] != numbers.shape[1:]:
            raise ValueError(
                f"add= has rows of shape {array.shape[1:]}, but the data's are {numbers.shape[1:]}."
            )
    starts = tuple(np.cumsum([array.shape[0] for array in arrays[:-1]]).tolist())
    if is_sparse:
        return sparse.vstack([*map(sparse.csr_array, arrays)], format="csr"), starts
    return np.concatenate(arrays), starts


def opened(parts: list[Any], named: list[Hashable]) -> list[Table]:
    tables = [open_table(part, named) for part in parts]
    if any(table is None for table in tables):
        raise TypeError("The data is a table, so add= takes a table or a file too, not an array.")
    return [table for table in tables if table]


def joined(first: Table, others: list[Table], needed: list[Hashable], images: Any) -> Source:
    """The columns keep the first table's names. One that only a later table has is never used."""
    old = first.source
    is_text = all(table.source.is_text for table in (first, *others))
    # Each table keeps its own types and decimal commas, or adding one would seem to edit another.
    frames, cells = [old.frame], [old.cells if is_text else old.faithful_frame(".")]
    for table in others:
        source = table.source
        names = {own: name for name, own in matched_columns(table, [*old.frame], needed).items()}
        guesses = _spare_results(old.frame, source)
        typed = source.frame.copy(deep=False)
        for own, name in names.items():
            typed[own] = source.column_like(own, old.frame[name])
        as_given = source.cells if is_text else source.faithful_frame(".")
        for frames_or_cells, part in (frames, typed), (cells, as_given):
            renamed = part.drop(columns=guesses, errors="ignore").rename(columns=names)
            if images is not None and table.folder != first.folder:
                name = resolve(images, renamed.columns)
                paths = (str(table.folder / p) if p else "" for p in as_texts(renamed[name]))
                renamed[name] = [*paths]
            frames_or_cells.append(renamed)
    frame, originals = _below_one_another(frames), _below_one_another(cells)
    return replace(
        old,
        frame=frame,
        cells=originals.fillna("") if is_text else originals,
        is_text=is_text,
        reading=replace(old.reading, added=[table.source.reading for table in others]),
        bookkeeping=(*old.bookkeeping, *(name for name in frame if name not in old.frame)),
    )


def _spare_results(old: pd.DataFrame, source: Source) -> list[Hashable]:
    """An added export's own columns, but for those that may bring edits and can join the data."""
    found = earlier_results(source.frame)
    spare = [name for results in found for name in results.columns]
    if not found:
        return spare
    results, of_the_data = found[-1], earlier_results(old)[-1:]
    is_typed = np.isin(sources_of(source.frame, results), [*NO_GUESS])
    kept = [results.label, results.source, *filter(None, [results.optional.get("score")])]
    own = {*map(loose, old)} - {loose(name) for one in of_the_data for name in one.columns}
    is_alike = all(loose(one.label) == loose(results.label) for one in of_the_data)
    if is_alike and own.isdisjoint(map(loose, kept[:2])):
        return [name for name in spare if name not in kept or loose(name) in own]
    if not (is_typed & source.frame[results.label].notna()).any():
        return spare
    title = source.reading.path.name if source.reading.path else "the added table"
    warnings.warn(
        f"The answers in {title} were not taken, since the data's own columns stand in "
        f"the way of its {results.label!r}. Give them again in the widget, or with tell_many().",
        stacklevel=2,
    )
    return spare


def _below_one_another(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Whole numbers stay whole beside gaps, since floats would round long ids."""
    is_numbered = all(frame.index.equals(pd.RangeIndex(len(frame))) for frame in frames)
    names = dict.fromkeys(name for frame in frames for name in frame)
    patchy = [name for name in names if not all(name in frame for frame in frames)]
    whole = [{n: "Int64" for n in patchy if n in f and f[n].dtype.kind == "i"} for f in frames]
    return pd.concat(map(pd.DataFrame.astype, frames, whole), ignore_index=is_numbered)
