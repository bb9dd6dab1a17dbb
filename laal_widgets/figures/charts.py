"""The charts under the map, as plotly's JSON: the widget and the static figures share them."""

import html
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from laal_widgets.learner.snapshot import Measures
from laal_widgets.strategies.ams.insight import Curves

Spec = dict[str, Any]

# Apart from the first two classes' orange and purple, and legible on both themes.
SERIES_COLOURS = ("#3b74e0", "#e0457b", "#14a38b", "#a58a1f", "#8a8a96", "#9b6bd6", "#e07b0e")
OBJECTIVES = {"published": ("published Q", "#e0457b"), "loo": ("repaired", "#14a38b")}
MUTED = "#8a8a96"
# Descent steps are drawn for this many of the latest answers.
DESCENTS_SHOWN = 100
# A longer run is thinned: a chart has fewer pixels than this.
MOST_POINTS = 600


class Series(NamedTuple):
    title: str
    curve: list[Measures]


class Chart(NamedTuple):
    name: str
    title: str
    figure: Spec
    note: str = ""


def as_text(text: str) -> str:
    """Plotly reads tags and entities in every string."""
    return html.escape(text, quote=False)


def run_charts(series: Sequence[Series]) -> list[Chart]:
    percent = {"tickformat": ".0%", "range": [0, 1.03]}
    least = min((p["margin"] for one in series for p in one.curve if p.get("margin")), default=1)
    decades = max(3, math.ceil(-math.log10(least)))
    powers: Spec = {
        "type": "log",
        "exponentformat": "power",
        "range": [-1.03 * decades, 0.03 * decades],
    }
    powers |= {"tick0": 0, "dtick": math.ceil(decades / 3)}
    has_truth = any(point.get("accuracy") is not None for one in series for point in one.curve)
    charts = [
        _measure(series, "accuracy", "Accuracy on the rest", percent)
        if has_truth
        else _measure(series, "flips", "Predictions changed", {"rangemode": "tozero"}),
        _measure(series, "reached", "Share reached", percent),
        _measure(series, "margin", "Smallest reached |χ̂|", powers),
    ]
    # Curves that share a strategy's past hold its traces too, so go by their present point.
    for index, one in enumerate(series):
        traces = one.curve[-1]["traces"]
        owner = f" · {one.title}" if len(series) > 1 else ""
        if "sigma_published" in traces:
            figure, note = _sigma(one.curve), _bound_note(traces)
            charts.append(Chart(f"sigma-{index}", f"σ{owner}", figure, note))
        if any(name.startswith("trust_") for name in traces):
            charts.append(Chart(f"trust-{index}", f"Model trusted{owner}", _trust(one.curve)))
    return charts


def objective_charts(curves: Curves) -> list[Chart]:
    """Q(σ) and the leave-one-out score, each with its descent's steps."""
    titles = {"published": "Q(σ), as published", "loo": "Leave-one-out score"}
    charts = []
    for name, (_, colour) in OBJECTIVES.items():
        sigmas, values = zip(*getattr(curves, f"descent_{name}"), strict=True)
        sizes = [6] * (len(sigmas) - 1) + [11]
        data = [
            _line("", curves.sigmas, getattr(curves, name), colour),
            _line("descent", sigmas, values, MUTED, width=1)
            | {"mode": "lines+markers", "marker": {"size": sizes, "color": colour, "opacity": 1}},
        ]
        layout = _layout({}, legend=False)
        layout["xaxis"] = {
            "type": "log",
            "title": {"text": "σ", "standoff": 2, "font": {"size": 11}},
            "tickformat": ".2~g",
            "tickvals": _round_numbers(curves.sigmas[0], curves.sigmas[-1]),
        }
        charts.append(Chart(name, titles[name], {"data": data, "layout": layout}))
    return charts


def _measure(series: Sequence[Series], name: str, title: str, axis: Spec) -> Chart:
    data = [
        _over_steps(one.title, one.curve, lambda point: point.get(name), colour)
        for one, colour in zip(series, SERIES_COLOURS, strict=False)
    ]
    longest = max(point.get("answers", 0) for one in series for point in one.curve)
    return Chart(name, title, {"data": data, "layout": _layout(axis, False, longest)})


def _sigma(curve: list[Measures]) -> Spec:
    data = []
    for name, (title, colour) in OBJECTIVES.items():
        dots = [
            (point["answers"] - 0.8 * (1 - place / len(path)), sigma)
            for point in curve[-DESCENTS_SHOWN:]
            for path in [point.get("traces", {}).get(f"descent_{name}", [])]
            for place, sigma in enumerate(path[:-1], 1)
        ]
        steps = _line(f"{title}: descent", [x for x, _ in dots], [y for _, y in dots], colour)
        marker = {"size": 4, "color": colour, "opacity": 0.4}
        data.append(steps | {"mode": "markers", "marker": marker, "showlegend": False})
        data.append(_over_steps(title, curve, _trace(f"sigma_{name}"), colour))
    bounds = [curve[-1]["traces"][end] for end in ("sigma_low", "sigma_high")]
    span = [math.log10(bounds[0]) - 0.1, math.log10(bounds[1]) + 0.1]
    layout = _layout({"type": "log", "range": span}, True, curve[-1]["answers"])
    layout["yaxis"] |= {"tickformat": ".2~g", "tickvals": _round_numbers(*bounds)}
    layout["shapes"] = [
        {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": bound, "y1": bound}
        | {"line": {"color": MUTED, "width": 1, "dash": "dot"}}
        for bound in bounds
    ]
    return {"data": data, "layout": layout}


def _round_numbers(low: float, high: float) -> list[float]:
    """Ticks for a log axis: … 0.1, 0.3, 1, 3 …"""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    return [digit * 10.0**power for power in powers for digit in (1, 3)]


def _bound_note(traces: dict[str, Any]) -> str:
    if traces["sigma_published"] <= 1.001 * traces["sigma_low"]:
        return "Published σ is on its lower bound: Q rewards isolating each answer."
    for name, (title, _) in OBJECTIVES.items():
        if not 1.001 * traces["sigma_low"] < traces[f"sigma_{name}"] < 0.999 * traces["sigma_high"]:
            return f"The σ of “{title}” is on a bound: its objective still falls beyond it."
    return ""


def _trust(curve: list[Measures]) -> Spec:
    names = [name for name in curve[-1]["traces"] if name.startswith("trust_")]
    data = [
        _over_steps(name.removeprefix("trust_").replace("_", " "), curve, _trace(name), colour)
        | {"stackgroup": "trust", "mode": "lines", "line": {"width": 0.5, "color": colour}}
        for name, colour in zip(names, SERIES_COLOURS * 3, strict=False)
    ]
    axis = {"tickformat": ".0%", "range": [0, 1]}
    beside = {"legend": {"x": 1, "y": 1, "yanchor": "top", "maxheight": 140}}
    return {"data": data, "layout": _layout(axis, True, curve[-1]["answers"]) | beside}


def _trace(name: str) -> Callable[[Measures], float | None]:
    return lambda point: point.get("traces", {}).get(name)


def _over_steps(
    title: str, curve: list[Measures], value: Callable[[Measures], float | None], colour: str
) -> Spec:
    """A point a step. `customdata` is the step, for a click to rewind to."""
    last = len(curve) - 1
    steps = [*range(0, last, 1 + last // MOST_POINTS), last]
    points = [curve[step] for step in steps]
    line = _line(title, [p.get("answers") for p in points], [value(p) for p in points], colour)
    return line | {"customdata": steps, "mode": "lines+markers" if last < 11 else "lines"}


def _line(title: str, x: Sequence[Any], y: Sequence[Any], colour: str, width: float = 2) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": as_text(title),
        "x": list(x),
        "y": list(y),
        "line": {"color": colour, "width": width},
        "marker": {"size": 5},
    }


def _layout(y_axis: Spec, legend: bool, answers: int = 0) -> Spec:
    x_axis = {
        "title": {"text": "answers", "standoff": 2, "font": {"size": 11}},
        "range": [0, 1.02 * max(answers, 10)],
    }
    return {
        "xaxis": x_axis,
        "yaxis": dict(y_axis),
        "showlegend": legend,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "x",
    }
