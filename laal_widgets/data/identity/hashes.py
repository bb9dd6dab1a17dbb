"""Hashes by which a table's rows are known again after it was sorted, edited or saved anew.

They are part of the store's format (docs/reference/store.md): changing them needs a migration.
"""

import hashlib
import unicodedata
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from laal_widgets.arrays import Ints, Matrix
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.names import loose
from laal_widgets.data.values import is_gap, shown

Hashes = NDArray[np.uint64]
Kind = Literal["serial", "picture", "name", "measure", "plain"]

# Spreadsheets round numbers and people change case. A column is hashed at the coarsest level
# that still keeps its values apart.
COARSE, FINE, EXACT = range(3)
GAP = np.uint64(1)
# Stand-ins for what is not a column of the table.
MATRIX, PICTURE, INDEX = "\0matrix", "\0picture", "\0index"
# Beyond these, the columns that say least share one hash.
MOST_PARTS, MOST_HASHES = 64, 4_000_000
GLANCE = 20_000

_FRACTION_BITS = {COARSE: 23, FINE: 36}
_AS_PRINTED = r"^-?(0|[1-9]\d{0,14})(\.0|\.\d*[1-9])?(e[+-]\d\d)?$"
_NUMERAL = r"^[+-]?\d{1,15}(\.\d*)?([eE][+-]\d\d?)?$"


class Part(TypedDict):
    """One hash a row: of a column, or of several that were folded together."""

    columns: list[str]
    level: int
    kind: Kind
    """A serial number may be renumbered. A name, such as a text or a code, can identify a row."""


class Recipe(TypedDict):
    parts: list[Part]
    id: str | None
    is_id_named: bool


class Prints(NamedTuple):
    """A table's fingerprints."""

    whole: Hashes
    """(n,): every cell of the row, exactly."""
    parts: Hashes
    """(n, parts)."""


class Hasher:
    """Hashes today's data, by its own recipe or by that of an earlier version of it."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self._names = {str(n): n for n in ([] if dataset.frame is None else dataset.frame.columns)}
        self._roles = {str(name): role for name, role in dataset.roles.items()}
        left_out = {str(name) for name in dataset.hidden_columns}
        self.columns = [name for name in self._names if name not in left_out]
        if not self.columns:
            self.columns = [MATRIX]
        elif dataset.images is not None:
            self.columns.append(PICTURE)
        self.recipe = self._recipe()
        self.own = self.prints(self.recipe, {name: name for name in (*self.columns, INDEX)})

    def prints(self, recipe: Recipe, found: dict[str, str]) -> Prints:
        """`found` has today's column for each of the recipe's that is still there."""
        whole = np.zeros(self.dataset.n, dtype=np.uint64)
        parts = np.zeros((self.dataset.n, len(recipe["parts"])), dtype=np.uint64, order="F")
        for number, part in enumerate(recipe["parts"]):
            for name in filter(found.__contains__, part["columns"]):
                salt = np.uint64(text_hash(name))
                parts[:, number] += _salted(self.hashes(found[name], part["level"]), salt)
                if name != INDEX:
                    whole += _salted(self.hashes(found[name], EXACT), salt)
        return Prints(whole, parts)

    def find_columns(self, recipe: Recipe, stored: Prints) -> dict[str, str]:
        """Today's name for each stored column: the same in any case, or one with its values."""
        wanted = [name for part in recipe["parts"] for name in part["columns"]]
        present = dict.fromkeys([*self._names, *self.columns, *[INDEX] * self._has_index()])
        found = {name: name for name in wanted if name in present}
        spare = {loose(name): name for name in present if name not in found}
        for name in wanted:
            if name not in found and loose(name) in spare:
                found[name] = spare.pop(loose(name))
        for part, hashes in zip(recipe["parts"], stored.parts.T, strict=True):
            name, *folded = part["columns"]
            if name in found or folded or part["kind"] == "picture":
                continue
            values, salt = np.unique(hashes), np.uint64(text_hash(name))
            fits = [
                key
                for key, other in spare.items()
                if other in (*self.columns, INDEX)
                and np.isin(values, _salted(self.hashes(other, part["level"]), salt)).mean() > 0.5
            ]
            if len(fits) == 1:
                found[name] = spare.pop(fits[0])
        return found

    def hashes(self, name: str, level: int, rows: slice = slice(None)) -> Hashes:
        dataset = self.dataset
        if name == MATRIX:
            return _of_matrix(dataset.numbers[rows] if rows.stop else dataset.numbers, level)
        if name == PICTURE:
            assert dataset.images is not None
            return dataset.images.digests[rows]
        return of_cells(self._column(name, is_typed=level != EXACT).iloc[rows], level)

    def serial_numbers(self, name: str) -> NDArray[np.float64] | None:
        """The numbers in a column such as 1, 2, 3 or T-7, T-8, T-10. None for any other."""
        if name in (MATRIX, PICTURE):
            return None
        column = self._column(name, is_typed=True)
        if column.dtype.kind in "iuf":
            numbers = column.to_numpy(dtype=float, na_value=np.nan)
        else:
            shape = r"^(?P<before>\D*)(?P<number>\d{1,15})(?P<after>\D{0,5})$"
            for texts in (_texts(column.iloc[:20]), None):  # most columns fail at a glance
                pieces = pc.extract_regex(_texts(column) if texts is None else texts, shape)
                if pc.count_distinct(pc.struct_field(pieces, 0)).as_py() != 1:
                    return None
            numbers = np.asarray(pc.cast(pc.struct_field(pieces, 1), pa.float64()))
        known = numbers[np.isfinite(numbers)]
        if len(known) < max(2, 0.9 * len(numbers)) or (known != known.round()).any():
            return None
        is_dense = np.ptp(known) < 3 * len(known)
        return numbers if is_dense and len(pd.unique(known)) >= 0.9 * len(known) else None

    def _column(self, name: str, is_typed: bool) -> "pd.Series[Any]":
        if name == INDEX:
            return pd.Series(self.dataset.index.to_flat_index())
        table = self.dataset.frame if is_typed else self.dataset.cells
        assert table is not None
        return table[self._names[name]]

    def _has_index(self) -> bool:
        index = self.dataset.index
        return index.name is not None or not index.equals(pd.RangeIndex(len(index)))

    def _recipe(self) -> Recipe:
        dataset = self.dataset
        chosen = None if dataset.id_column is None else str(dataset.id_column)
        if dataset.is_id_named and chosen is None:
            chosen = INDEX
        has_index = chosen == INDEX or (chosen is None and self._has_index())
        described = [
            self._part(name, name == chosen) for name in self.columns + [INDEX] * has_index
        ]
        parts = [part for part, _ in sorted(described, key=lambda pair: -pair[1])]
        if chosen is None and dataset.images is None:
            serials = (part["columns"][0] for part in parts if part["kind"] == "serial")
            is_named_index = has_index and dataset.index.name is not None
            chosen = INDEX if is_named_index else next(serials, INDEX if has_index else None)
        parts = [part for part in parts if part["columns"] != [INDEX] or chosen == INDEX]
        parts.sort(key=lambda part: (part["columns"] != [chosen], part["kind"] == "plain"))
        room = int(np.clip(MOST_HASHES // dataset.n, 4, MOST_PARTS))
        if len(parts) > room:
            rest = parts[room - 1 :]
            names = [part["columns"][0] for part in rest]
            level = max(part["level"] for part in rest)
            parts[room - 1 :] = [Part(columns=names, level=level, kind="plain")]
        return Recipe(parts=parts, id=chosen, is_id_named=dataset.is_id_named)

    def _part(self, name: str, is_id: bool) -> tuple[Part, float]:
        """And how much it says about a row."""

        def count(level: int) -> int:
            return len(pd.unique(self.hashes(name, level, slice(GLANCE))))

        values, role = count(EXACT), self._roles.get(name)
        levels = (FINE,) if is_id or name == INDEX else (COARSE, FINE)
        needed = values if is_id else 0.99 * values
        level = next((level for level in levels if count(level) >= needed), EXACT)
        share = values / min(self.dataset.n, GLANCE)
        kind: Kind = "plain"
        if name == PICTURE:
            kind, share = "picture", 2.0
        elif name == MATRIX or role == "features":
            kind = "name"
        elif role != "text" and share >= 0.9 and self.serial_numbers(name) is not None:
            kind = "serial"
        elif role in ("text", "id") or name == INDEX:
            kind = "name"
        elif share >= 0.9 and role != "date":
            types = self._column(name, is_typed=True).dtype.kind
            kind = "measure" if types == "f" else "name" if types == "O" else "plain"
        return Part(columns=[name], level=level, kind=kind), share


def _of_matrix(matrix: Matrix, level: int) -> Hashes:
    total = np.zeros(matrix.shape[0], dtype=np.uint64)
    if sparse.issparse(matrix):
        entries = matrix.tocoo()
        np.add.at(total, entries.row, placed(_of_numbers(entries.data, level), entries.col))
        return total
    step = max(1, 2**16 // matrix.shape[1])  # blocks that stay in the processor's cache
    for start in range(0, len(matrix), step):
        block = matrix[start : start + step]
        cells = placed(_of_numbers(block, level), np.arange(block.shape[1]))
        total[start : start + step] = (cells * (block != 0)).sum(axis=1, dtype=np.uint64)
    return total


def of_cells(column: "pd.Series[Any]", level: int) -> Hashes:
    """The same value hashes alike as an integer, a float or a text, since files blur the three."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
        if column.dtype.kind == "f" or not (np.abs(values) >= 1e15).any():
            return _of_numbers(values, level)
    texts = _texts(column) if level == EXACT else pc.utf8_trim_whitespace(_texts(column))
    is_number = pc.match_substring_regex(texts, _AS_PRINTED if level == EXACT else _NUMERAL)
    numerals = pc.utf8_ltrim(pc.if_else(is_number, texts, None), "+")
    hashes = _of_numbers(np.asarray(pc.cast(numerals, pa.float64())), level)
    is_word = pc.and_not(pc.not_equal(texts, ""), is_number)
    words = pc.dictionary_encode(pc.filter(texts, is_word))
    known = (text_hash(_plain(word, level)) for word in words.dictionary.to_pylist())
    hashes[np.asarray(is_word)] = np.fromiter(known, np.uint64)[np.asarray(words.indices)]
    return hashes


def _texts(column: "pd.Series[Any]") -> Any:
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage != "python":
        texts = pa.array(column)
        texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
        return pc.fill_null(texts.cast(pa.large_string()), "")
    cells = (str(v) if isinstance(v, float) and not is_gap(v) else shown(v) for v in column)
    return pa.array(cells, pa.large_string())


def _plain(text: str, level: int) -> str:
    if level == COARSE:
        return loose(text)
    return text if level == EXACT else " ".join(unicodedata.normalize("NFC", text).split())


def _of_numbers(values: NDArray[Any], level: int) -> Hashes:
    numbers = values.astype(np.float64) + 0.0  # −0 is 0
    bits = numbers.view(np.uint64)
    if level != EXACT:
        cut, one = np.uint64(52 - _FRACTION_BITS[level]), np.uint64(1)
        rounded = (bits + (one << (cut - one)) - one + ((bits >> cut) & one)) >> cut << cut
        bits = np.where(numbers == np.trunc(numbers), bits, rounded)
    return np.where(np.isnan(numbers), GAP, bits)


def _salted(cells: Hashes, salt: np.uint64) -> Hashes:
    """A gap is 0 in every column, so that it is known for one."""
    return np.where(cells == GAP, np.uint64(0), mix(cells ^ salt))


def text_hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def placed(cells: Hashes, positions: Ints) -> Hashes:
    return mix(cells ^ mix(positions.astype(np.uint64)))


def mix(bits: Hashes) -> Hashes:
    """SplitMix64's scrambler."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
