"""Write a table to a file."""

import io
from os import PathLike
from pathlib import Path

import pandas as pd


def table_bytes(frame: pd.DataFrame, suffix: str, *, verbatim: bool = False) -> bytes:
    buffer = io.BytesIO()
    index = not frame.index.equals(pd.RangeIndex(len(frame)))
    if suffix == ".xlsx":
        frame.to_excel(buffer, index=index)
    elif suffix == ".parquet":
        frame.to_parquet(buffer)
    else:
        frame.to_csv(buffer, index=index, sep="\t" if suffix == ".tsv" else ",")
    return buffer.getvalue()


def write_table(frame: pd.DataFrame, path: str | PathLike[str], *, verbatim: bool = False) -> None:
    Path(path).write_bytes(table_bytes(frame, Path(path).suffix.lower(), verbatim=verbatim))
