"""Turn whatever the user passes as data into a Dataset."""

from collections.abc import Hashable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from laal_widgets.arrays import Metric
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.images import PixelImages
from laal_widgets.data.names import resolve
from laal_widgets.data.reading import read_table


def load(
    data: Any,
    *,
    reserved: Iterable[Hashable] = (),
    text: Any = None,
    images: Any = None,
    columns: Any = None,
    features: Any = None,
    embed: Any = None,
    metric: Metric | None = None,
) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if not (images is None and columns is None and features is None and embed is None):
        raise ValueError("images=, columns=, features= and embed= are not supported yet.")
    report = pd.DataFrame(columns=["column", "role", "features", "note"])
    path = Path(data) if isinstance(data, str | PathLike) else None
    if path is not None:
        data = read_table(path)
    elif isinstance(data, list | pd.Series) and all(isinstance(item, str) for item in data):
        data, text = pd.DataFrame({"text": data}), "text"
    if not isinstance(data, pd.DataFrame):
        if sparse.issparse(data):
            matrix = sparse.csr_array(data, dtype=float, copy=True)
            return Dataset(matrix, metric or "euclidean", pd.RangeIndex(matrix.shape[0]), report)
        array = np.array(data, dtype=float, order="C")
        flat = array.reshape(len(array), -1)
        return Dataset(
            flat,
            metric or "euclidean",
            pd.RangeIndex(len(flat)),
            report,
            plane=flat if flat.shape[1] == 2 else None,
            images=PixelImages(array) if array.ndim > 2 else None,
        )
    hidden = [resolve(name, data.columns) for name in reserved]
    texts = [] if text is None else [resolve(text, data.columns)]
    others = [name for name in data.columns if name not in hidden + texts]
    if texts:
        from sklearn.feature_extraction.text import TfidfVectorizer

        matrix = sparse.csr_array(TfidfVectorizer().fit_transform(data[texts[0]].fillna("")))
        matrix.sum_duplicates()
    else:
        table = data[others]
        numbers = table.select_dtypes("number")
        table = table.assign(**((numbers - numbers.mean()) / numbers.std(ddof=0)))
        matrix = np.ascontiguousarray(pd.get_dummies(table).fillna(0), dtype=float)
    return Dataset(
        matrix,
        metric or ("cosine" if texts else "euclidean"),
        data.index,
        report,
        frame=data.copy(),
        path=path,
        content_columns=texts or others,
        text_columns=texts,
        field_columns=others,
    )
