"""Recognising rows after a file was re-sorted, edited, or gained or lost rows.

The hashes here are part of the store's format (docs/store.md): changing them needs a migration.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from laal_widgets.arrays import Ints, Matrix
from laal_widgets.data.dataset import Dataset

Hashes = NDArray[np.uint64]

WHOLE, CONTENT, ID = range(3)
# Ids that were renumbered by a sort disagree with the content, and are then not followed.
TRUSTED_ID_SHARE = 0.9
# Up to 15 digits, so that a float holds it exactly; longer ids stay text.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


class Recipe(TypedDict):
    """The columns that each hash is made from. No content columns means the features."""

    whole: list[str]
    content: list[str]
    id: str | None


class Match(NamedTuple):
    positions: Ints
    """Today's position of each stored row, or −1."""
    edited: list[int]
    """Today's positions of the rows that were recognised by their id alone."""


def recipe_for(dataset: Dataset, reserved: Iterable[Any]) -> Recipe:
    names = [] if dataset.frame is None else list(dataset.frame.columns)
    ignored = set(reserved)
    return Recipe(
        whole=[str(name) for name in names if name not in ignored],
        content=[str(name) for name in dataset.content_columns],
        id=None if dataset.id_column is None else str(dataset.id_column),
    )


def missing_columns(dataset: Dataset, recipe: Recipe) -> list[str]:
    columns = _columns(dataset)
    return [name for name in recipe["content"] if name not in columns]


def row_hashes(dataset: Dataset, recipe: Recipe) -> Hashes:
    """(n, 3): a hash of each whole row, of its content, and of its id (0 if it has none)."""
    columns = _columns(dataset)

    def of_columns(names: list[str]) -> Hashes:
        total = np.zeros(dataset.n, dtype=np.uint64)
        for position, name in enumerate(names):
            if name in columns:
                total += _placed(_cells(columns[name]), np.array([position]))
        return total

    hashes = np.zeros((dataset.n, 3), dtype=np.uint64)
    if recipe["content"]:
        hashes[:, CONTENT] = of_columns(recipe["content"])
    else:
        hashes[:, CONTENT] = _of_matrix(dataset.features)
    if recipe["id"] is not None:
        hashes[:, ID] = of_columns([recipe["id"]])
    elif not isinstance(dataset.index, pd.RangeIndex):
        hashes[:, ID] = _cells(pd.Series(dataset.index.to_flat_index()))
    hashes[:, WHOLE] = _mix(hashes[:, CONTENT]) + of_columns(recipe["whole"])
    return hashes


def match_rows(stored: Hashes, today: Hashes) -> Match:
    """Pair rows by the strictest test first. Rows that no test tells apart pair off in order."""
    if np.array_equal(stored, today):
        return Match(np.arange(len(stored)), [])
    positions = np.full(len(stored), -1)
    for parts in ([WHOLE, ID], [WHOLE], [CONTENT, ID], [CONTENT]):
        _pair_off(stored[:, parts], today[:, parts], positions)
    found = positions >= 0
    same_id = stored[found, ID] == today[positions[found], ID]
    if stored[:, ID].any() and found.any() and same_id.mean() >= TRUSTED_ID_SHARE:
        _pair_off(stored[:, [ID]], today[:, [ID]], positions)
    return Match(positions, positions[~found & (positions >= 0)].tolist())


def _pair_off(stored: Hashes, today: Hashes, positions: Ints) -> None:
    def numbered(hashes: Hashes, rows: Ints) -> pd.DataFrame:
        table = pd.DataFrame({"hash": _mix(hashes[rows, 0]) ^ hashes[rows, -1], "row": rows})
        return table.assign(copy=table.groupby("hash").cumcount())

    free = np.ones(len(today), dtype=bool)
    free[positions[positions >= 0]] = False
    pairs = numbered(stored, np.flatnonzero(positions < 0)).merge(
        numbered(today, np.flatnonzero(free)), on=["hash", "copy"]
    )
    positions[pairs["row_x"].to_numpy()] = pairs["row_y"].to_numpy()


def _columns(dataset: Dataset) -> "dict[str, pd.Series[Any]]":
    return {} if dataset.frame is None else {str(name): c for name, c in dataset.frame.items()}


def _of_matrix(matrix: Matrix) -> Hashes:
    total = np.zeros(matrix.shape[0], dtype=np.uint64)
    if sparse.issparse(matrix):
        entries = matrix.tocoo()
        np.add.at(total, entries.row, _placed(_numbers(entries.data), entries.col))
        return total
    for position, column in enumerate(matrix.T):
        total += _placed(_numbers(column), np.array([position])) * (column != 0)
    return total


def _cells(column: "pd.Series[Any]") -> Hashes:
    """The same value hashes alike as an integer, a float or a text, since files blur the three."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if column.dtype.kind == "f" or not (np.abs(values) >= 1e15).any():
            return _numbers(values)
    codes, distinct = pd.factorize(column.astype(object).map(str).where(column.notna(), ""))
    texts = [" ".join(text.split()) for text in distinct]
    hashes = np.array([_text(text) for text in texts], dtype=np.uint64)
    numeric = [i for i, text in enumerate(texts) if not text or _NUMBER.fullmatch(text)]
    hashes[numeric] = _numbers(np.array([float(texts[i] or "nan") for i in numeric]))
    return hashes[codes]


def _text(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _numbers(values: NDArray[Any]) -> Hashes:
    """Fractions count to single precision, because spreadsheets round their last digits."""
    exact = values.astype(np.float64)
    with np.errstate(over="ignore"):
        rounded = np.where(exact == np.trunc(exact), exact, exact.astype(np.float32)) + 0.0
    return np.where(np.isnan(rounded), np.uint64(1), rounded.view(np.uint64))


def _placed(cells: Hashes, positions: Ints) -> Hashes:
    return _mix(cells ^ _mix(positions.astype(np.uint64)))


def _mix(bits: Hashes) -> Hashes:
    """SplitMix64's scrambler."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
