"""Read a table from a file."""

from os import PathLike
from pathlib import Path

import pandas as pd


def read_table(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a CSV, xlsx, Parquet or JSON Lines file."""
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        return pd.read_excel(path)
    if suffix == ".parquet":
        return pd.read_parquet(Path(path))
    if suffix == ".jsonl":
        return pd.read_json(Path(path), lines=True)
    return pd.read_csv(Path(path), sep="\t" if suffix == ".tsv" else ",")
