"""A chart on a sheet."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from laal_widgets.figures.sheet import HEADING, LINE, MARGIN, TYPE, Box, Entry, Sheet, wrapped
from laal_widgets.figures.specs import ChartLine, ChartSpec, dash_turns

DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2)), (0, (3, 1, 1, 1, 1, 1)))
# By a band's name, so that it is the same in every chart. Any other band goes by its place.
HATCHES = {"border": "", "leak": "....", "undiscovered": "////", "misled": "xxxx", "unreached": ""}


def legend_lines(chart: ChartSpec, width: float) -> int:
    return len(wrapped(_keys(chart, _styles(chart, None)), width - MARGIN))


def draw_chart(sheet: Sheet, box: Box, chart: ChartSpec, lines: int, noted: bool = False) -> None:
    """The legend has room for so many `lines`. The note is drawn if the chart is `noted`."""
    (left, top, width, height), styles = box, _styles(chart, sheet)
    y, room = top + 0.7 * HEADING, width - 2 * MARGIN
    sheet.text(left + MARGIN, y, chart.title, room, weight="bold")
    if noted:
        sheet.text(left + MARGIN, y + LINE, chart.note, room, size=7.5, color=sheet.muted)
    legend = wrapped(_keys(chart, styles), width - MARGIN)[:lines]
    sheet.legend(left + MARGIN, y + LINE * (1 + noted), legend)
    head = HEADING + LINE * (lines + noted) + 0.06
    gutter = 1.125 if any(line.style == "bars" for line in chart.lines) else 0.52
    axes = sheet.axes((left + gutter, top + head, width - gutter - 0.18, height - head - 0.4))
    _draw_lines(axes, chart, styles, sheet.muted)
    _draw_axes(axes, chart, sheet.muted)


def _styles(chart: ChartSpec, sheet: Sheet | None) -> list[dict[str, Any]]:
    """matplotlib's keywords for each line, which its key shares."""
    theme, in_print = (sheet.theme, sheet.in_print) if sheet else ("light", False)

    def style(place: int, line: ChartLine, turn: int) -> dict[str, Any]:
        colour = getattr(line.ink, theme)
        if line.style == "area":
            hatch = HATCHES.get(line.name, [*HATCHES.values()][place % 4]) if in_print else ""
            return {"facecolor": colour, "edgecolor": "white", "hatch": hatch, "lw": 0.3 * in_print}
        if line.style in ("bars", "band"):
            return {"color": colour, "lw": 0, "alpha": 0.16 if line.style == "band" else 1}
        if line.style == "dots" or len(line.y) == 1:
            return {"color": colour, "marker": "o^sD"[place % 4 * in_print], "ms": 2.6, "mew": 0}
        dash = DASHES[(turn + (line.style == "dashed")) % len(DASHES)]
        leads_a_crowd = max(dash_turns(chart)) > 0 and line.name == chart.lines[0].name
        return {
            "color": colour,
            "ls": dash,
            "lw": 1.5 + 1.5 * leads_a_crowd,
            "zorder": 2 + leads_a_crowd,
        }

    turns = dash_turns(chart, in_print)
    return [style(place, line, turns[place]) for place, line in enumerate(chart.lines)]


def _keys(chart: ChartSpec, styles: list[dict[str, Any]]) -> list[Entry]:
    keys = [
        (line.name, style | ({"ms": 4} if "ms" in style else {}))
        for line, style in zip(chart.lines, styles, strict=True)
        if line.name and line.style not in ("bars", "band")
    ]
    return keys[::-1] if keys and "hatch" in keys[0][1] else keys  # the top band first


def _draw_lines(axes: Axes, chart: ChartSpec, styles: list[dict[str, Any]], muted: str) -> None:
    stacked = np.zeros(1)
    for line, style in zip(chart.lines, styles, strict=True):
        y = np.array(line.y, dtype=float)
        if line.style == "bars":
            axes.barh(range(len(y)), y[::-1], **style)
            axes.set_yticks(range(len(y)), line.labels[::-1], **TYPE)
        elif line.style == "area":
            floor, stacked = stacked, stacked + np.nan_to_num(y)
            axes.fill_between(line.x, floor, stacked, **style)
        elif line.style == "band":
            axes.fill(line.x, y, **style)
        else:
            axes.plot(line.x, y, **{"ls": "", **style})
    for guide in chart.guides:
        axes.axhline(guide.at, c=muted, lw=0.8, ls=":")
        placed: dict[str, Any] = {
            "transform": axes.get_yaxis_transform(),
            "ha": "right",
            "va": "bottom",
        }
        axes.text(1, guide.at, guide.label, c=muted, size=7, **placed, **TYPE)
    for switch in chart.switches:
        axes.axvline(switch.at, c=muted, lw=0.8, ls=":")


def _draw_axes(axes: Axes, chart: ChartSpec, muted: str) -> None:
    for scale, axis, set_scale in (
        (chart.x_scale, axes.xaxis, axes.set_xscale),
        (chart.y_scale, axes.yaxis, axes.set_yscale),
    ):
        if scale == "log":
            set_scale("log")
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
        elif scale == "share":
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.3g}%"))
    if chart.x_title == "answers":
        axes.set_xlim(0, max([10, *(x for line in chart.lines for x in line.x)]) * 1.01)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    if ends := chart.y_range or ((0, 1.02) if chart.y_scale == "share" else None):
        axes.set_ylim(ends)
    elif chart.name in ("borders", "flips"):
        axes.set_ylim(bottom=0)
    axes.set_xlabel(chart.x_title, color=muted, size=7, labelpad=1, **TYPE)
    axes.set_facecolor("none")
    axes.grid(False)
    axes.tick_params(which="both", colors=muted, labelsize=7, length=2)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(muted)
