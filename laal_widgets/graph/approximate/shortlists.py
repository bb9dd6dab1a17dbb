"""The nearest rows found so far."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from laal_widgets.arrays import Floats, Ints
from laal_widgets.graph.threads import together
from laal_widgets.progress import progress

T = TypeVar("T")

# Fixed, so that the number of threads has no say in what is offered when.
TASKS_IN_A_BATCH = 64


class Offers(NamedTuple):
    """`others[i]` may belong in the list of `rows[i]`."""

    rows: Ints
    others: Ints
    squares: Floats


class Shortlists:
    """For each row, k others and their squared distances, nearest first. A gap is −1 at ∞."""

    def __init__(self, n: int, k: int) -> None:
        self.k = k
        self.indices: Ints = np.full((n, k), -1, dtype=np.int32)
        self.squares: Floats = np.full((n, k), np.inf, dtype=np.float32)

    def limits(self, rows: Ints) -> Floats:
        """What an offer to each of `rows` has to beat."""
        return np.asarray(self.squares[rows, -1])

    def improve(self, find: Callable[[T], Offers], tasks: Sequence[T], description: str) -> None:
        """Take the offers of each task. The lists stand still while a batch of tasks runs."""
        for start in progress(range(0, len(tasks), TASKS_IN_A_BATCH), description):
            batch = tasks[start : start + TASKS_IN_A_BATCH]
            found = together(*(partial(find, task) for task in batch))
            self._take(*map(np.concatenate, zip(*found, strict=True)))

    def both_ways(self, rows: Ints, others: Ints, squares: Floats) -> Offers:
        """The news in some measured pairs, for either end of each."""
        rows, others = np.concatenate([rows, others]), np.concatenate([others, rows])
        squares = np.maximum(np.tile(squares, 2), 0).astype(np.float32)
        nearer = np.flatnonzero((squares < self.limits(rows)) & (rows != others))
        new = nearer[(self.indices[rows[nearer]] != others[nearer, None]).all(axis=1)]
        return Offers(rows[new], others[new], squares[new])

    def _take(self, rows: Ints, others: Ints, squares: Floats) -> None:
        _, once = np.unique(rows.astype(np.int64) << 32 | others, return_index=True)
        touched, counts = np.unique(rows[once], return_counts=True)
        rows = np.concatenate([touched.repeat(self.k), rows[once]])
        others = np.concatenate([self.indices[touched].ravel(), others[once]])
        squares = np.concatenate([self.squares[touched].ravel(), squares[once]])
        # The bits of a float that isn't negative sort as the float does.
        order = np.argsort(rows.astype(np.int64) << 32 | squares.view(np.uint32), kind="stable")
        counts += self.k
        best = order[(counts.cumsum() - counts)[:, None] + np.arange(self.k)]
        self.indices[touched], self.squares[touched] = others[best], squares[best]
