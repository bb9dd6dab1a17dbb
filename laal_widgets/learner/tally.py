"""Each row's predicted class, kept up to date from only the rows that a belief changed."""

import numpy as np

from laal_widgets.arrays import Ints
from laal_widgets.log.state import NO_TRUTH
from laal_widgets.strategies.protocol import Belief, Problem, best_classes

UNREACHED = -1


class Tally:
    def __init__(self, n: int) -> None:
        self.predicted = np.full(n, UNREACHED, dtype=np.int32)
        """A class number for each row: its answer if it has one."""
        self._answered: Ints = np.empty(0, dtype=np.intp)

    def update(self, problem: Problem, belief: Belief) -> int:
        """Follow `belief`, and return how many unanswered rows changed their prediction."""
        rows: Ints | slice = slice(None)
        if belief.changed is not None:
            # An answer that is taken back changes its row's entries, even if not its scores.
            unlisted = np.isin(self._answered, belief.changed, invert=True, kind="table")
            rows = np.concatenate([belief.changed, self._answered[unlisted]])
        self.predicted[problem.rows] = problem.labels
        earlier = self.predicted[rows].copy()
        scores, reached = belief.scores[rows], belief.reached[rows]
        self.predicted[rows] = np.where(reached, best_classes(scores), UNREACHED)
        self.predicted[problem.rows] = problem.labels
        self._answered = problem.rows
        return int(np.count_nonzero(self.predicted[rows] != earlier))

    def share_reached(self) -> float:
        return int(np.count_nonzero(self.predicted != UNREACHED)) / len(self.predicted)

    def accuracy(self, truth: Ints) -> float | None:
        """Over the unanswered rows with a truth; an unreached row counts as wrong.

        `truth` holds class numbers, `NO_TRUTH` or `NO_CLASS`.
        """
        answered = self._answered
        rows = np.count_nonzero(truth != NO_TRUTH) - np.count_nonzero(truth[answered] != NO_TRUTH)
        right = np.count_nonzero(self.predicted == truth)
        right -= np.count_nonzero(self.predicted[answered] == truth[answered])
        return float(right / rows) if rows else None
