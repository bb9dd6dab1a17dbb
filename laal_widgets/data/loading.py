"""Turn whatever the user passes as data into a Dataset."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import accumulate
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import METRICS, Matrix, Metric
from laal_widgets.checks import require_choice
from laal_widgets.data import joining, limits
from laal_widgets.data.dataset import Dataset, column_report
from laal_widgets.data.features.embedding import Embedder
from laal_widgets.data.features.fitted import Fitted
from laal_widgets.data.features.items import pixel_block
from laal_widgets.data.features.matrices import flattened, own_numbers, vectors
from laal_widgets.data.features.tables import Request, table_dataset, used_columns
from laal_widgets.data.images import PixelImages
from laal_widgets.data.names import resolve
from laal_widgets.data.read.opening import is_texts, open_table


def load(
    data: Any,
    *,
    reserved: Iterable[Hashable] = (),
    add: Any = None,
    id: Any = None,
    text: Any = None,
    images: Any = None,
    columns: Mapping[Any, Any] | None = None,
    features: Any = None,
    embed: Any = None,
    metric: Metric | None = None,
) -> Dataset:
    """`reserved` names the columns of labels or truth. docs/reference/data.md has the rest."""
    if isinstance(data, Dataset):
        return data
    require_choice("metric", metric, (None, *METRICS))
    if columns is not None and not isinstance(columns, Mapping):
        raise TypeError('columns= takes a role for each name, such as {"zip": "category"}.')
    if id is not None and not _is_name(id):
        raise TypeError("id= takes the name of the one column that identifies the rows.")
    embed = None if embed is False else embed
    if embed is not None and features is not None:
        raise ValueError("embed= and features= both say what the features are. Give only one.")
    reserved, texts, parts = list(reserved), _names(text), joining.parts_of(add)
    named = [name for name in (*reserved, *texts, id, images, *(columns or ())) if _is_name(name)]
    if (table := open_table(data, named)) is None:
        _refuse_table_keywords(reserved, id=id, text=text, columns=columns)
        numbers, starts = joining.stacked(own_numbers(data, "The data"), parts)
        dataset = replace(_array_dataset(numbers, images, features, metric), parts=starts)
        return dataset if embed is None else _embedded(dataset, embed, metric)
    source, folder, kind = table
    if kind == "image" and (images is None or source.reading.path is None):
        images = table.items
    elif kind == "text" and (not texts or source.reading.path is None):
        texts = [table.items]
    roles = [*((name, "text") for name in texts), *(columns or {}).items()]
    roles += [(images, "image")] if _is_name(images) else []
    only_named, others = bool(texts) or images is not None, joining.opened(parts, named)
    *starts_of_parts, rows = accumulate(len(one.source.frame) for one in (table, *others))
    limits.require_rows(rows)
    if others:
        needed = [resolve(features, source.frame.columns)] if _is_name(features) else []
        if features is None:
            needed = used_columns(source, Request(reserved, id, roles, only_named))
        pictures = next((name for name, role in roles if role == "image"), None)
        source = joining.joined(table, others, needed, pictures)
    frame = source.frame
    if len(frame) == 0:
        raise ValueError("The data has no rows, so there is nothing to label. Pass at least one.")
    limits.require_table(*frame.shape)
    vector_columns = []
    if _is_name(features):
        vector_columns = [resolve(features, frame.columns)]
        features = vectors(vector_columns[0], frame[vector_columns[0]])
    request = Request(
        reserved=reserved,
        id=id,
        roles=roles,
        only_named=only_named,
        pixels=None if _is_name(images) else _pixels(images, len(frame)),
        features=_beside(features, "features=", len(frame), flat=True),
        vector_columns=vector_columns,
        embed=embed,
        metric=metric,
    )
    dataset = table_dataset(source, folder, request)
    has_own_index = isinstance(data, pd.DataFrame | pd.Series)
    return replace(dataset, parts=tuple(starts_of_parts), has_own_index=has_own_index)


def _is_name(value: Any) -> bool:
    return isinstance(value, str | Integral) and not isinstance(value, bool)


def _names(text: Any) -> list[Hashable]:
    if text is None or _is_name(text):
        return [] if text is None else [text]
    if not isinstance(text, list | tuple | pd.Index) or not all(map(_is_name, text)):
        raise TypeError("text= takes a column's name, or a list of names. Pass texts as the data.")
    return list(text)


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
    if images is not None and (_is_name(images) or is_texts(images) or np.ndim(images) < 3):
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
    block = pixel_block(dataset.images, dataset.features, embedder)
    features = block.features
    return replace(
        dataset,
        features=features,
        metric=metric or "cosine",
        report=column_report([("all", "image", features.shape[1], block.note)]),
        plane=None,
        fitted=Fitted(pixels=block.again),
        raw_numbers=dataset.features,
    )
