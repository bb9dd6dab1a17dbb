"""A snapshot as pandas frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laal_widgets.arrays import Ints
from laal_widgets.data.read.exports import CONFLICT, earlier_results
from laal_widgets.data.read.source import Source
from laal_widgets.learner.events import Note
from laal_widgets.learner.labels import Label
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.review import doubtful_answers
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.learner.target.columns import target_columns
from laal_widgets.learner.team import disputes
from laal_widgets.strategies.protocol import agreement


def named(classes: Sequence[Label], numbers: Ints | list[int]) -> NDArray[np.object_]:
    """Class numbers as labels, and −1 as None. Objects, so that each label keeps its type."""
    return np.array([*classes, None], dtype=object)[numbers]


def history(moment: Moment, notes: Sequence[Note], present: Measures) -> pd.DataFrame:
    """`notes` has one for each of the moment's steps."""
    state = moment.state
    given = [(row, answer) for row in state.answers for answer in state.opinions(row)]
    given.sort(key=lambda pair: pair[1].step if state.shared else 0)
    steps = np.array([answer.step for _, answer in given], dtype=int)
    labels = named(state.classes, [answer.number for _, answer in given])
    phases = np.array(["given", *(note.phase or None for note in notes)], dtype=object)
    checked = {row for step in moment.state.steps for row in step.checks}
    is_check = np.array([row in checked for row, _ in given], dtype=bool)
    frame = pd.DataFrame(
        {
            "row": np.array([row for row, _ in given], dtype=np.intp),
            "label": pd.Series(labels, dtype=object),
            "phase": pd.Series(np.where(is_check, "check", phases[steps]), dtype=object),
            "step": steps,
        }
    )
    if state.team:
        names = [state.annotator_of(answer) or None for _, answer in given]
        frame["annotator"] = pd.Series(names, dtype=object)
    curve = [*(note.before for note in notes), present]
    traces = pd.DataFrame([_scalars(point.get("traces", {})) for point in curve])
    traces = traces.drop(columns=list(frame.columns), errors="ignore")
    return frame.join(traces.iloc[steps].reset_index(drop=True))


def results(snapshot: Snapshot) -> pd.DataFrame:
    predicted, answered = snapshot.predicted, snapshot.problem.rows
    source = np.where(predicted < 0, "unknown", "inferred").astype(object)
    score = agreement(snapshot.belief.scores, snapshot.belief.evidence)
    source[answered], score[answered] = "answered", 1.0
    source[snapshot.state.disputed] = CONFLICT
    label = pd.Series(named(snapshot.state.classes, predicted), dtype=object)
    frame = pd.DataFrame({"label": label, "source": source, "score": score})
    frame = frame.assign(**target_columns(snapshot, score))
    frame = frame.assign(**disputes.export_columns(snapshot.state, len(frame)))
    return frame.set_axis(snapshot.task.dataset.index)


def labelled_rows(snapshot: Snapshot, as_text: bool = False) -> pd.DataFrame:
    return beside(snapshot.task.dataset.source, results(snapshot), as_text)


def beside(source: Source | None, ours: pd.DataFrame, as_text: bool) -> pd.DataFrame:
    """The user's columns as they came, then ours, prefixed if any name is taken.

    `as_text` leaves a text file's cells untyped. An earlier export's results give way to these.
    """
    if source is None:
        return ours
    theirs = source.cells if as_text else source.faithful_frame()
    for earlier in earlier_results(source.frame)[-1:]:
        theirs = theirs.drop(columns=earlier.columns)
    taken = {str(name).casefold() for name in theirs.columns}
    while taken.intersection(ours.columns):
        ours = ours.add_prefix("laal_")
    side_by_side = [part.reset_index(drop=True) for part in (theirs, ours)]
    return pd.concat(side_by_side, axis=1).set_axis(ours.index)


def mistakes(snapshot: Snapshot) -> pd.DataFrame:
    doubts, state = doubtful_answers(snapshot.problem), snapshot.state
    given = [state.answers[doubt.row].number for doubt in doubts]
    suggested = [doubt.suggested for doubt in doubts]
    frame = pd.DataFrame(
        {
            "row": pd.Series([doubt.row for doubt in doubts], dtype=int),
            "label": pd.Series(named(state.classes, given), dtype=object),
            "suggested": pd.Series(named(state.classes, suggested), dtype=object),
            "disagreement": pd.Series([doubt.disagreement for doubt in doubts], dtype=float),
        }
    )
    if state.team:
        names = [disputes.answerers(state, doubt.row) or None for doubt in doubts]
        frame["annotator"] = pd.Series(names, dtype=object)
    return frame


def _scalars(traces: dict[str, Any]) -> dict[str, float]:
    return {name: value for name, value in traces.items() if not isinstance(value, list)}
