"""Where the rows of each stored edition of the data are today."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.data.identity import format_1, matching
from laal_widgets.data.identity.hashes import Hasher, Prints
from laal_widgets.data.identity.pairing import NOWHERE, Match, untaken

# Data that shares less than this with every stored edition is other data altogether.
LEAST_SHARED = 0.25
NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class Edition:
    """The data as it was when some events were written: a record of the table `snapshots`."""

    id: int
    recipe: str
    hashes: bytes
    links: bytes | None
    """Which of its rows earlier events were about. None in format 1."""

    @classmethod
    def of(cls, number: int, today: Hasher, links: Ints) -> "Edition":
        hashes = np.column_stack(today.own).astype("<u8").tobytes()
        return cls(number, json.dumps(today.recipe), hashes, links.astype("<u4").tobytes())

    @cached_property
    def table(self) -> Any:
        width = 3 if self.links is None else 1 + len(json.loads(self.recipe)["parts"])
        return np.frombuffer(self.hashes, "<u8").reshape(-1, width)

    def linked(self) -> list[tuple[int, Ints, Ints]]:
        """Each earlier edition, some of its rows, and their positions in this one."""
        triples = np.frombuffer(self.links or b"", "<u4").reshape(-1, 3).astype(np.intp)
        groups = (triples[triples[:, 0] == number] for number in np.unique(triples[:, 0]))
        return [(int(group[0, 0]), group[:, 1], group[:, 2]) for group in groups]

    def beside(self, today: Hasher) -> matching.Versions | format_1.Versions:
        recipe, table = json.loads(self.recipe), self.table
        if self.links is None:
            return format_1.Versions(recipe, table, today)
        return matching.Versions(recipe, Prints(table[:, 0], table[:, 1:]), today)

    def is_of(self, today: Hasher) -> bool:
        if self.recipe != json.dumps(today.recipe):
            return False
        return all(map(np.array_equal, (self.table[:, 0], self.table[:, 1:]), today.own))


@dataclass(frozen=True, eq=False)
class Placement:
    edition: Edition
    match: Match
    """By this edition's hashes alone."""
    places: Ints
    """For each row, today's position, or else the `address` of its last known place."""

    def is_same_data(self, today: Hasher) -> bool:
        found, n = int((self.match.positions >= 0).sum()), today.dataset.n
        least = 1 if today.dataset.is_id_named else LEAST_SHARED * min(len(self.places), n)
        return found >= least

    def edited_in_content(self, today: Hasher) -> Bools:
        """Which of its rows are still there, but differ in a column that the labels rest on."""
        if self.edition.is_of(today):
            return np.zeros(len(self.places), dtype=bool)
        versions = self.edition.beside(today)
        assert isinstance(versions, matching.Versions)  # format 1 had no proofs
        return versions.edited_in_content(self.places)


def address(edition: int, rows: Any) -> Any:
    """A negative number that stands for a row of an edition."""
    return -((edition << 32) + rows)


def located(place: int) -> tuple[int, int]:
    return divmod(-place, 1 << 32)


def place(
    editions: list[Edition],
    known: dict[int, Placement],
    mentions: dict[int, list[tuple[int, list[int]]]],
    today: Hasher,
) -> dict[int, Placement]:
    """Place new `editions`, oldest first. `mentions` has each one's events: their ids and rows.

    A row is followed along the links to the newest edition that had it, and matched from there,
    so that small edits never add up to a large one.
    """
    first = {e.id: _first_mentions(e, mentions.get(e.id, [])) for e in editions}
    matches = {e.id: e.beside(today).match(_wanted(e, first[e.id])) for e in editions}
    places: dict[int, Ints] = {
        number: match.positions.astype(np.int64) for number, match in matches.items()
    }
    _drop_second_guesses(editions, matches, places, first, mentions, today.dataset.n)
    for edition in editions:
        own, is_free = places[edition.id], untaken(places[edition.id], today.dataset.n)
        for earlier, rows, here in edition.linked():
            # A row may have gone back to what it was.
            before = (known[earlier].places if earlier in known else places[earlier])[rows]
            is_back = (before >= 0) & is_free[before.clip(0)]
            is_back &= earlier in known or matches[earlier].is_certain[rows]
            is_back |= (before < 0) & (earlier in known)
            own[here] = np.where((own[here] == NOWHERE) & is_back, before, own[here])
        lost = np.flatnonzero(own == NOWHERE)
        own[lost] = address(edition.id, lost)
    is_settled = {e.id: np.full(len(e.table), e.is_of(today)) for e in editions}
    for edition in reversed(editions):
        for earlier, rows, here in edition.linked():
            if earlier not in known:
                is_open = ~is_settled[earlier][rows]
                places[earlier][rows[is_open]] = places[edition.id][here[is_open]]
                is_settled[earlier][rows] = True
    return {e.id: Placement(e, matches[e.id], places[e.id]) for e in editions}


def _first_mentions(edition: Edition, events: list[tuple[int, list[int]]]) -> Ints:
    first = np.full(len(edition.table), NEVER)
    for number, rows in reversed(events):
        first[rows] = number
    return first


def _wanted(edition: Edition, first: Ints) -> Bools:
    wanted = first < NEVER
    for _, _, here in edition.linked():
        wanted[here] = True
    return wanted


def _drop_second_guesses(
    editions: list[Edition],
    matches: dict[int, Match],
    places: dict[int, Ints],
    first: dict[int, Ints],
    mentions: dict[int, list[tuple[int, list[int]]]],
    n: int,
) -> None:
    """A row that was missing from a later edition can't be one that the later edition had."""
    arrival = np.zeros(n, dtype=int)
    for edition in reversed(editions):
        match, own = matches[edition.id], places[edition.id]
        own[(own >= 0) & ~match.is_certain & (first[edition.id] < arrival[own])] = NOWHERE
        if edition.links is not None and edition.id in mentions:
            rows = own[own >= 0]
            arrival[rows] = np.maximum(arrival[rows], mentions[edition.id][0][0])
