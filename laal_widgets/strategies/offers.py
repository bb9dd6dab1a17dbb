"""What a strategy may offer the views, beyond its belief and its queries.

Give a strategy the method `offers(problem, belief)`, and return an `Offers`. It is called after
every answer, so anything slow is a function that runs only if someone looks.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from laal_widgets.arrays import Floats, Ints, Sparse
from laal_widgets.strategies.protocol import Belief, Problem, Strategy, Traces
from laal_widgets.strategies.standing import Standing

__all__ = ["Chart", "Choice", "Layer", "Line", "Offers", "Plot", "Slider", "Stage", "Table"]


@dataclass(frozen=True)
class Layer:
    """A way to colour the map.

    Args:
        title: Its name in the menu.
        values: Gives a number or a category for each row, or a `Belief`. NaN and None are gaps.
        caption: A line for the legend.
        log: Put numbers on a logarithmic scale, on which zero is a gap.
        gap: What the legend calls a gap.
    """

    title: str
    values: Callable[[], Any]
    caption: str = ""
    log: bool = False
    gap: str = "no value"


@dataclass(frozen=True)
class Line:
    """One series of a plot.

    Args:
        name: Its label. Leave it empty for none.
        y: Its values. None leaves a gap.
        x: Without it, `y` has a value for each step, drawn against the number of answers.
            For "bars" these are the bars' names.
        style: "area" lines are stacked, and "bars" lie on their side.
        colour: A CSS colour, or a strategy's name for the colour that it has in every chart.
    """

    name: str
    y: Sequence[float | None]
    x: Sequence[float] | Sequence[str] | None = None
    style: Literal["line", "dashed", "dots", "area", "bars"] = "line"
    colour: str | None = None


@dataclass(frozen=True)
class Plot:
    """Lines on shared axes.

    Args:
        x_title: What x is. Where it is "answers", the plot follows the timeline.
        x_scale, y_scale: "share" shows 0 to 1 as per cent.
        y_range: The ends of the y axis, if the data shouldn't choose them.
        guides: Heights at which to rule a dotted line.
        note: A sentence under the title.
    """

    lines: Sequence[Line]
    x_title: str = "answers"
    x_scale: Literal["linear", "log", "share"] = "linear"
    y_scale: Literal["linear", "log", "share"] = "linear"
    y_range: tuple[float, float] | None = None
    guides: Sequence[float] = ()
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """`plot` gets the belief's traces after 0, 1, 2, … steps. Some of them may be empty."""

    title: str
    plot: Callable[[Sequence[Traces]], Plot]


@dataclass(frozen=True)
class Table:
    """A few rows of numbers. A column called "row" holds rows of the data, which can be clicked."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[float]]


@dataclass(frozen=True)
class Slider:
    """Sets the strategy's attribute `name` on a copy, which then takes its place.

    Args:
        value: Where it stands now. It moves in whole numbers if `low` and `high` are integers.
        trial: Only show the map that the copy would give, and keep the strategy as it is.
    """

    name: str
    label: str
    value: float
    low: float
    high: float
    hint: str = ""
    log: bool = False
    trial: bool = False


@dataclass(frozen=True)
class Choice:
    """Like a `Slider`, among `options`: each value with its label."""

    name: str
    label: str
    value: Any
    options: Mapping[Any, str]
    hint: str = ""


@dataclass(frozen=True)
class Stage:
    """One moment inside a classification.

    Args:
        title: A word or two.
        caption: A sentence.
        belief: Gives the scores as they stand then.
        edges: Gives the edges to draw, with a strength each.
        pictured: Whether it is among the few small pictures under the map.
        hops: How many edges an answer has travelled by then. Its picture dims what lies beyond.
    """

    title: str
    caption: str
    belief: Callable[[], Belief]
    edges: Callable[[], Sparse] | None = None
    pictured: bool = False
    hops: int | None = None


@dataclass(frozen=True)
class Offers:
    """Every field is optional.

    Args:
        layers, charts: By the names that `Session.layer` and `Chart` take. The first chart goes
            under the map in the teaching view, unless there are `stages`.
        controls: Sliders and choices for its parameters.
        phases: A badge and a sentence for a query that is "unreached", "faint", "contested" or
            "sure", in place of the query's own `phase` and `reason`.
        stages: The classification step by step.
        table: Gives a table to show beside the controls.
        graph: Gives the weights that labels travel along, if they aren't the usual ones.
        adapted: Gives those weights after the strategy has changed them, on the same edges.
        hops: How many edges an answer travels. The map then shows it spreading.
        radius: A name and a length in the data's units, which a 2-D map draws round the query.
        shares: Gives, for a row, how much of each answer arrives there.
        ranking: Gives every candidate, best first, if that is quicker than `rank`.
        reliance: Gives each column's or word's share in the predictions, for `Learner.reliance`.
    """

    layers: Mapping[str, Layer] = field(default_factory=dict)
    charts: Mapping[str, Chart] = field(default_factory=dict)
    controls: Sequence[Slider | Choice] = ()
    phases: Mapping[Standing, tuple[str, str]] = field(default_factory=dict)
    stages: Sequence[Stage] = ()
    table: Callable[[], Table] | None = None
    graph: Callable[[], Sparse] | None = None
    adapted: Callable[[], Sparse] | None = None
    hops: int | None = None
    radius: tuple[str, float] | None = None
    shares: Callable[[int], Floats] | None = None
    ranking: Callable[[], Ints] | None = None
    reliance: Callable[[], "pd.Series[float]"] | None = None


def offers_of(strategy: Strategy, problem: Problem, belief: Belief) -> Offers:
    method = getattr(strategy, "offers", None)
    offers = method(problem, belief) if callable(method) else Offers()
    if not isinstance(offers, Offers):
        raise TypeError(f"offers() must return an lw.offers.Offers, not {type(offers).__name__}.")
    return offers


def trace(history: Iterable[Traces], name: str) -> list[float | None]:
    """One number of the traces at every step, for a `Line`."""
    values = (traces.get(name) for traces in history)
    return [None if isinstance(value, list) else value for value in values]
