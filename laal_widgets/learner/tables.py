"""A run as pandas frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from laal_widgets.arrays import Ints
from laal_widgets.learner.labels import Label
from laal_widgets.learner.review import doubtful_answers
from laal_widgets.learner.run import Run
from laal_widgets.strategies.protocol import agreement


def named(classes: Sequence[Label], numbers: Ints | list[int]) -> NDArray[np.object_]:
    """Class numbers as labels, and −1 as None. Objects, so that each label keeps its type."""
    return np.array([*classes, None], dtype=object)[numbers]


def history(run: Run) -> pd.DataFrame:
    answers = run.state.answers.values()
    steps = np.array([answer.step for answer in answers], dtype=int)
    frame = pd.DataFrame(
        {
            "row": run.problem.rows,
            "label": pd.Series(named(run.state.classes, run.problem.labels), dtype=object),
            "phase": pd.Series([answer.phase for answer in answers], dtype=object),
            "step": steps,
        }
    )
    traces = pd.DataFrame([_scalars(point.get("traces", {})) for point in run.curve()])
    traces = traces.drop(columns=list(frame.columns), errors="ignore")
    return frame.join(traces.iloc[steps].reset_index(drop=True))


def results(run: Run) -> pd.DataFrame:
    predicted, answered = run.predicted, run.problem.rows
    source = np.where(predicted < 0, "unknown", "inferred").astype(object)
    score = agreement(run.belief.scores, run.belief.evidence)
    source[answered], score[answered] = "answered", 1.0
    label = pd.Series(named(run.state.classes, predicted), dtype=object)
    frame = pd.DataFrame({"label": label, "source": source, "score": score})
    return frame.set_axis(run.setting.dataset.index)


def labelled_rows(run: Run) -> pd.DataFrame:
    """The user's columns as they came, then ours, prefixed if any name is taken."""
    ours, theirs = results(run), run.setting.dataset.frame
    if theirs is None:
        return ours
    taken = {str(name).casefold() for name in theirs.columns}
    while taken.intersection(ours.columns):
        ours = ours.add_prefix("laal_")
    side_by_side = [part.reset_index(drop=True) for part in (theirs, ours)]
    return pd.concat(side_by_side, axis=1).set_axis(ours.index)


def mistakes(run: Run) -> pd.DataFrame:
    doubts, state = doubtful_answers(run.problem), run.state
    given = [state.answers[doubt.row].number for doubt in doubts]
    suggested = [doubt.suggested for doubt in doubts]
    return pd.DataFrame(
        {
            "row": pd.Series([doubt.row for doubt in doubts], dtype=int),
            "label": pd.Series(named(state.classes, given), dtype=object),
            "suggested": pd.Series(named(state.classes, suggested), dtype=object),
            "disagreement": pd.Series([doubt.disagreement for doubt in doubts], dtype=float),
        }
    )


def _scalars(traces: dict[str, Any]) -> dict[str, float]:
    return {name: value for name, value in traces.items() if not isinstance(value, list)}
