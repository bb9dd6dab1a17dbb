"""The rows that `add=` brought and that are unlike all before them. They are asked first."""

import warnings
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools
from laal_widgets.data.arrivals import CHUNK_ROWS
from laal_widgets.data.dataset import Dataset
from laal_widgets.data.identity.hashes import Hasher
from laal_widgets.learner.feature import Feature
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.outside.nearest import Nearest
from laal_widgets.strategies.protocol import Belief, Problem, Query

REASON = "It was added later, and is unlike all the earlier rows, so it may be of a new class."
# An answer to an added row speaks for those that have it among this many nearest neighbours.
SPOKEN_FOR = 5


class AddedRows(Feature):
    """Its preference comes first, whoever's share the rows are in, since the checks wait for it."""

    def preferred_rows(self, state: State) -> Bools | None:
        return urgent_rows(state)

    def reordered(
        self, state: State, queries: Iterator[Query], problem: Problem, belief: Belief
    ) -> Iterator[Query]:
        if (urgent := urgent_rows(state)) is None:
            return queries
        first = urgent & problem.candidates
        return (Query(q.row, "exploration", REASON) if first[q.row] else q for q in queries)


def urgent_rows(state: State) -> Bools | None:
    """The unfamiliar rows that no answer among the added ones is close to. None without `add=`."""
    task = state.task
    if not task.dataset.parts:
        return None
    urgent = task.space.memo("unfamiliar", lambda: _unfamiliar(task)).copy()
    is_answered = np.zeros(task.space.n + 1, dtype=bool)  # the last stands for a gap
    is_answered[state.rows[state.rows >= task.dataset.parts[0]]] = True
    nearby = task.space.neighbours().indices[urgent, :SPOKEN_FOR]
    urgent[urgent] = ~is_answered[nearby].any(axis=1)
    return urgent


def are_waiting(state: State) -> bool:
    """Whether any is still to be asked. Until then, checking the labels would be in vain."""
    urgent = urgent_rows(state)
    return urgent is not None and bool((urgent & state.open_rows()).any())


def warn_of_repeats(dataset: Dataset) -> None:
    """A table that is mostly copies was probably added by mistake."""
    if not dataset.parts or not dataset.reading.added:
        return
    is_repeat = pd.Index(Hasher(dataset).own.whole).duplicated()
    parts = np.split(is_repeat, dataset.parts)[1:]
    for reading, repeats in zip(dataset.reading.added, parts, strict=True):
        if 2 * repeats.sum() > len(repeats):
            name = reading.path.name if reading.path else "the added table"
            warnings.warn(
                f"{repeats.sum():,} of the {len(repeats):,} rows of {name} repeat earlier rows in "
                "every cell, and are now in the job twice. If that isn't meant, leave it out of "
                "add=, or move the file away and add the right one.",
                stacklevel=3,
            )


def _unfamiliar(task: Task) -> Bools:
    space = task.space
    found = np.zeros(space.n, dtype=bool)
    for first, end in pairwise([*task.dataset.parts, space.n]):
        nearest = Nearest(space.features[:first], space.metric)
        for start in range(first, end, CHUNK_ROWS):
            rows = slice(start, min(start + CHUNK_ROWS, end))
            points = nearest.placed(space.features[rows])
            found[rows] = nearest.are_unfamiliar(points, nearest.to(points))
    return found
