"""The papers' data sets, from a folder of `NAME.csv.gz` files or else downloaded into one."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.labels.sets import TEXTS, DataSet, load
from laal_widgets import cache

OPENML: dict[str, dict[str, str | int]] = {
    "mushroom": {"name": "mushroom", "version": 1},
    "musk1": {"name": "musk", "version": 1},  # the larger Musk 2 stands in
    "magic": {"name": "MagicTelescope", "version": 1},
    "ionosphere": {"name": "ionosphere", "version": 1},
    "segmentation": {"name": "segment", "version": 1},
    "breast_cancer_wisconsin": {"data_id": 15},
    "usps": {"data_id": 41082},
    "churn_telco": {"data_id": 42178},
}
IDENTIFIERS = ["ID", "customerID", "molecule_name", "conformation_name"]
NEWSGROUPS = ["rec.autos", "rec.motorcycles", "rec.sport.baseball", "rec.sport.hockey"]
EVERY_ROW = 10**9
# The size of the AMS paper's vocabulary.
WORDS = 8014


def read(
    name: str,
    folder: Path | None,
    rows: int = EVERY_ROW,
    classes: Sequence[int] | None = None,
) -> DataSet:
    """A fixed random sample of at most `rows`, from the classes at these places in sorted order."""
    if folder is None:
        folder = _downloaded(name)
    elif not (folder / f"{name}.csv.gz").is_file():
        raise ValueError(f"{folder} has no {name}.csv.gz. Add it, or leave out --data to download.")
    whole = _texts(name, folder) if name in TEXTS else load(name, folder, EVERY_ROW)
    wanted = np.flatnonzero(np.isin(whole.truth, whole.truth if classes is None else classes))
    kept = np.random.default_rng(0).permutation(wanted)[:rows]
    return DataSet(name, whole.features[kept], whole.truth[kept])


def _texts(name: str, folder: Path) -> DataSet:
    table = pd.read_csv(folder / f"{name}.csv.gz")
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True, max_features=WORDS)
    truth = np.unique(table["label"], return_inverse=True)[1]
    return DataSet(name, words.fit_transform(table["text"].fillna("")), truth)


def _downloaded(name: str) -> Path:
    path = cache.folder() / "papers" / f"{name}.csv.gz"
    if not path.exists():
        try:
            table = _newsgroups() if name == "news20_rec" else _from_openml(name)
        except OSError as error:
            raise ValueError(f"Couldn't download {name} ({error}). Use --data FOLDER.") from error
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"draft-{path.name}")
        table.to_csv(draft, index=False)
        draft.replace(path)
    return path.parent


def _from_openml(name: str) -> pd.DataFrame:
    bunch = datasets.fetch_openml(**OPENML[name], as_frame=True)
    table: pd.DataFrame = bunch.data.drop(columns=IDENTIFIERS, errors="ignore")
    table = table.assign(label=bunch.target)
    if name == "churn_telco":
        table["TotalCharges"] = pd.to_numeric(table["TotalCharges"], errors="coerce")
    return table.dropna() if name == "breast_cancer_wisconsin" else table


def _newsgroups() -> pd.DataFrame:
    bunch = datasets.fetch_20newsgroups(subset="all", categories=NEWSGROUPS, remove=("headers",))
    return pd.DataFrame({"text": bunch.data, "label": np.take(bunch.target_names, bunch.target)})
