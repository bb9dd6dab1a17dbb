"""One cell's value, as a person would write it."""

import datetime
import json
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd


class Padded(int):
    """A workbook's whole number that is shown with leading zeros, as postcodes are."""

    digits: int

    def __new__(cls, value: int, digits: int = 0) -> "Padded":
        number = super().__new__(cls, value)
        number.digits = digits
        return number

    def __str__(self) -> str:
        return str(int(self)).zfill(self.digits)


@dataclass(frozen=True)
class Style:
    """How a file was written, apart from its cells, so that an export can be written alike."""

    sep: str = ","
    decimal: str = "."
    headers: Mapping[Hashable, str] = field(default_factory=dict)
    """Those that were empty or repeated, under the names that tell them apart."""
    formats: Mapping[Hashable, Sequence[str | None]] = field(default_factory=dict)
    """A workbook's number formats, such as 0%, for each row of the columns that have any."""


def text_frame(columns: dict[Any, Any]) -> pd.DataFrame:
    """Arrow's arrays of strings as a frame, without a copy."""
    arrays = {name: pd.arrays.ArrowStringArray(cells) for name, cells in columns.items()}
    return pd.DataFrame(arrays, copy=False)


def is_gap(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def is_midnight(value: datetime.datetime) -> bool:
    has_time = value.time() != datetime.time() or getattr(value, "nanosecond", 0) > 0
    return value.tzinfo is None and not has_time


def shown(value: Any) -> str:
    """A cell on the card. A gap is empty."""
    if is_gap(value):
        return ""
    if isinstance(value, float) and abs(value) < 1e15:
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and is_midnight(value):
        return value.date().isoformat()
    # Half an emoji, as cut-off JSON leaves behind, can't be sent to the browser.
    text = str(value.tolist() if isinstance(value, np.ndarray) else value)
    return text.encode(errors="replace").decode()


def written(value: Any) -> str:
    """A cell in a text file. Lists and objects are JSON: whole, where `str` would abridge them."""
    if isinstance(value, list | dict | np.ndarray):
        try:
            return json.dumps(value, ensure_ascii=False, default=_plain)
        except TypeError:  # keys that JSON can't have
            pass
    return str(value)


def parsed(cell: Any) -> Any:
    """The list or object that a cell holds in any format, or else the cell."""
    if isinstance(cell, np.ndarray):
        return json.loads(written(cell))  # Parquet nests arrays in objects
    if isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}"):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _plain(value: Any) -> Any:
    is_numpy = isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM"
    return value.tolist() if is_numpy else str(value)
