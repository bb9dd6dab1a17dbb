"""A run as the messages that a kernel would send, for a page that replays it."""

from typing import NamedTuple

import numpy as np

from laal_widgets.figures import charts
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.log.state import State
from laal_widgets.widgets import maps
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Card, Constants, Layout, MapUpdate, Options, Status, View
from laal_widgets.widgets.opening import TOOLS
from laal_widgets.widgets.status import status

# A longer or larger run is recorded at evenly spaced steps.
MOST_STEPS = 500
MOST_SHADES = 30_000_000
FEWEST_STEPS = 10


class Frame(NamedTuple):
    status: Status
    maps: list[MapUpdate]


class RecordedChart(NamedTuple):
    track: int
    chart: ChartSpec


class Recording(NamedTuple):
    options: Options
    constants: Constants
    layout: Layout
    frames: list[Frame]
    charts: list[RecordedChart]


def record(context: Context, view: View, hidden: list[str], items: bool) -> Recording:
    session = context.session.onlooker()
    lineup, drawing = session.lineup, maps.Maps(session)
    watching = Context(session, None, context.render if items else None)
    affordable = MOST_SHADES // (session.task.space.n * len(lineup.tracks))
    count = int(np.clip(affordable, FEWEST_STEPS, MOST_STEPS)) + 1
    for track in lineup.tracks:
        track.engine.note_all()
    frames = []
    for step in np.unique(np.rint(np.linspace(0, lineup.last_step, count))):
        lineup.seek(int(step))
        lineup.compute()
        updates = []
        while due := drawing.due():
            drawing.keep(drawn := drawing.draw(due))
            updates.append(drawn.update)
        frames.append(Frame(_recorded(status(watching), lineup.lead.engine.state, items), updates))
    series = charts.series_of(lineup)
    recorded = [
        RecordedChart(track, chart)
        for track, one in series.items()
        for name in charts.chart_titles(one.snapshot)
        if (chart := charts.chart(name, one, [*series.values()])) and chart.x_title == "answers"
    ]
    left_out = sorted({*hidden, *TOOLS, "strategy", "layers", "lasso"})
    shown: View = "label" if view == "label" and items else "teach"
    options = Options("replay", "", "view", shown, None, left_out, None, "")
    return Recording(options, maps.constants(), maps.layout(session), frames, recorded)


def _recorded(shown: Status, whole: State, items: bool) -> Status:
    """Without what only the owner should see."""
    card = shown.card and shown.card._replace(answer=_answer_given(shown.card, shown.step, whole))
    if card:
        others = [entry._replace(by="") for entry in card.neighbours]
        card = card._replace(opinions=[], neighbours=others)
    if card and not items:
        card = card._replace(item=None, summary="", index_label=None, neighbours=[])
    return shown._replace(
        reading="",
        card=card,
        store=None,
        team=None,
        target=None,
        seek=None,
        notices=[],
        file_stem="",
        layout_progress=None,
        replay=True,
    )


def _answer_given(card: Card, step: int, whole: State) -> int | None:
    """The class that the asked row was given in the next step, if it was."""
    for taken in whole.steps[step : step + 1]:
        if taken.kind == "answer" and card.row in taken.rows:
            number = whole.table.numbers.get(taken.label_ids[taken.rows.index(card.row)])
            return None if number is None else whole.colours[number]
    return None
