"""Turn whatever the user passes as data into a Dataset."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Matrix, Metric
from laal_widgets.checks import require_choice
from laal_widgets.data import limits
from laal_widgets.data.cells import from_arrow
from laal_widgets.data.dataset import Dataset, column_report
from laal_widgets.data.embedding import Embedder
from laal_widgets.data.folders import read_folder
from laal_widgets.data.images import SUFFIXES, PixelImages
from laal_widgets.data.matrices import flattened, own_numbers, vectors
from laal_widgets.data.names import distinct, resolve
from laal_widgets.data.reading import read_source
from laal_widgets.data.source import Source, source_behind
from laal_widgets.data.tables import Request, table_dataset


def load(
    data: Any,
    *,
    reserved: Iterable[Hashable] = (),
    id: Any = None,
    text: Any = None,
    images: Any = None,
    columns: Mapping[Any, Any] | None = None,
    features: Any = None,
    embed: Any = None,
    metric: Metric | None = None,
) -> Dataset:
    """See docs/data.md for the keywords. `reserved` names the columns of labels or truth."""
    if isinstance(data, Dataset):
        return data
    require_choice("metric", metric, (None, "euclidean", "cosine"))
    if columns is not None and not isinstance(columns, Mapping):
        raise TypeError('columns= takes a role for each name, such as {"zip": "category"}.')
    if id is not None and not _is_name(id):
        raise TypeError("id= takes the name of the one column that identifies the rows.")
    embed = None if embed is False else embed
    if embed is not None and features is not None:
        raise ValueError("embed= and features= both say what the features are. Give only one.")
    reserved, texts = list(reserved), _names(text)
    path = Path(data).expanduser().absolute() if isinstance(data, str | PathLike) else None
    folder = Path.cwd() if path is None else path if path.is_dir() else path.parent
    if folder == path:
        source = read_folder(folder)
        if "image" in source.frame:
            images = "image" if images is None else images
        else:
            texts = texts or ["text"]
    elif path:
        source = read_source(path)
    elif _is_texts(data):
        index = data.index if isinstance(data, pd.Series) else None
        values = pd.Series(list(data), index=index, dtype=object)
        if all(str(value).lower().endswith(SUFFIXES) for value in values.dropna()):
            source, images = Source.of(values.map(str, "ignore").to_frame("image")), "image"
        else:
            source, texts = Source.of(values.to_frame("text")), ["text"]
    elif isinstance(data, pd.DataFrame) and (behind := source_behind(data)):
        source = behind
    elif (table := _as_frame(data)) is not None:
        source = Source.of(table)
    else:
        _refuse_table_keywords(reserved, id=id, text=text, columns=columns)
        dataset = _array_dataset(own_numbers(data, "The data"), images, features, metric)
        return dataset if embed is None else _embedded(dataset, embed, metric)
    frame = source.frame
    if len(frame) == 0:
        raise ValueError("The data has no rows, so there is nothing to label. Pass at least one.")
    limits.require_table(*frame.shape)
    roles = [*((name, "text") for name in texts), *(columns or {}).items()]
    vector_columns = []
    if _is_name(features):
        vector_columns = [resolve(features, frame.columns)]
        features = vectors(vector_columns[0], frame[vector_columns[0]])
    request = Request(
        reserved=reserved,
        id=id,
        roles=[*roles, (images, "image")] if _is_name(images) else roles,
        only_named=bool(texts) or images is not None,
        pixels=None if _is_name(images) else _pixels(images, len(frame)),
        features=_beside(features, "features=", len(frame), flat=True),
        vector_columns=vector_columns,
        embed=embed,
        metric=metric,
    )
    dataset = table_dataset(source, folder, request)
    return replace(dataset, has_own_index=isinstance(data, pd.DataFrame | pd.Series))


def _is_name(value: Any) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def _names(text: Any) -> list[Hashable]:
    if text is None or _is_name(text):
        return [] if text is None else [text]
    if not isinstance(text, list | tuple | pd.Index) or not all(map(_is_name, text)):
        raise TypeError("text= takes a column's name, or a list of names. Pass texts as the data.")
    return list(text)


def _is_polars(data: Any, *kinds: str) -> bool:
    return type(data).__module__.startswith("polars") and type(data).__name__ in kinds


def _is_texts(data: Any) -> bool:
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


def _refuse_table_keywords(reserved: list[Hashable], **keywords: Any) -> None:
    if reserved:
        raise ValueError(
            f"An array has no column {reserved[0]!r}. Pass the labels themselves, one for each "
            "row, or a table as the data."
        )
    for keyword, value in keywords.items():
        if value is not None:
            raise ValueError(f"{keyword}= is for tables and texts, not an array. Leave it out.")


def _beside(values: Any, name: str, n: int, flat: bool = False) -> Matrix | None:
    if values is None:
        return None
    numbers = own_numbers(values, name)
    if numbers.shape[0] != n:
        raise ValueError(
            f"{name} has {numbers.shape[0]:,} rows, but the data has {n:,}. Give one for each row, "
            "in the same order."
        )
    return flattened(numbers) if flat else numbers


def _pixels(images: Any, n: int) -> Matrix | None:
    if images is not None and (_is_name(images) or _is_texts(images) or np.ndim(images) < 3):
        raise ValueError(
            "images= takes the name of a table's column of paths, or an array of shape "
            "(rows, height, width) or (rows, height, width, 3 or 4)."
        )
    return _beside(images, "images=", n)


def _array_dataset(numbers: Matrix, images: Any, given: Any, metric: Metric | None) -> Dataset:
    n = numbers.shape[0]
    pixels = numbers if images is None and numbers.ndim > 2 else _pixels(images, n)
    features: Matrix = flattened(numbers) if given is None else _beside(given, "features=", n, True)
    role = "image" if numbers.ndim > 2 and given is None else "number"
    return Dataset(
        features=features,
        metric=metric or "euclidean",
        index=pd.RangeIndex(n),
        report=column_report([("all", role, features.shape[1], "used as given, not scaled")]),
        plane=features if features.shape[1] == 2 and isinstance(features, np.ndarray) else None,
        images=None if pixels is None else PixelImages(pixels),
    )


def _embedded(dataset: Dataset, embed: Any, metric: Metric | None) -> Dataset:
    if dataset.images is None:
        raise ValueError("embed= is for texts and images, not an array of numbers. Leave it out.")
    embedder = Embedder(embed, has_texts=False, has_images=True)
    features = embedder.images(dataset.images)[0]
    return replace(
        dataset,
        features=features,
        metric=metric or "cosine",
        report=column_report([("all", "image", features.shape[1], embedder.for_images)]),
        plane=None,
        raw_numbers=dataset.features,
    )
