"""What would mend one wrong row. Each remedy is tried before it is named."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from laal_widgets.arrays import Ints
from laal_widgets.causes.diagnosis import (
    CAUSES,
    NO_CAUSE,
    Cause,
    diagnose,
    false_answers,
    hops_within_class,
    reach,
    truth_of,
)
from laal_widgets.graph.hops import hop_counts
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.labels import Label
from laal_widgets.log.state import State


class Remedy(NamedTuple):
    row: int
    cause: Cause
    answers: list[int]
    """The rows whose true answers put it right. It is empty if none of those tried did."""
    mended: int = 0
    """How many wrong rows they put right, this one included."""
    spoiled: int = 0
    """How many right rows they make wrong."""


def remedy(engine: Engine, snapshot: Snapshot, row: int) -> Remedy | None:
    """None if the row has no cause."""
    if (place := diagnose(snapshot)[row]) == NO_CAUSE:
        return None
    cause, state, truth = CAUSES[place], snapshot.state, truth_of(snapshot.state)
    was_right = snapshot.predicted == truth
    for rows in (_corrections if cause == "misled" else _questions)(snapshot, row):
        labels = tuple(true_answers(state, rows.tolist()).values())
        me, before = state.task.annotator, snapshot.measures
        answer = Event("answer", tuple(rows.tolist()), labels, before=before, annotator=me)
        tried = engine.trial(state.after([state.completed(answer)]), snapshot.strategy)
        is_right = tried.predicted == truth
        if is_right[row]:
            changes = int(np.sum(is_right & ~was_right)), int(np.sum(was_right & ~is_right))
            return Remedy(row, cause, rows.tolist(), *changes)
    return Remedy(row, cause, [])


def true_answers(state: State, rows: list[int]) -> dict[int, Label]:
    truth = truth_of(state)
    return {row: state.classes[truth[row]] for row in rows if truth[row] >= 0}


def _corrections(snapshot: Snapshot, row: int) -> Iterator[Ints]:
    """The false answer that weighs most on the row, then the first two, four, and at last all."""
    state, offers, taught = snapshot.state, snapshot.offers, snapshot.problem.rows
    hops = hop_counts(snapshot.graph, np.array([row]), snapshot.task.space.n)[taught]
    shares = np.abs(offers.shares(row)) if offers.shares else np.zeros(len(hops))
    order = np.lexsort((hops, -shares, taught != row))
    suspects = taught[order[false_answers(state)[order]]]
    for power in range((len(suspects) - 1).bit_length() + 1):
        yield suspects[: 2**power]


def _questions(snapshot: Snapshot, row: int) -> Iterator[Ints]:
    """Rows to ask: first the middle of the wrong patch round the row, and then ever nearer ones."""
    state, truth, most = snapshot.state, truth_of(snapshot.state), reach(snapshot)
    if truth[row] < 0:
        return
    is_kin = truth == truth[row]
    patch = is_kin & (snapshot.predicted != truth)
    depth = hop_counts(snapshot.graph, np.flatnonzero(~patch), most)
    hops, askable = hops_within_class(snapshot, np.array([row])), is_kin & state.open_rows()
    choices = []
    for radius in (most, most // 2, 1, 0):
        if len(near := np.flatnonzero(askable & (hops <= radius))):
            choices.append(near[np.lexsort((hops[near], -depth[near]))[0]])
    yield from np.array([*dict.fromkeys(choices)], dtype=np.intp).reshape(-1, 1)
