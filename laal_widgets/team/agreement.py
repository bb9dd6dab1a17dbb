"""How far people agree on the rows that several of them answered."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.log.state import State


class Agreement(float):
    """Cohen's κ: 1 if people always agree, and 0 if they agree as often as chance would have it."""

    rows: int
    """How many rows it rests on."""
    observed: float
    """The share of pairs of answers that agree."""
    confused: pd.DataFrame
    """`label`, `other` and `count` for each pair of classes that people mix up, commonest first."""


class Comparison(NamedTuple):
    rows: int
    pairs: int
    confused: Counter[tuple[int, int]]
    """By the two classes' numbers."""
    kappa: float | None
    """None without pairs, or if all their answers are of one class."""


def compare(state: State) -> Comparison:
    """Chance goes by each person's own habits, so for a larger team this is Conger's κ."""
    rated = [_ratings(state, row) for row in state.shared.keys() | state.overruled.keys()]
    rated = [ratings for ratings in rated if len(ratings) > 1]
    habits = {name: np.zeros(len(state.classes)) for name in state.team}
    met: Counter[tuple[str, str]] = Counter()
    confused: Counter[tuple[int, int]] = Counter()
    for ratings in rated:
        for name, number in ratings.items():
            habits[name][number] += 1
        met.update(combinations(ratings, 2))
        confused.update((a, b) for a, b in combinations(sorted(ratings.values()), 2) if a != b)
    by_chance = sum(
        count * (1 - habits[a] @ habits[b] / (habits[a].sum() * habits[b].sum()))
        for (a, b), count in met.items()
    )
    kappa = float(1 - confused.total() / by_chance) if by_chance else None
    return Comparison(len(rated), met.total(), Counter(dict(sorted(confused.items()))), kappa)


def agreement(state: State) -> Agreement | None:
    found = compare(state)
    if found.kappa is None:
        return None
    result = Agreement(found.kappa)
    result.rows, result.observed = found.rows, 1 - found.confused.total() / found.pairs
    pairs = [(state.classes[a], state.classes[b], n) for (a, b), n in found.confused.most_common()]
    frame = pd.DataFrame(pairs, columns=["label", "other", "count"], dtype=object)
    result.confused = frame.astype({"count": int})
    return result


def _ratings(state: State, row: int) -> dict[str, int]:
    """Each person's own view. Settling a conflict doesn't make them agree after the fact."""
    ratings: dict[str, int] = {}
    for answer in (*state.overruled.get(row, ()), *state.opinions(row)):
        if (event := state.event_of(answer)).annotator and row not in event.settles:
            ratings.setdefault(event.annotator, answer.number)
    return ratings
