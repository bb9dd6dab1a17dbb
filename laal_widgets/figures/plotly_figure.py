"""Maps and charts as one plotly figure."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from laal_widgets.arrays import Floats, Ints
from laal_widgets.figures import palette
from laal_widgets.figures.shading import GAP_SHADE
from laal_widgets.figures.specs import ChartLine, ChartSpec, Scale, dash_turns
from laal_widgets.figures.still import Still

MOST_SVG_POINTS = 20_000
MOST_COLUMNS = 3
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def as_text(text: str) -> str:
    """Plotly reads tags and entities in every string."""
    return html.escape(text, quote=False)


def plotly_figure(stills: Sequence[Still], charts: Sequence[ChartSpec]) -> go.Figure:
    """The maps in a row, above a row of charts."""
    columns = len(stills) * len(charts)

    def spanning(count: int) -> list[dict[str, int] | None]:
        span = columns // count
        return [None if column % span else {"colspan": span} for column in range(columns)]

    figure = make_subplots(
        rows=2,
        cols=columns,
        specs=[spanning(len(stills)), spanning(len(charts))],
        row_heights=[0.72, 0.28],
        vertical_spacing=0.09,
        horizontal_spacing=0.3 / columns,
        subplot_titles=[
            as_text(t) for t in (*(s.caption for s in stills), *(c.title for c in charts))
        ],
    )
    for index, still in enumerate(stills):
        cell = {"row": 1, "col": 1 + index * len(charts)}
        for trace in _map_traces(still, legend=index == 0):
            figure.add_trace(trace, **cell)
        figure.update_xaxes(visible=False, **cell)
        figure.update_yaxes(visible=False, scaleanchor=f"x{index + 1 if index else ''}", **cell)
    listed = {""}
    for index, chart in enumerate(charts):
        _add_chart(figure, chart, {"row": 2, "col": 1 + index * len(stills)}, listed)
    figure.update_annotations(font_size=12)
    return figure.update_layout(template="plotly_white", height=720, margin={"t": 40, "l": 50})


def plotly_charts(charts: Sequence[ChartSpec]) -> go.Figure:
    """Charts of one kind, in a grid under the first one's note."""
    columns = min(len(charts), MOST_COLUMNS)
    rows, is_alone, listed = math.ceil(len(charts) / columns), len(charts) == 1, {""}
    titles = [] if is_alone else [as_text(chart.title) for chart in charts]
    figure = make_subplots(rows, columns, subplot_titles=titles, vertical_spacing=0.3 / rows)
    for index, chart in enumerate(charts):
        _add_chart(figure, chart, {"row": 1 + index // columns, "col": 1 + index % columns}, listed)
    if is_alone:
        figure.update_yaxes(title=as_text(charts[0].title))
    figure.update_annotations(font_size=13)
    return figure.update_layout(
        template="plotly_white",
        title={"text": as_text(charts[0].note), "font": {"size": 13}},
        hovermode="x unified",
        hoverlabel={"namelength": -1},
        legend={"tracegroupgap": 0},
        margin={"l": 60, "r": 20, "t": 50 if is_alone else 70, "b": 50},
        height=120 + 300 * rows,
    )


def _add_chart(figure: go.Figure, chart: ChartSpec, cell: dict[str, int], listed: set[str]) -> None:
    """`listed` holds the names that the legend has already."""
    for line, turn in zip(chart.lines, dash_turns(chart), strict=True):
        is_listed = line.name not in listed and line.style != "band"
        legend = {"showlegend": is_listed, "legendgroup": as_text(line.name)}
        figure.add_trace(_line_trace(line, turn) | legend, **cell)
        listed.update([line.name] if is_listed else [])
    figure.update_xaxes(_axis(chart.x_scale), title=as_text(chart.x_title), **cell)
    ends = None if chart.y_scale == "log" else chart.y_range
    figure.update_yaxes(_axis(chart.y_scale), range=ends, **cell)


def _axis(scale: Scale) -> dict[str, Any]:
    share = {"tickformat": ".1~%", "hoverformat": ".1%"}
    return {"log": {"type": "log"}, "share": share, "linear": {}}[scale]


def _line_trace(line: ChartLine, turn: int) -> dict[str, Any]:
    colour, points = line.ink.light, {"type": "scatter", "x": line.x, "y": line.y}
    if line.style == "band":
        filled = {"fill": "toself", "fillcolor": colour, "opacity": 0.16, "zorder": -1}
        return points | filled | {"mode": "none", "hoverinfo": "skip"}
    named = {"name": as_text(line.name), "marker": {"color": colour, "size": 5}}
    if line.style == "bars":
        labels = [*map(as_text, line.labels)]
        return named | {"type": "bar", "orientation": "h", "x": line.y, "y": labels}
    if line.style == "area":
        return points | named | {"mode": "none", "stackgroup": "areas", "fillcolor": colour}
    mode = "markers" if line.style == "dots" or len(line.x) == 1 else "lines"
    dash = DASHES[(turn + (line.style == "dashed")) % len(DASHES)]
    return points | named | {"mode": mode, "line": {"color": colour, "dash": dash}}


def _border_trace(lines: Floats, ink: str) -> dict[str, object]:
    gaps = np.full((len(lines), 1), np.nan)
    x, y = (np.hstack([lines[:, axis::2], gaps]).ravel() for axis in (0, 1))
    style = {"line": {"color": ink, "width": 0.7}, "hoverinfo": "skip", "showlegend": False}
    return {"type": "scatter", "mode": "lines", "name": "true borders", "x": x, "y": y} | style


def _map_traces(still: Still, legend: bool) -> list[dict[str, object]]:
    table, ink = palette.colour_table("light"), palette.INK["light"]
    colours = np.array([f"#{bytes(colour).hex()}" for colour in table])
    n = len(still.picture.shades)
    size = float(np.clip(480 / math.sqrt(n), 1.5, 8))

    def dots(name: str, rows: Ints, listed: bool = True, **marker: object) -> dict[str, object]:
        return {
            "type": "scatter" if n <= MOST_SVG_POINTS else "scattergl",
            "mode": "markers",
            "name": as_text(name),
            "showlegend": legend and listed,
            "x": still.positions[rows, 0],
            "y": still.positions[rows, 1],
            "customdata": rows,
            "hovertemplate": "row %{customdata}<extra></extra>",
            "marker": {"color": colours[still.picture.shades[rows]].tolist(), "size": size}
            | marker,
        }

    faint, asked = still.picture.shades == GAP_SHADE, [] if still.query is None else [still.query]
    keys = [
        dots(label, np.empty(0, int), color=palette.css(shade, "light"), size=9)
        | {"x": [None], "y": [None]}
        for label, shade in still.legend_keys()
    ]
    return [
        *keys,
        dots("unreached", np.flatnonzero(faint), listed=False, size=0.4 * size),
        dots("points", np.flatnonzero(~faint), listed=False),
        *([] if still.borders is None else [_border_trace(still.borders, ink)]),
        dots(
            "answered",
            still.answered,
            size=9,
            color=colours[still.answer_shades].tolist(),
            line={"color": ink, "width": 1.5},
        ),
        dots("asked", np.array(asked, dtype=int), size=20, symbol="circle-open", color=ink),
    ]
