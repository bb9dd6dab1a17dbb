"""Every random draw of rows to check. Stored jobs depend on each, so none of them may change."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.log.state import State
from laal_widgets.log.task import Task
from laal_widgets.proof.betting import draw


@dataclass(frozen=True, eq=False)
class Draw:
    """Rows in a random order. Only its unbroken start is a sample: rows from the middle aren't."""

    order: Ints
    is_pending: Bools
    """For each of `order`, whether it is still to be answered or passed over."""

    @cached_property
    def done(self) -> int:
        """The length of the unbroken start."""
        return int(np.append(self.is_pending, True).argmax())

    @property
    def drawn(self) -> Ints:
        return self.order[: self.done]

    def pending(self, count: int | None = None) -> list[int]:
        return [int(row) for row in self.order[self.is_pending][:count]]


def uniform_draw(task: Task, among: Bools) -> Draw:
    """Of all rows, in an order that the seed fixes. Those `among` them are pending."""
    space = task.space
    order = space.memo(
        ("shuffled", task.seed),
        lambda: np.random.default_rng([task.seed, 0, 1]).permutation(space.n),
    )
    return Draw(order, among[order])


def audit_order(state: State, rows: Ints, size: int) -> Ints:
    """Uniform too, but another for each audit: it also depends on the length of the log."""
    rng = np.random.default_rng([state.task.seed, len(state.log.events)])
    return np.asarray(rng.choice(rows, min(size, len(rows)), replace=False))


def audit_draw(state: State) -> Draw:
    """Of the latest audit. It is empty if there was none."""
    order = np.array(state.audit.rows if state.audit else (), dtype=np.intp)
    return Draw(order, np.isin(order, state.audit_pending()))


def weighted_order(rows: Ints, weights: Floats, key: str) -> Ints:
    """For a proof: each next row is drawn in proportion to its weight."""
    return np.asarray(rows[draw(weights, int(key, 16))])
