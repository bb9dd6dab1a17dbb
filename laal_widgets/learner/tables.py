"""The answers as pandas frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laal_widgets.arrays import Ints
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.log.events import Note
from laal_widgets.log.labels import Label
from laal_widgets.log.state import Answer, State


def named(classes: Sequence[Label], numbers: Ints | list[int]) -> NDArray[np.object_]:
    """Class numbers as labels, and −1 as None. Objects, so that each label keeps its type."""
    return np.array([*classes, None], dtype=object)[numbers]


def history(state: State, notes: Sequence[Note], present: Measures) -> pd.DataFrame:
    """`notes` has one for each of the state's steps."""
    given = [(row, answer) for row in state.answers for answer in state.opinions(row)]
    given += state.unread.items()
    given.sort(key=lambda pair: pair[1].step if state.shared or state.unread else 0)
    steps = np.array([answer.step for _, answer in given], dtype=int)
    labels = named(state.classes, [answer.number for _, answer in given])
    phases = np.array(["given", *(note.phase or None for note in notes)], dtype=object)
    checked = {row for step in state.steps for row in step.checks}

    def phase(row: int, answer: Answer) -> object:
        event = state.event_of(answer)
        if event.bulk or row in event.rechecks:
            return "bulk" if event.bulk else "recheck"
        return "check" if row in checked else phases[answer.step]

    frame = pd.DataFrame(
        {
            "row": np.array([row for row, _ in given], dtype=np.intp),
            "label": pd.Series(labels, dtype=object),
            "phase": pd.Series([phase(*pair) for pair in given], dtype=object),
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


def mistakes(snapshot: Snapshot) -> pd.DataFrame:
    doubts, state = snapshot.doubts(*snapshot.state.taught), snapshot.state
    given = [int(snapshot.predicted[doubt.row]) for doubt in doubts]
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
        names = [state.answerers(doubt.row) or None for doubt in doubts]
        frame["annotator"] = pd.Series(names, dtype=object)
    return frame


def _scalars(traces: dict[str, Any]) -> dict[str, float]:
    return {name: value for name, value in traces.items() if not isinstance(value, list)}
