"""The rows that people answered differently."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.data.read.exports import CONFLICT
from laal_widgets.log.events import Event
from laal_widgets.log.state import State

NAMELESS = "unnamed"


def settling(answer: Event, state: State, listed: int) -> Event:
    """The answer, made to settle each of its rows' conflicts that the person knows of.

    They know of one that was there when the log had `listed` events, or if they are a party to it
    and take a side. An answer to any other was given without seeing the rest, so it joins them.
    """
    me, rows = state.task.annotator, []
    for row, label in zip(answer.rows, answer.labels, strict=True) if state.shared else ():
        sides = () if row in state.answers else state.opinions(row)
        events = [*map(state.event_of, sides)]
        is_party = any(event.annotator == me for event in events)
        takes_a_side = is_party and any(side.number == state.number(label) for side in sides)
        if events and (takes_a_side or max(event.id for event in events) <= listed or not me):
            rows.append(row)
    return replace(answer, settles=tuple(rows)) if rows else answer


def table(state: State) -> pd.DataFrame:
    rows = state.disputed
    columns = {
        "labels": [[state.classes[one.number] for one in state.shared[row]] for row in rows],
        "annotators": [[state.annotator_of(one) or None for one in state.shared[r]] for r in rows],
        "item": [*map(state.task.dataset.summary, rows)],
    }
    cells = {name: pd.Series(values, dtype=object) for name, values in columns.items()}
    return pd.DataFrame({"row": np.array(rows, dtype=np.intp), **cells})


def sides(state: State, row: int) -> str:
    return "; ".join(
        f"{state.annotator_of(one) or NAMELESS}: {state.classes[one.number]}"
        for one in state.shared[row]
    )


def export_columns(state: State, source: "pd.Series[str]") -> dict[str, Any]:
    """Who answered each row, and both sides of each conflict. None for a person working alone."""
    if not state.team and not state.disputed:
        return {}
    names, disputes = np.full((2, len(source)), None, dtype=object)
    for row in (*state.answers, *state.disputed):
        names[row] = state.answerers(row) or None
    for row in state.disputed:
        disputes[row] = sides(state, row)
    return {
        "source": source.mask(np.isin(np.arange(len(source)), state.disputed), CONFLICT),
        "annotator": pd.Series(names, dtype=object),
        "conflict": pd.Series(disputes, dtype=object),
    }
