"""One cause for each wrong row, from the truth and the graph."""

from typing import Literal, TypeAlias, get_args
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from laal_widgets.arrays import Bools, Floats, Ints, Sparse
from laal_widgets.graph.hops import hop_counts
from laal_widgets.learner.learner import CoreLearner
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import NO_TRUTH, State
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import best_classes

Cause: TypeAlias = Literal["unreached", "misled", "undiscovered", "border", "leak"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
"""A wrong row gets the first that applies."""
NO_CAUSE = -1
BORDER_EDGES = 2

# The layer, the chart and Inspect all ask about the snapshot on show.
_diagnosed: WeakKeyDictionary[Snapshot, Ints] = WeakKeyDictionary()


class Diagnosing(CoreLearner):
    def causes(self) -> pd.Series:
        """Why each row is wrong: "unreached", "misled", "undiscovered", "border" or "leak".

        It needs `truth=`. A row that is right, or has no truth, gets None.
        """
        engine = self._current
        if engine.task.truth is None:
            raise ValueError("causes() needs the true labels: pass truth=.")
        names = np.array([*CAUSES, None])[diagnose(engine.final(engine.snapshot()))]
        return pd.Series(names, engine.task.dataset.index, dtype=object, name="cause")


def diagnose(snapshot: Snapshot) -> Ints:
    """Each row's place in `CAUSES`, or `NO_CAUSE`. With false answers it calls the strategy."""
    if (known := _diagnosed.get(snapshot)) is not None:
        return known
    state, graph, truth = snapshot.state, snapshot.graph, truth_of(snapshot.state)
    rows, labels = state.taught
    right_answers = rows[labels == truth[rows]]
    applies: dict[Cause, Bools] = {
        "unreached": snapshot.predicted < 0,
        "misled": _right_once_corrected(snapshot),
        "undiscovered": ~np.isfinite(hops_within_class(snapshot, right_answers)),
        "border": _near_another_class(graph, truth),
        "leak": np.ones(len(truth), dtype=bool),
    }
    first = np.argmax([applies[cause] for cause in CAUSES], axis=0)
    is_wrong = (truth != NO_TRUTH) & (snapshot.predicted != truth)
    _diagnosed[snapshot] = causes = np.where(is_wrong, first, NO_CAUSE).astype(np.int8)
    return causes


def counts_of(causes: Ints) -> dict[Cause, int]:
    counts = np.bincount(causes[causes != NO_CAUSE], minlength=len(CAUSES))
    return dict(zip(CAUSES, counts.tolist(), strict=True))


def truth_of(state: State) -> Ints:
    assert state.truth is not None
    return state.truth


def false_answers(state: State) -> Bools:
    """For each row of `state.taught`, whether another of the classes is its truth."""
    rows, labels = state.taught
    true_labels = truth_of(state)[rows]
    is_false: Bools = (true_labels >= 0) & (true_labels != labels)
    return is_false


def reach(snapshot: Snapshot) -> int:
    """How many edges an answer travels. LAAL's usual t stands in where a strategy doesn't say."""
    return snapshot.offers.hops or LAAL().steps(snapshot.task.space)


def hops_within_class(snapshot: Snapshot, sources: Ints) -> Floats:
    """Each row's distance from the nearest of `sources` of its true class: ∞ beyond `reach`.

    A path keeps to rows of that class, and to rows with no truth, which may be of any.
    """
    graph, truth = snapshot.graph, truth_of(snapshot.state)
    hops = np.full(len(truth), np.inf)
    for number in np.unique(truth[sources]):
        rows = np.flatnonzero((truth == number) | (truth == NO_TRUTH))
        starts = np.searchsorted(rows, sources[truth[sources] == number])
        hops[rows] = hop_counts(graph[rows][:, rows], starts, reach(snapshot))
    return hops


def _near_another_class(graph: Sparse, truth: Ints) -> Bools:
    """Whether a row of another true class is within `BORDER_EDGES` edges."""
    has_truth, heads = truth != NO_TRUTH, np.repeat(np.arange(len(truth)), np.diff(graph.indptr))
    lowest, highest = np.where(has_truth, truth, np.inf), np.where(has_truth, truth, -np.inf)
    for _ in range(BORDER_EDGES):  # the range of the class numbers that are so near
        np.minimum.at(lowest, heads, lowest[graph.indices])
        np.maximum.at(highest, heads, highest[graph.indices])
    return lowest < highest


def _right_once_corrected(snapshot: Snapshot) -> Bools:
    state, truth = snapshot.state, truth_of(snapshot.state)
    if not (is_false := false_answers(state)).any():
        return np.zeros(len(truth), dtype=bool)
    rows, labels = state.taught
    belief = snapshot.belief_from(rows, np.where(is_false, truth[rows], labels))
    is_right: Bools = belief.reached & (best_classes(belief.scores) == truth)
    is_right[rows] = is_false
    return is_right
