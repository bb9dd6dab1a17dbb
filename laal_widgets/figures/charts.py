"""Each chart, defined once for the live view and for every export."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.causes.history import History, Point
from laal_widgets.figures import borders, causes
from laal_widgets.figures.palette import MUTED, SPARE_INKS, STANDING_INKS, STRATEGY_INKS, Ink
from laal_widgets.figures.specs import ChartLine, ChartSpec, Mark, Scale
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.snapshot import Measures, Snapshot
from laal_widgets.session.lineup import Lineup
from laal_widgets.strategies.offers import Line, Plot
from laal_widgets.strategies.registry import STRATEGIES, title_of

# A longer run is thinned: a chart has fewer pixels than this.
MOST_POINTS = 600
MEDIAN_WINDOW = 15
TITLES = {
    "hits": "Found against answers",
    "accuracy": "Accuracy on the rest",
    "causes": causes.TITLE,
    "borders": "How near a border each question fell",
    "reached": "Share reached",
    "flips": "Predictions changed by each answer",
}
NEED_TRUTH = frozenset({"accuracy", "causes", "borders"})
OF_EVERYONE = frozenset({"accuracy", "reached", "flips", "hits"})
_LISTED_INKS = {STRATEGIES[name].title: ink for name, ink in STRATEGY_INKS.items()}


class Series(NamedTuple):
    """One learner's run."""

    title: str
    ink: Ink
    snapshot: Snapshot
    """At the step on show."""
    curve: list[Measures]
    """The measures after 0, 1, 2, … steps, beyond the step on show too."""
    asked: list[int | None]
    """The row that each step answered, if it answered just one."""
    engine: Engine

    @property
    def history(self) -> History:
        return History(self.engine, len(self.curve) - 1, self.snapshot.state.step)


def series_of(lineup: Lineup) -> dict[int, Series]:
    """By track id, for those that have a result."""
    return {
        track.id: Series(
            track.title, ink, result.snapshot, track.curve(), track.asked(), track.engine
        )
        for track, ink in zip(lineup.tracks, inks_of(lineup), strict=True)
        if (result := track.result)
    }


def inks_of(lineup: Lineup) -> list[Ink]:
    """A listed strategy's own colour, unless an earlier map has it."""
    inks: list[Ink] = []
    for title in (title_of(track.engine.strategy) for track in lineup.tracks):
        inks.append(next(i for i in (_LISTED_INKS.get(title), *SPARE_INKS) if i and i not in inks))
    return inks


def chart_titles(snapshot: Snapshot) -> dict[str, str]:
    """The charts that suit this learner: its strategy's own first."""
    own = {name: chart.title for name, chart in snapshot.offers.charts.items()}
    has_truth = snapshot.task.truth is not None
    unsuited = {
        *(() if has_truth else NEED_TRUTH),
        "hits" if snapshot.state.sought is None else "accuracy",
    }
    return own | {name: title for name, title in TITLES.items() if name not in unsuited}


def chart(name: str, subject: Series, everyone: Sequence[Series]) -> ChartSpec | None:
    """None if the chart doesn't suit the `subject`. A measure is drawn for `everyone`."""
    if name not in chart_titles(subject.snapshot):
        return None
    if name == "borders":
        return _borders(subject)
    if name == "hits":
        return _hits(everyone)
    if name == "causes":
        return causes_chart(subject.history.whole())
    if name in TITLES:
        return _measure(name, everyone)
    return _offered(name, subject)


def causes_chart(points: Sequence[Point]) -> ChartSpec:
    answers, shares = [one.answers for one in points], [one.shares for one in points]
    return causes.chart(answers, shares, [one.step for one in points])


def _measure(name: str, everyone: Sequence[Series]) -> ChartSpec:
    lines, switches = [], []
    for one in everyone:
        values, eras = [point.get(name) for point in one.curve], _eras(one.curve)
        for title, first, last in eras:
            present = last == len(one.curve) - 1
            label = (one.title if len(everyone) + len(eras) > 2 else "") if present else title
            ink = one.ink if present else _LISTED_INKS.get(title, MUTED)
            lines.append(_over_steps(Line(label, values), ink, one.curve, max(first - 1, 0), last))
            if first:
                switches.append(Mark(one.curve[first]["answers"], f"to {title}"))
    scale: Scale = "linear" if name == "flips" else "share"
    return ChartSpec(name, TITLES[name], lines, y_scale=scale, switches=tuple(switches))


def _hits(everyone: Sequence[Series]) -> ChartSpec:
    """The gain curve: it rises at each find, and flattens as the class runs out."""
    lines = []
    for one in everyone:
        state = one.snapshot.state
        turns = np.flatnonzero(state.is_hit) + 1
        x = np.unique([0, *(turns - 1), *turns, len(state.rows)])
        x = np.unique([*x[:: 1 + len(x) // MOST_POINTS], x[-1]])
        y = np.searchsorted(turns, x, side="right")
        name = one.title if len(everyone) > 1 else ""
        lines.append(ChartLine(name, "line", one.ink, x.tolist(), y.tolist(), [], []))
    most = max(int(one.snapshot.state.is_hit.sum()) for one in everyone)
    return ChartSpec("hits", TITLES["hits"], lines, y_range=(0, 1.05 * max(most, 10)))


def _eras(curve: list[Measures]) -> list[tuple[str, int, int]]:
    """Each strategy with its first and last step. A point that names none goes with the next."""
    titles = pd.Series([point.get("strategy") for point in curve], dtype=object).bfill().ffill()
    runs = groupby(range(len(curve)), key=lambda step: str(titles[step]))
    return [(title, steps[0], steps[-1]) for title, run in runs for steps in [list(run)]]


def _borders(one: Series) -> ChartSpec:
    task = one.snapshot.task
    asked = {step: row for step, row in enumerate(one.asked, 1) if row is not None}
    kept = [step for step in asked if step < len(one.curve)][:: 1 + len(asked) // MOST_POINTS]
    gaps = pd.Series(borders.border_distances(task, [asked[step] for step in kept]), kept, float)

    def line(name: str, values: "pd.Series[float]", ink: Ink, dots: bool) -> ChartLine:
        steps = values.index.tolist()
        x = [one.curve[step]["answers"] for step in steps]
        return ChartLine(name, "dots" if dots else "line", ink, x, [*values], steps, [])

    standings = np.array([one.curve[step - 1].get("standing", "") for step in kept], dtype=object)
    lines = [
        line(name, gaps[standings == name], STANDING_INKS.get(name, MUTED), dots=True)
        for name in (*STANDING_INKS, "")
        if (standings == name).any()
    ]
    median = gaps.rolling(MEDIAN_WINDOW, min_periods=MEDIAN_WINDOW // 3).median()
    lines.append(line("median", median, one.ink, dots=False))
    typical = borders.typical_distance(task)
    guides = () if typical is None else (Mark(typical, "random row"),)
    note = "The distance to the nearest row of another true class."
    return ChartSpec("borders", TITLES["borders"], lines, guides=guides, note=note)


def _offered(name: str, one: Series) -> ChartSpec:
    offered, shown = one.snapshot.offers.charts[name], one.snapshot.state.step
    history = [point.get("traces", {}) for point in one.curve]
    plot: Plot = offered.plot([*history[:shown], one.snapshot.measures["traces"]])
    follows = plot.x_title == "answers" and len(history) > shown + 1 and history[-1]
    lines = offered.plot(history).lines if follows else plot.lines
    spare = [one.ink] if len(lines) == 1 else SPARE_INKS
    drawn = [
        _line(line, _ink(line.colour) or spare[place % len(spare)], one.curve)
        for place, line in enumerate(lines)
    ]
    guides = tuple(Mark(height, "") for height in plot.guides)
    axes = plot.x_title, plot.x_scale, plot.y_scale, plot.y_range
    return ChartSpec(name, offered.title, drawn, *axes, guides, note=plot.note)


def _ink(colour: str | None) -> Ink | None:
    return STRATEGY_INKS.get(colour, Ink(colour, colour)) if colour else None


def _line(line: Line, ink: Ink, curve: list[Measures]) -> ChartLine:
    if line.x is None:
        return _over_steps(line, ink, curve, 0, min(len(line.y), len(curve)) - 1)
    y = [None if value is None else float(value) for value in line.y]
    if line.style == "bars":
        return ChartLine(line.name, "bars", ink, [*range(len(y))], y, [], [*map(str, line.x)])
    return ChartLine(line.name, line.style, ink, [*map(float, line.x)], y, [], [])


def _over_steps(line: Line, ink: Ink, curve: list[Measures], first: int, last: int) -> ChartLine:
    """Steps whose notes are still to be computed are left out."""
    steps = [*range(first, last, 1 + (last - first) // MOST_POINTS), last] if last >= 0 else []
    steps = [step for step in steps if "traces" in curve[step]]
    x = [curve[step]["answers"] for step in steps]
    return ChartLine(line.name, line.style, ink, x, [line.y[step] for step in steps], steps, [])
