"""How far to trust labels that were given in bulk."""

from collections.abc import Iterator

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Query

# Before any of its rows is answered, a lasso is taken to have had one wrong row in so many.
PRIOR_ROWS = 6
# The rows of a lasso that is wrong this often are asked before all others.
BAD = 0.4
REASON = "It was labelled in bulk, and nobody has read it yet."


def risks(state: State) -> Floats:
    """The chance that each of `state.unread` is wrong, by the answers within the same lasso."""
    looks, errors = np.zeros((2, state.step + 1))
    for row in state.bulk.keys() & state.answers.keys():
        label = state.bulk[row]
        looks[label.step] += 1
        errors[label.step] += label.number != state.answers[row].number
    return np.asarray((errors + 1) / (looks + PRIOR_ROWS))[[s.step for s in state.unread.values()]]


def queries(state: State, bad: bool) -> Iterator[Query]:
    """The rows of the `bad` lassos, or of the others: the riskiest first, and else at random."""
    rows, chances = np.fromiter(state.unread, dtype=np.intp), risks(state)
    lots = np.random.default_rng(state.task.seed).random(state.task.space.n)[rows]
    order = np.lexsort((lots, -chances))
    order = order[state.open_rows()[rows[order]] & ((chances[order] >= BAD) == bad)]
    return (Query(int(row), "refinement", REASON) for row in rows[order])
