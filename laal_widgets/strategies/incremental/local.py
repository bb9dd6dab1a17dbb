"""The incremental path for small data, in SciPy alone: it needs no compiler.

An answer changes χ̄ within t hops and χ̂ within 2t, so the plain equations run on those rows only.
"""

import numpy as np

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.graph.hops import hop_counts, within_hops
from laal_widgets.strategies import diffusion
from laal_widgets.strategies.protocol import Belief, Problem


class LocalClassifier:
    """One learner's state, for a fixed number of classes: every step of both diffusions."""

    def __init__(
        self, weights: Sparse, classes: int, t: int, sigma2: float, adapt: bool | str
    ) -> None:
        self._weights, self._t, self._sigma2, self._adapt = weights, t, sigma2, adapt
        self._first = np.zeros((t + 1, weights.shape[0], classes))
        self._second = np.zeros_like(self._first) if adapt else self._first
        self._reached = np.zeros(weights.shape[0], dtype=bool)
        self._fresh = True

    def update(self, problem: Problem) -> Belief:
        """The belief for `problem`, whatever the answers were at the last call."""
        weights, t, start = self._weights, self._t, problem.one_hot()
        moved = np.unique(np.flatnonzero(start != self._first[0]) // start.shape[1])
        hops = hop_counts(weights, moved, 2 * t if self._adapt else t)
        near, far = np.flatnonzero(hops <= t), np.flatnonzero(hops < np.inf)
        self._first[0] = self._second[0] = start
        _mend(self._first, weights[near], near, problem.rows)
        if self._adapt:
            guide = diffusion.guide(self._first[-1], relative=self._adapt == "agreement")
            adapted = diffusion.adapted_weights(weights[far], guide, self._sigma2, far)
            _mend(self._second, adapted, far, problem.rows)

        if start[moved].any(axis=1).all():
            self._reached = self._reached | (hops <= t)
        else:  # an answer is gone
            self._reached = within_hops(weights, problem.rows, t)
        mass, changed = self._second[-1], None if self._fresh else far
        self._fresh = False
        return Belief(
            diffusion.signed(mass), diffusion.evidence(mass), self._reached, changed=changed
        )


def _mend(steps: Floats, weights: Sparse, rows: Ints, answered: Ints) -> None:
    """Fig. 1 on `rows` alone, given their `weights`."""
    transition, answers = diffusion.kernel(weights), steps[0][answered]
    # SciPy multiplies by one column several times faster than by two.
    columns = range(steps.shape[2]) if steps.shape[2] <= 3 else [slice(None)]
    for step in range(1, len(steps)):
        for column in columns:
            steps[step][:, column][rows] = transition @ steps[step - 1][:, column]
        steps[step][answered] = answers
