"""Whose answers a row has, and the conflicts among them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.learner.events import Event
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.run import Run
from laal_widgets.learner.state import State

NAMELESS = "unnamed"


def answerers(state: State, row: int) -> str:
    return ", ".join(filter(None, map(state.annotator_of, state.opinions(row))))


def settling(run: Run, answer: Event) -> Event:
    """The answer, made to settle each of its rows' conflicts that the person knows of.

    They know of one that was listed, or if they are a party to it and take a side. An answer to any
    other was given without seeing the rest, and is just one more opinion.
    """
    state, rows, uids = run.state, [], []
    for row, label in zip(answer.rows, answer.labels, strict=True):
        sides = () if row in state.answers else state.opinions(row)
        events = [*map(state.event_of, sides)]
        is_party = any(event.annotator == run.task.annotator for event in events)
        takes_a_side = is_party and any(side.number == state.number(label) for side in sides)
        if events and (takes_a_side or events[-1].id <= run.listed or not run.task.annotator):
            rows.append(row)
            uids += [event.origin for event in events]
    return replace(answer, settles=tuple(rows), overrules=tuple(dict.fromkeys(uids)))


def retraction(state: State, annotator: str, row: int) -> Event:
    """Of the person's own answer or, failing that, of those that have no name."""
    events = [*map(state.event_of, state.opinions(row))]
    if not events:
        raise ValueError(f"Row {row} has no answer to retract.")
    if not annotator or any(event.annotator == annotator for event in events):
        return Event("retract", (row,))
    if nameless := tuple(event.origin for event in events if not event.annotator):
        return Event("retract", (row,), overrules=nameless)
    raise ValueError(
        f"Row {row} was answered by {answerers(state, row)}, and you can take back only your own "
        "answer. Give yours, and settle the conflict."
    )


def table(moment: Moment) -> pd.DataFrame:
    state, rows = moment.state, moment.state.disputed
    columns = {
        "labels": [[state.classes[one.number] for one in state.shared[row]] for row in rows],
        "annotators": [[state.annotator_of(one) or None for one in state.shared[r]] for r in rows],
        "item": [*map(moment.task.dataset.summary, rows)],
    }
    cells = {name: pd.Series(values, dtype=object) for name, values in columns.items()}
    return pd.DataFrame({"row": np.array(rows, dtype=np.intp), **cells})


def export_columns(state: State, n: int) -> dict[str, Any]:
    """Who answered each row, and both sides of each conflict. None for a person working alone."""
    if not state.team and not state.disputed:
        return {}
    names, sides = np.full(n, None, dtype=object), np.full(n, None, dtype=object)
    for row in (*state.answers, *state.disputed):
        names[row] = answerers(state, row) or None
    for row in state.disputed:
        sides[row] = "; ".join(
            f"{state.annotator_of(one) or NAMELESS}: {state.classes[one.number]}"
            for one in state.shared[row]
        )
    return {"annotator": pd.Series(names, dtype=object), "conflict": pd.Series(sides, dtype=object)}
