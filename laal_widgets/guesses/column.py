"""A guess or a gap for every row, under the guesser's own names for the classes."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtri

from laal_widgets.arrays import Floats, Ints
from laal_widgets.data.names import loose

MOST_NAMES = 500
# From this many guesses on, a name that occurs once is taken for a stray reply, and left as a gap.
MANY_GUESSES = 100
# Before any answer, not even the least confidence may turn a row against its guess.
FARTHEST_SCORE = 2.0


@dataclass(frozen=True, eq=False)
class Guesses:
    names: list[Any]
    """Some may be no class of the job."""
    codes: Ints
    """Each row's place in `names`, or −1 for a gap."""
    origin: str
    """Where they came from, for people: "column 'label'", or "the codebook"."""
    confidence: Floats | None = None
    """NaN is a gap."""
    chances: Floats | None = None
    """(n, names), where the guesser gave a probability for each name."""
    columns: tuple[Hashable | None, Hashable | None] = (None, None)
    """The table's columns of guesses and of confidence, which new rows may bring too."""
    kept: dict[Hashable, Any] = field(default_factory=dict)
    """Results that were slow to compute, the last used last."""

    def __post_init__(self) -> None:
        if not (self.codes >= 0).any():
            raise ValueError(
                f"There is no guess for any row in {self.origin}. Fill it, or omit it."
            )

    def sureness(self, confidence: Floats | None) -> Floats | float:
        """Normal scores of the ranks among these guesses' confidences, and 0 for a gap.

        Only the order counts, because a model's 0.9 may mean anything.
        """
        if self.confidence is None or confidence is None:
            return 0.0
        known = np.sort(self.confidence[~np.isnan(self.confidence)])
        below = np.searchsorted(known, confidence) + np.searchsorted(known, confidence, "right")
        scores = ndtri((below + 1) / (2 * len(known) + 2)).clip(-FARTHEST_SCORE, FARTHEST_SCORE)
        return np.where(np.isnan(confidence), 0, scores)


@lru_cache(maxsize=4 * MOST_NAMES, typed=True)
def spelling(name: Any) -> str:
    """Alike for "Card_arrival", "card arrival." and "'Card-Arrival'", and for 1, 1.0 and "1"."""
    plain = loose(name).strip("\"'`“”‘’ ").rstrip(".!").strip("\"'`“”‘’ ")
    plain = re.sub(r"(?<=[^\W\d])-(?=\w)|_", " ", re.sub(r"^(-?\d+)\.0+$", r"\1", plain))
    return " ".join(plain.split()) or loose(name)


def places_in(names: Sequence[Any], wanted: Iterable[Any]) -> Ints:
    """Each wanted name's place: as it is written or else however it is spelt, and −1 for none."""
    exact = {repr(name): place for place, name in enumerate(names)}
    alike = {spelling(name): place for place, name in reversed(list(enumerate(names)))}
    return np.array([exact.get(repr(one), alike.get(spelling(one), -1)) for one in wanted], int)


def tidied(values: Sequence[Any], codes: Ints, classes: Sequence[Any]) -> tuple[list[Any], Ints]:
    """One name for all spellings of each guess: the class's if it is one, else the commonest."""
    if all(isinstance(value, float) and value.is_integer() for value in values):
        values = [*map(int, values)]  # gaps make pandas turn whole numbers into floats
    counts = np.bincount(codes[codes >= 0], minlength=len(values))
    commonest = [values[place] for place in np.argsort(-counts, kind="stable")]
    first = {spelling(name): name for name in reversed(commonest)}
    names = [*classes, *(first[spelt] for spelt in sorted(first))]
    places = places_in(classes, values)
    places = np.where(places >= 0, places, places_in(names, (first[spelling(v)] for v in values)))
    totals = np.bincount(places, counts, len(names))
    is_stray = (totals < 2) & (np.arange(len(names)) >= len(classes))
    kept = np.flatnonzero((totals > 0) & ~(is_stray & (counts.sum() >= MANY_GUESSES)))
    if len(kept) > max(MOST_NAMES, len(classes)) or 2 * totals[kept].sum() < counts.sum():
        raise ValueError(
            f"guesses= has {np.count_nonzero(totals):,} different values, such as "
            f"{str(commonest[-1])[:60]!r}. It takes the name of a class for each row, and at most "
            f"{MOST_NAMES} classes."
        )
    renumbered = np.full(len(names), -1)
    renumbered[kept] = np.arange(len(kept))
    return [names[place] for place in kept], np.append(renumbered[places], -1)[codes]


def from_chances(names: Sequence[Any], chances: Floats, origin: str) -> Guesses:
    """A row with no probability above 0 is a gap. The others needn't sum to 1."""
    if twice := [name for name, count in Counter(map(repr, names)).items() if count > 1]:
        raise ValueError(f"guesses= has two columns for the class {twice[0]}. Keep one.")
    chances = np.nan_to_num(chances)
    totals = chances.sum(axis=1)
    chances = (chances / np.where(totals > 0, totals, 1)[:, None]).astype(np.float32)
    codes = np.where(totals > 0, chances.argmax(axis=1), -1)
    return Guesses(list(names), codes, origin, chances=chances)


def class_numbers(names: Sequence[Any], classes: Sequence[Any], now: Mapping[Any, Any]) -> Ints:
    """The class of each name, or −1. `now` gives today's name of each class that was renamed."""
    former = list(now)
    renamed = zip(names, places_in(former, names), strict=True)
    return places_in(classes, (name if at < 0 else now[former[at]] for name, at in renamed))
