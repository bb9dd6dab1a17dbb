"""A chart as plain data, which the page, matplotlib and plotly each draw."""

from itertools import accumulate
from typing import Literal, NamedTuple

from laal_widgets.figures.palette import Ink

Scale = Literal["linear", "log", "share"]

DISTINCT_COLOURS = 7


class ChartLine(NamedTuple):
    name: str
    style: Literal["line", "dashed", "dots", "area", "bars", "band"]
    """A band is the outline of an interval round the line of its name. Only exports draw one."""
    ink: Ink
    x: list[float]
    y: list[float | None]
    steps: list[int]
    """The step of each point, where the line follows the run."""
    labels: list[str]
    """The name of each bar."""


class Mark(NamedTuple):
    at: float
    label: str


class ChartSpec(NamedTuple):
    name: str
    title: str
    lines: list[ChartLine]
    x_title: str = "answers"
    x_scale: Scale = "linear"
    y_scale: Scale = "linear"
    y_range: tuple[float, float] | None = None
    guides: tuple[Mark, ...] = ()
    """Level lines."""
    switches: tuple[Mark, ...] = ()
    """Upright lines, where another strategy took over."""
    note: str = ""
    pending: bool = False
    """Whether more of it is being computed, so that a page should ask again."""


def dash_turns(chart: ChartSpec, in_print: bool = False) -> list[int]:
    """Which pattern of dashes each line takes: a new one once the colours repeat, or in grey."""
    places = accumulate((line.style == "line" for line in chart.lines), initial=0)
    return [place if in_print else place // DISTINCT_COLOURS for place in places][:-1]
