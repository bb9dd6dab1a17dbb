"""The incremental path for small data, in SciPy alone: it needs no compiler.

An answer changes χ̄ within t hops and χ̂ within 2t, so the plain equations run on those rows only.
"""

from itertools import pairwise

import numpy as np

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.graph.hops import edges_of, hop_counts, within_hops
from laal_widgets.strategies.laal import diffusion
from laal_widgets.strategies.protocol import Belief, Problem

# Up to this many classes, SciPy is quicker with one column at a time.
FEW_COLUMNS = 3


class LocalClassifier:
    """One learner's state, for a fixed number of classes: every step of both diffusions."""

    def __init__(
        self, weights: Sparse, classes: int, t: int, sigma2: float, adapt: bool | str
    ) -> None:
        self._weights, self._t, self._sigma2, self._adapt = weights, t, sigma2, adapt
        self._kernel = diffusion.kernel(weights)
        self._adapted = diffusion.with_values(weights, self._kernel.data.copy())
        self._first = np.zeros((t + 1, weights.shape[0], classes))
        if classes <= FEW_COLUMNS:
            self._first = np.zeros((t + 1, classes, weights.shape[0])).transpose(0, 2, 1)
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
        _mend(self._first, self._kernel, near, problem.rows)
        if self._adapt:
            self._reweight(np.flatnonzero(hops <= t + 1))
            _mend(self._second, self._adapted, far, problem.rows)

        if start[moved].any(axis=1).all():
            self._reached = self._reached | (hops <= t)
        else:  # an answer is gone
            self._reached = within_hops(weights, problem.rows, t)
        mass, changed = self._second[-1], None if self._fresh else far
        self._fresh = False
        return Belief(
            diffusion.signed(mass), diffusion.evidence(mass), self._reached, changed=changed
        )

    def _reweight(self, rows: Ints) -> None:
        guide = diffusion.guide(self._first[-1], relative=self._adapt == "agreement")
        adapted = diffusion.adapted_weights(
            self._weights[rows], np.ascontiguousarray(guide), self._sigma2, rows
        )
        self._adapted.data[edges_of(self._weights, rows)] = diffusion.kernel(adapted).data


def _mend(steps: Floats, kernel: Sparse, rows: Ints, answered: Ints) -> None:
    """Fig. 1 on `rows` alone."""
    part = slice(None) if len(rows) == kernel.shape[0] else rows
    transition = kernel[rows] if part is rows else kernel
    columns = steps.transpose(2, 0, 1) if steps.shape[2] <= FEW_COLUMNS else [steps]
    for values in columns:
        answers = values[0][answered]
        for before, after in pairwise(values):
            after[part] = transition @ before
            after[answered] = answers
