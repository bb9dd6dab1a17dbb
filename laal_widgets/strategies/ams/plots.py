"""AMS's charts: σ after each answer, and the two objectives that choose it."""

from collections.abc import Sequence
from typing import Any

from laal_widgets.strategies.offers import Line, Plot, trace
from laal_widgets.strategies.protocol import Traces

# Each objective's label, and the strategy whose colour it has in every chart.
OBJECTIVES = {"published": ("published", "ams"), "loo": ("repaired", "ams-loo")}


def sigma_plot(history: Sequence[Traces], in_use: str) -> Plot:
    """Both minimisers. The one that the strategy doesn't use is dashed."""
    now: dict[str, Any] = dict(history[-1])
    lines = [
        Line(label, trace(history, f"sigma_{name}"), None, style, colour)
        for name, (label, colour) in OBJECTIVES.items()
        for style in ("line" if name == in_use else "dashed",)
    ]
    low, high = now["sigma_low"], now["sigma_high"]
    ends = low / 1.3, high * 1.3
    return Plot(lines, y_scale="log", y_range=ends, guides=(low, high), note=_bound_note(now))


def objective_plot(
    name: str, sigmas: list[float], values: list[float], descent: list[tuple[float, float]]
) -> Plot:
    """One objective against σ, with its descent's steps."""
    colour = OBJECTIVES[name][1]
    steps = Line("", [value for _, value in descent], [x for x, _ in descent], "dots", colour)
    return Plot([Line("", values, sigmas, colour=colour), steps], x_title="σ", x_scale="log")


def _bound_note(traces: dict[str, float]) -> str:
    if traces["sigma_published"] <= 1.001 * traces["sigma_low"]:
        return "Published σ is on its lower bound: Q rewards isolating each answer."
    for name, (label, _) in OBJECTIVES.items():
        if not 1.001 * traces["sigma_low"] < traces[f"sigma_{name}"] < 0.999 * traces["sigma_high"]:
            return f"The {label} σ is on a bound: its objective still falls beyond it."
    return ""
