"""Pair the rows of two tables by a hash, where the hash leaves no doubt."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Ints
from laal_widgets.data.identity.hashes import Hashes

NOWHERE = -1


class Match(NamedTuple):
    """Where the rows of an earlier table are today. Each array has an entry for each of them."""

    positions: Ints
    """`NOWHERE` for a row that has gone, or that can't be told for sure."""
    is_edited: Bools
    is_certain: Bools
    """Whether the row is unchanged, or has an id that the user named."""
    basis: str = "id alone"
    """What edited rows were known by."""
    doubt: str = ""
    """Why the id was not followed, if it wasn't."""


class Groups:
    """The rows of both tables, grouped by their hash."""

    def __init__(self, old: Hashes, new: Hashes) -> None:
        codes, values = pd.factorize(np.concatenate([old, new]))
        self.old, self.new = codes[: len(old)], codes[len(old) :]
        self.old_sizes = np.bincount(self.old, minlength=len(values))
        self.new_sizes = np.bincount(self.new, minlength=len(values))

    def unique_pairs(self) -> Ints:
        """Today's position of each old row whose hash occurs just once in each table."""
        last = np.full(len(self.new_sizes), NOWHERE)
        last[self.new] = np.arange(len(self.new))
        return np.where((self.old_sizes == 1) & (self.new_sizes == 1), last, NOWHERE)[self.old]

    def pairs(self, old_whole: Hashes, new_whole: Hashes, wanted: Bools) -> Ints:
        """Also copies, in order, where each table's are identical in every cell.

        If there are fewer copies today, the `wanted` ones are taken to be those that remain.
        """
        size = len(self.old_sizes)
        are_copies = _alike(self.old, old_whole, size) & _alike(self.new, new_whole, size)
        first = np.argsort(~wanted, kind="stable")
        remains = np.empty(len(self.old), dtype=bool)
        remains[first] = _copy_numbers(self.old[first]) < self.new_sizes[self.old[first]]
        rows = np.flatnonzero(remains & are_copies[self.old])
        starts = np.cumsum(self.new_sizes) - self.new_sizes
        positions = np.full(len(self.old), NOWHERE)
        places = starts[self.old[rows]] + _copy_numbers(self.old[rows])
        positions[rows] = np.argsort(self.new, kind="stable")[places]
        return positions

    def shared(self) -> int:
        return int(np.minimum(self.old_sizes, self.new_sizes).sum())


def untaken(positions: Ints, n: int) -> Bools:
    """Today's rows that no old row is paired with."""
    rows = np.ones(n, dtype=bool)
    rows[positions[positions >= 0]] = False
    return rows


def extended(positions: Ints, proposals: list[Ints], n: int) -> Ints:
    """`positions` with those proposals for free rows that no other proposal contradicts."""
    is_free, table = (
        untaken(positions, n),
        np.array(proposals, dtype=int).reshape(-1, len(positions)),
    )
    is_made = (table >= 0) & (positions < 0)
    which, rows = np.nonzero(is_made & is_free[table])
    rows, targets = np.divmod(np.unique(rows * n + table[which, rows]), n)
    is_alone = (np.bincount(rows)[rows] == 1) & (np.bincount(targets)[targets] == 1)
    positions = positions.copy()
    positions[rows[is_alone]] = targets[is_alone]
    return positions


def _alike(groups: Ints, whole: Hashes, size: int) -> Bools:
    example = np.zeros(size, dtype=np.uint64)
    example[groups] = whole
    return np.asarray(np.bincount(groups[example[groups] != whole], minlength=size) == 0)


def _copy_numbers(groups: Ints) -> Ints:
    """For each row, how many earlier rows are in its group."""
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    numbers = np.empty(len(groups), dtype=np.intp)
    numbers[order] = np.arange(len(groups)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return numbers
