"""Any input that is a table, or can be made into one."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.data import limits, tools
from laal_widgets.data.images import SUFFIXES
from laal_widgets.data.names import distinct, listed, loose
from laal_widgets.data.read.cells import from_arrow
from laal_widgets.data.read.exports import earlier_results
from laal_widgets.data.read.folders import folder_holding, read_folder
from laal_widgets.data.read.reading import read_source
from laal_widgets.data.read.source import Layout, Source, source_behind
from laal_widgets.data.values import shown


class Table(NamedTuple):
    source: Source
    folder: Path
    """Where the paths of images start from."""
    kind: Literal["text", "image"] | None = None
    """For a list or a folder, or our export of one, what it holds."""

    @property
    def items(self) -> Hashable:
        """The column that holds them."""
        names = list(self.source.frame.columns)
        return names[self.kind == "text" and loose(names[0]) == "file"]


def open_table(data: Any, named: Sequence[Hashable] = ()) -> Table | None:
    """None for an array. `named` are the columns that the user expects."""
    if isinstance(data, str | PathLike):
        path = Path(data).expanduser().absolute()
        if not path.is_dir():
            return _recognised(read_source(path, Layout(named=named)), path.parent)
        source = read_folder(path)
        return Table(source, path, "image" if "image" in source.frame else "text")
    if is_texts(data):
        index = data.index if isinstance(data, pd.Series) else None
        values = pd.Series(list(data), index=index, dtype=object)
        if all(str(value).lower().endswith(SUFFIXES) for value in values.dropna()):
            paths = values.map(str, "ignore").to_frame("image")
            return Table(Source.of(paths), Path.cwd(), "image")
        return Table(Source.of(values.to_frame("text")), Path.cwd(), "text")
    if isinstance(data, pd.DataFrame) and (behind := source_behind(data)):
        return _recognised(behind, Path.cwd())
    frame = _as_frame(data)
    return None if frame is None else _recognised(Source.of(frame), Path.cwd())


def _recognised(source: Source, folder: Path) -> Table:
    """Our export of a folder or a list is read as that was."""
    source = tools.recognised(source)
    frame, path = source.frame, source.reading.path
    if path and (found := earlier_results(frame)):
        own = [*takewhile(lambda name: name not in found[0].columns, frame.columns)]
        files = [*filter(None, map(shown, frame[own[0]]))] if len(own) in (1, 2) else []
        suffixes, names = {Path(file).suffix.lower() for file in files}, [*map(loose, own)]
        if len(own) == 1 and files and suffixes <= {*SUFFIXES}:
            return Table(source, folder_holding(files, path), "image")
        if names == ["text"] or (names == ["file", "text"] and suffixes == {".txt"}):
            return Table(source, folder, "text")
    return Table(source, folder)


def matched_columns(
    table: Table, names: Sequence[Hashable], needed: Sequence[Hashable]
) -> dict[Hashable, Hashable]:
    """The table's own name for each of another table's `names` that it has, in any spelling."""
    own, reading = list(table.source.frame.columns), table.source.reading
    if len(needed) == 1 and needed[0] not in own:
        if table.kind:
            return {needed[0]: table.items}
        if len(own) == 1 and reading.header == []:
            return {needed[0]: own[0]}
    spare = {loose(name): name for name in own if name not in names}
    found = {name: name if name in own else spare.get(loose(name)) for name in names}
    if missing := [name for name in needed if found[name] is None]:
        raise ValueError(
            f"{reading.path.name if reading.path else 'The new data'} lacks the "
            f"column{'s' * (len(missing) > 1)} {listed(missing)}, which the job learns from. Its "
            f"columns are {listed(own)}. Rename one, or add what is missing: cells may be empty."
        )
    return {name: theirs for name, theirs in found.items() if theirs is not None}


def _is_polars(data: Any, *kinds: str) -> bool:
    return type(data).__module__.startswith("polars") and type(data).__name__ in kinds


def is_texts(data: Any) -> bool:
    is_sequence = isinstance(data, list | tuple | pd.Series | pd.Index | np.ndarray)
    if not (is_sequence or _is_polars(data, "Series")) or getattr(data, "ndim", 1) != 1:
        return False
    if getattr(getattr(data, "dtype", None), "kind", "O") not in "OUT":
        return False
    limits.require_rows(len(data))
    return any(isinstance(value, str | PathLike) for value in data)


def _as_frame(data: Any) -> pd.DataFrame | None:
    """A private pandas copy of `data` with distinct column names, if `data` is a table."""
    if _is_polars(data, "LazyFrame"):
        data = data.collect()
    if _is_polars(data, "DataFrame"):
        limits.require_table(*data.shape)
        return from_arrow(data.to_arrow())
    if isinstance(data, pd.Series):
        data = data.to_frame()
    is_records = isinstance(data, list) and data and all(isinstance(r, Mapping) for r in data)
    if (
        is_records
        or isinstance(data, Mapping)
        or getattr(getattr(data, "dtype", None), "names", None)
    ):
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame):
        return None
    limits.require_table(*data.shape)
    frame = data.copy()
    if frame.columns.nlevels > 1:
        frame.columns = pd.Index([" ".join(map(str, name)).strip() for name in frame.columns])
    if not frame.columns.is_unique:
        frame.columns = pd.Index(distinct(frame.columns))
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.SparseDtype):
            frame[name] = frame[name].to_numpy()
    return frame
