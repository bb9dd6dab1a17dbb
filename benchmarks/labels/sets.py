"""The benchmark's data sets, as feature matrices and class numbers."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets as bundled
from sklearn.feature_extraction.text import TfidfVectorizer

from laal_widgets.arrays import Floats, Ints, Matrix

MOST_ROWS = 2500

DESIGN = (
    "xor1k",
    "ionosphere",
    "breast_cancer_wisconsin",
    "musk1",
    "mushroom",
    "magic",
    "waveform",
    "segmentation",
    "usps",
)
HELD_OUT = ("covertype", "churn_telco", "digits", "wine", "wdbc", "news20_rec", "banking77")

BUNDLED = {
    "digits": bundled.load_digits,
    "wine": bundled.load_wine,
    "wdbc": bundled.load_breast_cancer,
}
PIXELS = {"usps", "digits"}


class DataSet(NamedTuple):
    name: str
    features: Matrix
    truth: Ints


def is_available(name: str, folder: Path) -> bool:
    return name == "xor1k" or name in BUNDLED or (folder / f"{name}.csv.gz").exists()


def load(name: str, folder: Path, most_rows: int = MOST_ROWS) -> DataSet:
    """A built-in set, or `NAME.csv.gz` in `folder`, with its class in the column `label`."""
    if name == "xor1k":
        points = np.random.default_rng(0).random((1000, 2))
        return DataSet(name, points, (points * 4).astype(int).sum(axis=1) % 2)
    if name in BUNDLED:
        table = BUNDLED[name](as_frame=True).frame.rename(columns={"target": "label"})
    else:
        table = pd.read_csv(folder / f"{name}.csv.gz", na_values=[" "])
    if len(table) > most_rows:
        table = table.sample(most_rows, random_state=0)
    truth = np.unique(table.pop("label"), return_inverse=True)[1]
    if list(table.columns) == ["text"]:
        words = TfidfVectorizer(sublinear_tf=True, min_df=2)
        return DataSet(name, words.fit_transform(table["text"].fillna("")), truth)
    return DataSet(name, table.to_numpy(float) if name in PIXELS else _encoded(table), truth)


def _encoded(table: pd.DataFrame) -> Floats:
    """Categories one-hot, 0/1 columns as they are, and other numbers z-scored."""
    values = pd.get_dummies(table).astype(float)
    values = values.fillna(values.median())
    scaled = (values - values.mean()) / values.std(ddof=0).replace(0, 1)
    flags = values.isin([0, 1]).all().to_numpy()
    return np.ascontiguousarray(np.where(flags, values, scaled))
