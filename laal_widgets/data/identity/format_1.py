"""Find the rows of a snapshot in store format 1 among today's.

It has three hashes a row, of the table as release 0.1.0 read it. They must never change.
"""

import re
from collections.abc import Hashable, Iterator
from itertools import chain, islice, product
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from laal_widgets.arrays import Bools, Floats, Ints, Matrix
from laal_widgets.data.identity.hashes import Hasher, Hashes, mix, placed, text_hash
from laal_widgets.data.identity.pairing import NOWHERE, Groups, Match, extended
from laal_widgets.data.names import loose
from laal_widgets.data.read.cells import WORD_GAPS
from laal_widgets.data.read.exports import disarmed

WHOLE, CONTENT, ID = range(3)
# Ids that were renumbered by a sort disagree with the content, and are then not followed.
TRUSTED_ID_SHARE = 0.9
MOST_SPELLINGS = 64
GLANCE = 2_000
# Up to 15 digits, so that a float holds it exactly; longer ids stay text.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


class Recipe(TypedDict):
    """The columns that each hash is made from. No content columns means the features."""

    whole: list[str]
    content: list[str]
    id: str | None


class Versions:
    """A stored table and today's, hashed as format 1 did."""

    def __init__(self, recipe: Recipe, stored: Hashes, today: Hasher) -> None:
        self._recipe, self._old, self._today = recipe, stored, today
        self._dataset = today.dataset
        self._cells: dict[str, pd.Series[Any]] = {}
        best = [-1]
        for cells in self._readings():
            hashes = self._hashed(cells, min(GLANCE, self._dataset.n))
            score = [int(np.isin(hashes[:, part], stored[:, part]).sum()) for part in range(3)]
            if score > best:
                self._cells, best = cells, score
            if best[WHOLE] >= min(len(stored), len(hashes)):
                break
        self._new = self._hashed(self._cells, self._dataset.n)

    def match(self, wanted: Bools) -> Match:
        old, new, n = self._old, self._new, self._dataset.n
        if np.array_equal(old, new):
            return Match(np.arange(n), np.zeros(n, dtype=bool), np.ones(n, dtype=bool))

        def pairs(*parts: int) -> Ints:
            keys = (mix(side[:, parts[0]]) ^ side[:, parts[-1]] for side in (old, new))
            return Groups(*keys).pairs(old[:, WHOLE], self._today.own.whole, wanted)

        same = extended(pairs(WHOLE, ID), [pairs(WHOLE)], n)
        by_id, by_content = Groups(old[:, ID], new[:, ID]).unique_pairs(), pairs(CONTENT)
        unedited = extended(same, [pairs(CONTENT, ID)], n)
        known = extended(unedited, [by_content], n)
        positions, doubt = known, ""
        if old[:, ID].any() and self._recipe["id"] in self._cells.keys() | {None}:
            has_both = (known >= 0) & (by_id >= 0)
            is_moved = known[has_both] != by_id[has_both]
            if self._is_id_trusted(is_moved, (unedited >= 0).sum() / max((by_id >= 0).sum(), 1)):
                positions = extended(by_id, [unedited], n)
            else:
                doubt = "the id column was renumbered, or belongs to other rows"
                positions = extended(same, [by_content], n) if (by_id >= 0).any() else positions
                if not (by_id >= 0).any() and (by_content >= 0).mean() < TRUSTED_ID_SHARE:
                    positions = np.full(len(old), NOWHERE)
        found = positions >= 0
        is_edited = found & (old[:, CONTENT] != new[positions, CONTENT])
        is_certain = found & ((positions == same) | self._dataset.is_id_named)
        return Match(positions, is_edited, is_certain, doubt=doubt)

    def likeness(self, row: int, candidates: Ints) -> Floats:
        return np.asarray((self._new[candidates] == self._old[row])[:, self._old[row] != 0].mean(1))

    def _is_id_trusted(self, is_moved: Bools, share_unedited: float) -> bool:
        recipe, name = self._today.recipe, self._recipe["id"]
        if recipe["is_id_named"] and name is not None and loose(recipe["id"]) == loose(name):
            return True
        if recipe["id"] is not None and self._today.serial_numbers(recipe["id"]) is None:
            return share_unedited > 0 and is_moved.mean() <= 1 - TRUSTED_ID_SHARE
        return share_unedited >= 0.5 and not is_moved.any()

    def _readings(self) -> Iterator[dict[str, "pd.Series[Any]"]]:
        """The stored columns as they may have been read then, the likeliest way first.

        A header or a line of units that was taken for a row gave the columns other names, and
        left their numbers as text.
        """
        frame, cells = self._dataset.frame, self._dataset.cells
        if frame is None or cells is None:
            yield {}
            return
        for names in self._namings(list(frame.columns)):
            yield {old: frame[new] for old, new in names.items()}
            if frame is cells:
                continue
            ways = [_spellings(frame[new], cells[new]) for new in names.values()]
            uniform = ([way[min(i, len(way) - 1)] for way in ways] for i in (1, 2, 3))
            for columns in chain(uniform, islice(product(*ways), 1, MOST_SPELLINGS)):
                yield dict(zip(names, columns, strict=True))

    def _namings(self, today: list[Hashable]) -> Iterator[dict[str, Hashable]]:
        stored = list(dict.fromkeys([*self._recipe["whole"], *self._recipe["content"]]))
        by_name = {loose(name): name for name in today} | {str(name): name for name in today}
        found = {old: by_name.get(old, by_name.get(loose(old))) for old in stored}
        yield {old: new for old, new in found.items() if new is not None}
        if None in found.values():
            if all(old.isdecimal() and int(old) < len(today) for old in stored):
                yield {old: today[int(old)] for old in stored}
            for names in (today, [name for name in today if str(name) in self._today.columns]):
                if len(names) == len(stored):
                    yield dict(zip(stored, names, strict=True))

    def _hashed(self, columns: dict[str, "pd.Series[Any]"], n: int) -> Hashes:
        """Of the first `n` rows: the whole row, its content, and its id (0 if it has none)."""
        dataset, recipe = self._dataset, self._recipe
        cells = {name: _cells(column.iloc[:n]) for name, column in columns.items()}

        def of_columns(names: list[str]) -> Hashes:
            total = np.zeros(n, dtype=np.uint64)
            for position, name in enumerate(names):
                if name in cells:
                    total += placed(cells[name], np.array([position]))
            return total

        hashes = np.zeros((n, 3), dtype=np.uint64)
        content = recipe["content"]
        hashes[:, CONTENT] = of_columns(content) if content else _of_matrix(dataset.numbers[:n])
        if recipe["id"] is not None:
            hashes[:, ID] = of_columns([recipe["id"]])
        elif not isinstance(dataset.index, pd.RangeIndex):
            hashes[:, ID] = _cells(pd.Series(dataset.index.to_flat_index()[:n]))
        hashes[:, WHOLE] = mix(hashes[:, CONTENT]) + of_columns(recipe["whole"])
        return hashes


def _spellings(typed: "pd.Series[Any]", cells: "pd.Series[Any]") -> list["pd.Series[Any]"]:
    """The column as it is typed today, as words with and without gaps, and as an export has it."""
    words = cells.astype(object).map(_word)
    ways = [typed, words.mask(words.isin(WORD_GAPS)), words]
    ways.append(typed.astype(object).map(lambda v: disarmed(v) if isinstance(v, str) else v))
    distinct: dict[bytes, pd.Series[Any]] = {}
    for way in ways:
        distinct.setdefault(_cells(way.iloc[:GLANCE]).tobytes(), way)
    return list(distinct.values())


def _word(value: Any) -> str:
    return "" if value is None else value.isoformat() if hasattr(value, "year") else str(value)


def _of_matrix(matrix: Matrix) -> Hashes:
    total = np.zeros(matrix.shape[0], dtype=np.uint64)
    if sparse.issparse(matrix):
        entries = matrix.tocoo()
        np.add.at(total, entries.row, placed(_numbers(entries.data), entries.col))
        return total
    for position, column in enumerate(matrix.T):
        total += placed(_numbers(column), np.array([position])) * (column != 0)
    return total


def _cells(column: "pd.Series[Any]") -> Hashes:
    """The same value hashes alike as an integer, a float or a text, since files blur the three."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if column.dtype.kind == "f" or not (np.abs(values) >= 1e15).any():
            return _numbers(values)
    codes, distinct = pd.factorize(column.astype(object).map(str).where(column.notna(), ""))
    texts = [" ".join(text.split()) for text in distinct]
    hashes = np.array([text_hash(text) for text in texts], dtype=np.uint64)
    numeric = [i for i, text in enumerate(texts) if not text or _NUMBER.fullmatch(text)]
    hashes[numeric] = _numbers(np.array([float(texts[i] or "nan") for i in numeric]))
    return hashes[codes]


def _numbers(values: NDArray[Any]) -> Hashes:
    """Fractions count to single precision, because spreadsheets round their last digits."""
    exact = values.astype(np.float64)
    with np.errstate(over="ignore"):
        rounded = np.where(exact == np.trunc(exact), exact, exact.astype(np.float32)) + 0.0
    return np.where(np.isnan(rounded), np.uint64(1), rounded.view(np.uint64))
