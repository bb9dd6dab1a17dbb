"""Find the rows of an earlier table among today's, or leave them unmatched. Never guess.

docs/reference/store.md gives the rules.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.data.identity.hashes import INDEX, MATRIX, PICTURE, Hasher, Hashes, Prints, Recipe
from laal_widgets.data.identity.pairing import NOWHERE, Groups, Match, extended, untaken

# The share of the matches on some columns that may be expected to be coincidences.
CHANCE = 0.002
# A column that keeps fewer of its values than this was rewritten, and says nothing.
LEAST_KEPT = 0.1
NEARLY_ALL = 0.9


class Versions:
    """An earlier table and today's, hashed alike. Columns are the numbers of the recipe's parts."""

    def __init__(self, recipe: Recipe, stored: Prints, today: Hasher) -> None:
        found = today.find_columns(recipe, stored)
        is_alike = recipe["parts"] == today.recipe["parts"]
        self.old, self.new = stored, today.own if is_alike else today.prints(recipe, found)
        self._today, self._n = today, today.dataset.n
        self._parts, self._found = (parts := recipe["parts"]), found
        self._kinds = [part["kind"] for part in parts]
        self._names = {
            number: found[part["columns"][0]]
            for number, part in enumerate(parts)
            if all(name in found for name in part["columns"])
        }
        single = {n: name for n, name in self._names.items() if len(parts[n]["columns"]) == 1}
        named = [n for n, name in single.items() if name == today.recipe["id"]]
        own = [n for n in single if parts[n]["columns"] == [recipe["id"]]]
        self._is_id_named = bool(named and today.recipe["is_id_named"])
        self._id = next(iter(named if self._is_id_named else own or named), None)
        self._is_id_named |= bool(own and recipe["is_id_named"])
        content = [n for n, kind in enumerate(self._kinds) if kind != "serial" and n != self._id]
        self._content = len(content)
        self._compared = [n for n in content if n in self._names]
        self._pictures = [n for n in self._compared if self._kinds[n] == "picture"]

    @cached_property
    def _usable(self) -> list[int]:
        """The columns that say something about a row: neither numbering nor rewritten."""
        return [n for n in self._compared if n in self._pictures or self._is_kept(n)]

    def match(self, wanted: Bools) -> Match:
        """`wanted` marks the earlier rows that have answers."""
        old, new, doubt = self.old, self.new, ""
        if np.array_equal(old.whole, new.whole) and (
            self._id is None or np.array_equal(old.parts[:, self._id], new.parts[:, self._id])
        ):
            unchanged = np.ones(self._n, dtype=bool)
            return Match(np.arange(self._n), ~unchanged, unchanged)
        same = Groups(old.whole, new.whole).pairs(old.whole, self._today.own.whole, wanted)
        by_id = np.full(len(same), NOWHERE)
        if self._id is None:
            positions = self._by_content(same, wanted)
        else:
            by_id = self._groups([self._id]).unique_pairs()
            by_id[old.parts[:, self._id] == 0] = NOWHERE
            if not self._is_id_named:
                by_id, same, doubt = self._checked(by_id, same, wanted)
            positions = by_id if self._is_id_named else extended(by_id, [same], self._n)
            # An index is often reset, so a row that lost its place in one may still be there.
            is_stable = self._is_id_named or not (doubt or self._names[self._id] == INDEX)
            positions = self._by_content(positions, wanted, [self._id] if is_stable else [])
        found = positions >= 0
        is_edited = np.zeros(len(found), dtype=bool)
        is_edited[found] = self._differences(positions, self._compared).any(axis=1)
        is_certain = found & ((positions == same) | self._is_id_named)
        basis = "other columns" if self._id is None or doubt else "id alone"
        return Match(positions, is_edited, is_certain, basis, doubt)

    def edited_in_content(self, positions: Ints) -> Bools:
        """Which earlier rows, now at `positions`, differ in a column that isn't ignored.

        All do if the earlier table had none of those columns.
        """
        dataset = self._today.dataset
        used = [name for name in dataset.content_columns if dataset.roles[name] != "ignore"]
        content = {*map(str, used or dataset.content_columns), MATRIX, PICTURE}
        columns = [
            number
            for number, part in enumerate(self._parts)
            if content.intersection(map(self._found.get, part["columns"]))
        ]
        is_edited = positions >= 0
        if columns or not dataset.content_columns:
            is_edited[positions >= 0] = self._differences(positions, columns).any(axis=1)
        return is_edited

    def likeness(self, row: int, candidates: Ints) -> Floats:
        """The share of its cells that an earlier row has in common with each of `candidates`."""
        columns = list(self._names)
        alike = self.new.parts[candidates][:, columns] == self.old.parts[row, columns]
        return np.asarray(alike.sum(axis=1) / len(self._kinds))

    def _checked(self, by_id: Ints, same: Ints, wanted: Bools) -> tuple[Ints, Ints, str]:
        """The pairs by id and by whole row that can be trusted, where the id is only a guess."""
        assert self._id is not None
        name, rows = self._names[self._id], np.flatnonzero(by_id >= 0)
        title = "the index" if name == INDEX else f"the column {name!r}"
        nothing = np.full(len(by_id), NOWHERE)
        if not len(rows):
            return nothing, same, "" if (same >= 0).any() else f"{title} has other values"
        if (same[rows] == by_id[rows]).all() or not self._content:
            return by_id, same, ""
        numbers = self._today.serial_numbers(name)
        is_serial = numbers is not None or self._kinds[self._id] == "serial"
        by_content = self._by_content(nothing, wanted)
        is_moved = (by_content[rows] >= 0) & (by_content[rows] != by_id[rows])
        if not is_serial and 2 * is_moved.sum() <= len(rows):
            return by_id, same, ""
        differs = self._differences(by_id, self._usable)
        steady = [n for n, d in zip(self._usable, differs.T, strict=True) if self._agrees(n, d)]
        if not any(np.ptp(self.old.parts[:, n]) for n in steady):
            return nothing, nothing, f"{title} was renumbered, or belongs to other rows"
        is_name = [self._kinds[n] in ("name", "picture") for n in self._usable]
        is_far = (differs.sum(axis=1) > 1) | differs[:, is_name].any(axis=1)
        is_changed = self._differences(by_id, steady).any(axis=1)
        by_id = by_id.copy()
        if (is_moved & is_far).any() or self._have_shifted(by_id, steady, numbers):
            by_id[rows[self._differences(by_id, self._compared).any(axis=1)]] = NOWHERE
            return by_id, same, f"{title} was renumbered, or belongs to other rows"
        if numbers is not None and np.array_equal(numbers - min(numbers[0], 1), range(self._n)):
            # The last of some row numbers pass to new rows when the last rows are replaced.
            is_last = by_id[rows] > by_id[rows[~is_changed]].max(initial=-1)
            by_id[rows[is_last & is_far]] = NOWHERE
        return by_id, same, ""

    def _have_shifted(self, by_id: Ints, steady: list[int], numbers: Floats | None) -> bool:
        """Whether rows that seem edited look more like other rows that have taken their numbers."""
        counts = self._differences(by_id, steady).sum(axis=1)
        rows, counts = np.flatnonzero(by_id >= 0)[counts > 0], counts[counts > 0]
        old, new = self._keys(steady)
        before, after = old[rows], new[by_id[rows]]
        if len(rows) > 2 and Groups(before, after).shared() >= NEARLY_ALL * len(rows):
            return True
        if numbers is None or np.ptp(numbers) != self._n - 1:  # renumbering leaves no gaps
            return False
        gone, fresh = old[by_id < 0], new[untaken(by_id, self._n)]
        recurs = np.isin(before, np.append(after, fresh)) | np.isin(after, np.append(before, gone))
        is_wide = recurs.any() and (counts[recurs] > 1).mean() >= 0.25
        return bool(is_wide or (len(gone) + len(fresh) and len(rows) and recurs.all()))

    def _by_content(self, positions: Ints, wanted: Bools, ids: list[int] | None = None) -> Ints:
        """More pairs: on all the columns, on all but one, then on those that haven't changed."""
        required, usable = [*(ids or []), *self._pictures], self._usable

        def tried(positions: Ints, choices: list[list[int]]) -> Ints:
            if (positions >= 0).all() or not untaken(positions, self._n).any():
                return positions
            allowed = {tuple(sorted({*columns, *required})) for columns in choices}
            proposals = [self._proposal(list(c), positions, wanted) for c in allowed if c]
            return extended(positions, proposals, self._n)

        positions = tried(positions, [usable])
        positions = tried(positions, [[n for n in usable if n != out] for out in usable])
        if (positions >= 0).all() or not untaken(positions, self._n).any():
            return positions
        names = [[n] for n in usable if self._kinds[n] in ("name", "picture")]
        probes = [self._groups([n]).unique_pairs() for n in usable if self._kinds[n] != "plain"]
        probe = max([positions, *probes], key=lambda pairs: int((pairs >= 0).sum()))
        shares = self._differences(probe, usable).sum(axis=0) / max((probe >= 0).sum(), 1)
        steady = [n for n, share in zip(usable, shares, strict=True) if share <= 1 - NEARLY_ALL]
        return tried(tried(positions, [steady]), names)

    def _proposal(self, columns: list[int], positions: Ints, wanted: Bools) -> Ints:
        """The pairs that agree in `columns`, where that can hardly be a coincidence."""
        kinds = [self._kinds[n] for n in columns if n != self._id or self._kinds[n] != "serial"]
        is_all = set(columns) >= set(self._usable)
        is_enough = {"name", "picture"} & set(kinds) or (is_all and "measure" in kinds)
        if not (is_enough or 2 * len(kinds) > self._content):
            return np.full(len(positions), NOWHERE)
        groups = self._groups(columns)
        pairs = groups.pairs(self.old.whole, self._today.own.whole, wanted)
        pairs[self._keys(columns)[0] == 0] = NOWHERE  # nothing but gaps
        is_free = untaken(positions, self._n)
        is_new = (positions < 0) & (pairs >= 0) & is_free[pairs]
        if not is_new.any():
            return pairs
        gone = int(((positions < 0) & (groups.new_sizes[groups.old] == 0)).sum())
        fresh = int((is_free & (groups.old_sizes[groups.new] == 0)).sum())
        distinct = ~pd.Series(self.old.whole).duplicated().to_numpy()
        together, share_alone = _recurrence(groups.old, distinct)
        if not gone and not fresh and (is_all or share_alone >= NEARLY_ALL):
            return pairs
        codes = (pd.factorize(self.old.parts[:, n])[0] for n in columns)
        apart = np.prod([_recurrence(column, distinct)[0] for column in codes], axis=0)
        expected = max(gone, 1) * max(fresh, 1) * np.maximum(together, apart)
        return np.where(expected <= CHANCE * is_new.sum(), pairs, NOWHERE)

    def _keys(self, columns: list[int]) -> tuple[Hashes, Hashes]:
        old, new = (side.parts[:, columns].sum(1, np.uint64) for side in (self.old, self.new))
        return old, new

    def _groups(self, columns: list[int]) -> Groups:
        return Groups(*self._keys(columns))

    def _differences(self, positions: Ints, columns: list[int]) -> Bools:
        """(pairs, columns): where each paired row differs from its partner."""
        found = positions >= 0
        old, new = self.old.parts[:, columns], self.new.parts[:, columns]
        return np.asarray(old[found] != new[positions[found]])

    def _is_kept(self, column: int) -> bool:
        return self._groups([column]).shared() >= LEAST_KEPT * min(len(self.old.whole), self._n)

    def _agrees(self, column: int, differs: Bools) -> bool:
        """Whether paired rows differ in a column half as often as unrelated rows would, or less."""
        groups = self._groups([column])
        by_chance = groups.old_sizes @ groups.new_sizes / (len(groups.old) * self._n)
        return bool(differs.mean() <= (1 - by_chance) / 2)


def _recurrence(codes: Ints, counted: Bools) -> tuple[Floats, float]:
    """For each row, the chance that an unrelated row has its value; and the share that are alone.

    For a value seen once, this is Good and Turing's estimate.
    """
    sizes, n = np.bincount(codes[counted], minlength=codes.max() + 1), int(counted.sum())
    once, twice = (sizes == 1).sum(), (sizes == 2).sum()
    return np.where(sizes > 1, sizes - 1, 2 * twice / max(once, 1))[codes] / n, once / n
